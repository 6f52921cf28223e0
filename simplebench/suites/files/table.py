"""Finds the header of a CSV file or a workbook, and names each row's cells after it."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import multimode
from typing import NamedTuple

from simplebench.errors import SimplebenchError
from simplebench.suites.files.source import (
    MAX_LINE_CHARACTERS,
    fault_at,
    place,
    quoted,
    quoted_list,
    read_lines,
)
from simplebench.suites.notices import Notices

CellRows = Iterable[tuple[int, list[str]]]

_HEADER_WITHIN_ROWS = 50
_DECLARED = re.compile(r'"?sep=([^"\n])', re.IGNORECASE)


class HeaderRule(NamedTuple):
    """How to tell a table's header from the titles and notes above it."""

    # Each test gets a row's cells. A later one is tried only if no row passes an earlier one.
    tests: Sequence[Callable[[list[str]], bool]]
    # What to tell a user whose table has no such row.
    advice: str


class Table(NamedTuple):
    path: Path
    header_line: int
    header: list[str]
    cells: CellRows
    # None in a workbook.
    separator: str | None = None

    def rows(self, notices: Notices) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row below the header. Every row has every column, empty or not."""
        columns = {name: position for position, name in enumerate(self.header) if name}
        for name, count in Counter(filter(None, map(str.casefold, self.header))).items():
            if count > 1:
                raise fault_at(self.path, self.header_line, f"two columns are named {quoted(name)}")
        for line, cells in self.cells:
            if line < self.header_line and _filled(cells) >= len(columns):
                where = place(self.path, line)
                notices.add("above", f"{where}: this row is above the header, so it is not read.")
            if line > self.header_line and any(cells) and cells != self.header:
                padded = cells + [""] * (len(self.header) - len(cells))
                row = {name: padded[position] for name, position in columns.items()}
                if _filled(cells) > _filled(row.values()):
                    self._report_unnamed(line, cells, set(columns.values()), notices)
                yield line, row

    def _report_unnamed(
        self, line: int, cells: list[str], named: set[int], notices: Notices
    ) -> None:
        for position, cell in enumerate(cells):
            if cell and self.separator and position > max(named):
                raise fault_at(
                    self.path,
                    line,
                    f"{quoted(cell)} is under no header. Name its column, "
                    f"or put text that holds {self.separator!r} in double quotes",
                )
            if cell and position not in named:
                cause = f"{quoted(cell)} is not read, because its column has no name."
                notices.add("unnamed", f"{place(self.path, line)}: {cause}")


def csv_table(path: Path, rule: HeaderRule) -> Table:
    separators = possible_separators(path)
    for test in rule.tests:
        for separator in separators:
            if header := _find_header(read_csv(path, separator, strict=False), test):
                return Table(path, *header, read_csv(path, separator), separator)
    raise _unknown_header(path, (read_csv(path, one, strict=False) for one in separators), rule)


def xlsx_table(path: Path, rule: HeaderRule, notices: Notices) -> Table:
    """Read the first visible sheet that has a header."""
    from simplebench.suites.files.xlsx_file import read_xlsx

    sheets = read_xlsx(path, partial(notices.add, "sheet"))
    for test in rule.tests:
        for name, cells in sheets.items():
            if header := _find_header(cells, test):
                for other, rows in sheets.items():
                    if other != name and sum(_filled(row) > 1 for _, row in rows) > 1:
                        cause = f"only sheet {quoted(name)} is read, not {quoted(other)}."
                        notices.add("sheet", f"{path}: {cause}")
                return Table(path, *header, cells)
    raise _unknown_header(path, sheets.values(), rule)


def _filled(cells: Iterable[str]) -> int:
    return sum(map(bool, cells))


def _find_header(rows: CellRows, test: Callable[[list[str]], bool]) -> tuple[int, list[str]] | None:
    return next((row for row in islice(rows, _HEADER_WITHIN_ROWS) if test(row[1])), None)


def _unknown_header(path: Path, readings: Iterable[CellRows], rule: HeaderRule) -> SimplebenchError:
    """List the likeliest header: the first row of the commonest width, in the widest reading."""
    likeliest: list[str] = []
    for rows in readings:
        top = [cells for _, cells in islice(rows, _HEADER_WITHIN_ROWS) if any(cells)]
        width = max(multimode(map(_filled, top)), default=0)
        header = next((cells for cells in top if _filled(cells) >= width), [])
        likeliest = max(likeliest, header if width > 1 or not likeliest else [], key=_filled)
    if not likeliest:
        return SimplebenchError(f"{path} has no rows.")
    columns = quoted_list(filter(None, likeliest))
    return SimplebenchError(f"{path} has the columns {columns}. {rule.advice}")


def possible_separators(path: Path) -> str:
    declared = _DECLARED.match(next(read_lines(path), ""))
    return declared[1] if declared else ",;\t|"


def read_csv(path: Path, separator: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Yield each row, with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    reader = csv.reader(read_lines(path), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        advice = 'A cell that starts with " must end with one, and each " inside it is doubled'
        raise fault_at(path, line, f"not valid CSV ({error}). {advice}") from None
