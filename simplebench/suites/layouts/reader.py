"""Recognises each row's layout, and rewrites the row with simplebench's own fields.

A row that is a whole item in simplebench's own layout is never read as another layout, so that
adding a layout cannot change the items of an existing pack.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from simplebench.records.base import KINDS
from simplebench.records.items.base import MAX_LEVEL
from simplebench.suites.files.rows import RowFile, open_rows
from simplebench.suites.files.source import quoted_list
from simplebench.suites.files.table import HeaderRule
from simplebench.suites.layouts.cells import (
    has_choices_numbered_from_one,
    join_columns,
    read_spreadsheet_answers,
)
from simplebench.suites.layouts.chat import are_own_turns, read_turns
from simplebench.suites.layouts.choices import (
    Numbering,
    find_numbering,
    letter_for,
    possible_index,
    read_choices,
)
from simplebench.suites.layouts.columns import Columns, Row, decoded, is_null
from simplebench.suites.layouts.known import (
    MULTIPLE_CHOICE,
    Layout,
    layout_for,
)
from simplebench.suites.layouts.tools import is_own_call, read_call, read_tools
from simplebench.suites.notices import Notices, Warn
from simplebench.suites.packs.fields import ALIASES, OWN_ANSWERS, OWN_PROMPTS, field_name
from simplebench.suites.packs.open_ended import has_answer_column

_LEVELS = [str(level) for level in range(1, MAX_LEVEL + 1)]
_GRADING_FIELDS = frozenset((*OWN_ANSWERS, "grader", "calls", "constraints"))
_FIELDS_WITH_OTHER_FORMS = frozenset(("messages", "tools", "calls", "choices"))


def _is_own_header(cells: list[str]) -> bool:
    names = {ALIASES.get(name, name) for name in map(field_name, cells)}
    return "prompt" in names and bool(names & {"expected", "expected_1", "expected1", "grader"})


def _is_other_header(cells: list[str]) -> bool:
    return layout_for(frozenset(map(field_name, cells))) is not None


KNOWN_HEADERS = HeaderRule(
    # A single cell, such as "Messages", is more likely a title than a header.
    (
        _is_own_header,
        lambda cells: sum(map(bool, cells)) > 1 and _is_other_header(cells),
        _is_other_header,
        # The rows are open-ended.
        lambda cells: not {"prompt", "question"}.isdisjoint(map(field_name, cells)),
    ),
    "In its header row, name one column 'prompt' (or 'question') and one 'expected' (or 'answer'). "
    "Or keep your columns, and give --expected COLUMN and --prompt '{{ COLUMN }}'.",
)


class LayoutReader:
    """Reads the rows of one file. `read` raises ValueError with a cause for the file's author."""

    def __init__(self, file: RowFile, notices: Notices) -> None:
        self._file = file
        self._notices = notices
        self._has_own_header = file.table is not None and _is_own_header(file.table.header)
        self._announced: set[str] = set()

    def read(self, raw: Any, warn: Warn) -> Any:
        if not isinstance(raw, dict):
            return raw
        row, keys = self._with_own_fields(raw, warn)
        if "choices" in keys and (key := _answer_key(keys)) and _kind_of(row, keys) == "answer":
            index = possible_index(row[keys["choices"]], row[key])
            if index is not None and self._numbering.is_index:
                position = index - self._first_index(raw, warn)
                row[key] = letter_for(position, row[keys["choices"]])
        return row

    def _with_own_fields(self, raw: Row, warn: Warn) -> tuple[Row, dict[str, str]]:
        """Return a copy of the row, and the key that holds each of its filled fields."""
        table, row = self._file.table, dict(raw)
        if layout := self._layout_of(row):
            row = self._apply(layout, row, warn)
        if layout or table or self._file.is_parquet:
            cells, row = row, join_columns(row, warn)
            is_bare = not has_answer_column(row) and _GRADING_FIELDS.isdisjoint(
                map(field_name, row)
            )
            if is_bare and has_answer_column(cells):
                # An empty cell must not pass for a row that is meant to have no answer.
                row["expected"] = None
        if table:
            row = read_spreadsheet_answers(row, table.separator, warn)
        keys = {field_name(key): key for key, value in row.items() if value is not None}
        if not _FIELDS_WITH_OTHER_FORMS.isdisjoint(keys):
            _read_other_forms(row, keys, warn)
        return row, keys

    def _layout_of(self, row: Row) -> Layout | None:
        """Return None for simplebench's own layout, and for a row that fits no layout."""
        is_table = self._file.table is not None
        if self._has_own_header:
            return None
        given = {field_name(key): value for key, value in row.items() if value is not None}
        kind = str(given.get("kind") or "answer").strip().lower()
        is_asked = not given.keys().isdisjoint(OWN_PROMPTS)
        is_graded = not _GRADING_FIELDS.isdisjoint(map(field_name, row))
        if (kind in KINDS and kind != "answer") or (is_asked and is_graded and not is_table):
            # In other files, `options` beside `question` and `answer` has always been metadata.
            has_options = self._file.is_parquet and "options" in given and "choices" not in given
            return MULTIPLE_CHOICE if has_options and kind == "answer" else None
        return layout_for(frozenset(given))

    def _apply(self, layout: Layout, row: Row, warn: Warn) -> Row:
        columns = Columns(row, is_table=self._file.table is not None)
        fields = layout.read(columns, warn)
        self._announce(f"is read as {layout.name}, from {quoted_list(columns.taken)}.", layout.name)
        own = decoded(columns.take("metadata")) or {}
        labels = (own if isinstance(own, dict) else {"metadata": own}) | fields.pop("metadata", {})
        for key, value in list(columns.rest.items()):
            name = field_name(key)
            # In another tool's file these names are only labels, such as `level: hard`.
            if name in fields or name == "kind" or (name == "level" and value not in _LEVELS):
                del columns.rest[key]
                labels |= {} if value in (None, "") else {key: value}
        return columns.rest | fields | ({"metadata": labels} if labels else {})

    def _announce(self, text: str, topic: str) -> None:
        if topic not in self._announced:
            self._announced.add(topic)
            self._notices.note(f"{self._file.path} {text}")

    def _first_index(self, raw: Row, warn: Warn) -> int:
        first = self._numbering.first
        if first is None:
            first = int(has_choices_numbered_from_one(raw))
            warn(
                "key",
                f"the answers are taken to count from {first}, although none names the first "
                "choice. If that is wrong, write letters instead.",
            )
        self._announce(
            f"gives its answers as indexes, as in {MULTIPLE_CHOICE.name}: {first} is choice A.",
            "index",
        )
        return first

    @cached_property
    def _numbering(self) -> Numbering:
        return find_numbering(self._choices_and_answers())

    def _choices_and_answers(self) -> Iterator[tuple[Any, Any]]:
        """Read the file a second time, so that its rows need not be kept in memory."""
        ignored = Notices()
        again = open_rows(self._file.path, KNOWN_HEADERS, ignored)
        reader = LayoutReader(again, ignored)
        for _, raw in again.rows:
            # The first reading reports a bad row, with its line.
            with suppress(ValueError):
                if isinstance(raw, dict):
                    row, keys = reader._with_own_fields(raw, lambda topic, message: None)
                    if "choices" in keys and (key := _answer_key(keys)):
                        yield row[keys["choices"]], row[key]


