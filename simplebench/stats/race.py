"""The rules of a race between candidates on one job.

All candidates answer one sequence of items in the same order, each as far as it has got. Two
separate tools read the results:

- A logistic model of ability chooses who answers next, at which levels and in which families.
- Betting tests, as in `sequential`, give the verdict. They do not rely on that model, and stay
  valid however often they are checked and however the levels were chosen.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from random import Random
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from simplebench.stats.sequential import STAKES

Array = NDArray[np.float64]
Status = Literal["clear", "tied", "leading"]

LEVELS = np.arange(1, 11)
# The race starts below the middle, because easy items are quicker.
_MIDDLE_LEVEL, _FIRST_LEVEL = 5.5, 3
# Priors, in log-odds: the mean and spread of the fall for each level, and the spreads of the
# candidates' abilities, the families' difficulties and the difficulty that all families share.
_SLOPE, _SLOPE_SPREAD = 0.6, 0.25
_ABILITY_SPREAD, _FAMILY_SPREAD, _JOB_SPREAD = 1.2, 1.0, 2.5
# The share of items that is spread evenly, so that no family drops out of the verdict.
_UNIFORM_SHARE = 0.4
# A rival pauses when it is this many standard errors behind. The limit falls as the budget is used.
_PAUSE_AT_FIRST, _PAUSE_AT_LAST = 1.7, 0.7
# The first levels are guesses at which any two candidates may look alike, so they prove no tie.
_ITEMS_BEFORE_TIES = 8

_STAKE_ARRAY = np.array(STAKES)
_LOG_WEIGHTS = np.log(_STAKE_ARRAY * (1 - _STAKE_ARRAY) / np.sum(_STAKE_ARRAY * (1 - _STAKE_ARRAY)))


@dataclass(frozen=True)
class Slot:
    """One place in the sequence of items."""

    family: int
    level: int | None
    # Undoes the uneven choice of families, so that each counts equally in the verdict.
    weight: float = 1.0
    # The largest weight that this place could have had.
    bound: float = 1.0


@dataclass(frozen=True)
class Standing:
    status: Status
    # The clear winner, the preferred one of those that tie, or else the likeliest best.
    winner: int
    # The candidates that are not shown to be worse than another, the likeliest best first.
    survivors: list[int]
    # For each other candidate, the rival that was first shown to be better.
    beaten_by: dict[int, int] = field(default_factory=dict)
    # The candidates whose results could still settle the race, the winner first.
    unsettled: list[int] = field(default_factory=list)


class Race:
    def __init__(
        self, candidates: int, families: int, alpha: float, margin: float, *, levelled: bool = True
    ) -> None:
        self.slots: list[Slot] = []
        # For each candidate, by position: 1 passed, 0 did not pass, NaN ended in an error.
        self.outcomes: list[dict[int, float]] = [{} for _ in range(candidates)]
        self._families, self._levelled = families, levelled
        self._alpha, self._margin = alpha, margin
        spreads = [_ABILITY_SPREAD] * candidates + [_FAMILY_SPREAD] * families
        self._prior_precision = np.diag(np.array([*spreads, _JOB_SPREAD, _SLOPE_SPREAD]) ** -2)
        self._prior_mean = np.zeros(candidates + families + 2)
        self._prior_mean[-2:] = _SLOPE * (_FIRST_LEVEL - _MIDDLE_LEVEL) * levelled, _SLOPE
        self._mean, self._covariance = self._prior_mean, np.linalg.inv(self._prior_precision)

    def position(self, candidate: int) -> int:
        """Return how many items the candidate has answered without a gap."""
        answered = self.outcomes[candidate]
        return next(filterfalse(answered.__contains__, range(len(answered) + 1)))

    def standing(self, preferred: Sequence[int]) -> Standing:
        """`preferred` lists the candidates that may win, in the order that breaks a tie."""
        scores = [self._scores(candidate) for candidate in range(len(self.outcomes))]
        self._fit(scores)
        # A false `clear` needs one of two equally best candidates beaten, and a false `tied` may
        # need a wrong tie. Each of these three gets a third of alpha, shared among its pairs.
        count = len(self.outcomes)
        to_beat = np.log(3 * max(count - 1, 1) / self._alpha)
        to_tie = np.log(3 * max(count * (count - 1) / 2, 1) / self._alpha)
        order = sorted(preferred, key=lambda one: (not len(scores[one]), -self._mean[one]))
        beaten_by = {}
        for one in order[1:]:
            proofs = (
                (self._proven_after(scores[rival], scores[one], 0, to_beat), rival)
                for rival in order[: order.index(one)]
            )
            if proven := [(items, rival) for items, rival in proofs if items]:
                beaten_by[one] = min(proven)[1]
        survivors = [one for one in order if one not in beaten_by]

        def open_rivals(one: int) -> list[int]:
            return [
                rival
                for rival in survivors
                if rival != one
                and not all(
                    self._proven_after(scores[a], scores[b], -self._margin, to_tie)
                    for a, b in ((one, rival), (rival, one))
                )
            ]

        winner, rivals = survivors[0], open_rivals(survivors[0])
        if len(survivors) == 1:
            return Standing("clear", winner, survivors, beaten_by)
        if not rivals:
            winner = next(one for one in preferred if one in survivors)
            rivals = open_rivals(winner)
        status: Status = "leading" if rivals else "tied"
        return Standing(status, winner, survivors, beaten_by, [winner, *rivals] if rivals else [])

    def contenders(self, standing: Standing, budget_spent: float) -> list[int]:
        """Return who should answer more items now. The others pause, and may come back."""
        if not standing.unsettled:
            return []
        leader, *rivals = standing.unsettled
        cut = _PAUSE_AT_FIRST + (_PAUSE_AT_LAST - _PAUSE_AT_FIRST) * min(budget_spent, 1)
        behind = {rival: self._standard_errors_behind(leader, rival) for rival in rivals}
        closest = min(behind.values())
        # A candidate without a result has had no chance, however far behind the prior puts it.
        untried = [rival for rival in rivals if not self.outcomes[rival]]
        close = [rival for rival in rivals if behind[rival] <= max(cut, closest)]
        return list(dict.fromkeys([leader, *close, *untried]))

    def extend(
        self, length: int, standing: Standing, seconds: Sequence[float], rng: Random
    ) -> None:
        """Choose items up to `length`. `seconds` is what an item of each family takes."""
        candidates = len(self.outcomes)
        ability = np.mean(self._mean[standing.survivors[:2]])
        log_odds = (ability + self._mean[candidates:-2] + self._mean[-2])[:, None]
        slope = max(self._mean[-1], _SLOPE / 4) * self._levelled
        chances = _logistic(log_odds - slope * (LEVELS - _MIDDLE_LEVEL))
        # Two candidates differ most where the items are passed half of the time.
        information = chances * (1 - chances)
        levels = LEVELS[information.argmax(axis=1)]
        value = information.max(axis=1) / np.array(seconds)
        shares = _UNIFORM_SHARE / self._families + (1 - _UNIFORM_SHARE) * value / value.sum()
        weights = 1 / (self._families * shares)
        for family in rng.choices(range(self._families), shares, k=length - len(self.slots)):
            level = int(levels[family]) if self._levelled else None
            self.slots.append(Slot(family, level, float(weights[family]), float(weights.max())))

    def _scores(self, candidate: int) -> Array:
        answered = self.outcomes[candidate]
        return np.array([answered[place] for place in range(self.position(candidate))], float)

    def _proven_after(self, a: Array, b: Array, gap: float, log_threshold: float) -> int | None:
        """Return after how many items `a` was shown to score more than `b` plus `gap`."""
        length, first = min(len(a), len(b)), _ITEMS_BEFORE_TIES if gap else 0
        # Shortcut: one item at most doubles the wealth, and in the test for a lead only a win does.
        if (length - first if gap else np.sum(a[:length] > b[:length])) < log_threshold / np.log(2):
            return None
        weights, bounds = self._weights[:, first:length]
        gains = (weights * (a[first:length] - b[first:length]) - gap) / (bounds + gap)
        # An item that ended in an error for either of them is not bet on.
        log_wealth = np.cumsum(np.log1p(np.nan_to_num(gains)[:, None] * _STAKE_ARRAY), axis=0)
        proven = np.logaddexp.reduce(log_wealth + _LOG_WEIGHTS, axis=1) >= log_threshold
        return first + int(proven.argmax()) + 1 if proven.any() else None

    def _fit(self, scores: Sequence[Array]) -> None:
        """Fit the abilities by Newton's method, with a normal approximation of their errors."""
        self._weights = np.array([[s.weight for s in self.slots], [s.bound for s in self.slots]])
        candidates = len(scores)
        who = np.concatenate([np.full(len(own), one) for one, own in enumerate(scores)])
        place = np.concatenate([np.arange(len(own)) for own in scores])
        passed = np.concatenate(scores)
        graded = ~np.isnan(passed)
        who, place, passed = who[graded], place[graded], passed[graded]
        families = np.array([slot.family for slot in self.slots], int)
        levels = np.array([slot.level or _MIDDLE_LEVEL for slot in self.slots])
        design = np.zeros((len(passed), len(self._mean)))
        rows = np.arange(len(passed))
        design[rows, who] = design[rows, candidates + families[place]] = design[:, -2] = 1
        design[:, -1] = _MIDDLE_LEVEL - levels[place]
        weights, mean = self._weights[0, place], self._prior_mean
        for _ in range(50):
            chances = _logistic(design @ mean)
            pull = self._prior_precision @ (self._prior_mean - mean)
            curvature = (design.T * (weights * chances * (1 - chances))) @ design
            self._covariance = np.linalg.inv(curvature + self._prior_precision)
            step = self._covariance @ (design.T @ (weights * (passed - chances)) + pull)
            mean = mean + step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-3:
                break
        self._mean = mean

    def _standard_errors_behind(self, leader: int, rival: int) -> float:
        both = self._covariance[np.ix_([leader, rival], [leader, rival])]
        return float(
            (self._mean[leader] - self._mean[rival]) / np.sqrt(both.trace() - 2 * both[0, 1])
        )


def _logistic(log_odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def batch_end(race: Race, contenders: Collection[int], items: int) -> int:
    """Return how far the contenders go next: those that are behind catch up first."""
    return min(map(race.position, contenders)) + items


def batch_items(race: Race, contenders: Collection[int]) -> int:
    """Return the minimum batch size. It grows, since each later item changes the estimate less."""
    position = min(map(race.position, contenders))
    return max(position // 8, 2 if position > 1 else 1)
