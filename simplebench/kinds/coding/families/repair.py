"""Tasks that plant faults in a right project and report what a user would see of them."""

from dataclasses import dataclass

from simplebench.kinds.coding.families.project import Fault, Project
from simplebench.kinds.coding.families.task import (
    Task,
    all_checks,
    broken_checks,
    examples,
    shortest,
    shown_call,
    undone,
    written_item,
)
from simplebench.kinds.family import Draw
from simplebench.kinds.words import bullets
from simplebench.records.items.coding import Check

FAULTS = (1, 1, 2, 2, 3, 4, 5, 7, 10, 15)
POINTED_AT_UP_TO = 3
_ALL_REPORTED_UP_TO = 6


@dataclass(frozen=True)
class Repair:
    subject: str
    fault: Fault
    # The function whose wrong result is reported.
    seen_in: str

    @property
    def needs(self) -> list[str]:
        return [self.seen_in]

    def undo(self, project: Project) -> Project:
        return project.having(project.functions[self.subject].with_fault(self.fault))

    def shows(self, library: Project) -> bool:
        """Whether it has a symptom to report, and a hidden check beyond that one."""
        goal = library.only(self.needs)
        faulty = self.undo(goal)
        return len(broken_checks(goal, faulty, self.subject)) > 1 and (
            self.seen_in == self.subject or bool(broken_checks(goal, faulty, self.seen_in))
        )


def repair_task(draw: Draw, goal: Project, repairs: list[Repair], diagnosis: str) -> Task:
    undos = [repair.undo for repair in repairs]
    start = undone(goal, undos)
    # Two faults can cancel out in a caller, but not in the innermost faulty function.
    suspects = [repair.seen_in for repair in repairs] + [repair.subject for repair in repairs]
    broken = {name: broken_checks(goal, start, name) for name in suspects}
    seen = [name for name in dict.fromkeys(suspects[: len(repairs)]) if broken[name]]
    seen = seen or [name for name in broken if broken[name]]
    if draw.level > _ALL_REPORTED_UP_TO:
        seen = seen[:2]
    symptoms = [shortest(broken[name]) for name in seen]
    paragraphs = [
        diagnosis,
        bullets(_symptom(check, start) for check in symptoms),
        draw.rng.choice(("Fix the code", "Correct the code", "Repair the code"))
        + " so that every function does what its docstring says. The docstrings are right."
        + (" There are more faults than reports." if len(repairs) > len(symptoms) else ""),
    ]
    public = symptoms + examples(draw, goal, start)
    checks = all_checks(goal, [repair.subject for repair in repairs])
    item = written_item(goal, "\n\n".join(paragraphs), start.files(), checks, public)
    return Task(item, goal, undos)


def _symptom(wanted: Check, start: Project) -> str:
    name = wanted.call.partition(".")[2]
    got = start.check(name, wanted.args)
    does = f"raises {got.raises}" if got.raises else f"returns `{got.returns!r}`"
    return f"{shown_call(wanted)} {does}, but should return `{wanted.returns!r}`."
