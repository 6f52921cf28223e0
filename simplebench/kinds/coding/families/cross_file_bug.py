"""Faults that show in one file and lie in another, or in how one file uses another."""

from collections.abc import Iterator

from simplebench.kinds.coding.families.project import Project
from simplebench.kinds.coding.families.repair import FAULTS, POINTED_AT_UP_TO, Repair, repair_task
from simplebench.kinds.coding.families.scope import choose, draw_library
from simplebench.kinds.coding.families.task import Task, coding_family
from simplebench.kinds.family import Draw
from simplebench.kinds.words import listed


def plan(draw: Draw) -> Task:
    library = draw_library(draw)
    is_pointed_at = draw.level <= POINTED_AT_UP_TO
    offers = [*_faulty_helpers(library), *([] if is_pointed_at else _faulty_uses(library))]
    count = FAULTS[draw.level - 1]
    goal, repairs = choose(draw, library, offers, count, lambda repair: repair.shows(library))
    if draw.level == 1:
        helper, user = goal.functions[repairs[0].subject], goal.functions[repairs[0].seen_in]
        diagnosis = f"A bug in `{helper.name}` in {helper.file} causes a failure in {user.file}:"
    elif is_pointed_at:
        files = sorted({goal.functions[repair.subject].file for repair in repairs})
        diagnosis = f"Faulty code in {listed(files)} causes failures elsewhere:"
    else:
        diagnosis = (
            "Its modules do not work together: a function may be wrong itself, or may misuse "
            "one from another file. Users report:"
        )
    return repair_task(draw, goal, repairs, diagnosis)


def _faulty_helpers(library: Project) -> Iterator[Repair]:
    for user in library.functions.values():
        for name in library.needed_by([user.name]):
            helper = library.functions[name]
            if helper.module != user.module:
                yield from (Repair(name, f, user.name) for f in helper.faults if f.sort == "logic")


def _faulty_uses(library: Project) -> Iterator[Repair]:
    for name, user in library.functions.items():
        if any(library.functions[other].module != user.module for other in library.callees(name)):
            yield from (Repair(name, f, name) for f in user.faults if f.sort == "logic")


FAMILY = coding_family(
    "cross-file-bug", "Trace wrong results to their cause in another file.", plan
)
