"""Joins a table's columns into fields: `A`, `B` into choices, and `answer 2` into the answers."""

import re
from functools import lru_cache
from string import ascii_lowercase
from typing import Any, NamedTuple

from simplebench.kinds.answer.numbers import read_number
from simplebench.suites.files.cell_text import Amount
from simplebench.suites.files.source import quoted
from simplebench.suites.layouts.columns import Row, certain
from simplebench.suites.notices import Warn
from simplebench.suites.packs.fields import ALIASES, OWN_ANSWERS, field_name, fields_of

_FURTHER_ANSWER = re.compile(r"(expected|answer)_?[0-9]+")
_CHOICE = re.compile(r"(?:choice|option)_?([a-z]|[0-9]{1,2})")
_DECIMAL_COMMA = re.compile(r"[-+−]?([0-9]+|[0-9]{1,3}([. \xa0\u202f][0-9]{3})+),[0-9]+ ?[%€]?")
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3} ?[%€]?")


class _Groups(NamedTuple):
    """A row's keys, grouped by the field that they fill."""

    answers: list[str]
    # Each choice's column, by its letter or number.
    choices: dict[str, str]
    others: list[str]
    # The keys that are no metadata, so that their text must be certain.
    fields: list[str]
    by_name: dict[str, str]


@lru_cache(maxsize=256)
def _groups_of(keys: tuple[str, ...]) -> _Groups:
    by_name: dict[str, str] = {}
    for key in keys:
        if by_name.setdefault(field_name(key), key) != key:
            raise ValueError(f"two columns are named {quoted(field_name(key))}")
    main = next((name for name in ("expected", "answer") if name in by_name), "expected")
    answers = [
        key
        for name, key in by_name.items()
        if name == main or (_FURTHER_ANSWER.fullmatch(name) and name.startswith(main))
    ]
    choices = {} if "choices" in by_name else _choice_columns(by_name)
    joined = {*answers, *choices.values()}
    known = fields_of("answer").union(ALIASES)
    fields = [key for name, key in by_name.items() if key in joined or name in known]
    return _Groups(answers, choices, [key for key in keys if key not in joined], fields, by_name)


def _choice_columns(by_name: dict[str, str]) -> dict[str, str]:
    """Find the columns `choice 1` or `option A`, or else plain `A`, `B` and so on."""
    labels = {found[1]: key for name, key in by_name.items() if (found := _CHOICE.fullmatch(name))}
    if not labels:
        for letter in ascii_lowercase:
            if letter not in by_name:
                break
            labels[letter] = by_name[letter]
    ordered = sorted(labels.items(), key=lambda pair: pair[0].zfill(2))
    return dict(ordered) if len(labels) > 1 else {}


def has_choices_numbered_from_one(row: Row) -> bool:
    return next(iter(_groups_of(tuple(row)).choices), None) == "1"


def join_columns(cells: Row, warn: Warn) -> Row:
    """Return the row without its empty cells, and with one `choices` and one `expected`."""
    groups = _groups_of(tuple(cells))
    for key in groups.fields:
        certain(key, cells[key])
    row = {key: cells[key] for key in groups.others if _is_filled(cells[key])}
    if choices := _choices([cells[key] for key in groups.choices.values()]):
        row["choices"] = choices
        letters = "".join(groups.choices)
        if letters.isalpha() and not ascii_lowercase.startswith(letters):
            warn("key", f"the choices {', '.join(letters.upper())} are lettered anew from A.")
    if answers := [cells[key] for key in groups.answers if _is_filled(cells[key])]:
        row["expected"] = answers if len(answers) > 1 else answers[0]
    return row


def _is_filled(cell: Any) -> bool:
    return cell is not None and cell != ""


def _choices(cells: list[Any]) -> list[Any]:
    while cells and not _is_filled(cells[-1]):
        cells.pop()
    if not all(map(_is_filled, cells)):
        raise ValueError("a choice is empty, which would shift the letters of those after it")
    return cells


def read_spreadsheet_answers(row: Row, separator: str | None, warn: Warn) -> Row:
    """Read the numbers in `expected` as a spreadsheet meant them. Takes a joined row."""
    keys = _groups_of(tuple(row)).by_name
    answer_key = next((keys[name] for name in OWN_ANSWERS if name in keys), "expected")
    expected = row.get(answer_key)
    answers: list[Any] = expected if isinstance(expected, list) else [expected]
    match_key = keys.get("match", "match")
    if "choices" in keys or str(row.get(match_key, "number")).lower() != "number":
        return row
    if not answers or not all(isinstance(answer, str) for answer in answers):
        return row
    has_amount = any(isinstance(answer, Amount) for answer in answers)
    if has_amount and "grader" not in keys and all(map(_is_number, answers)):
        row = row | {match_key: "number"}
        answers = [_amount(one, warn) if isinstance(one, Amount) else one for one in answers]
    for answer in answers:
        if "|" in answer:
            advice = "Give further right answers in columns 'expected 2', 'expected 3'."
            warn("listed", f"{quoted(answer)} is read as one answer. {advice}")
    # Spreadsheets save with semicolons where the comma is the decimal mark.
    if separator == ";" and answer_key == "expected":
        answers = [_with_decimal_point(answer, warn) for answer in answers]
    return row | {answer_key: answers if isinstance(expected, list) else answers[0]}


def _is_number(answer: str) -> bool:
    try:
        return isinstance(answer, Amount) or bool(read_number(answer))
    except ValueError:
        return False


def _amount(cell: Amount, warn: Warn) -> str:
    if cell.shown != cell.exact:
        cause = f"{quoted(cell)} is the expected answer as the cell shows it, rounded from"
        warn("rounded", f"{cause} {cell.exact.normalize():f}.")
    # A unit may hold digits of its own, or stand between the sign and the number.
    is_clear = _is_number(str(cell)) and read_number(cell)[0] == cell.shown
    return str(cell) if is_clear else f"{cell.shown:f}"


def _with_decimal_point(answer: str, warn: Warn) -> str:
    keep = "To keep it as typed, put 'text' in a column 'match'"
    if _MAYBE_THOUSANDS.fullmatch(answer):
        if "," in answer:
            raise ValueError(
                f"{quoted(answer)} may be a decimal or thousands. "
                f"Write {answer.replace(',', '.')} or {answer.replace(',', '')}. {keep}"
            )
        warn("point", f"{quoted(answer)} is read as a decimal, not as thousands.")
    elif _DECIMAL_COMMA.fullmatch(answer):
        number = re.sub(r"[.\s](?=[0-9])", "", answer).replace(",", ".")
        warn("comma", f"{quoted(answer)} is read as {number}. {keep}.")
        return number
    return answer
