"""Score, speed and cost over time. Only a few figures are kept for each run, not its replies."""

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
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
from simplebench.analysis.compare.drops import Drop, Night, find_drops, gaps_between
from simplebench.analysis.compare.identity import suites_title, why_incomplete
from simplebench.analysis.stored import AnyRun, opened
from simplebench.analysis.summary.scores import score_of
from simplebench.errors import SimplebenchError
from simplebench.records.artifact import Artifact
from simplebench.records.base import Kind, Record, is_empty
from simplebench.records.results import SCORED, Outcome
from simplebench.records.runs import RunInfo
from simplebench.wording import listed

# What `compare` finds for a line's latest run against the complete run before it.
Trend = Literal["rose", "fell", "steady", "first", "incomplete", "other items", "lost tools"]

RunKey = tuple[str, datetime]
# Grades the saved replies of two runs again, and returns both runs.
Regrade = Callable[[RunInfo, RunInfo], tuple[Artifact, Artifact]]

# A run is compared with the one of this many before it that has the most of its items.
_RUNS_SEARCHED = 4
_DROPS_NAMED, _CHANGES_NAMED = 2, 3
_CHANGE_NAMES = {
    "model": "the model",
    "digest": "the model digest",
    "server": "the server address",
    "items": "the set of items",
    "parameters": "the number of parameters",
}
_SINCE = {"lasting": ", and has not recovered", "recovered": ", and has since recovered"}
# The trends that are worth a sentence, the worst first.
_TREND_SENTENCES = {
    "fell": "The latest score fell for {}.",
    "lost tools": "The latest run lost native tool calls for {}.",
    "incomplete": "The latest run is incomplete for {}.",
    "rose": "The latest score rose for {}.",
    "other items": "The latest run had other items or graders for {}.",
}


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
    # Whether it failed the gates of its own `--baseline`.
    gate_failed: bool = False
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
    title: str  # the scope, short enough for a heading
    trend: Trend
    finding: str | None = None  # the comparison behind the trend, in words
    points: list[Point]  # the oldest first
    drops: list[Drop] = Field(default_factory=list)  # the oldest first

    @property
    def main_drop(self) -> Drop | None:
        """Return the largest drop that still holds, or else the most recent one."""
        holding = [drop for drop in self.drops if drop.status != "recovered"]
        return max(holding or self.drops[-1:], key=lambda drop: drop.size, default=None)


class History(Record):
    sentence: str
    lines: list[Line]
    # The sentences of `sentence`, the most important first.
    findings: list[str] = Field(default_factory=list, exclude=True)

    @property
    def worst_first(self) -> list[Line]:
        """Return the lines as they are shown. Those with nothing to compare come last."""
        return sorted(self.lines, key=_urgency)


def _urgency(line: Line) -> tuple[int, float]:
    drop = line.main_drop
    if drop and drop.status != "recovered":
        return 0, -drop.size
    if line.trend in _TREND_SENTENCES:
        return 1, list(_TREND_SENTENCES).index(line.trend)
    return (2, -drop.size) if drop else (3, line.trend == "first")


def history(
    runs: Iterable[AnyRun],
    regrade: Regrade | None = None,
    skip: Callable[[SimplebenchError], None] | None = None,
) -> History:
    """Build a history from runs in any order. A run that is given twice counts once.

    With `skip`, a run whose results cannot be read is left out, and `skip` receives the error.
    """
    groups: dict[tuple[str, str], dict[RunKey, AnyRun]] = defaultdict(dict)
    for one in runs:
        groups[one.run.label, _scope(one.run)].setdefault(run_key(one.run), one)
    found = (_line(list(groups[key].values()), regrade, skip) for key in sorted(groups))
    lines = [line for line in found if line]
    findings = _findings(lines)
    return History(sentence=" ".join(findings), lines=lines, findings=findings)


def run_key(run: RunInfo) -> RunKey:
    """Identify a run. Its id is not enough: runs that begin in the same second can share one."""
    return run.id, run.started_at


