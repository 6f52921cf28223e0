"""Backtracking searches that generators run to reject the items that a shortcut would solve.

Each function returns whether its search is still without an answer after some number of nodes.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from operator import sub
from typing import TypeVar

State = TypeVar("State")
Amounts = tuple[int, ...]


def _outlasts(nodes: int, start: State, branches: Callable[[State], list[State] | None]) -> bool:
    """`branches` gives None for an answer, or else the next states, the most promising last."""
    stack = [start]
    for _ in range(nodes):
        if not stack or (states := branches(stack.pop())) is None:
            return False
        stack += states
    return True


def is_hard_to_pack(
    things: Sequence[tuple[Amounts, Sequence[int]]], limits: Sequence[Amounts], nodes: int
) -> bool:
    """Fill bins exactly. A thing has a size in each unit, and the bins that may take it.

    The largest thing goes first, into the emptiest bin. A branch ends as soon as no set of the
    remaining things adds up to some bin's room in some unit.
    """
    scales = [max(1, *sizes) for sizes in zip(*(sizes for sizes, _ in things), strict=True)]

    def bulk(amounts: Amounts) -> float:
        return sum(amount / scale for amount, scale in zip(amounts, scales, strict=True))

    things = sorted(things, key=lambda thing: bulk(thing[0]))
    # Bit n of sums[count][bin][unit] is set if some of the `count` smallest things add up to n.
    sums = [[[1] * len(scales) for _ in limits]]
    for sizes, bins in things:
        sums.append(list(sums[-1]))
        for at in bins:
            sums[-1][at] = [bits | bits << n for bits, n in zip(sums[-1][at], sizes, strict=True)]

    def branches(state: tuple[int, list[Amounts]]) -> list[tuple[int, list[Amounts]]] | None:
        count, rooms = state
        for room, reachable in zip(rooms, sums[count], strict=True):
            for amount, bits in zip(room, reachable, strict=True):
                if amount < 0 or not bits >> amount & 1:
                    return []
        if not count:
            return None
        sizes, bins = things[count - 1]
        return [
            (count - 1, [*rooms[:at], tuple(map(sub, rooms[at], sizes)), *rooms[at + 1 :]])
            for at in sorted(bins, key=lambda at: bulk(rooms[at]))
        ]

    return _outlasts(nodes, (len(things), list(limits)), branches)


def is_hard_to_cover(groups: Sequence[Sequence[str]], limit: int, nodes: int) -> bool:
    """Choose at most `limit` groups that hold every name.

    The search takes the name with the fewest groups left, and first tries the one that adds most.
    """
    names, width = sorted({name for group in groups for name in group}), max(map(len, groups))
    masks = [sum(1 << names.index(name) for name in group) for group in groups]
    holders = [sum(1 << at for at, group in enumerate(groups) if name in group) for name in names]

    def branches(state: tuple[int, int]) -> list[tuple[int, int]] | None:
        missing, left = state
        if not missing:
            return None
        least = missing.bit_count() - width * (left - 1)
        useful = sum(
            1 << at for at, mask in enumerate(masks) if (mask & missing).bit_count() >= least
        )
        fewest = min(
            (some & useful for bit, some in enumerate(holders) if missing >> bit & 1),
            key=int.bit_count,
        )
        after = [missing & ~mask for at, mask in enumerate(masks) if fewest >> at & 1]
        return [(rest, left - 1) for rest in sorted(after, key=int.bit_count, reverse=True)]

    return _outlasts(nodes, ((1 << len(names)) - 1, limit), branches)


def is_hard_to_isolate(
    facts: Sequence[Mapping[str, int]], target: str, limit: int, nodes: int
) -> bool:
    """Add or subtract at most `limit` sums of signed names, so that only the target remains.

    The search cancels the rarest name, and first tries the sum that leaves the fewest others.
    """
    uses, width = Counter(name for fact in facts for name in fact), max(map(len, facts))
    holders = {name: [at for at, fact in enumerate(facts) if name in fact] for name in uses}

    def branches(
        state: tuple[dict[str, int], list[int]],
    ) -> list[tuple[dict[str, int], list[int]]] | None:
        total, used = state
        others = [name for name in total if name != target]
        if total and not others:
            return None
        if len(used) == limit or len(others) > width * (limit - len(used)):
            return []
        name, states = min(others, key=uses.__getitem__, default=target), []
        for at in holders[name]:
            if at not in used:
                sign, after = facts[at][name] * (-1 if total.get(name, 0) > 0 else 1), dict(total)
                for other, value in facts[at].items():
                    if rest := after.pop(other, 0) + sign * value:
                        after[other] = rest
                states.append((after, [*used, at]))
        return sorted(states, key=lambda one: (target in one[0]) - len(one[0]))

    return _outlasts(nodes, (dict[str, int](), list[int]()), branches)
