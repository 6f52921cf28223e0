"""Quality against time and memory for the candidates of a race, as plain data."""

from collections.abc import Callable, Mapping
from typing import Any

from simplebench.records.picks import Candidate, JobFigures, Pick, Picks
from simplebench.report.chart_style import Chart, axis, layout, literal, score_axis
from simplebench.report.charts.labels import dot, with_letters
from simplebench.report.charts.runs import measure_axis, whiskers
from simplebench.report.lineup import Entry
from simplebench.report.picks import quality
from simplebench.wording import listed


def trade_offs(
    picks: Picks, pick: Pick, entries: Mapping[str, Entry]
) -> tuple[list[Chart], list[str]]:
    """Return the charts that show the pick beside a rival, and notes on whom they leave out."""
    figures = {one.label: one.jobs[pick.job] for one in picks.candidates}
    has_score = any(own.score is not None for own in figures.values())
    what, noun = ("Score", "score") if has_score else ("Level reached", "level")
    y = score_axis() if has_score else axis(what, range=[-0.5, 10.5], dtick=2)
    measures: dict[tuple[str, str], Callable[[Candidate], float | None]] = {
        ("time", "Seconds per answer"): lambda one: figures[one.label].per_answer.seconds,
        ("memory", "Memory in GB"): lambda one: one.memory_bytes and one.memory_bytes / 1e9,
    }
    heights = {label: height for label, own in figures.items() if (height := _height(own))}
    left_out = {f"the charts, for lack of a {noun}": [one for one in figures if one not in heights]}
    charts = []
    for (name, title), measure in measures.items():
        known = {one.label: measure(one) for one in picks.candidates if one.label in heights}
        xs = {label: x for label, x in known.items() if x}
        if pick.label not in xs or len(xs) < 2:
            continue
        traces = [_point(entries[one], figures[one], x, *heights[one]) for one, x in xs.items()]
        x_axis = measure_axis(title, list(xs.values()))
        chart = {"data": traces, "layout": layout(f"{what} against {name}", x_axis, y)}
        charts.append(with_letters(chart, [entries[label] for label in xs]))
        unmeasured = [label for label in known if label not in xs]
        left_out[f"the chart of {name}, for lack of a measurement"] = unmeasured
    notes = [f"Left out of {where}: {listed(who)}." for where, who in left_out.items() if who]
    return charts, notes if charts else []


def _height(figures: JobFigures) -> tuple[float, tuple[float, float]] | None:
    if reached := figures.level_reached:
        return reached.level, reached.interval
    if figures.score is None or figures.score_interval is None:
        return None
    return figures.score, figures.score_interval


def _point(
    entry: Entry, figures: JobFigures, x: float, y: float, ends: tuple[float, float]
) -> dict[str, Any]:
    return dot(entry, x, y) | {
        "name": literal(f"{entry.letter} {entry.name}", 48),
        "error_y": whiskers(y - ends[0], ends[1] - y, entry.colour),
        "hovertext": f"{literal(entry.name, 48)}<br>{literal(quality(figures))}",
    }
