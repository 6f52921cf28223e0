"""Reads GSM8K (Cobbe et al., OpenAI) from the user's copy."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from simplebench.errors import SimplebenchError
from simplebench.kinds.answer.play import check
from simplebench.records.base import explain
from simplebench.records.items import AnswerItem, Item
from simplebench.suites.files.source import fault_at, read_lines

_FILE_NAMES = ("test.jsonl", "data/test.jsonl", "grade_school_math/data/test.jsonl")


class _Row(BaseModel):
    question: str
    answer: str


def read(path: Path) -> Iterator[Item]:
    file = _file_in(path) if path.is_dir() else path
    for number, line in enumerate(read_lines(file), 1):
        if not line.strip():
            continue
        try:
            item = _item(_Row.model_validate_json(line), number)
        except ValueError as error:
            cause = explain(error) if isinstance(error, ValidationError) else error
            raise fault_at(file, number, f"not a GSM8K problem: {cause}") from None
        yield item


def _item(row: _Row, line: int) -> AnswerItem:
    _, marker, value = row.answer.rpartition("####")
    if not marker or not value.strip():
        raise ValueError("'answer' does not end in '#### NUMBER'")
    item = AnswerItem(
        id=f"gsm8k-{line}",
        family="gsm8k",
        prompt=row.question,
        expected=value.strip(),
        match="number",
    )
    check(item)
    return item


def _file_in(folder: Path) -> Path:
    for name in _FILE_NAMES:
        if (folder / name).is_file():
            return folder / name
    raise SimplebenchError(f"{folder} holds no test.jsonl. Name the GSM8K file itself.")
