"""The wording and tables of a history, which every format shares."""

from datetime import datetime

from simplebench.analysis.compare.drops import Drop
from simplebench.analysis.compare.history import Line, Point
from simplebench.report import formats
from simplebench.report.comparisons import describe_change
from simplebench.report.formats import Grid

_NOTES_SHOWN = 10
_TRENDS = {
    "fell": "the latest run fell",
    "rose": "the latest run rose",
    "steady": "no clear change in the latest run",
    "first": "nothing to compare with yet",
    "incomplete": "the latest run is incomplete",
    "other items": "the latest run had other items",
    "lost tools": "lost native tool calls",
}


def line_title(line: Line, latest: int) -> str:
    shown, runs = len(shown_points(line, latest)), len(line.points)
    around = ", and those at the drop" * (shown > latest)
    return f"{line.label} on {line.title}" + (
        f" (the latest {latest:,} of {runs:,} runs{around})" if runs > shown else ""
    )


def line_verdict(line: Line) -> tuple[str, str]:
    """Return a few words on how the line stands, and the verdict whose colour they take."""
    drop = line.main_drop
    if drop and drop.status in ("lasting", "gradual"):
        return f"lower than on {formats.utc_minute(drop.base_started_at).split()[0]}", "worse"
    styles = {"fell": "worse", "lost tools": "worse", "rose": "better"}
    return _TRENDS[line.trend], styles.get(
        line.trend, "inconclusive" * (line.trend == "incomplete")
    )


def shown_points(line: Line, latest: int) -> list[Point]:
    """Return the latest runs and the two on both sides of the main drop, the oldest first."""
    drop = line.main_drop
    at_drop = (drop.base_started_at, drop.started_at) if drop else ()
    earlier = [point for point in line.points[:-latest] if point.started_at in at_drop]
    return earlier + line.points[-latest:]


def point_grid(line: Line, latest: int, newest_first: bool = False) -> Grid:
    fallen = {(drop.run_id, drop.started_at) for drop in line.drops if drop.status != "gradual"}
    rows = [
        (
            formats.utc_minute(point.started_at),
            formats.percent(point.score),
            formats.interval(point.interval),
            formats.count(point.items),
            formats.rate(point.tokens_per_second),
            formats.duration(point.ttft_ms),
            formats.money(point.cost_usd),
            _mark(point, (point.run_id, point.started_at) in fallen),
        )
        for point in shown_points(line, latest)
    ]
    header = ("Started (UTC)", "Score", "95% interval", "Items", "Tok/s", "1st token", "Cost", "")
    return Grid(header, "<>>>>>><", rows[::-1] if newest_first else rows)


def line_notes(line: Line, newest_first: bool = False) -> list[str]:
    """Return the latest drops and changes in the order of the table's rows, and the main drop."""
    dated: dict[datetime, list[str]] = {}
    for drop in line.drops:
        dated.setdefault(drop.started_at, []).append(describe_drop(drop))
    for point in line.points:
        if point.changes:
            changes = "; ".join(map(describe_change, point.changes))
            dated.setdefault(point.started_at, []).append(f"Changed: {changes}.")
    main = [line.main_drop.started_at] if line.main_drop else []
    shown = sorted({*sorted(dated)[-_NOTES_SHOWN:], *main})
    notes = [f"{formats.utc_minute(time)}: {' '.join(dated[time])}" for time in shown]
    if earlier := len(dated) - len(shown):
        notes.insert(0, f"`history --format json` has {formats.counted(earlier, 'earlier note')}.")
    if unsupported := line.points[-1].unsupported:
        notes.append(
            f"The latest run cannot take {unsupported:,} items that an earlier run could. "
            "They are unsupported, and count as not passed."
        )
    notes += [f"Latest run: {line.finding}"] if line.finding else []
    return notes[::-1] if newest_first else notes


def describe_drop(drop: Drop) -> str:
    score = f"{drop.kind} score" if drop.kind else "score"
    return (
        f"The {score} fell from {formats.percent(drop.base_score)} to "
        f"{formats.percent(drop.score)}, on the {formats.counted(drop.items, 'item')} shared with "
        f"the run of {formats.utc_minute(drop.base_started_at)}."
    )


def _mark(point: Point, has_fallen: bool) -> str:
    if not point.complete:
        return "incomplete"
    marks = {
        "fell": has_fallen,
        "gate failed": point.gate_failed,
        "changed": point.changes,
        "judged": point.judge,
    }
    return ", ".join(mark for mark, holds in marks.items() if holds)
