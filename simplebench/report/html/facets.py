"""The ways in which results are grouped and filtered."""

from collections.abc import Sequence
from dataclasses import dataclass

from simplebench.analysis.summary.breakdown import (
    METADATA,
    Value,
    metadata_keys,
    sort_key,
    value_of,
)
from simplebench.records.base import KINDS
from simplebench.records.results import Result
from simplebench.report.lineup import Entry

_FIELDS = ("kind", "family", "level", "suite")
# A column with more values, such as a note or a source's id, is left to the search.
_MAX_VALUES = 60


@dataclass(frozen=True)
class Facet:
    """A field of results, or a column of a pack, that gets a filter and a table of scores."""

    name: str  # the name that `breakdown` takes
    title: str
    positions: dict[Value, int]  # each value, and its place in the sorted order

    @property
    def is_metadata(self) -> bool:
        return self.name.startswith(METADATA)

    def position_of(self, result: Result) -> int:
        return self.positions[value_of(result, self.name)]


def facets_of(entries: Sequence[Entry]) -> dict[str, Facet]:
    results = [result for entry in entries for result in entry.artifact.results]
    titles = {name: name.capitalize() for name in _FIELDS}
    titles |= {METADATA + key: key for key in metadata_keys(results)}
    facets = {}
    for name, title in titles.items():
        found = {value_of(result, name) for result in results}
        values: Sequence[Value] = sorted(found, key=sort_key)
        if name == "kind":
            values = [kind for kind in KINDS if kind in found]
        if name in _FIELDS or len(values) <= _MAX_VALUES:
            facets[name] = Facet(name, title, {value: n for n, value in enumerate(values)})
    return facets


def value_text(value: Value) -> str:
    return "(none)" if value is None else str(value)
