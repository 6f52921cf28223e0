"""The charts of runs, as plain data. A chart without traces has nothing to show."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from simplebench.analysis.compare.ranking import Standing
from simplebench.analysis.curves.warmup import cached_ttft, split_by_sending
from simplebench.analysis.summary.breakdown import breakdown
from simplebench.analysis.summary.scores import Timing, timing_sample
from simplebench.records.results import Result
from simplebench.records.summary import Score, Summary
from simplebench.report import formats
from simplebench.report.chart_style import Chart, axis, layout, literal, score_axis
from simplebench.report.charts.labels import dot, with_letters
from simplebench.report.lineup import Entry
from simplebench.stats.intervals import quantile

Places = Sequence[tuple[Entry, Standing]]

_TIMING_TITLES: dict[Timing, str] = {
    "latency_ms": "Latency",
    "ttft_ms": "Time to first token",
    "time_to_answer_ms": "Time to first answer token",
    "tokens_per_second": "Tokens per second",
}
_LABEL, _LEGEND = 26, 44  # characters
_ROW, _FRAME = 30, 120  # pixels
_WIDE_RANGE = 30  # from the least value to the greatest; past it, an axis is logarithmic


def ranking(places: Places) -> Chart:
    scored = [(entry, standing) for entry, standing in places if standing.score is not None]
    traces = [
        _lettered_point(entry, standing.score or 0, row) | _score_of(entry, standing, "error_x")
        for row, (entry, standing) in enumerate(scored)
    ]
    rows = _rows([literal(entry.name, _LEGEND) for entry, _ in scored])
    height = _FRAME + _ROW * len(scored)
    title = "Scores with 95% intervals"
    return {"data": traces, "layout": layout(title, score_axis(), rows, height=height)}


def score_vs_speed(places: Places) -> Chart:
    def speed(summary: Summary) -> float | None:
        return summary.speed.tokens_per_second.median

    return _against(places, "Score against speed", "Median tokens/s", speed, formats.rate)


def score_vs_cost(places: Places) -> Chart:
    def cost(summary: Summary) -> float | None:
        asked = sum(summary.counts.values()) - summary.counts["error"]
        total = summary.totals.cost_usd
        return None if total is None or not asked else total / asked * 1000

    return _against(places, "Score against cost", "USD for 1,000 results", cost, formats.money)


def _against(
    places: Places,
    title: str,
    x_title: str,
    measure: Callable[[Summary], float | None],
    show: Callable[[float], str],
) -> Chart:
    traces, entries = [], []
    for entry, standing in places:
        value = measure(entry.artifact.summary)
        if value is not None and standing.score is not None:
            entries.append(entry)
            traces.append(dot(entry, value, standing.score) | _score_of(entry, standing, "error_y"))
            traces[-1]["hovertext"] += f"<br>{x_title}: {literal(show(value))}"
    x = measure_axis(x_title, [trace["x"][0] for trace in traces])
    return with_letters({"data": traces, "layout": layout(title, x, score_axis())}, entries)


def _score_of(entry: Entry, standing: Standing, bars: str) -> dict[str, Any]:
    score = standing.score or 0
    low, high = standing.interval or (score, score)
    return {
        "name": f"{entry.letter} {literal(entry.name, _LEGEND)}",
        bars: whiskers(score - low, high - score, entry.colour),
        "hovertext": f"{literal(entry.name, _LEGEND)}<br>{_describe(standing)}",
    }


def _lettered_point(entry: Entry, x: float, y: float) -> dict[str, Any]:
    return dot(entry, x, y) | {
        "mode": "markers+text",
        "text": [entry.letter],
        "textfont": {"color": "#fff", "size": 11},
        "marker": {"color": entry.colour, "size": 20},
        "cliponaxis": False,
        "showlegend": False,
    }


def heat_map(entries: Sequence[Entry]) -> Chart:
    """Plot families by level for one run, and families by run for several."""
    cells: dict[tuple[str, str], Score] = {}
    if len(entries) == 1:
        for group in breakdown(entries[0].artifact.results, "level", "family"):
            level, family = group.key
            cells[str(family or "no family"), f"Level {level}" if level else "no level"] = group
    else:
        for entry in entries:
            for group in breakdown(entry.artifact.results, "family"):
                cells[str(group.key[0] or "no family"), entry.name] = group
    rows = sorted({row for row, _ in cells})
    columns = list(dict.fromkeys(column for _, column in cells))
    grid = [[cells.get((row, column)) for column in columns] for row in rows]
    trace = {
        "type": "heatmap",
        "z": [[cell and cell.score for cell in row] for row in grid],
        "text": [[formats.percent(cell.score) if cell else "" for cell in row] for row in grid],
        "hovertext": [[_describe(cell) if cell else "" for cell in row] for row in grid],
        "texttemplate": "%{text}",
        "hoverinfo": "text",
        "hoverongaps": False,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#f3c9a0"], [0.5, "#eceef1"], [1, "#7fa9ec"]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    x = _rows([literal(column, _LABEL) for column in columns]) | {
        "range": None,
        "ticklabeloverflow": "allow",
    }
    y = _rows([literal(row, _LEGEND) for row in rows])
    height = _FRAME + _ROW * len(rows)
    return {"data": [trace] if cells else [], "layout": layout("Scores", x, y, height=height)}


def distribution(entries: Sequence[Entry], timing: Timing) -> Chart:
    """Plot a box for each run or machine, or for each kind of a single run."""
    scale, show = (1, formats.rate) if timing == "tokens_per_second" else (1000, formats.duration)
    labels: list[str] = []
    traces, ends = [], []
    for label, shade, results in _boxes(entries):
        samples = sorted(
            s for result in results if (s := timing_sample(result, timing)) is not None
        )
        if not samples:
            continue
        marks = [quantile(samples, share) for share in (0.05, 0.25, 0.5, 0.75, 0.95)]
        low, first, median, third, high = (mark / scale for mark in marks)
        row = len(labels)
        shared = {"type": "scatter", "showlegend": False, "name": literal(label)}
        box = {"mode": "lines", "x": [first, third], "y": [row, row], "hoverinfo": "skip"}
        traces.append(shared | box | {"line": {"color": shade, "width": 14}, "opacity": 0.4})
        traces.append(
            shared
            | {
                "mode": "markers",
                "x": [median],
                "y": [row],
                "marker": {"color": shade, "size": 9},
                "error_x": whiskers(median - low, high - median, shade),
                "hoverinfo": "text",
                "hovertext": f"{literal(label, _LEGEND)}<br>median {show(marks[2])}, "
                f"P95 {show(marks[4])}<br>{len(samples):,} samples",
            }
        )
        labels.append(literal(label, _LABEL))
        ends += [low, high]
    x = measure_axis("Tokens/s" if scale == 1 else "Seconds", ends)
    height = _FRAME + _ROW * len(labels)
    return {
        "data": traces,
        "layout": layout(_TIMING_TITLES[timing], x, _rows(labels), height=height),
    }


def _boxes(entries: Sequence[Entry]) -> list[tuple[str, str, Sequence[Result]]]:
    boxes: list[tuple[str, str, Sequence[Result]]] = []
    for entry in entries:
        results, machines = entry.artifact.results, entry.by_machine()
        if cached_ttft(entry.artifact).samples:
            first, again = split_by_sending(entry.artifact)
            parts = {
                f"{entry.letter} first sending": first,
                f"{entry.letter} from the cache": again,
            }
        elif machines:
            parts = {f"{entry.letter} {machine}": own for machine, own in machines.items()}
        elif len(entries) == 1:
            kinds = entry.artifact.summary.kinds
            parts = {kind: [result for result in results if result.kind == kind] for kind in kinds}
        else:
            parts = {f"{entry.letter} {entry.name}": results}
        boxes += [(label, entry.colour, own) for label, own in parts.items()]
    return boxes


def _describe(score: Score | Standing) -> str:
    figures = f"{formats.percent(score.score)} ({formats.interval(score.interval)})"
    return f"{figures}, n = {score.items:,}"


def whiskers(below: float, above: float, shade: str) -> dict[str, Any]:
    return {"array": [above], "arrayminus": [below], "color": shade, "thickness": 1.5, "width": 4}


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    """Number the rows, so that two with the same label stay apart."""
    positions = list(range(len(labels)))
    ends = [len(labels) - 0.5, -0.5]
    return axis(
        tickvals=positions, ticktext=labels, range=ends, ticks="", showgrid=False, zeroline=False
    )


def measure_axis(title: str, values: Sequence[float]) -> dict[str, Any]:
    if values and 0 < min(values) * _WIDE_RANGE < max(values):
        # A phone has room for about six ticks.
        decades = math.log10(max(values) / min(values))
        powers = range(-9, 10, math.ceil(decades / 4))
        ticks = [step * 10.0**power for power in powers for step in (1, 3)[: 1 + (decades < 2.5)]]
        return axis(f"{title} (log scale)", type="log", tickvals=ticks, tickformat=",~r")
    return axis(title, rangemode="tozero")
