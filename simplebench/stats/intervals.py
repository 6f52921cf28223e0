"""Intervals for a score, and quantiles. Standard library only: every run imports this."""

import math
from collections.abc import Sequence
from statistics import NormalDist

Interval = tuple[float, float]


def critical_z(alpha: float) -> float:
    """Return the normal quantile of a two-sided test at level `alpha`."""
    return -NormalDist().inv_cdf(alpha / 2)


def mean(values: Sequence[float]) -> float:
    """Sum exactly, so that the order of the values cannot show in the last digit."""
    return math.fsum(values) / len(values)


def wilson(share: float, size: float, alpha: float = 0.05) -> Interval:
    z = critical_z(alpha)
    centre = (share * size + z * z / 2) / (size + z * z)
    half = z * math.sqrt(size * share * (1 - share) + z * z / 4) / (size + z * z)
    return (centre - half if share > 0 else 0.0, centre + half if share < 1 else 1.0)


def score_interval(item_scores: Sequence[float], trials: int, alpha: float = 0.05) -> Interval:
    """Return Wilson's interval for the mean of items with `trials` scored trials in all.

    The effective sample size lies between the number of items and the number of trials, depending
    on how much the trials of an item agree. If every item scores 0 or 1, it is the item count.
    """
    items, score = len(item_scores), mean(item_scores)
    within = math.fsum(value * (1 - value) for value in item_scores)
    if not within:
        return wilson(score, items, alpha)
    # A few pseudo-items that score 0 or 1 keep a small sample from understating the variance.
    pseudo_items = critical_z(alpha) ** 2
    between = 1 - within / ((items + pseudo_items) * score * (1 - score))
    return wilson(score, min(items / between, trials), alpha)


def quantile(ordered: Sequence[float], share: float) -> float:
    """Return a quantile of sorted values, interpolated as in numpy and spreadsheets."""
    position = share * (len(ordered) - 1)
    below, above = ordered[math.floor(position)], ordered[math.ceil(position)]
    return below + (above - below) * (position % 1)
