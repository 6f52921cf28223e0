"""From outcomes to scores: repeats of an item are one cluster, and items weigh equally."""

from array import array
from collections.abc import Hashable, Iterable

from simplebench.records.results import OUTCOMES, SCORED, Outcome
from simplebench.records.summary import Score, Spread
from simplebench.stats.intervals import mean, quantile, score_interval


def score_of(outcomes: Iterable[tuple[Hashable, Outcome]]) -> Score:
    """The score of results, each given as its item and its outcome."""
    counts = dict.fromkeys(OUTCOMES, 0)
    # A character for each scored trial. With one trial, an item costs only its place in the dict.
    marks: dict[Hashable, str] = {}
    for item, outcome in outcomes:
        counts[outcome] += 1
        if outcome in SCORED:
            marks[item] = marks.get(item, "") + ("+" if outcome == "pass" else "-")
    scores = array("d", (trials.count("+") / len(trials) for trials in marks.values()))
    return Score(
        counts=counts,
        items=len(scores),
        score=mean(scores) if scores else None,
        interval=score_interval(scores, sum(map(len, marks.values()))) if scores else None,
    )


def spread_of(samples: Iterable[float]) -> Spread:
    ordered = sorted(samples)
    if not ordered:
        return Spread()
    return Spread(median=quantile(ordered, 0.5), p95=quantile(ordered, 0.95), samples=len(ordered))
