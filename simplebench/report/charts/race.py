"""Quality against time and memory for the candidates of a race, as plain data."""

from collections.abc import Callable, Mapping
from typing import Any

from simplebench.records.picks import Candidate, Pick, Picks
from simplebench.report.chart_style import Chart, axis, layout, literal, score_axis
from simplebench.report.charts.labels import dot, with_letters
from simplebench.report.charts.runs import measure_axis, whiskers
from simplebench.report.lineup import Entry
from simplebench.report.picks import entrants_of, quality


def trade_offs(picks: Picks, pick: Pick, entries: Mapping[str, Entry]) -> list[Chart]:
    candidates = entrants_of(picks, pick)
    has_score = any(one.jobs[pick.job].score is not None for one in candidates)
    what = "Score" if has_score else "Level reached"
    y = score_axis() if has_score else axis(what, range=[-0.5, 10.5], dtick=2)
    measures: dict[tuple[str, str], Callable[[Candidate], float | None]] = {
        ("time", "Seconds per answer"): lambda one: one.jobs[pick.job].per_answer.seconds,
        ("memory", "Memory in GB"): lambda one: one.memory_bytes and one.memory_bytes / 1e9,
    }
    charts = []
    for (name, title), measure in measures.items():
        points = {
            entry: point
            for one in candidates
            if (point := _point(one, pick.job, measure(one), entry := entries[one.label]))
        }
        traces = list(points.values())
        x = measure_axis(title, [trace["x"][0] for trace in traces])
        chart = {"data": traces, "layout": layout(f"{what} against {name}", x, y)}
        charts.append(with_letters(chart, list(points)))
    return charts


def _point(candidate: Candidate, job: str, x: float | None, entry: Entry) -> dict[str, Any] | None:
    figures = candidate.jobs[job]
    reached = figures.level_reached
    y, ends = (
        (reached.level, reached.interval) if reached else (figures.score, figures.score_interval)
    )
    if not x or y is None or ends is None:
        return None
    return dot(entry, x, y) | {
        "name": literal(f"{entry.letter} {entry.name}", 48),
        "error_y": whiskers(y - ends[0], ends[1] - y, entry.colour),
        "hovertext": f"{literal(entry.name, 48)}<br>{literal(quality(figures))}",
    }
