"""The score at each level, and the highest level that a model passes in each kind."""

from collections.abc import Sequence

from simplebench.records.artifact import Artifact
from simplebench.records.base import KINDS, Kind, Record
from simplebench.records.summary import Score
from simplebench.stats.levels import PASS_MARK


class Climb(Record):
    scores: dict[int, Score]  # by level
    # The highest level passed below the first that failed; None where none was passed.
    ceiling: int | None
    failed_at: int | None


class Levels(Record):
    kinds: dict[Kind, Climb]


def has_failed(score: Score) -> bool:
    """Tell whether the level would fail even if all its errors had been passes."""
    errors = score.counts["error"]
    if score.score is None:
        return not errors
    scored = sum(score.counts.values()) - errors - score.counts["unsupported"]
    return round((score.score * scored + errors) / (scored + errors), 9) < PASS_MARK


def levels(runs: Sequence[Artifact]) -> Levels:
    at = {level: run.summary.kinds for run in runs if (level := run.run.settings.level)}
    scores = {kind: {n: at[n][kind] for n in sorted(at) if kind in at[n]} for kind in KINDS}
    return Levels(kinds={kind: _climb(own) for kind, own in scores.items() if own})


def _climb(scores: dict[int, Score]) -> Climb:
    ceiling = None
    for level, score in scores.items():
        if has_failed(score):
            return Climb(scores=scores, ceiling=ceiling, failed_at=level)
        if round(score.score or 0, 9) >= PASS_MARK:
            ceiling = level
    return Climb(scores=scores, ceiling=ceiling, failed_at=None)
