"""What the steps of a sequence show, as sections of the report."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from simplebench.analysis.curves.collect import Curve, curves
from simplebench.analysis.curves.drift import Distance, Distances
from simplebench.records.artifact import Artifact
from simplebench.report import chart_style as style
from simplebench.report.sequences import account_of, cautions, server_notes
from simplebench.report.sequences.parts import Account, Plot

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_NAME = 44
_ROW, _FRAME = 44, 120  # pixels
_MODELS_IN_A_HEADLINE = 3
_DASHES = ("solid", "dot")


@dataclass(frozen=True)
class CurveSection:
    title: str
    sentence: str
    figures: "list[Figure]" = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)  # the first row is the header
    notes: list[str] = field(default_factory=list)
    # Of a drift sequence: the reference's name, and each model that was set against it.
    distances: list[tuple[str, Distance]] = field(default_factory=list)


@dataclass(frozen=True)
class _Trace:
    name: str
    plot: Plot
    colour: str
    symbol: str


def curve_sections(runs: Sequence[Artifact]) -> list[CurveSection]:
    steps = [run.run.sequence for run in runs if run.run.sequence]
    if len(steps) == 1 and steps[0].curve != "stability":
        return []  # the page of a single step
    shades = style.colours(run.run.label for run in runs if run.run.sequence)
    return [_section(curve, shades) for curve in curves(runs)]


def _section(curve: Curve, shades: Mapping[str, str]) -> CurveSection:
    accounts = [account_of(line) for line in curve.lines]
    several = len(accounts) > 1
    table = [["Model"] * several + accounts[0].header]
    leads, notes = [], []
    charts: dict[str, list[_Trace]] = defaultdict(list)
    for position, (line, account) in enumerate(zip(curve.lines, accounts, strict=True)):
        whose = f"{line.name}: " * several
        leads.append(whose + account.lead)
        notes += [whose + n for n in (*account.findings, *cautions(line), *server_notes(line))]
        table += [[line.name] * several + cells for cells, _ in account.rows]
        for plot in account.plots:
            if any(point.y is not None for point in plot.points):
                name = ", ".join(filter(None, (line.name, plot.series)))
                shade = shades[line.steps[0][0].label]
                charts[plot.title].append(_Trace(name, plot, shade, style.symbol(position)))
    return CurveSection(
        title=f"Sequence {curve.sequence}",
        sentence=_headline(curve, accounts),
        figures=[style.figure(_chart(traces)) for traces in charts.values()],
        table=table,
        distances=[
            (line.figures.reference, model)
            for line in curve.lines
            if isinstance(line.figures, Distances)
            for model in line.figures.models
        ],
        notes=[*leads * several, *notes, *dict.fromkeys(one.method for one in accounts)],
    )


def _headline(curve: Curve, accounts: Sequence[Account]) -> str:
    if len(accounts) == 1:
        return accounts[0].lead
    figures = [account.key_figure for account in accounts if account.key_figure]
    if len(figures) != len(accounts) or len(accounts) > _MODELS_IN_A_HEADLINE:
        return f"{len(accounts)} {curve.sequence} curves, side by side."
    each = (f"{line.name} {value}" for line, (_, value) in zip(curve.lines, figures, strict=True))
    return f"{figures[0][0]}: {'; '.join(each)}."


def _chart(traces: Sequence[_Trace]) -> style.Chart:
    first = traces[0].plot
    y = style.score_axis(first.y) if first.is_score else style.axis(first.y, rangemode="tozero")
    if first.x_scale == "category":
        return _in_rows(traces, y)
    x = style.axis(first.x, type=first.x_scale, showgrid=False)
    is_whole = all(isinstance(point.x, int) for trace in traces for point in trace.plot.points)
    if first.x_scale == "log" or is_whole:
        # Of models that count one prompt differently, the one with the most points sets the ticks.
        ticks = sorted({point.x for trace in traces for point in trace.plot.points})
        if first.x_scale == "log":
            ticks = [point.x for point in max((t.plot.points for t in traces), key=len)]
        x |= {"tickvals": ticks[:: 1 + len(ticks) // 20], "tickformat": ",d"}
    return {
        "data": list(_lines(traces)),
        "layout": style.layout(first.title, x, y, showlegend=True),
    }


def _in_rows(traces: Sequence[_Trace], values: dict[str, Any]) -> style.Chart:
    """Give each name a row and write it above its line, where a phone has room for it."""
    names = list(dict.fromkeys(str(point.x) for trace in traces for point in trace.plot.points))
    lines = list(_lines(traces))
    for line in lines:
        line |= {"mode": "markers", "x": line["y"], "y": list(map(names.index, line["x"]))}
        line["error_x"] = line.pop("error_y", None)
    rows = style.axis(range=[len(names) - 0.6, -0.7], dtick=1, showticklabels=False)
    # As tick labels inside the chart, the names would make plotly hide the values' ticks.
    place = {"xref": "paper", "x": 0, "xanchor": "left", "yshift": 14, "showarrow": False}
    layout = style.layout(traces[0].plot.title, values, rows) | {
        "annotations": [
            place | {"y": row, "text": style.literal(name, _NAME)} for row, name in enumerate(names)
        ],
        "height": _FRAME + _ROW * len(names),
        "showlegend": len(lines) > 1,
    }
    return {"data": lines, "layout": layout}


def _lines(traces: Sequence[_Trace]) -> Iterator[dict[str, Any]]:
    series = list(dict.fromkeys(trace.plot.series for trace in traces))
    for trace in traces:
        name, variant = style.literal(trace.name, _NAME), series.index(trace.plot.series) % 2
        known = [(point, point.y) for point in trace.plot.points if point.y is not None]
        line: dict[str, Any] = {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": [point.x for point, _ in known],
            "y": [y for _, y in known],
            "line": {"color": trace.colour, "width": 2, "dash": _DASHES[variant]},
            "marker": {"size": 7, "symbol": trace.symbol + "-open" * variant},
            "hoverinfo": "text",
            "hovertext": [f"{name}<br>{style.literal(point.text)}" for point, _ in known],
        }
        if trace.plot.is_score:
            ends = [(y, point.interval or (y, y)) for point, y in known]
            line["error_y"] = {
                "array": [high - y for y, (_, high) in ends],
                "arrayminus": [y - low for y, (low, _) in ends],
                "thickness": 1,
                "width": 3,
            }
        yield line
