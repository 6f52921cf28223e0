"""Turns paired items into a verdict, overall and for each kind."""

from collections.abc import Mapping, Sequence
from typing import Literal

from simplebench.records.base import Kind, Record
from simplebench.stats import power
from simplebench.stats.intervals import Interval, mean
from simplebench.stats.paired import Trials, difference_interval, holm, paired_p_value

Verdict = Literal["better", "worse", "same", "inconclusive"]


class Difference(Record):
    """The new run's score minus the base run's. The figures are None if no item is paired."""

    verdict: Verdict = "inconclusive"
    pairs: int = 0
    # Items that only that run passed; with several trials, that it passed more often.
    base_only: int = 0
    new_only: int = 0
    base_score: float | None = None
    new_score: float | None = None
    difference: float | None = None
    interval: tuple[float, float] | None = None
    p_value: float | None = None
    # The verdict uses this. For a kind, it is `p_value` after Holm's correction over all kinds.
    adjusted_p_value: float | None = None
    method: Literal["mcnemar", "sign-flip"] | None = None
    detectable_drop: float | None = None
    # The total items, or the trials of these items, needed to detect a change of the margin.
    items_needed: int | None = None
    trials_needed: int | None = None

    @property
    def is_unchanged(self) -> bool:
        """Whether every paired item has the same score in both runs."""
        return bool(self.pairs) and not (self.base_only or self.new_only)


def compare_scores(
    kinds: Mapping[Kind, Sequence[Trials]], alpha: float, margin: float
) -> tuple[Difference, dict[Kind, Difference]]:
    """Return the difference over all items, and within each kind."""
    everything = [item for items in kinds.values() for item in items]
    if not everything:
        return Difference(), {}
    p_value = paired_p_value(everything)
    overall = _difference(everything, p_value, p_value, alpha, margin)
    p_values = [paired_p_value(items) for items in kinds.values()]
    return overall, {
        kind: _difference(items, raw, adjusted, alpha, margin, tests=len(kinds))
        for (kind, items), raw, adjusted in zip(
            kinds.items(), p_values, holm(p_values), strict=True
        )
    }


def _difference(
    items: Sequence[Trials],
    p_value: float,
    adjusted: float,
    alpha: float,
    margin: float,
    tests: int = 1,
) -> Difference:
    differences = [item.difference for item in items]
    # Rounded, so that thirds which cancel give zero.
    difference = round(mean(differences), 15) + 0.0
    interval = difference_interval(differences, alpha)
    verdict = _verdict(difference, interval, adjusted <= alpha, margin)
    most_trials = max(max(item.base_trials, item.new_trials) for item in items)
    more_items = power.items_needed(items, alpha, margin)
    more_trials = power.trials_needed(items, alpha, margin)
    if verdict == "inconclusive":
        # The exact test is stricter than the interval, so always advise more than the run had.
        more_items = max(more_items, len(items) + len(items) // 4 + 1)
        more_trials = more_trials and max(more_trials, most_trials + 1)
    return Difference(
        verdict=verdict,
        pairs=len(items),
        base_only=sum(value < 0 for value in differences),
        new_only=sum(value > 0 for value in differences),
        base_score=mean([item.base_score for item in items]),
        new_score=mean([item.new_score for item in items]),
        difference=difference,
        interval=interval,
        p_value=p_value,
        adjusted_p_value=adjusted,
        method="mcnemar" if most_trials == 1 else "sign-flip",
        detectable_drop=power.detectable_drop(items, alpha / tests),
        items_needed=more_items,
        trials_needed=more_trials,
    )


def _verdict(difference: float, interval: Interval, significant: bool, margin: float) -> Verdict:
    if significant:
        return "better" if difference > 0 else "worse"
    return "same" if -margin <= interval[0] and interval[1] <= margin else "inconclusive"
