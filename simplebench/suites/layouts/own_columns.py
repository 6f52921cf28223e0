"""Reads a file by the columns that the user names, with --expected and --prompt."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from simplebench.errors import did_you_mean
from simplebench.records.items.answer import FIELD_MATCHES
from simplebench.records.items.base import TemplateRow
from simplebench.suites.files.rows import RowFile, open_rows
from simplebench.suites.files.source import quoted, quoted_list
from simplebench.suites.files.table import HeaderRule
from simplebench.suites.files.values import Bare, fit
from simplebench.suites.layouts.cells import read_spreadsheet_answers
from simplebench.suites.layouts.columns import Row, certain, decoded
from simplebench.suites.layouts.reader import KNOWN_HEADERS, LayoutReader
from simplebench.suites.notices import Notices, Warn
from simplebench.suites.packs.fields import OWN_ANSWERS, OWN_PROMPTS, field_name
from simplebench.suites.packs.images import without_image_data

# Under a template, these columns keep their meaning. Any other is only a value.
_KEPT_FIELDS = ("id", "image", "images", "response_schema", "rubric", "grader", "ignore_fields")
_OWN_MATCHES = ("contains", "regex", "json", "rubric", "none")
_MOST_LABELS, _FEW_LABELS, _LONGEST_LABEL = 200, 12, 80
_LONGEST_METADATA = 200


class OwnColumns(NamedTuple):
    """What the user says of a file's columns."""

    expected: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    has_template: bool = False

    @property
    def header(self) -> HeaderRule:
        if self.expected:
            wanted = set(map(field_name, self.expected))
            advice = f"--expected must name some of them, but names {quoted_list(self.expected)}."
            return HeaderRule([lambda cells: wanted <= set(map(field_name, cells))], advice)
        if self.has_template:
            return HeaderRule([_is_plain_header], "Name the answer's column with --expected.")
        return KNOWN_HEADERS


NO_COLUMNS = OwnColumns()


def _is_plain_header(cells: list[str]) -> bool:
    """A cell that holds a separator shows that the line was split at the wrong one."""
    return any(cells) and not re.search(r"[,;\t|]", "".join(cells))