def _line(
    runs: list[AnyRun], regrade: Regrade | None, skip: Callable[[SimplebenchError], None] | None
) -> Line | None:
    runs.sort(key=lambda one: (one.run.started_at, one.run.id))
    builder = _LineBuilder(any(one.summary.counts.get("unsupported") for one in runs))
    for source in runs:
        try:
            builder.add(source)
        except SimplebenchError as error:
            if skip is None:
                raise
            skip(error)
    if not (points := builder.points):
        return None
    run, nights, comparison = runs[0].run, builder.nights, None
    line = Line(
        label=run.label, scope=_scope(run), title=_scope(run, True), trend="first", points=points
    )
    if not points[-1].complete:
        line.trend = "incomplete"
    elif points[-1].score is None:
        line.trend = "steady" if len(points) > 1 else "first"
    elif base := nights[-1].base:
        comparison, line.finding = _compare_latest(base.source, nights[-1].source, regrade)
        line.trend = _trend_of(comparison) if comparison else "other items"
    line.drops = find_drops(nights, comparison)
    return line


class _LineBuilder:
    """Takes runs in order of time, and holds the results of no more than two at once."""

    def __init__(self, has_unsupported: bool) -> None:
        self.points: list[Point] = []
        self.nights: list[Night] = []
        self._facts: Facts | None = None  # of the last complete run
        self._recent: deque[tuple[Night, array[int]]] = deque(maxlen=_RUNS_SEARCHED)
        self._still_open: Artifact | None = None  # so that the next run need not read it again
        self._first_scored: dict[str, datetime] | None = {} if has_unsupported else None

    def add(self, source: AnyRun) -> None:
        artifact = opened(source)
        point, facts = _point(artifact), _facts(artifact)
        # In an incomplete run, a missing fact or item does not count as a change.
        point.changes = [
            change
            for change in changes_between(self._facts or facts, facts)
            if point.complete or (change.new is not None and change.aspect != "items")
        ]
        if artifact.run.has_suite_score:
            if point.complete and point.score is not None:
                self._add_night(source, artifact, facts)
            self._count_unsupported(point, artifact)
        self._facts = facts if point.complete else self._facts
        self.points.append(point)

    def _add_night(self, source: AnyRun, artifact: Artifact, facts: Facts) -> None:
        rows = {hash((result.suite, result.id)) for result in artifact.results}

        def suitability(earlier: tuple[Night, "array[int]"]) -> tuple[bool, int]:
            # A regrade has the same start time as its original, and must not be compared with it.
            is_earlier = earlier[0].source.run.started_at < artifact.run.started_at
            return is_earlier, len(rows.intersection(earlier[1]))

        base = max(reversed(self._recent), key=suitability)[0] if self._recent else None
        night = Night(source, facts, base, gaps_between(base.source, source) if base else {})
        self.nights.append(night)
        self._recent.append((night, array("q", rows)))
        self._still_open = artifact

    def _count_unsupported(self, point: Point, artifact: Artifact) -> None:
        """Count an item that the model no longer supports as not passed, as `compare` does."""
        if self._first_scored is None:
            return
        lost = set()
        for result in artifact.results:
            if result.outcome in SCORED:
                self._first_scored.setdefault(result.item_hash, point.started_at)
            first = self._first_scored.get(result.item_hash, point.started_at)
            if result.outcome == "unsupported" and first < point.started_at:
                lost.add(result.item_hash)
        if not lost:
            return
        counted: list[tuple[str, Kind, Outcome]] = [
            (r.item_hash, r.kind, "fail")
            if r.outcome == "unsupported" and r.item_hash in lost
            else (r.item_hash, r.kind, r.outcome)
            for r in artifact.results
        ]
        whole = score_of((item, outcome) for item, _, outcome in counted)
        point.items, point.score, point.interval = whole.items, whole.score, whole.interval
        point.unsupported = len(lost)
        for kind in point.kinds:
            own = ((item, outcome) for item, its_kind, outcome in counted if its_kind == kind)
            point.kinds[kind] = score_of(own).score


def _scope(run: RunInfo, short: bool = False) -> str:
    parts = [suites_title(run.suites) if short else " + ".join(sorted(run.suites))]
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
        gate_failed=run.gate_status == "failed",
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


