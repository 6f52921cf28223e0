"""Faults at the edge of a range: off by one, or the wrong side of a comparison."""

from simplebench.kinds.coding.families.repair import FAULTS, POINTED_AT_UP_TO, Repair, repair_task
from simplebench.kinds.coding.families.scope import choose, draw_library
from simplebench.kinds.coding.families.task import Task, coding_family
from simplebench.kinds.family import Draw
from simplebench.kinds.words import listed


def plan(draw: Draw) -> Task:
    library = draw_library(draw)
    is_pointed_at = draw.level <= POINTED_AT_UP_TO
    offers = [
        Repair(name, fault, seen_in)
        for name, function in library.functions.items()
        for fault in function.faults
        if fault.sort == "boundary"
        for seen_in in [name, *([] if is_pointed_at else library.callers(name))]
    ]
    count = FAULTS[draw.level - 1]
    goal, repairs = choose(draw, library, offers, count, lambda repair: repair.shows(library))
    if is_pointed_at:
        places = [f"`{r.subject}` in {goal.functions[r.subject].file}" for r in repairs]
        verb = "has" if len(places) == 1 else "each have"
        diagnosis = f"The function{'s' * (len(places) > 1)} {listed(places)} {verb} a boundary bug:"
    else:
        diagnosis = (
            "It goes wrong at the edges of ranges, and a fault need not lie in the function "
            "that shows it. Users report:"
        )
    return repair_task(draw, goal, repairs, diagnosis)


FAMILY = coding_family("boundary-bug", "Fix off-by-one and edge-case faults.", plan)