class ColumnReader:
    """Rewrites each row with simplebench's own fields, as `LayoutReader` does."""

    def __init__(self, file: RowFile, columns: OwnColumns, notices: Notices) -> None:
        self._file, self._columns = file, columns
        self._layouts = LayoutReader(file, notices)

    def read(self, raw: Any, warn: Warn) -> Any:
        if not isinstance(raw, dict):
            return raw
        if "template_row" in raw:
            # `simplebench items` printed this row, with the prompt of another template.
            row = raw | {"prompt": None} if self._columns.has_template else raw
        elif self._columns.has_template:
            row = self._for_template(raw, warn)
        elif self._columns.expected:
            row = self._with_own_question(raw, warn)
        else:
            row = self._layouts.read(raw, warn)
        return self._with_ignored(row, warn) if self._columns.ignore else row

    def _for_template(self, raw: Row, warn: Warn) -> Row:
        values = {_plain(str(key)): _plain(certain(key, value)) for key, value in raw.items()}
        values = without_image_data(values)
        keys = self._answer_keys(values)
        row = {
            name: raw[key]
            for key in raw
            if (name := field_name(key)) in _KEPT_FIELDS and key not in keys and raw[key] != ""
        }
        if "id" in row and not self._survey.has_unique_ids:
            del row["id"]
        row["metadata"] = {
            key: _shortened(value)
            for key, value in values.items()
            if value not in (None, "") and field_name(key) not in row
        }
        row["template_row"] = TemplateRow(values=values, answers=keys, labels=self._survey.labels)
        if (expected := self._expected(raw, keys, warn)) is not None:
            match = str(values.get("match") or "").lower()
            row |= {"expected": expected, "match": match if match in _OWN_MATCHES else "fields"}
        elif values.get("match") == "none":
            row["match"] = "none"
        return row

    def _with_own_question(self, raw: Row, warn: Warn) -> Any:
        keys = self._answer_keys(raw)
        others = {key: value for key, value in raw.items() if key not in keys}
        row = {key: value for key, value in others.items() if field_name(key) not in OWN_ANSWERS}
        if not any(field_name(key) in OWN_PROMPTS for key in row):
            first = re.sub(r"\W+", "_", next(iter(others), "text"))
            raise ValueError(
                f"the row has the columns {quoted_list(raw)}, but no 'prompt' or 'question'. "
                f"Give a template, such as --prompt 'Label this: {{{{ {first} }}}}'"
            )
        if len(keys) == 1:
            row["expected"] = raw.get(keys[0])
        elif expected := self._expected(raw, keys, warn):
            row |= {"expected": expected, "match": "fields"}
        return self._layouts.read(row, warn)

    def _answer_keys(self, row: Row) -> list[str]:
        """The columns that hold the answer, as the file spells them."""
        keys = {field_name(key): key for key in row}
        if not self._columns.expected:
            return [keys[name] for name in OWN_ANSWERS if name in keys][:1]
        for name in self._columns.expected:
            if field_name(name) not in keys and field_name(name) not in self._survey.names:
                raise ValueError(
                    f"--expected {quoted(name)} is not a column.{did_you_mean(name, row)} "
                    f"The columns are {quoted_list(row)}"
                )
        found = (n if n in row else keys.get(field_name(n), n) for n in self._columns.expected)
        return list(dict.fromkeys(found))

    def _expected(self, raw: Row, keys: list[str], warn: Warn) -> str | None:
        """One column's text, or a JSON object of several. None if they are all empty."""
        cells = {key: self._answer_cell(key, raw.get(key), warn) for key in keys}
        if all(cell is None for cell in cells.values()):
            return None
        return _as_text(cells if len(keys) > 1 else cells[keys[0]])

    def _answer_cell(self, key: str, cell: Any, warn: Warn) -> Any:
        table = self._file.table
        # Only workbooks and files with semicolons write numbers in their own way.
        if table and table.separator in (None, ";") and cell and "|" not in certain(key, cell):
            cell = read_spreadsheet_answers({"expected": cell}, table.separator, warn)["expected"]
        cell = _plain(decoded(cell))
        return None if isinstance(cell, str) and not cell.strip() else cell

    def _with_ignored(self, row: Row, warn: Warn) -> Row:
        by_name = {field_name(key): value for key, value in row.items()}
        expected = next((by_name[name] for name in OWN_ANSWERS if name in by_name), None)
        if not isinstance(fields := decoded(expected), dict):
            if expected is None:
                return row
            raise ValueError("--ignore names fields of a JSON answer, but this answer has none")
        for name in self._columns.ignore:
            if {field_name(name), field_name(name.partition(".")[0])}.isdisjoint(
                map(field_name, fields)
            ):
                warn("key", f"--ignore {quoted(name)} is not a field of this row's answer.")
        own = by_name.get("ignore_fields") or []
        row = {key: value for key, value in row.items() if field_name(key) != "ignore_fields"}
        row["ignore_fields"] = [*([own] if isinstance(own, str) else own), *self._columns.ignore]
        return row if by_name.get("match") in FIELD_MATCHES else row | {"match": "json"}

    @cached_property
    def _survey(self) -> "_Survey":
        """Read the file a second time, so that its rows need not be kept in memory."""
        rows = open_rows(self._file.path, self._columns.header, Notices()).rows
        wanted = set(map(field_name, self._columns.expected or OWN_ANSWERS))
        return _survey((row for _, row in rows if isinstance(row, dict)), wanted)


class _Survey(NamedTuple):
    # The expected columns that any row has.
    names: set[str]
    # The values of each expected column that holds classes rather than free text.
    labels: dict[str, list[str]]
    has_unique_ids: bool


def _survey(rows: Iterable[Row], expected: set[str]) -> _Survey:
    seen: dict[str, set[str]] = defaultdict(set)
    ids: set[int] = set()
    count = 0
    for row in rows:
        count += 1
        for key, value in row.items():
            name = field_name(key)
            if name == "id" and value not in (None, ""):
                ids.add(hash(str(value)))
            if name in expected and len(seen[key]) <= _MOST_LABELS and value not in (None, ""):
                # The first reading reports a bad value, with its line.
                with suppress(ValueError):
                    seen[key].add(_as_text(_plain(value))[: _LONGEST_LABEL + 1])
    labels = {
        key: sorted(values)
        for key, values in seen.items()
        if 0 < len(values) <= min(_MOST_LABELS, max(_FEW_LABELS, count // 2))
        and all(len(value) <= _LONGEST_LABEL and value[0] not in "[{" for value in values)
    }
    return _Survey(set(map(field_name, seen)), labels, len(ids) == count)


def _plain(value: Any) -> Any:
    """Plain data. A number that would be printed differently, such as 1.10, stays text."""
    if type(value) is str and value.isascii():
        return value
    typed = fit(value)
    is_respelled = isinstance(value, Bare) and isinstance(typed, float) and repr(typed) != value
    return str(value) if is_respelled else typed


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _shortened(value: Any) -> Any:
    """Metadata is for grouping results, so it need not repeat a whole document."""
    text = _as_text(value)
    return value if len(text) <= _LONGEST_METADATA else f"{text[:_LONGEST_METADATA]}…"
