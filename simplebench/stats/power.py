"""Power analysis: the drop that a paired comparison can detect, and the sample that it needs."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from simplebench.stats.intervals import critical_z, mean
from simplebench.stats.paired import Trials

POWER = 0.8


def detectable_drop(items: Sequence[Trials], alpha: float) -> float | None:
    """Return the smallest drop detected with 80% power, or None if the base scores less.

    The drop is taken to be whole items that stop passing, on top of the disagreement seen.
    """
    reach = (critical_z(alpha) + NormalDist().inv_cdf(POWER)) ** 2 / len(items)
    # The root of: drop ** 2 == reach * (variance + drop).
    drop = reach / 2 + math.sqrt(reach**2 / 4 + reach * _variance(items))
    # An exact test needs about one item more than the normal curve says.
    drop += 1 / len(items)
    return drop if drop <= mean([item.base_score for item in items]) else None


def items_needed(items: Sequence[Trials], alpha: float, margin: float) -> int:
    """Return how many such items make the interval narrower than the margin.

    Such an interval cannot contain both zero and a change as large as the margin.
    """
    variance, allowed = _variance(items), _allowed_variance(alpha, margin)
    # The root of: (size * variance + 2) / (size + 2) ** 2 == allowed.
    root = math.sqrt(variance**2 + 8 * allowed * (1 - variance))
    return max(1, math.ceil((variance + root) / (2 * allowed) - 2))


def trials_needed(items: Sequence[Trials], alpha: float, margin: float) -> int | None:
    """Return how many trials of these items would do the same, or None if none would.

    One trial cannot tell sampling noise from lasting differences; all of it then counts as noise.
    """
    size, variance = len(items), _variance(items)
    trials = mean([2 / (1 / item.base_trials + 1 / item.new_trials) for item in items])
    repeated = all(min(item.base_trials, item.new_trials) > 1 for item in items)
    noise = min(variance, mean([_noise(item) for item in items])) if repeated else variance
    room = (_allowed_variance(alpha, margin) * (size + 2) ** 2 - 2) / size - (variance - noise)
    return max(1, math.ceil(trials * noise / room)) if room > 0 else None


def _allowed_variance(alpha: float, margin: float) -> float:
    return (margin / 2 / critical_z(alpha)) ** 2


def _variance(items: Sequence[Trials]) -> float:
    differences = [item.difference for item in items]
    centre = mean(differences)
    return mean([(value - centre) ** 2 for value in differences])


def _noise(item: Trials) -> float:
    base = item.base_score * (1 - item.base_score) / (item.base_trials - 1)
    return base + item.new_score * (1 - item.new_score) / (item.new_trials - 1)
