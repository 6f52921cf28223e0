"""Score, speed and cost over time, as plain data."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from simplebench.analysis.compare.history import Line, Point
from simplebench.report import formats
from simplebench.report.chart_style import Chart, axis, layout, literal, score_axis, symbol
from simplebench.report.comparisons import describe_change

Measure = Literal["score", "tokens_per_second", "ttft_ms", "latency_ms", "cost_usd"]

# The chart's title, the axis's, and how a value is printed.
MEASURES: dict[Measure, tuple[str, str, Callable[[float | None], str]]] = {
    "score": ("Score", "Score", formats.percent),
    "tokens_per_second": ("Speed", "Median tokens/s", formats.rate),
    "ttft_ms": ("Time to first token", "Median ms", formats.duration),
    "latency_ms": ("Latency", "Median ms", formats.duration),
    "cost_usd": ("Cost", "USD for the run", formats.money),
}
_NAME, _CHANGES_SHOWN = 44, 4
_RED = "#d93025"
_MARKS = {"mode": "markers", "hoverinfo": "skip", "showlegend": False}
_CROWDED = 60  # points, past which markers are drawn smaller
_LEAST_SPAN = timedelta(minutes=5)


def over_time(lines: Sequence[Line], measure: Measure, shades: Mapping[str, str]) -> Chart:
    """Plot a measure over time. A cross marks a drop, a ring a change, a hollow point an outage."""
    title, unit, _ = MEASURES[measure]
    one_scope = len({line.scope for line in lines}) == 1
    traces = []
    for position, line in enumerate(lines):
        points = [point for point in line.points if getattr(point, measure) is not None]
        if not points:
            continue
        name = literal(line.label if one_scope else f"{line.label}, {line.title}", _NAME)
        shade, shape = shades[line.label], symbol(position)
        shared = {"type": "scatter", "name": name, "legendgroup": str(position)}
        trace = shared | _at(points, measure)
        trace |= {
            "mode": "lines+markers",
            "line": {"color": shade, "width": 2},
            "marker": {
                "size": [7 if len(points) <= _CROWDED or not p.complete else 3 for p in points],
                "symbol": [shape + "-open" * (not p.complete) for p in points],
                "line": {"width": [int(not p.complete) for p in points]},
                "opacity": 1,
            },
            "hoverinfo": "text",
            "hovertext": [f"{name}<br>{_describe(point, measure)}" for point in points],
        }
        if measure == "score":
            trace["error_y"] = _intervals(points, shade)
        traces.append(trace)
        if changed := [point for point in points if point.changes]:
            ring = {"symbol": "circle-open", "size": 17, "color": shade, "line": {"width": 1.5}}
            traces.append(shared | _at(changed, measure) | _MARKS | {"marker": ring})
        fell = {drop.started_at for drop in line.drops if drop.status != "gradual"}
        if measure == "score" and (fallen := [p for p in points if p.started_at in fell]):
            cross = {"symbol": "x", "size": 11, "color": _RED}
            traces.append(shared | _at(fallen, measure) | _MARKS | {"marker": cross})
    y = score_axis() if measure == "score" else axis(unit, rangemode="tozero")
    x = axis(type="date", showgrid=False)
    times = [point.started_at for line in lines for point in line.points]
    if times and max(times) - min(times) < _LEAST_SPAN:
        # Plotly would spread a first night over two milliseconds.
        x["range"] = [_stamp(min(times) - _LEAST_SPAN), _stamp(max(times) + _LEAST_SPAN)]
    height = 300 + 18 * len(lines)  # on a phone, each has a line of the legend
    return {"data": traces, "layout": layout(title, x, y, height=height, showlegend=True)}


def _stamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S}"


def _at(points: Sequence[Point], measure: Measure) -> dict[str, Any]:
    return {
        "x": [_stamp(point.started_at) for point in points],
        "y": [getattr(point, measure) for point in points],
    }


def _intervals(points: Sequence[Point], shade: str) -> dict[str, Any]:
    spans = [(point.score or 0, *(point.interval or (0, 0))) for point in points]
    return {
        "array": [high - score for score, _, high in spans],
        "arrayminus": [score - low for score, low, _ in spans],
        "color": shade,
        "thickness": 0.7,
        "width": 0,
    }


def _describe(point: Point, measure: Measure) -> str:
    value = MEASURES[measure][2](getattr(point, measure))
    if measure == "score":
        value += f" ({formats.interval(point.interval)}), n = {point.items:,}"
    elif measure == "tokens_per_second":
        value += f" tokens/s, n = {point.speed_samples:,}"
    lines = [f"{formats.utc_minute(point.started_at)} UTC", value]
    lines += ["incomplete"] * (not point.complete)
    lines += map(describe_change, point.changes[:_CHANGES_SHOWN])
    return "<br>".join(literal(line, 60) for line in lines)
