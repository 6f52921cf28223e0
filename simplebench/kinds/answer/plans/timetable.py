"""Finds the shortest schedule of tasks that compete for resources, by branch and bound."""

from dataclasses import dataclass
from itertools import combinations


class SearchTooLong(Exception):
    """The search used up its nodes before it could prove a schedule the shortest."""


@dataclass(frozen=True)
class Task:
    duration: int
    resources: tuple[str, ...]
    earliest: int = 0
    # A fixed task starts at `earliest` and is not part of the work, like a machine's repair.
    fixed: bool = False


# (a, b, gap) says that task b starts at least `gap` after task a starts. A gap may be negative.
Gap = tuple[int, int, int]
Pair = tuple[int, int]


def finish_time(tasks: list[Task], starts: list[int]) -> int:
    return max(at + task.duration for task, at in zip(tasks, starts, strict=True) if not task.fixed)


def competing_pairs(tasks: list[Task]) -> list[Pair]:
    return [
        (a, b)
        for a, b in combinations(range(len(tasks)), 2)
        if not set(tasks[a].resources).isdisjoint(tasks[b].resources)
    ]


class Search:
    """Orders two clashing tasks at each node. `nodes` then says how hard the tasks were."""

    def __init__(self, tasks: list[Task], gaps: list[Gap], max_nodes: int) -> None:
        self.tasks, self.max_nodes, self.nodes = tasks, max_nodes, 0
        self._lengths = [task.duration for task in tasks]
        self._pairs = competing_pairs(tasks)
        self._horizon = sum(t.duration + t.earliest for t in tasks) + sum(abs(g[2]) for g in gaps)
        # For each task: the tasks that it cannot overlap, and those with a gap after or before it.
        self._rivals: list[list[tuple[int, int]]] = [[] for _ in tasks]
        self._after: list[list[tuple[int, int]]] = [[] for _ in tasks]
        self._before: list[list[tuple[int, int]]] = [[] for _ in tasks]
        for a, b in self._pairs:
            self._rivals[a].append((b, self._lengths[b]))
            self._rivals[b].append((a, self._lengths[a]))
        for a, b, gap in gaps:
            self._after[a].append((b, gap))
            self._before[b].append((a, gap))
        # Ordering first the tasks that have caused dead ends makes the search much smaller.
        self._dead_ends = [1] * len(tasks)
        self._best: list[int] | None = None

    def shortest_schedule(self) -> list[int] | None:
        """Return the start of each task, or None if the rules allow no schedule at all."""
        tasks = self.tasks
        # No finish before `low` is possible, and none after `high` is of interest.
        low, high, limit = 0, self._horizon, self._horizon
        while low <= high:
            earliest = [task.earliest for task in tasks]
            latest = [task.earliest if task.fixed else limit - task.duration for task in tasks]
            if starts := self._fit(earliest, latest, list(range(len(tasks))), self._pairs):
                self._best, high = starts, finish_time(tasks, starts) - 1
            else:
                low = limit + 1
            limit = high if low else high * 97 // 100
        return self._best

    def _fit(
        self, earliest: list[int], latest: list[int], changed: list[int], pairs: list[Pair]
    ) -> list[int] | None:
        """Find starts between `earliest` and `latest` at which none of the pairs overlap."""
        self.nodes += 1
        if self.nodes > self.max_nodes:
            raise SearchTooLong
        if not self._narrow(earliest, latest, changed):
            return None
        length, dead_ends = self._lengths, self._dead_ends
        clashes = [
            (
                (latest[a] - earliest[a] + latest[b] - earliest[b] + 2)
                / (dead_ends[a] + dead_ends[b]),
                a,
                b,
            )
            for a, b in pairs
            if -length[a] < earliest[a] - earliest[b] < length[b]
        ]
        if not clashes:
            return earliest
        _, a, b = min(clashes)
        # The order in the best schedule so far is the likelier to lead to a better one.
        guide = self._best or latest
        for first, second in ((a, b), (b, a)) if guide[a] <= guide[b] else ((b, a), (a, b)):
            self._after[first].append((second, length[first]))
            self._before[second].append((first, length[first]))
            starts = self._fit(earliest.copy(), latest.copy(), [a, b], pairs)
            self._after[first].pop()
            self._before[second].pop()
            if starts:
                return starts
        return None

    def _narrow(self, earliest: list[int], latest: list[int], changed: list[int]) -> bool:
        """Tighten the bounds in place, and return False if they leave some task no time."""
        waiting = set(changed)
        for a in changed:
            waiting.remove(a)
            first, last, length = earliest[a], latest[a], self._lengths[a]
            if first > last:
                self._dead_ends[a] += 1
                return False
            end, moved = first + length, []
            for b, gap in self._after[a]:
                if first + gap > earliest[b]:
                    earliest[b] = first + gap
                    moved.append(b)
            for b, gap in self._before[a]:
                if last - gap < latest[b]:
                    latest[b] = last - gap
                    moved.append(b)
            for b, other in self._rivals[a]:
                # Where only one order is left, b has to give way to a, or a to b.
                if end > latest[b]:
                    if last - other < latest[b]:
                        latest[b] = last - other
                        moved.append(b)
                    if earliest[b] + other > first:
                        moved.append(b)
                elif earliest[b] + other > last:
                    if end > earliest[b]:
                        earliest[b] = end
                        moved.append(b)
                    if latest[b] - length < last:
                        moved.append(b)
            for b in moved:
                if b not in waiting:
                    waiting.add(b)
                    changed.append(b)
        return True
