"""Draws jobs that share resources, and the rules that their schedule must keep."""

from dataclasses import dataclass, field, replace

from simplebench.kinds.answer.plans.settings import Workplace
from simplebench.kinds.answer.plans.timetable import Gap, Task
from simplebench.kinds.rng import Rng
from simplebench.kinds.words import counted

# A workplace's resources beyond this many appear only in the shops that need them.
COMMON_RESOURCES = 6


@dataclass(frozen=True)
class Size:
    jobs: int
    steps: int
    resources: int
    longest_step: int = 9
    # How many rules there are of each sort.
    late_arrivals: int = 0
    closures: int = 0
    waits: int = 0
    helped_steps: int = 0
    cross_links: int = 0
    hurries: int = 0
    # The best schedule ends at least this many percent later than any one resource forces it to.
    # Without that margin, planning around the busiest resource finds the best and proves it.
    margin: int = 0
    # Finding the best schedule and proving it should take at least this many nodes of search.
    nodes: int = 0


SIZES = (
    Size(1, 2, 2),
    Size(2, 2, 2),
    Size(3, 2, 2, 9, 1),
    Size(3, 3, 3, 9, 1, 1),
    Size(4, 3, 3, 9, 1, 1, 1),
    Size(4, 4, 4, 9, 1, 1, 1, 3),
    Size(5, 4, 4, 12, 1, 1, 2, 4, 1, 1),
    Size(6, 5, 5, 19, 2, 1, 2, 7, 1, 4, margin=8, nodes=150),
    Size(8, 6, 6, 29, 2, 2, 2, 10, 2, 6, margin=10, nodes=800),
    Size(9, 8, 8, 39, 2, 2, 3, 14, 2, 8, margin=12, nodes=3000),
)


@dataclass
class Shop:
    """The steps come first in `tasks`, job by job, and the closures of resources follow them."""

    place: Workplace
    letters: list[str]
    steps_per_job: int
    names: list[str] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    # Each gap, with the sentence that states it.
    gaps: list[tuple[Gap, str]] = field(default_factory=list)
    # The rules that the prompt lists, beyond the order of a job's steps.
    rules: list[str] = field(default_factory=list)

    def require(self, gap: Gap, rule: str) -> None:
        self.gaps.append((gap, rule))
        self.rules.append(rule)


def draw_shop(rng: Rng, place: Workplace, size: Size) -> Shop:
    shop = Shop(place, sorted(rng.sample("ABCDEFGHJKLMNPRSTUVW", size.jobs)), size.steps)
    resources = rng.sample(place.resources[: max(COMMON_RESOURCES, size.resources)], size.resources)
    for letter in shop.letters:
        for number, resource in enumerate(rng.sample(resources, size.steps), 1):
            shop.names.append(f"{letter}{number}")
            shop.tasks.append(Task(rng.between(2, size.longest_step), (resource,)))
    followers = [step for step in range(len(shop.tasks)) if step % size.steps]
    for step in followers:
        rule = f"{shop.names[step]} cannot start until {shop.names[step - 1]} has ended."
        shop.gaps.append(((step - 1, step, shop.tasks[step - 1].duration), rule))
    for turn, step in enumerate(rng.sample(range(len(shop.tasks)), size.helped_steps)):
        helper = place.helpers[turn % 2 if size.helped_steps > 5 else 0]
        task = shop.tasks[step]
        shop.tasks[step] = replace(task, resources=(*task.resources, helper))
    for job in rng.sample(range(size.jobs), size.late_arrivals):
        first, time = job * size.steps, rng.between(2, size.longest_step)
        shop.tasks[first] = replace(shop.tasks[first], earliest=time)
        shop.rules.append(f"{shop.names[first]} cannot start before {place.unit} {time}.")
    timed = rng.sample(followers, size.waits + size.hurries)
    for step in timed[: size.waits]:
        _add_wait(shop, step, rng.between(2, 6))
    for step in timed[size.waits :]:
        _add_hurry(shop, step, rng.choice((0, 0, 1, 2)))
    jobs = rng.sample(range(size.jobs), 2 * size.cross_links)
    for one, other in zip(jobs[::2], jobs[1::2], strict=True):
        a = one * size.steps + rng.between(0, 1)
        b = other * size.steps + rng.between(2, size.steps - 1)
        rule = f"{shop.names[b]} cannot start until {shop.names[a]} has ended."
        shop.require((a, b, shop.tasks[a].duration), rule)
    for resource in rng.sample(resources, size.closures):
        start, length = rng.between(4, size.jobs * size.longest_step // 2), rng.between(2, 6)
        shop.tasks.append(Task(length, (resource,), start, fixed=True))
        shop.rules.append(
            f"The {resource} is unavailable from {place.unit} {start} "
            f"until {place.unit} {start + length}, when it can be used again."
        )
    return shop


def _add_wait(shop: Shop, step: int, wait: int) -> None:
    rule = (
        f"{shop.names[step]} must start at least {counted(wait, shop.place.unit)} "
        f"after {shop.names[step - 1]} ends."
    )
    shop.require((step - 1, step, shop.tasks[step - 1].duration + wait), rule)


def _add_hurry(shop: Shop, step: int, wait: int) -> None:
    when = f"at most {counted(wait, shop.place.unit)} after" if wait else "at the moment when"
    rule = f"{shop.names[step]} must start {when} {shop.names[step - 1]} ends."
    shop.require((step, step - 1, -shop.tasks[step - 1].duration - wait), rule)
