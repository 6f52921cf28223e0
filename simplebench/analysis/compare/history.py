"""Score, speed and cost over time. Only a few figures are kept for each run, not its replies."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime, Field

from simplebench.analysis.compare.changes import (
    HOST,
    Change,
    Facts,
    changes_between,
    facts_of,
    fingerprint,
)
from simplebench.analysis.compare.comparison import Comparison, Regraded, compare
from simplebench.analysis.compare.identity import why_incomplete
from simplebench.analysis.summary.scores import score_of
from simplebench.errors import SimplebenchError
from simplebench.records.artifact import Artifact
from simplebench.records.base import Kind, Record, is_empty
from simplebench.records.results import SCORED, Outcome
from simplebench.records.runs import RunInfo

# What `compare` finds for a line's latest run against the complete run before it.
Trend = Literal["rose", "fell", "steady", "first", "incomplete", "other items", "lost tools"]

RunKey = tuple[str, datetime]
# Grades the saved replies of two runs again, and returns both runs.
Regrade = Callable[[RunInfo, RunInfo], tuple[Artifact, Artifact]]

# The outcomes of this many runs are kept, to find one that shares items with the latest.
_RUNS_KEPT = 5


class Point(Record):
    run_id: str
    started_at: AwareDatetime
    tag: str | None
    complete: bool
    items: int
    # Items that an earlier run of the line could take and this one cannot. They count as failed.
    unsupported: int = 0
    score: float | None
    interval: tuple[float, float] | None
    kinds: dict[Kind, float | None]
    # The model that graded some of the replies.
    judge: str | None = Field(default=None, exclude_if=is_empty)
    # The timings are medians. `speed_samples` counts the results behind tokens_per_second.
    tokens_per_second: float | None
    speed_samples: int
    ttft_ms: float | None
    latency_ms: float | None
    cost_usd: float | None
    changes: list[Change] = Field(default_factory=list)  # since the complete run before


class Line(Record):
    """The runs of one model on one set of suites, in one step of a sequence."""

    label: str
    scope: str  # the suites, with the level, the step and the shard where there is one
    trend: Trend
    finding: str | None = None  # the comparison behind the trend, in words
    points: list[Point]  # the oldest first


class History(Record):
    sentence: str
    lines: list[Line]


@dataclass
class _Entry:
    point: Point
    facts: Facts
    # Each result's item, kind and outcome. Kept only if some are unsupported.
    outcomes: list[tuple[str, Kind, Outcome]]


class _LineBuilder:
    def __init__(self) -> None:
        self._entries: dict[RunKey, _Entry] = {}
        self._latest: list[Artifact] = []  # complete runs, the oldest first
        self._first_scored: dict[str, datetime] = {}  # by item

    def add(self, artifact: Artifact) -> None:
        run, point = artifact.run, _point(artifact)
        if run_key(run) in self._entries:
            return
        self._entries[run_key(run)] = entry = _Entry(point, _facts(artifact), [])
        if not run.has_suite_score:
            return
        if artifact.summary.counts.get("unsupported"):
            entry.outcomes = [(r.item_hash, r.kind, r.outcome) for r in artifact.results]
        for result in artifact.results:
            if result.outcome in SCORED:
                first = self._first_scored.get(result.item_hash, run.started_at)
                self._first_scored[result.item_hash] = min(first, run.started_at)
        if point.complete and point.score is not None:
            self._latest.append(_without_replies(artifact))
            self._latest.sort(key=lambda kept: (kept.run.started_at, kept.run.id))
            del self._latest[:-_RUNS_KEPT]

    def line(self, label: str, scope: str, regrade: Regrade | None) -> Line:
        for entry in self._entries.values():
            self._count_unsupported(entry)
        points = _points_with_changes(self._entries.values())
        line = Line(label=label, scope=scope, trend="first", points=points)
        if not points[-1].complete:
            line.trend = "incomplete"
        elif points[-1].score is None:
            line.trend = "steady" if len(points) > 1 else "first"
        elif len(self._latest) > 1:
            line.trend, line.finding = _trend(self._latest, regrade)
        return line

    def _count_unsupported(self, entry: _Entry) -> None:
        """Count an item that the model no longer supports as not passed, as `compare` does."""
        point = entry.point
        lost = {
            item
            for item, _, outcome in entry.outcomes
            if outcome == "unsupported"
            and self._first_scored.get(item, point.started_at) < point.started_at
        }
        if not lost:
            return
        counted: list[tuple[str, Kind, Outcome]] = [
            (item, kind, "fail" if outcome == "unsupported" and item in lost else outcome)
            for item, kind, outcome in entry.outcomes
        ]
        whole = score_of((item, outcome) for item, _, outcome in counted)
        point.items, point.score, point.interval = whole.items, whole.score, whole.interval
        point.unsupported = len(lost)
        for kind in point.kinds:
            own = ((item, outcome) for item, its_kind, outcome in counted if its_kind == kind)
            point.kinds[kind] = score_of(own).score


def history(runs: Iterable[Artifact], regrade: Regrade | None = None) -> History:
    """Build a history from runs in any order. A run that is given twice counts once."""
    builders: dict[tuple[str, str], _LineBuilder] = defaultdict(_LineBuilder)
    for artifact in runs:
        builders[artifact.run.label, _scope(artifact.run)].add(artifact)
    lines = [builders[key].line(*key, regrade) for key in sorted(builders)]
    return History(sentence=_sentence(lines), lines=lines)


def run_key(run: RunInfo) -> RunKey:
    """Identify a run. Its id is not enough: runs that begin in the same second can share one."""
    return run.id, run.started_at


def _without_replies(artifact: Artifact) -> Artifact:
    dropped: dict[str, object] = {"messages": [], "attempts": [], "details": {}}
    results = [result.model_copy(update=dropped) for result in artifact.results]
    return artifact.model_copy(update={"results": results})


def _scope(run: RunInfo) -> str:
    parts = [" + ".join(sorted(run.suites))]
    if run.settings.level:
        parts.append(f"level {run.settings.level}")
    if step := run.sequence:
        parts.append(f"{step.name} step {step.index + 1} ({step.step})")
    if shard := run.settings.shard:
        parts.append(f"shard {shard.number}/{shard.of}")
    return ", ".join(parts)


def _point(artifact: Artifact) -> Point:
    run, summary = artifact.run, artifact.summary
    if not run.has_suite_score:
        summary = summary.model_copy(update={"score": None, "interval": None, "kinds": {}})
    return Point(
        run_id=run.id,
        started_at=run.started_at,
        tag=run.tag,
        # A shard has its own line, so it counts as complete without the other shards.
        complete=run.status == "complete" if run.settings.shard else not why_incomplete(artifact),
        items=summary.items,
        score=summary.score,
        interval=summary.interval,
        kinds={kind: score.score for kind, score in summary.kinds.items()},
        judge=summary.judge.name if summary.judge else None,
        tokens_per_second=summary.speed.tokens_per_second.median,
        speed_samples=summary.speed.tokens_per_second.samples,
        ttft_ms=summary.speed.ttft_ms.median,
        latency_ms=summary.speed.latency_ms.median,
        cost_usd=summary.totals.cost_usd,
    )


def _facts(artifact: Artifact) -> Facts:
    facts = facts_of(artifact.run)
    # A CI runner has a new name every night; its hardware is what matters.
    del facts[HOST]
    hashes = {result.item_hash for result in artifact.results}
    facts["items", "items"] = f"{len(hashes):,} ({fingerprint(hashes)})"
    graders = {(result.kind, result.grader_version) for result in artifact.results}
    facts["items", "graders"] = ", ".join(f"{kind} {version}" for kind, version in sorted(graders))
    return facts


def _points_with_changes(entries: Iterable[_Entry]) -> list[Point]:
    points = []
    before: Facts | None = None
    for entry in sorted(entries, key=lambda entry: (entry.point.started_at, entry.point.run_id)):
        point, facts = entry.point, entry.facts
        # In an incomplete run, a missing fact or item does not count as a change.
        point.changes = [
            change
            for change in changes_between(before or facts, facts)
            if point.complete or (change.new is not None and change.aspect != "items")
        ]
        before = facts if point.complete else before
        points.append(point)
    return points


def _trend(runs: Sequence[Artifact], regrade: Regrade | None) -> tuple[Trend, str | None]:
    *earlier, latest = runs
    rows = {(result.suite, result.id) for result in latest.results}

    def suitability(run: Artifact) -> tuple[bool, int]:
        # A regrade has the same start time as its original, and must not be compared with it.
        shared = len(rows & {(result.suite, result.id) for result in run.results})
        return run.run.started_at < latest.run.started_at, shared

    before = max(reversed(earlier), key=suitability)
    # With this, `compare` leaves out the pairs whose graders differ instead of refusing them.
    lenient, notes = Regraded(results=0, changed=0), []
    try:
        comparison = compare(before, latest, regraded=lenient)
        if regrade and comparison.unpaired.not_replayed:
            comparison = compare(*regrade(before.run, latest.run), regraded=lenient)
            notes.append("The graders changed, so saved replies were graded again for this.")
    except SimplebenchError:
        return "other items", None
    if not comparison.pairs:
        return "other items", None
    if left_out := comparison.unpaired.not_replayed:
        notes.append(f"It leaves out {left_out:,} whose graders differ.")
    failed = (check.message for check in comparison.checks if check.status == "failed")
    return _trend_of(comparison), " ".join([comparison.sentence, *failed, *notes])


def _trend_of(comparison: Comparison) -> Trend:
    if any(part.verdict == "worse" for part in (comparison, *comparison.kinds.values())):
        return "fell"
    if any(
        check.name == "native tools" and check.status == "failed" for check in comparison.checks
    ):
        return "lost tools"
    left_out = comparison.unpaired
    if left_out.not_replayed:
        return "other items"
    if comparison.verdict == "better":
        return "rose"
    return "other items" if left_out.missing_from_new or left_out.missing_from_base else "steady"


def _sentence(lines: list[Line]) -> str:
    if not lines:
        return "There are no runs."
    templates = {
        "fell": "The latest score fell for {}.",
        "lost tools": "The latest run lost native tool calls for {}.",
        "incomplete": "The latest run is incomplete for {}.",
        "rose": "The latest score rose for {}.",
        "other items": "The latest run had other items or graders for {}.",
    }
    sentences = []
    for trend, template in templates.items():
        labels = list(dict.fromkeys(line.label for line in lines if line.trend == trend))
        if labels:
            sentences.append(
                template.format(", ".join(labels) if len(labels) <= 3 else f"{len(labels)} models")
            )
    if sentences:
        return " ".join(sentences)
    if all(line.trend == "first" for line in lines):
        return "There is no earlier run to compare with yet."
    return "The latest scores show no clear change."
