"""Score, speed and cost over time. Keeps a small point for each run, never its results."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from pydantic import AwareDatetime, Field

from simplebench.analysis.changes import HOST, Change, Facts, changes_between, facts_of, fingerprint
from simplebench.analysis.identity import why_incomplete
from simplebench.records.artifact import Artifact
from simplebench.records.base import Kind, Record
from simplebench.records.runs import RunInfo

# Of a line's latest run against the complete run before it.
Trend = Literal["rose", "fell", "steady", "first", "incomplete", "other items"]


class Point(Record):
    run_id: str
    started_at: AwareDatetime
    tag: str | None
    complete: bool
    items: int
    score: float | None
    interval: tuple[float, float] | None
    kinds: dict[Kind, float | None]
    # Medians, and the results that the first rests on.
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
    points: list[Point]  # the oldest first


class History(Record):
    sentence: str
    lines: list[Line]


def history(runs: Iterable[Artifact]) -> History:
    """Takes the runs in any order, one at a time. A run that comes twice counts once."""
    found: dict[tuple[str, str], dict[str, tuple[Point, Facts]]] = defaultdict(dict)
    for artifact in runs:
        run = artifact.run
        found[run.label, _scope(run)][run.id] = _point(artifact), _facts(artifact)
    lines = []
    for (label, scope), entries in sorted(found.items()):
        points = _marked(entries.values())
        lines.append(Line(label=label, scope=scope, trend=_trend(points), points=points))
    return History(sentence=_sentence(lines), lines=lines)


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
    if run.sequence and run.sequence.speed_only:
        # Its replies are cut short on purpose.
        summary = summary.model_copy(update={"score": None, "interval": None, "kinds": {}})
    return Point(
        run_id=run.id,
        started_at=run.started_at,
        tag=run.tag,
        # Shards have lines of their own, on which each is whole.
        complete=run.status == "complete" if run.settings.shard else not why_incomplete(artifact),
        items=summary.items,
        score=summary.score,
        interval=summary.interval,
        kinds={kind: score.score for kind, score in summary.kinds.items()},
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


def _marked(entries: Iterable[tuple[Point, Facts]]) -> list[Point]:
    points = []
    before: Facts | None = None
    for point, facts in sorted(entries, key=lambda entry: (entry[0].started_at, entry[0].run_id)):
        # What an outage left unknown or unasked is no change.
        point.changes = [
            change
            for change in changes_between(before or facts, facts)
            if point.complete or (change.new is not None and change.aspect != "items")
        ]
        before = facts if point.complete else before
        points.append(point)
    return points


def _trend(points: list[Point]) -> Trend:
    *earlier, latest = points
    if not latest.complete:
        return "incomplete"
    if latest.interval is None:
        return "steady" if earlier else "first"
    before = next((p.interval for p in reversed(earlier) if p.complete and p.interval), None)
    if before is None:
        return "first"
    if any(change.aspect == "items" for change in latest.changes):
        return "other items"
    if latest.interval[1] < before[0]:
        return "fell"
    return "rose" if latest.interval[0] > before[1] else "steady"


def _sentence(lines: list[Line]) -> str:
    if not lines:
        return "There are no runs."
    news = {
        "fell": "The latest score fell for {}.",
        "incomplete": "The latest run is incomplete for {}.",
        "rose": "The latest score rose for {}.",
        "other items": "The latest run had other items or graders for {}.",
    }
    told = []
    for trend, template in news.items():
        labels = list(dict.fromkeys(line.label for line in lines if line.trend == trend))
        if labels:
            told.append(
                template.format(", ".join(labels) if len(labels) <= 3 else f"{len(labels)} models")
            )
    if told:
        return " ".join(told)
    if all(line.trend == "first" for line in lines):
        return "There is no earlier run to compare with yet."
    return "The latest scores show no clear change; `simplebench compare` is more sensitive."
