"""Tests and intervals for two runs over the same items. A difference is new minus base."""

import bisect
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from simplebench.stats.intervals import Interval, critical_z

_SEED = 0
_BATCH, _MAX_DRAWS, _ENOUGH_HITS = 2_500, 100_000, 1_000

# A number of items, the values that each can take, and the probabilities of those values.
_Items = tuple[int, Sequence[float], Sequence[float]]


class Trials(NamedTuple):
    """How one item went in both runs."""

    base_passes: int
    base_trials: int
    new_passes: int
    new_trials: int

    @property
    def base_score(self) -> float:
        return self.base_passes / self.base_trials

    @property
    def new_score(self) -> float:
        return self.new_passes / self.new_trials

    @property
    def difference(self) -> float:
        # One division, so that equal differences are equal floats.
        gained = self.new_passes * self.base_trials - self.base_passes * self.new_trials
        return gained / (self.base_trials * self.new_trials)


def mcnemar(base_only: int, new_only: int) -> float:
    """Return the exact two-sided p-value."""
    if abs(base_only - new_only) <= 1:
        return 1.0
    return 2 * _binomial_cdf(min(base_only, new_only), base_only + new_only)


def difference_interval(differences: Sequence[float], alpha: float = 0.05) -> Interval:
    """Return Wald's interval after adding an item that each run alone passed.

    With one trial this is the interval of Bonett and Price (2012).
    """
    size = len(differences) + 2
    centre = math.fsum(differences) / size
    variance = (math.fsum(value * value for value in differences) + 2) / size - centre**2
    half = critical_z(alpha) * math.sqrt(variance / size)
    return max(centre - half, -1.0), min(centre + half, 1.0)


def paired_p_value(items: Sequence[Trials]) -> float:
    """Return the two-sided p-value of a sign-flip test, which with one trial is McNemar's."""
    differences = [item.difference for item in items]
    flipped = sign_flip(differences)
    if all(item.base_trials == item.new_trials for item in items):
        return flipped
    # One trial against five gives skewed differences even between equal models, which a sign-flip
    # test mistakes for a change. Permuting each item's trials between the runs does not.
    shapes = Counter(
        (item.base_passes + item.new_passes, item.base_trials, item.new_trials) for item in items
    )
    groups = [(count, *_null_distribution(*shape)) for shape, count in sorted(shapes.items())]
    return max(flipped, simulated_p_value(math.fsum(differences), groups))


def sign_flip(differences: Sequence[float]) -> float:
    """Return the p-value of a sign-flip test. It is exact if all gaps have one size."""
    sizes = Counter(abs(value) for value in differences if value)
    if len(sizes) <= 1:
        gains = sum(value > 0 for value in differences)
        return mcnemar(sizes.total() - gains, gains)
    groups = [(count, (-size, size), (0.5, 0.5)) for size, count in sorted(sizes.items())]
    return simulated_p_value(math.fsum(differences), groups)


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values adjusted by Holm's method, in the order given."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def median_interval(ordered: Sequence[float], alpha: float = 0.05) -> Interval | None:
    """Return the median's interval from ranks, or None for too few values (5 at alpha 0.05)."""
    size = len(ordered)
    rank = bisect.bisect_right(range(size), alpha / 2, key=lambda below: _binomial_cdf(below, size))
    return (ordered[rank - 1], ordered[-rank]) if rank else None


def _binomial_cdf(heads: int, tosses: int) -> float:
    """Return the probability of at most `heads` heads in `tosses` tosses of a fair coin."""
    from scipy.special import betainc

    return float(betainc(tosses - heads, heads + 1, 0.5))


def _null_distribution(
    passes: int, base_trials: int, new_trials: int
) -> tuple[list[float], list[float]]:
    """Return an item's possible differences and their probabilities, if its passes are shuffled."""
    ways = math.comb(base_trials + new_trials, passes)
    in_base = range(max(0, passes - new_trials), min(passes, base_trials) + 1)
    return (
        [Trials(some, base_trials, passes - some, new_trials).difference for some in in_base],
        [
            math.comb(base_trials, some) * math.comb(new_trials, passes - some) / ways
            for some in in_base
        ],
    )


def simulated_p_value(observed: float, groups: Sequence[_Items]) -> float:
    import numpy as np

    rng = np.random.default_rng(_SEED)
    draws = hits = 0
    while draws < _MAX_DRAWS and hits < _ENOUGH_HITS:
        sums = np.zeros(_BATCH)
        for count, values, chances in groups:
            sums += rng.multinomial(count, chances, _BATCH) @ np.array(values)
        # The tolerance keeps ties as ties.
        hits += int(np.count_nonzero(np.abs(sums) >= abs(observed) - 1e-9))
        draws += _BATCH
    return (hits + 1) / (draws + 1)
