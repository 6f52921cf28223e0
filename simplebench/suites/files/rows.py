"""Opens a file of any supported type as rows of raw columns."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from simplebench.errors import SimplebenchError
from simplebench.suites.files.json_file import read_json, read_json_lines
from simplebench.suites.files.table import HeaderRule, Table, csv_table, xlsx_table
from simplebench.suites.notices import Notices


class RowFile(NamedTuple):
    path: Path
    # Each row with its line, read once and lazily. In a well-formed file, a row is a dict.
    rows: Iterator[tuple[int, Any]]
    # Set for CSV and XLSX, where every cell is text.
    table: Table | None
    is_parquet: bool


def open_rows(path: Path, header: HeaderRule, notices: Notices) -> RowFile:
    table = None
    rows: Iterable[tuple[int, Any]]
    match suffix := path.suffix.lower():
        case ".yaml" | ".yml":
            rows = _yaml_rows(path, notices)
        case ".json":
            rows = read_json(path)
        case ".jsonl" | ".ndjson":
            rows = read_json_lines(path)
        case ".parquet":
            from simplebench.suites.files.parquet_file import read_parquet

            rows = read_parquet(path)
        case ".csv" | ".tsv" | ".txt":
            rows = (table := csv_table(path, header)).rows(notices)
        case ".xlsx" | ".xlsm":
            rows = (table := xlsx_table(path, header, notices)).rows(notices)
        case _:
            raise SimplebenchError(
                f"Cannot tell how to read {path}. "
                "Save it as .yaml, .json, .jsonl, .csv, .tsv, .xlsx or .parquet."
            )
    filled = ((line, row) for line, row in rows if row is not None)
    return RowFile(path, filled, table, is_parquet=suffix == ".parquet")


def _yaml_rows(path: Path, notices: Notices) -> Iterable[tuple[int, Any]]:
    from simplebench.suites.files.yaml_file import Lines, read_yaml

    document = read_yaml(path, partial(notices.add, "comment"))
    if isinstance(document, Lines):
        return zip(document.lines, document, strict=True)
    return [(1, document)]
