"""Speed and cost of two runs, on the items that both answered."""

from collections.abc import Sequence
from statistics import median

from simplebench.analysis.compare.pairing import ItemResults, Pair
from simplebench.analysis.summary.scores import TIMINGS, Timing, timing_sample
from simplebench.records.base import Record
from simplebench.records.results import SCORED
from simplebench.stats.intervals import mean
from simplebench.stats.paired import median_interval


class SpeedChange(Record):
    pairs: int = 0  # items with the figure in both runs
    base: float | None = None  # medians over those items
    new: float | None = None
    ratio: float | None = None  # the median of each item's new / base
    interval: tuple[float, float] | None = None  # of the ratio


class MeanChange(Record):
    """Means for one trial of an item, over the items with the figure in both runs."""

    pairs: int = 0
    base: float | None = None
    new: float | None = None
    ratio: float | None = None


def speed_changes(pairs: Sequence[Pair], alpha: float) -> dict[Timing, SpeedChange]:
    return {timing: _speed_change(pairs, timing, alpha) for timing in TIMINGS}


def mean_change(pairs: Sequence[Pair], metric: str) -> MeanChange:
    both = [
        (base, new)
        for pair in pairs
        if (base := _item_mean(pair.base, metric)) is not None
        and (new := _item_mean(pair.new, metric)) is not None
    ]
    if not both:
        return MeanChange()
    base, new = (mean(side) for side in zip(*both, strict=True))
    return MeanChange(pairs=len(both), base=base, new=new, ratio=new / base if base else None)


def item_timing(item: ItemResults, timing: Timing) -> float | None:
    """Return the median over the item's trials."""
    samples = [sample for result in item.results if (sample := timing_sample(result, timing))]
    return median(samples) if samples else None


def speed_ratios(pairs: Sequence[Pair]) -> list[float]:
    """Divide each item's tokens/s in the new run by its tokens/s in the base run."""
    return [new / base for base, new in _timings(pairs, "tokens_per_second")]


def _timings(pairs: Sequence[Pair], timing: Timing) -> list[tuple[float, float]]:
    return [
        (base, new)
        for pair in pairs
        if (base := item_timing(pair.base, timing)) and (new := item_timing(pair.new, timing))
    ]


def _speed_change(pairs: Sequence[Pair], timing: Timing, alpha: float) -> SpeedChange:
    both = _timings(pairs, timing)
    if not both:
        return SpeedChange()
    ratios = sorted(new / base for base, new in both)
    base, new = (median(side) for side in zip(*both, strict=True))
    return SpeedChange(
        pairs=len(both),
        base=base,
        new=new,
        ratio=median(ratios),
        interval=median_interval(ratios, alpha),
    )


def _item_mean(item: ItemResults, metric: str) -> float | None:
    values = [getattr(r.metrics, metric) for r in item.results if r.outcome in SCORED]
    return mean(values) if values and None not in values else None
