"""The results of classification and extraction in the terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from simplebench.analysis.summary.breakdown import (
    breakdown,
    can_group_by,
    check_names,
    metadata_keys,
)
from simplebench.records.artifact import Artifact
from simplebench.records.summary import FieldSummary, Summary
from simplebench.report.formats import Grid, counted, one_line
from simplebench.report.own_data import column_grid, fields_grid, labels_grid, mistakes_grid
from simplebench.report.terminal.tables import SCREEN_WIDTH, terminal_table

_MOST_TABLES, _MOST_LABELS, _MOST_MISTAKES = 3, 20, 5


def own_data_tables(summary: Summary) -> Iterator[RenderableType]:
    fields = summary.fields
    if len(fields) > 1:
        yield from (terminal_table(fields_grid(fields)), "")
    with_labels = [field for field in fields if 0 < len(field.labels) <= _MOST_LABELS]
    for field in with_labels[:_MOST_TABLES]:
        yield from _labels(field)
    if (mistakes := mistakes_grid(fields, _MOST_MISTAKES)).rows:
        yield from (Text("The commonest mistakes:", "dim"), terminal_table(mistakes), "")
    for column, scores in list(summary.columns.items())[:_MOST_TABLES]:
        yield from (terminal_table(column_grid(column, scores)), "")
    if len(summary.columns) > _MOST_TABLES:
        yield Text("For another column, run: simplebench report RUN --by COLUMN\n", "dim")


def _labels(field: FieldSummary) -> list[RenderableType]:
    matrix = labels_grid(field, with_matrix=True)
    if _width(matrix) > SCREEN_WIDTH:
        return [terminal_table(labels_grid(field, with_matrix=False)), ""]
    note = Text("Rows are the expected labels, and columns are the model's:", "dim")
    return [note, terminal_table(matrix), ""]


def _width(grid: Grid) -> int:
    return sum(max(map(len, column)) + 1 for column in zip(grid.header, *grid.rows, strict=True))


def scores_by(runs: Iterable[Artifact], columns: Sequence[str]) -> RenderableType:
    """Return each run's scores for each value of those of the columns that it has."""
    parts: list[RenderableType] = []
    all_keys: set[str] = set()
    lacking: Counter[str] = Counter()
    for run in runs:
        keys = metadata_keys(run.results)
        all_keys.update(keys)
        own = [column for column in columns if can_group_by(column, keys)]
        lacking.update(set(columns).difference(own))
        if own:
            parts += [*[""] * bool(parts), Text(one_line(run.run.label), "bold")]
        for column in own:
            groups = breakdown(run.results, column)
            scores = {"(none)" if one.key[0] is None else str(one.key[0]): one for one in groups}
            parts.append(terminal_table(column_grid(column, scores)))
    check_names(columns, all_keys)
    notes = [
        Text(f"Left out: {counted(count, 'run')} without the column '{one_line(column)}'.", "dim")
        for column, count in sorted(lacking.items())
    ]
    return Group(*parts, *[""] * bool(notes), *notes)
