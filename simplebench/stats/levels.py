"""Estimates the highest level at which a model passes half of the items."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

# The lowest score that passes a level. The recommendation uses the same threshold for a kind.
PASS_MARK = 0.5
MIN_ITEMS = 10

_TOP_LEVEL = 10
# How fast the log-odds of a pass may fall with each level, from almost flat to a cliff.
_SLOPES = (0.06, 0.15, 0.3, 0.5, 0.8, 1.2, 2.0, 4.0)
_DISTANCES_OUT_OF_RANGE = (0.25, 1, 2.5, 5, 10, 20)
# For each level reached, from 0 to 10, the points at which the curve may cross the pass mark.
_CROSSINGS = (
    [1 - distance for distance in _DISTANCES_OUT_OF_RANGE],
    *([level + part for part in (1 / 6, 1 / 2, 5 / 6)] for level in range(1, _TOP_LEVEL)),
    [_TOP_LEVEL + distance for distance in _DISTANCES_OUT_OF_RANGE],
)
_CURVES = [(n, at, slope) for n, own in enumerate(_CROSSINGS) for at in own for slope in _SLOPES]


@dataclass(frozen=True)
class LevelEstimate:
    """Levels run from one below the lowest that was tested to the highest that was tested."""

    level: int
    interval: tuple[int, int]
    tested: tuple[int, int]
    items: int


def estimate_level(
    scores: Iterable[tuple[int, float]], min_items: int = MIN_ITEMS
) -> LevelEstimate | None:
    """Fit a falling logistic curve to each item's level and score (0 to 1, over its trials).

    The result is the median and 95% credible interval of the level reached, under a uniform
    prior over the levels. It depends only on the likelihood, so it also holds for items
    whose levels were chosen from earlier results. It is None for a single level, for fewer
    than `min_items` items, and where the interval rules no level out.
    """
    by_level: dict[int, list[float]] = {}
    for level, score in scores:
        by_level.setdefault(level, []).append(score)
    items = sum(map(len, by_level.values()))
    if len(by_level) < 2 or items < min_items:
        return None
    lowest, highest = min(by_level), max(by_level)
    cumulative = list(accumulate(_posterior(by_level)))

    def quantile(share: float) -> int:
        level = next(n for n, total in enumerate(cumulative) if total >= share * cumulative[-1])
        return min(max(level, lowest - 1), highest)

    interval = quantile(0.025), quantile(0.975)
    if interval == (lowest - 1, highest):
        return None
    return LevelEstimate(quantile(0.5), interval, (lowest, highest), items)


def describe_level(level: int, tested: tuple[int, int]) -> str:
    """Write a level as "4", or as "below 1" or "10 or above" at the ends of what was tested."""
    lowest, highest = tested
    if level < lowest:
        return f"below {lowest}"
    return f"{highest} or above" if level >= highest else str(level)


def _posterior(by_level: dict[int, list[float]]) -> list[float]:
    """Return a weight for each level reached, from 0 to 10."""
    fits = [0.0] * len(_CURVES)
    for level, scores in sorted(by_level.items()):
        passes = math.fsum(scores)
        fails = len(scores) - passes
        fits = [
            fit + passes * log_pass + fails * log_fail
            for fit, (log_pass, log_fail) in zip(fits, _log_chances(level), strict=True)
        ]
    best, weights = max(fits), [0.0] * len(_CROSSINGS)
    for (reached, _, _), fit in zip(_CURVES, fits, strict=True):
        weights[reached] += math.exp(fit - best) / len(_CROSSINGS[reached])
    return weights


@cache
def _log_chances(level: int) -> list[tuple[float, float]]:
    """Return the log of the chance of a pass and of a failure at this level, on each curve."""
    at_mark = math.log(PASS_MARK / (1 - PASS_MARK))
    odds = [math.exp(at_mark + slope * (crossing - level)) for _, crossing, slope in _CURVES]
    return [(-math.log1p(1 / one), -math.log1p(one)) for one in odds]