def _kind_of(row: Row, keys: dict[str, str]) -> str:
    return str(("kind" in keys and row[keys["kind"]]) or "answer").strip().lower()


def _answer_key(keys: dict[str, str]) -> str | None:
    return next((keys[name] for name in OWN_ANSWERS if name in keys), None)


def _read_other_forms(row: Row, keys: dict[str, str], warn: Warn) -> None:
    """Rewrite, in place, the fields that other tools name as we do but write differently."""
    kind = _kind_of(row, keys)
    answer_key = _answer_key(keys)
    if kind == "answer" and not answer_key and "calls" in keys and row.get(keys.get("tools", "")):
        kind = row[keys.get("kind", "kind")] = "tools"
    if (key := keys.get("messages")) and not is_null(row[key]) and not are_own_turns(row[key]):
        row[key] = read_turns(row[key], warn)
    if kind == "tools" and (key := keys.get("tools")):
        row[key] = read_tools(row[key], warn)
    if (
        kind == "tools"
        and (key := keys.get("calls"))
        and isinstance(calls := decoded(row[key]), list)
    ):
        row[key] = [call if is_own_call(call) else read_call(call) for call in calls]
    if kind == "answer" and (key := keys.get("choices")) and not is_null(row[key]):
        row[key], answer = read_choices(row[key], row.get(answer_key or ""), warn)
        if answer_key:
            row[answer_key] = answer
