"""Orders items so that every prefix of a suite is a fair sample of it."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from simplebench.records.items import Item

T = TypeVar("T")
# Items that stay together: one item, or a pair of twins.
Group = Sequence[Item]


@dataclass(frozen=True)
class Supply:
    """`size` items are taken unless a count is given. Generated groups go on past it."""

    size: int
    groups: Iterator[Group]


def mixed(supplies: Sequence[Supply]) -> Supply:
    return Supply(sum(supply.size for supply in supplies), _interleaved(supplies))


def _interleaved(supplies: Sequence[Supply]) -> Iterator[Group]:
    """Takes from the supply that is furthest behind its share."""
    queue = sorted((0.5 / one.size, n, 0) for n, one in enumerate(supplies) if one.size)
    while queue:
        _, position, taken = heapq.heappop(queue)
        supply = supplies[position]
        if group := next(supply.groups, None):
            yield group
            taken += len(group)
            heapq.heappush(queue, ((taken + 0.5) / supply.size, position, taken))


def cells(families: Sequence[T], levels: Sequence[int]) -> Iterator[tuple[T, int]]:
    """Every family at every level, again and again, with both changing at each step."""
    # Levels are visited in strides (1, 4, 7, 10, 3, ...), so a short run is not an easy one.
    stride = next(n for n in count(max(1, len(levels) // 3)) if math.gcd(n, len(levels)) == 1)
    period = math.lcm(len(families), len(levels))
    for step in count():
        yield families[step % len(families)], levels[(step + step // period) * stride % len(levels)]
