"""Places the letters that name the points of a scatter chart, so that none covers another.

The chart's size is unknown until it is shown, so a place must be free at every likely size.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from simplebench.report.chart_style import Chart
from simplebench.report.lineup import Entry

# The smallest and largest plotting area in pixels, from a phone to a wide notebook.
_WIDTHS, _HEIGHTS = (230, 1400), (200, 320)
_LABEL_WIDTH, _LABEL_HEIGHT, _DOT = 24, 21, 9
_TRIES, _FEW_DOTS = 4, 12  # a fuller chart gets one try, because each is slow
# Small steps near the dot find the gaps between its neighbours. Further out, whole labels do.
_OFFSETS = sorted(
    {
        *product(range(-42, 43, 6), range(-42, 43, 7)),
        *(
            (across * _LABEL_WIDTH, up * _LABEL_HEIGHT)
            for across, up in product(range(-9, 10), repeat=2)
        ),
    },
    key=lambda offset: (math.hypot(*offset), -offset[1], -offset[0]),
)


@dataclass(frozen=True)
class _Box:
    """A rectangle whose centre is `right` and `up` pixels from a point of the plotting area."""

    x: float  # as shares of the area's width and height
    y: float
    right: int = 0
    up: int = 0
    width: int = _DOT
    height: int = _DOT

    @property
    def distance(self) -> float:
        return math.hypot(self.right, self.up)

    def may_cover(self, other: "_Box") -> bool:
        across = [(self.x - other.x) * size + self.right - other.right for size in _WIDTHS]
        up = [(self.y - other.y) * size + self.up - other.up for size in _HEIGHTS]
        reach = (self.width + other.width) / 2, (self.height + other.height) / 2
        return all(
            min(gaps) < least and max(gaps) > -least
            for gaps, least in zip((across, up), reach, strict=True)
        )

    def is_inside(self) -> bool:
        x, y = self.x * _WIDTHS[0] + self.right, self.y * _HEIGHTS[0] + self.up
        margin = self.width / 2, self.height / 2
        return margin[0] <= x <= _WIDTHS[0] - margin[0] and margin[1] <= y <= _HEIGHTS[0]


def dot(entry: Entry, x: float, y: float) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [x],
        "y": [y],
        "marker": {"color": entry.colour, "size": _DOT},
        "hoverinfo": "text",
    }


def with_letters(chart: Chart, entries: Sequence[Entry]) -> Chart:
    """Give each trace, which is one `dot`, its run's letter. The y axis must have a range."""
    if not entries:
        return chart
    layout, traces = chart["layout"], chart["data"]
    is_log = layout["xaxis"].get("type") == "log"
    xs = [math.log10(trace["x"][0]) if is_log else trace["x"][0] for trace in traces]
    start, end = min(xs) if is_log else 0, max(xs)
    padding = (end - start or 1) * 0.1
    left, right = layout["xaxis"]["range"] = [
        start - padding * (is_log or min(xs) < padding),
        end + padding,
    ]
    bottom, top = layout["yaxis"]["range"]
    dots = [
        _Box((x - left) / (right - left), (trace["y"][0] - bottom) / (top - bottom))
        for x, trace in zip(xs, traces, strict=True)
    ]
    layout["annotations"] = []
    for entry, trace, x, label in zip(entries, traces, xs, _places(dots), strict=True):
        layout["annotations"].append(
            {
                "x": x,
                "y": trace["y"][0],
                "ax": label.right,
                "ay": -label.up,
                "text": entry.letter,
                "hovertext": trace["hovertext"],
                "font": {"color": "#fff", "size": 11},
                "width": _LABEL_WIDTH - 6,
                "height": _LABEL_HEIGHT - 6,
                "bgcolor": entry.colour,
                "arrowcolor": entry.colour,
                "arrowhead": 0,
                "arrowwidth": 1,
            }
        )
    return chart


def _places(dots: Sequence[_Box]) -> list[_Box]:
    """Place the labels in turn. Those that end up furthest go first in the next try."""
    order, tries = list(range(len(dots))), []
    for _ in range(_TRIES if len(dots) <= _FEW_DOTS else 1):
        labels: dict[int, _Box] = {}
        for number in order:
            labels[number] = _free_place(dots[number], [*dots, *labels.values()])
        tries.append([labels[number] for number in sorted(labels)])
        order.sort(key=lambda number: -labels[number].distance)
    return min(tries, key=lambda labels: max(label.distance for label in labels))


def _free_place(point: _Box, taken: Sequence[_Box]) -> _Box:
    """Return the nearest free place, or in a full chart the nearest place."""
    places = (_Box(point.x, point.y, *offset, _LABEL_WIDTH, _LABEL_HEIGHT) for offset in _OFFSETS)
    inside = [place for place in places if place.is_inside()]
    free = (place for place in inside if not any(map(place.may_cover, taken)))
    return next(free, None) or inside[0]
