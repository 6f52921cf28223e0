"""Changes of structure that must leave behaviour as it is."""

from simplebench.kinds.coding.families.project import Project, substitute
from simplebench.kinds.coding.families.refactorings import (
    Extract,
    Merge,
    Move,
    Refactoring,
    Rename,
)
from simplebench.kinds.coding.families.scope import choose, draw_library
from simplebench.kinds.coding.families.task import (
    Task,
    all_checks,
    coding_family,
    examples,
    for_example,
    undone,
    written_item,
)
from simplebench.kinds.family import Draw
from simplebench.kinds.words import bullets
from simplebench.records.items.coding import AnyCheck

_REFACTORINGS = (1, 1, 2, 2, 3, 4, 5, 8, 12, 18)
_REFACTORINGS_WITH_PUBLIC_CHECKS = (1, 1, 2, 2, 2, 2, 1, 1, 1, 1)


def plan(draw: Draw) -> Task:
    library = draw_library(draw)
    offers = [
        offer
        for name in library.functions
        for user in library.callers(name)
        for offer in _offers(library, name, user, draw.level)
    ]
    goal, jobs = choose(draw, library, offers, _REFACTORINGS[draw.level - 1])
    for job in jobs:
        goal = job.prepare(goal)
    # Renaming goes last, so that the other steps find their functions.
    undos = [job.undo for job in sorted(jobs, key=lambda job: isinstance(job, Rename))]
    start = undone(goal, undos)
    old_names = {
        job.subject: goal.functions[job.subject].spare_name
        for job in jobs
        if isinstance(job, Rename)
    }
    requests = [
        job.request(goal) if isinstance(job, Rename) else substitute(job.request(goal), old_names)
        for job in jobs
    ]
    holding = examples(draw, goal, start)
    paragraphs = [
        draw.rng.choice(("Refactor it:", "Tidy it up:", "Restructure it:")),
        bullets(requests),
        "Every function must return the same results as before." + for_example(holding),
    ]
    structure = [job.checks(goal) for job in jobs]
    shown = structure[: _REFACTORINGS_WITH_PUBLIC_CHECKS[draw.level - 1]]
    checks: list[AnyCheck] = [
        *(check for checks in structure for check in checks),
        *all_checks(goal),
    ]
    public: list[AnyCheck] = [*(check for checks in shown for check in checks), *holding]
    item = written_item(goal, "\n\n".join(paragraphs), start.files(), checks, public)
    return Task(item, goal, undos)


def _offers(library: Project, name: str, user: str, level: int) -> list[Refactoring]:
    offers: list[Refactoring] = [Rename(name, user)]
    if library.callees(name):
        return offers
    if Extract.suits(library.functions[name]):
        # Few functions suit it, so it is offered more often.
        offers += [Extract(name, user)] * 3
    if level > 1 and library.functions[name].module != library.functions[user].module:
        offers.append(Merge(name, user))
    if level > 3:
        offers.append(Move(name, user, library.functions[name].module))
    return offers


FAMILY = coding_family("refactor", "Rename, extract, merge and move; keep behaviour.", plan)
