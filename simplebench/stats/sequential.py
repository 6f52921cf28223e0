"""An anytime-valid paired test: checking it after every item adds no false alarms.

It bets against each candidate difference, at several stakes and in both directions. Against the
true one the bets are fair, so by Ville's inequality their mean wealth ever reaches 1 / alpha with
a chance of at most alpha. See Waudby-Smith and Ramdas, "Estimating means of bounded random
variables by betting" (2024).
"""

import math
from collections import Counter
from typing import Literal

from simplebench.stats.intervals import Interval

Decision = Literal["a", "b", "same", "undecided"]

# Medium stakes get the most weight, since they detect large gaps soonest. Small ones find the rest.
STAKES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_WEIGHTS = [stake * (1 - stake) for stake in STAKES]
_BETS = [
    (direction * stake, math.log(weight / (2 * sum(_WEIGHTS))))
    for direction in (1, -1)
    for stake, weight in zip(STAKES, _WEIGHTS, strict=True)
]
_LARGEST_LOG = 700.0  # exp() of much more than this overflows a float


class SequentialTest:
    """Takes each item's two scores. The difference is b minus a, as in `compare A B`."""

    def __init__(self, alpha: float = 0.05, margin: float = 0.05) -> None:
        if not (0 < alpha < 1 and 0 < margin < 1):
            raise ValueError("alpha and margin lie between 0 and 1")
        self.alpha = alpha
        self.margin = margin
        self._differences: Counter[float] = Counter()

    def add(self, a: float, b: float) -> None:
        """Add one item's scores, from 0 to 1. With several trials, give the means."""
        if not (0 <= a <= 1 and 0 <= b <= 1):
            raise ValueError("scores lie between 0 and 1")
        self._differences[round(b - a, 12)] += 1

    @property
    def pairs(self) -> int:
        return self._differences.total()

    @property
    def a_only(self) -> int:
        """Count the items on which A scored higher."""
        return sum(count for value, count in self._differences.items() if value < 0)

    @property
    def b_only(self) -> int:
        return sum(count for value, count in self._differences.items() if value > 0)

    @property
    def difference(self) -> float:
        """Zero before the first pair."""
        total = math.fsum(value * count for value, count in self._differences.items())
        return total / max(self.pairs, 1)

    @property
    def e_value(self) -> float:
        """Return the evidence against equal models; only items on which they disagree move it."""
        return math.exp(min(self._log_wealth(0), _LARGEST_LOG))

    @property
    def interval(self) -> Interval:
        """Return an interval that covers the difference at all checks, with chance 1 - alpha."""
        return self._edge(-1), self._edge(1)

    @property
    def decision(self) -> Decision:
        if self._excludes(0):
            return "b" if self.difference > 0 else "a"
        inside = abs(self.difference) < self.margin
        if inside and self._excludes(self.margin) and self._excludes(-self.margin):
            return "same"
        return "undecided"

    def _excludes(self, candidate: float) -> bool:
        return self._log_wealth(candidate) >= -math.log(self.alpha)

    def _edge(self, outside: float) -> float:
        # Wealth is convex in the candidate and at most 1 at the mean, so each side has one edge.
        inside = self.difference
        while abs(outside - inside) > 1e-9:
            middle = (inside + outside) / 2
            inside, outside = (inside, middle) if self._excludes(middle) else (middle, outside)
        return float(outside)

    def _log_wealth(self, candidate: float) -> float:
        logs = []
        for stake, log_wealth in _BETS:
            # Scaled by the worst loss, so that no bet can lose more than its stake.
            bet = stake / (1 + candidate if stake > 0 else 1 - candidate)
            for value, count in self._differences.items():
                log_wealth += count * math.log1p(bet * (value - candidate))
            logs.append(log_wealth)
        top = max(logs)
        return top + math.log(sum(math.exp(value - top) for value in logs))
