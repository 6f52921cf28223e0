"""The highest request rate that meets the objectives, and whether accuracy held on the way."""

from collections.abc import Sequence
from typing import Literal

from simplebench.analysis.curves.requests import step_of
from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.load import LoadSummary
from simplebench.records.results import SCORED
from simplebench.records.runs import RunInfo
from simplebench.records.summary import Summary
from simplebench.stats.intervals import Interval, mean
from simplebench.stats.paired import difference_interval, sign_flip

# The name prefix of probes: short steps that only find the range of rates to search.
PROBE = "probe"
# Accuracy counts as unchanged if the interval rules out a drop larger than this.
ACCURACY_MARGIN = 0.1
_SIGNIFICANCE = 0.05


class Accuracy(Record):
    """The same items, asked one at a time and under load."""

    items: int
    at_rest: float
    under_load: float
    interval: Interval
    verdict: Literal["held", "fell", "not judged"]


class RateStep(Record):
    # None for the step that sends one request at a time.
    rate: float | None
    is_probe: bool
    # None where the step broke off.
    met: bool | None
    load: LoadSummary
    graded: int
    score: float | None


class Capacity(Record):
    objectives: list[str]
    # In requests a second: the highest that met the objectives, and the next that did not.
    max_rate: float | None
    missed_at: float | None
    steps: list[RateStep]
    # At `max_rate`, and over the steps above it.
    accuracy: Accuracy | None
    accuracy_in_overload: Accuracy | None


def has_met(run: RunInfo, summary: Summary) -> bool | None:
    """Tell whether a step met the objectives. None means that it broke off."""
    load = summary.load
    if load is None or run.stop_reason or sum(summary.counts.values()) != run.planned:
        return None
    if run.settings.rate is None:
        return not any(one.status == "failed" for one in load.objectives)
    # A probe may be too short to measure every objective.
    is_probe = run.sequence is not None and run.sequence.step.startswith(PROBE)
    missed = any(
        one.status != "passed" for one in load.objectives if one.value is not None or not is_probe
    )
    nothing_answered = load.failed_requests == load.requests
    return not (missed or nothing_answered or load.queue_grew or load.held_back)


def capacity(runs: Sequence[Artifact]) -> Capacity:
    at_rest = [run for run in runs if run.run.settings.rate is None][-1:]
    loaded = sorted((run for run in runs if run.run.settings.rate), key=_rate)
    full = [run for run in loaded if not step_of(run).step.startswith(PROBE)]
    missed = [run for run in full if has_met(run.run, run.summary) is False]
    met = [run for run in full if has_met(run.run, run.summary)]
    max_rate = _rate(met[-1]) if met else None
    return Capacity(
        objectives=runs[-1].run.settings.slo,
        max_rate=max_rate,
        missed_at=next((_rate(run) for run in missed if _rate(run) > (max_rate or 0)), None),
        steps=[_step(run, run.summary.load) for run in at_rest + loaded if run.summary.load],
        accuracy=_accuracy(at_rest, met[-1:]),
        accuracy_in_overload=_accuracy(at_rest, [r for r in loaded if _rate(r) > (max_rate or 0)]),
    )


def _rate(run: Artifact) -> float:
    return run.run.settings.rate or 0


def _step(run: Artifact, load: LoadSummary) -> RateStep:
    return RateStep(
        rate=run.run.settings.rate,
        is_probe=step_of(run).step.startswith(PROBE),
        met=has_met(run.run, run.summary),
        load=load,
        graded=run.summary.items,
        score=run.summary.score,
    )


def _item_scores(runs: Sequence[Artifact]) -> dict[str, float]:
    passes: dict[str, list[bool]] = {}
    for result in (result for run in runs for result in run.results if result.outcome in SCORED):
        passes.setdefault(result.item_hash, []).append(result.outcome == "pass")
    return {item: sum(own) / len(own) for item, own in passes.items()}


def _accuracy(at_rest: Sequence[Artifact], loaded: Sequence[Artifact]) -> Accuracy | None:
    before, after = _item_scores(at_rest), _item_scores(loaded)
    if not (items := sorted(before.keys() & after.keys())):
        return None
    changes = [after[item] - before[item] for item in items]
    base = mean([before[item] for item in items])
    interval = difference_interval(changes)
    fell = sum(changes) < 0 and sign_flip(changes) <= _SIGNIFICANCE
    # If the model passes almost nothing without load, no drop could show.
    held = interval[0] >= -ACCURACY_MARGIN and base > 2 * ACCURACY_MARGIN
    return Accuracy(
        items=len(items),
        at_rest=base,
        under_load=mean([after[item] for item in items]),
        interval=interval,
        verdict="fell" if fell else "held" if held else "not judged",
    )