def _compare_latest(
    base: AnyRun, latest: AnyRun, regrade: Regrade | None
) -> tuple[Comparison | None, str | None]:
    """Return the comparison and its finding in words, or neither if the runs share no item."""
    # With this, `compare` leaves out the pairs whose graders differ instead of refusing them.
    lenient, notes = Regraded(results=0, changed=0), []
    try:
        comparison = compare(opened(base), opened(latest), regraded=lenient, with_replies=False)
        if regrade and comparison.unpaired.not_replayed:
            regraded = regrade(base.run, latest.run)
            comparison = compare(*regraded, regraded=lenient, with_replies=False)
            notes.append("The graders changed, so saved replies were graded again for this.")
    except SimplebenchError:
        return None, None
    if not comparison.pairs:
        return None, None
    if left_out := comparison.unpaired.not_replayed:
        notes.append(f"It leaves out {left_out:,} whose graders differ.")
    # A line on which no drop could show must not pass for a steady one.
    faults = (
        check.message
        for check in comparison.checks
        if check.status == "failed" or (check.name, check.status) == ("score", "not judged")
    )
    return comparison, " ".join([comparison.sentence, *faults, *notes])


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


def _findings(lines: list[Line]) -> list[str]:
    if not lines:
        return ["There are no runs."]
    uses = Counter(line.label for line in lines)
    dropped = [(line, drop) for line in lines if (drop := line.main_drop)]
    dropped.sort(key=lambda pair: (pair[1].status == "recovered", -pair[1].size))
    holding: list[str] = []
    recovered: list[str] = []
    for line, drop in dropped[:_DROPS_NAMED]:
        name = line.label if uses[line.label] == 1 else f"{line.label} ({line.title})"
        sentence = _drop_sentence(line, drop, name)
        (recovered if drop.status == "recovered" else holding).append(sentence)
    if more := [line for line, drop in dropped[_DROPS_NAMED:] if drop.status != "recovered"]:
        holding.append(f"The score also fell for {_labels(more)}.")
    named = [line for line, drop in dropped[:_DROPS_NAMED] if drop.status == "latest"]
    latest = []
    for trend, template in _TREND_SENTENCES.items():
        own = [line for line in lines if line.trend == trend]
        if own := [line for line in own if trend != "fell" or line not in (*named, *more)]:
            latest.append(template.format(_labels(own)))
    if findings := [*holding, *latest, *recovered]:
        return findings
    if all(line.trend == "first" for line in lines):
        return ["There is no earlier run to compare with yet."]
    return ["The latest scores show no clear change."]


def _labels(lines: Sequence[Line]) -> str:
    labels = list(dict.fromkeys(line.label for line in lines))
    return ", ".join(labels) if len(labels) <= 3 else f"{len(labels)} models"


def _drop_sentence(line: Line, drop: Drop, name: str) -> str:
    score = " ".join(filter(None, ("latest" * (drop.status == "latest"), drop.kind, "score")))
    when = f"on {_day(line, drop.started_at)}"
    if drop.status == "gradual":
        when = f"between {_day(line, drop.base_started_at)} and {_day(line, drop.started_at)}"
    return (
        f"The {score} fell for {name} by {drop.size * 100:.1f} points {when}, "
        f"{_what_changed(drop.changes)}{_SINCE.get(drop.status, '')}."
    )


def _day(line: Line, moment: datetime) -> str:
    """Name a run by its date, and by its time too if the line has several runs that day."""
    moment = moment.astimezone(UTC)
    runs = sum(point.started_at.astimezone(UTC).date() == moment.date() for point in line.points)
    return f"{moment:%Y-%m-%d}" + f" at {moment:%H:%M} UTC" * (runs > 1)


def _what_changed(changes: Sequence[Change]) -> str:
    if not changes:
        return "though nothing recorded changed"
    names = [
        f"the {change.name} setting"
        if change.aspect == "settings"
        else _CHANGE_NAMES.get(change.name, f"the {change.name}")
        for change in changes
    ]
    if len(names) > _CHANGES_NAMED:
        names[_CHANGES_NAMED - 1 :] = [f"{len(names) - _CHANGES_NAMED + 1} other things"]
    return f"when {listed(names)} changed"
