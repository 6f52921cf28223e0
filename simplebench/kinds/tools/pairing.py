"""Pairs what was wanted with what was given, in any order."""

from collections.abc import Callable

Fits = Callable[[int, int], bool]
# The places of the wanted things left without a partner, and those of the given ones.
Leftovers = tuple[list[int], list[int]]


def pair_up(wanted: int, given: int, fits: Fits) -> Leftovers:
    """A maximum matching, so a loose expectation never takes the only fit of a strict one."""
    candidates = [[at for at in range(given) if fits(want, at)] for want in range(wanted)]
    owners: dict[int, int] = {}

    def place(want: int, tried: set[int]) -> bool:
        for at in sorted(candidates[want], key=owners.__contains__):
            if at not in tried:
                tried.add(at)
                if at not in owners or place(owners[at], tried):
                    owners[at] = want
                    return True
        return False

    unmet = [want for want in range(wanted) if not place(want, set())]
    return unmet, [at for at in range(given) if at not in owners]


def pair_greedily(wanted: int, given: int, fits: Fits) -> Leftovers:
    """Each wanted thing takes the first unused one that fits."""
    unmet, spare = [], list(range(given))
    for want in range(wanted):
        if (found := next((at for at in spare if fits(want, at)), None)) is None:
            unmet.append(want)
        else:
            spare.remove(found)
    return unmet, spare
