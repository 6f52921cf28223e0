"""Reads the choices of a multiple-choice row, and answers that are given as an index."""

import re
from collections.abc import Iterable
from string import ascii_uppercase
from typing import Any, NamedTuple

from simplebench.suites.files.list_cell import split_at_bars, written_list
from simplebench.suites.files.source import quoted
from simplebench.suites.layouts.columns import decoded
from simplebench.suites.notices import Warn

_INDEX = re.compile(r"[0-9]{1,2}")


def read_choices(written: Any, answer: Any, warn: Warn) -> tuple[Any, Any]:
    """Return the choices as a list of texts, and the answer with a label turned into a letter."""
    if isinstance(written, str):
        written = _choices_in_cell(written, warn)
    labels: Any = None
    if isinstance(written, dict) and isinstance(written.get("text"), list):
        written, labels = written["text"], written.get("label")
    elif isinstance(written, dict):
        written, labels = list(written.values()), list(written)
    elif isinstance(written, list) and all(
        isinstance(one, dict) and "text" in one for one in written
    ):
        written, labels = [one["text"] for one in written], [one.get("label") for one in written]
    if isinstance(labels, list) and answer is not None and answer in labels:
        answer = letter_for(labels.index(answer), written)
    return written, answer


def _choices_in_cell(cell: str, warn: Warn) -> Any:
    """A cell holds a JSON or Python list, or one choice on each line, or choices between `|`."""
    choices = written_list(cell)
    if choices is None and re.match(r"""\[\{?["']|\{["']\w+["']:.*\}$""", cell, re.DOTALL):
        # NumPy writes the lists within a mapping as `array([...], dtype=object)`.
        arrays = re.sub(r"\barray\((?=\[)|(?<=\]),\s+dtype=object\)", "", cell)
        labelled = decoded(arrays)
        if isinstance(labelled, dict) or (isinstance(labelled, list) and cell.startswith("[{")):
            return labelled
        if not re.search(r"[\]}]\s*[|\n]", cell):
            raise ValueError(f"the list {quoted(cell)} cannot be read; check its quotes and commas")
    if choices is None:
        choices = [one.strip() for one in cell.split("\n")] if "\n" in cell else split_at_bars(cell)
        if 0 < cell.count(" | ") < len(choices) - 1 and "\n" not in cell:
            cause = f"{quoted(cell)} is split into {len(choices)} choices"
            warn("split", f"{cause}. If a choice holds '|', write a JSON list.")
    if len(choices) < 2:
        raise ValueError(f"separate the choices in {quoted(cell)} with '|'")
    return choices


def letter_for(position: int, choices: list[Any]) -> str:
    """Return the choice's letter, with its text if the letter is another choice's text."""
    if position >= min(len(choices), len(ascii_uppercase)):
        raise ValueError(f"the answer is choice {position + 1}, but there are only {len(choices)}")
    letter = ascii_uppercase[position]
    is_ambiguous = letter in choices and choices[position] != letter
    return f"{letter}) {choices[position]}" if is_ambiguous else letter


def possible_index(choices: Any, answer: Any) -> int | None:
    if (
        isinstance(choices, list)
        and choices
        and isinstance(answer, str)
        and _INDEX.fullmatch(answer)
    ):
        return int(answer)
    return None


class Numbering(NamedTuple):
    """What a file's answers show about how they count."""

    # False if the numbers are the choices' own texts.
    is_index: bool
    # The index of the first choice, or None if no answer shows it.
    first: int | None = None


def find_numbering(rows: Iterable[tuple[Any, Any]]) -> Numbering:
    """Decide for a whole file, from each row's choices and answer. One row cannot show it."""
    from simplebench.kinds.answer.choices import chosen

    texts = others = 0
    has_zero = has_last = zero_is_no_text = False
    for choices, answer in rows:
        if (index := possible_index(choices, answer)) is None:
            continue
        is_text = answer in choices or bool(chosen(answer, list(map(str, choices))))
        if index > len(choices):
            if is_text:
                return Numbering(False)
            continue  # wrong either way, and refused when its row is read
        texts, others = texts + is_text, others + (not is_text)
        has_zero, has_last = has_zero or index == 0, has_last or index == len(choices)
        zero_is_no_text = zero_is_no_text or (index == 0 and not is_text)
    # A few answers that match no choice, among many that do, are typos.
    if not others or (texts > 3 * others and not zero_is_no_text):
        return Numbering(False)
    if has_zero and has_last:
        raise ValueError(
            "the answers are indexes, but some count from 0 and some from 1. Write letters instead"
        )
    return Numbering(True, 0 if has_zero else 1 if has_last else None)
