"""The shortest schedule for jobs that share resources. Every shortest schedule passes."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Any

from simplebench.kinds.answer.plans.problem import (
    IMPOSSIBLE,
    Problem,
    Unreadable,
    is_impossible_item,
)
from simplebench.kinds.answer.plans.settings import WORKPLACES, Workplace
from simplebench.kinds.answer.plans.shop import SIZES, Shop, Size, draw_shop
from simplebench.kinds.answer.plans.timetable import (
    Search,
    SearchTooLong,
    competing_pairs,
    finish_time,
)
from simplebench.kinds.family import Draw, WorldFamily
from simplebench.kinds.rng import Rng
from simplebench.kinds.words import bullets, counted, listed

# A shop that needs more search than this is drawn again, so that an item is built quickly.
MAX_NODES = 9000
_TIME = re.compile(r"-?[0-9]{1,6}(?:\.0*)?")


@dataclass(frozen=True)
class Scheduling(Problem):
    shop: Shop
    deadline: int
    shortest: int

    def find_fault(self, plan: Any) -> str | None:
        shop, unit = self.shop, self.shop.place.unit
        given = _read_starts(plan, shop.names)
        if missing := [name for name in shop.names if name not in given]:
            return f"The schedule gives no start for {listed(missing)}."
        starts = [given[name] for name in shop.names]
        for name, task, start in zip(shop.names, shop.tasks, starts, strict=False):
            if start < task.earliest:
                return f"{name} starts at {start}, but cannot start before {unit} {task.earliest}."
        for (a, b, gap), rule in shop.gaps:
            if starts[b] < starts[a] + gap:
                return f"The schedule breaks a rule: {rule}"
        starts += [task.earliest for task in shop.tasks if task.fixed]
        for a, b in competing_pairs(shop.tasks):
            one, other = shop.tasks[a], shop.tasks[b]
            if starts[a] < starts[b] + other.duration and starts[b] < starts[a] + one.duration:
                shared = next(name for name in one.resources if name in other.resources)
                if other.fixed:
                    return f"{shop.names[a]} uses the {shared} while it is unavailable."
                return f"{shop.names[a]} and {shop.names[b]} use the {shared} at the same time."
        end = finish_time(shop.tasks, starts)
        if end > self.deadline:
            return f"The schedule ends at {unit} {end}, after the deadline of {self.deadline}."
        if end > self.shortest:
            return f"The schedule ends at {unit} {end}, but the best ends at {self.shortest}."
        return None


def _read_starts(plan: Any, names: list[str]) -> dict[str, int]:
    starts = {}
    for key, value in plan.items() if isinstance(plan, dict) else ():
        if (name := key.strip().upper()) in names:
            time = value.get("start") if isinstance(value, dict) else value
            if not _TIME.fullmatch(text := str(time).strip()):
                raise Unreadable(f"The start of {name} is not a whole number.")
            starts[name] = int(Decimal(text))
    if not starts:
        raise Unreadable(f"The JSON gives no start for any step, such as {names[0]}.")
    return starts


@lru_cache(maxsize=1024)
def build(draw: Draw) -> Scheduling:
    rng, size = draw.rng, SIZES[draw.level - 1]
    shop, starts = _solved_shop(rng, rng.choice(WORKPLACES), size, draw.level)
    shortest = finish_time(shop.tasks, starts)
    if is_impossible_item(draw):
        deadline, best = shortest - 1, None
    else:
        # Where the search is long, a close deadline would say when to stop looking.
        deadline = shortest + rng.between(0, shortest // 5 if size.nodes else 2 + draw.level // 2)
        best = {"starts": dict(zip(shop.names, starts, strict=False))}
    return Scheduling(_prompt(rng, shop, deadline), best, shop, deadline, shortest)


def _solved_shop(rng: Rng, place: Workplace, size: Size, level: int) -> tuple[Shop, list[int]]:
    """Draw until a shop is hard enough, or take the hardest once MAX_NODES are spent."""
    hardest, most_nodes, spent = None, 0, 0
    while not hardest or (most_nodes < size.nodes and spent < MAX_NODES):
        shop = draw_shop(rng, place, size)
        search = Search(shop.tasks, [gap for gap, _ in shop.gaps], MAX_NODES)
        try:
            starts = search.shortest_schedule()
        except SearchTooLong:
            starts = None
        spent += search.nodes
        if not starts or search.nodes <= most_nodes:
            continue
        end = finish_time(shop.tasks, starts)
        if size.margin and 100 * end < (100 + size.margin) * bottleneck_bound(shop):
            continue
        if level < 4 or end > _obvious_bound(shop):
            hardest, most_nodes = (shop, starts), search.nodes
    return hardest


def _obvious_bound(shop: Shop) -> int:
    """Return the length of the longest job, or the work of the busiest resource if that is more."""
    totals: dict[str, int] = {}
    for name, task in zip(shop.names, shop.tasks, strict=False):
        for key in (name[0], *task.resources):
            totals[key] = totals.get(key, 0) + task.duration
    return max(totals.values())


def bottleneck_bound(shop: Shop) -> int:
    """Return the latest end that one resource forces, with the steps before and after its work."""
    tasks = shop.tasks[: len(shop.names)]
    before, after = [task.earliest for task in tasks], [0] * len(tasks)
    for _ in tasks:
        for (a, b, gap), _rule in shop.gaps:
            before[b] = max(before[b], before[a] + gap)
            after[a] = max(after[a], gap + tasks[b].duration + after[b] - tasks[a].duration)
    ends = []
    for name in shop.place.resources + shop.place.helpers:
        users = [at for at, task in enumerate(tasks) if name in task.resources]
        for head, tail in product([before[at] for at in users], [after[at] for at in users]):
            if work := [tasks[at] for at in users if before[at] >= head and after[at] >= tail]:
                ends.append(head + sum(task.duration for task in work) + tail)
    return max(ends)


def _prompt(rng: Rng, shop: Shop, deadline: int) -> str:
    job, step, unit = shop.place.job, shop.place.step, shop.place.unit
    rules = [f"Each {job}'s {step}s go in number order: one must end before the next starts."]
    if len(shop.letters) > 1:
        rules.append(
            f"Two {step}s that need the same thing or person cannot overlap, "
            f"and no {step} can be paused."
        )
    rules.append(f"Work can begin at {unit} 0. One {step} may start at the {unit} another ends.")
    rules += rng.shuffled(shop.rules)
    goal = rng.choice((
        "Find a schedule that ends as early as possible. It must end by {}.",
        "All the work must be over by {}, and the last of it must end as early as it can.",
        "The deadline is {}. Schedule the work so that it is all done at the earliest time.",
    ))  # fmt: skip
    return (
        f"{shop.place.opening}\n\n{_work(rng, shop)}\n\nRules:\n{bullets(rules)}\n\n"
        f"{goal.format(f'{unit} {deadline}')}\n"
        f"End your reply with JSON that gives the {unit} at which each {step} starts, in the form "
        f'{{"starts": {{"X1": 0, "X2": 15}}}}. If no schedule can meet the deadline, '
        f"end with {IMPOSSIBLE}."
    )


def _work(rng: Rng, shop: Shop) -> str:
    """List the steps as sentences, as one line for each job, or as a table."""
    job, step, unit = shop.place.job.capitalize(), shop.place.step.capitalize(), shop.place.unit
    rows = [
        (name, listed([f"the {one}" for one in task.resources]), counted(task.duration, unit))
        for name, task in zip(shop.names, shop.tasks, strict=False)
    ]
    layout = rng.between(0, 2)
    if layout == 0:
        lines = [f"| {name[0]} | {name} | {needs} | {time} |" for name, needs, time in rows]
        return "\n".join([f"| {job} | {step} | Needs | Takes |", "|---|---|---|---|", *lines])
    jobs = {letter: [row for row in rows if row[0][0] == letter] for letter in shop.letters}
    if layout == 1:
        return "\n".join(
            f"{job} {letter}: " + ", then ".join("{} ({}, {})".format(*row) for row in steps) + "."
            for letter, steps in jobs.items()
        )
    return "\n".join(
        f"{job} {letter}\n" + bullets("{} needs {} for {}.".format(*row) for row in steps)
        for letter, steps in jobs.items()
    )


FAMILY = WorldFamily(
    "scheduling", "answer", "The shortest schedule on shared resources", build, builds_ahead=True
)
