"""Tables of scores by group, in which each cell leads to its items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from simplebench.analysis.summary.breakdown import Value, breakdown
from simplebench.records.summary import Score
from simplebench.report.html.facets import Facet, value_text
from simplebench.report.lineup import Entry


@dataclass(frozen=True)
class Cell:
    score: Score
    # What a click filters the items by: the number of the `run`, and each facet's position.
    filters: dict[str, int]


@dataclass(frozen=True)
class Row:
    title: str
    cells: list[Cell | None]
    section: str = ""


@dataclass(frozen=True)
class Matrix:
    title: str
    columns: Sequence[str | Entry]
    rows: list[Row]


def by_run(entries: Sequence[Entry], facet: Facet) -> Matrix:
    columns = [_cells(entry, facet) for entry in entries]
    kinds = _kinds_of_families(entries) if facet.name == "family" else {}
    rows = [
        Row(value_text(value), [column.get((value,)) for column in columns], kinds.get(value, ""))
        for value in kinds or facet.positions
    ]
    return Matrix(facet.title, entries, [row for row in rows if any(row.cells)])


def by_level(entry: Entry, facets: Mapping[str, Facet]) -> Matrix | None:
    """Tabulate families by level, with totals. Return None if no item has a level."""
    family, level = facets["family"], facets["level"]
    levels = _cells(entry, level)
    if all(key == (None,) for key in levels):
        return None
    cells, totals = _cells(entry, family, level), _cells(entry, family)
    rows = [
        Row(value_text(name), [*(cells.get((name, *key)) for key in levels), totals[name,]], kind)
        for name, kind in _kinds_of_families([entry]).items()
    ]
    overall = Cell(entry.artifact.summary, {"run": entry.number})
    rows.append(Row("All", [*levels.values(), overall], "total"))
    return Matrix("Family / level", [*(value_text(key[0]) for key in levels), "All"], rows)


def by_metadata(entries: Sequence[Entry], facets: Mapping[str, Facet]) -> list[Matrix]:
    """Tabulate each of a pack's columns, unless all items share one value or no two do."""
    matrices = [by_run(entries, facet) for facet in facets.values() if facet.is_metadata]
    return [
        matrix
        for matrix in matrices
        if len(matrix.rows) > 1
        and any(cell and cell.score.items > 1 for row in matrix.rows for cell in row.cells)
    ]


def _cells(entry: Entry, *facets: Facet) -> dict[tuple[Value, ...], Cell]:
    results = entry.artifact.results
    if any(f.is_metadata and not any(f.title in r.metadata for r in results) for f in facets):
        return {}
    cells = {}
    for group in breakdown(results, *(facet.name for facet in facets)):
        chosen = {f.name: f.positions[value] for f, value in zip(facets, group.key, strict=True)}
        cells[group.key] = Cell(group, {"run": entry.number, **chosen})
    return cells


def _kinds_of_families(entries: Sequence[Entry]) -> dict[Value, str]:
    """Group families by kind. A family with items of several kinds goes under `other`."""
    kinds: dict[Value, str] = {}
    for entry in entries:
        pairs = {(result.kind, result.family or None) for result in entry.artifact.results}
        for kind in entry.artifact.summary.kinds:
            for family in sorted((name for its_kind, name in pairs if its_kind == kind), key=str):
                kinds[family] = kind if kinds.get(family, kind) == kind else "other"
    order = list(dict.fromkeys(kinds.values()))
    return dict(sorted(kinds.items(), key=lambda pair: order.index(pair[1])))
