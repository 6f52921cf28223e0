"""Orders items so that every prefix of a suite is a fair sample of it."""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple, TypeVar

from simplebench.records.items import Item

T = TypeVar("T")
# Items that stay together: one item, or a pair of twins.
Group = Sequence[Item]


class ItemPool(NamedTuple):
    """Items to draw from. `size` is the default count, and generated groups never run out."""

    size: int
    groups: Iterator[Group]


def mixed(pools: Sequence[ItemPool]) -> ItemPool:
    return ItemPool(sum(pool.size for pool in pools), _interleaved(pools))


def _interleaved(pools: Sequence[ItemPool]) -> Iterator[Group]:
    """Always take the next group from the pool that is furthest behind its share."""
    queue = sorted((0.5 / one.size, n, 0) for n, one in enumerate(pools) if one.size)
    while queue:
        _, position, taken = heapq.heappop(queue)
        pool = pools[position]
        if group := next(pool.groups, None):
            yield group
            taken += len(group)
            heapq.heappush(queue, ((taken + 0.5) / pool.size, position, taken))


def cells(families: Sequence[T], levels: Sequence[int]) -> Iterator[tuple[T, int]]:
    """Cycle through every family at every level, changing both at each step."""
    # Levels are visited in strides (1, 4, 7, 10, 3, ...), so a short run is not an easy one.
    stride = next(n for n in count(max(1, len(levels) // 3)) if math.gcd(n, len(levels)) == 1)
    period = math.lcm(len(families), len(levels))
    for step in count():
        yield families[step % len(families)], levels[(step + step // period) * stride % len(levels)]
