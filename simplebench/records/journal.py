"""`journal.jsonl`: what a run has finished so far, one whole record a line.

A line is `{"schema_version": 2, "run": ...}`, `{"hash": ..., "item": ...}`, `{"image": ...}`
or `{"result": ...}`.
A later line replaces an earlier one for the same run or trial.
"""

import json
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pydantic import ValidationError

from simplebench.errors import SimplebenchError
from simplebench.records.artifact import SCHEMA_VERSION, refuse_newer_format, restore_image
from simplebench.records.base import Record, explain
from simplebench.records.images import Image
from simplebench.records.items import Item
from simplebench.records.results import Result, TrialKey
from simplebench.records.runs import RunInfo

JOURNAL_NAME = "journal.jsonl"

_RESULT_START = b'{"result":'
_HASH_START, _ITEM_START = b'{"hash":', b',"item":'
_END = b"}\n"


class JournalWriter:
    """Appends records, and reads them back in order without keeping them in memory."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self._size = 0
        # Each of these has one entry for each result.
        self._trials, self._positions = array("q"), array("q")
        self._result_offsets, self._item_offsets = array("q"), array("q")
        self._item_written: dict[int, int] = {}
        self.images: dict[str, Image] = {}

    def write_images(self, images: Iterable[Image]) -> None:
        """Write those that the journal does not have yet."""
        for image in images:
            if image.sha256 not in self.images:
                self._append(f'{{"image":"{image.as_data_url()}"}}\n'.encode())
                self.images[image.sha256] = image

    def write_run(self, run: RunInfo) -> None:
        line = f'{{"schema_version":{SCHEMA_VERSION},"run":{run.model_dump_json()}}}\n'
        self._append(line.encode())

    def write_result(
        self, position: int, result: Result, item_json: bytes, replaced: int | None = None
    ) -> int:
        """Return the result's entry, by which it can be moved or `replaced` later."""
        short_hash = int(result.item_hash[:20], 16)
        item_line = b""
        if (item_offset := self._item_written.get(short_hash)) is None:
            item_offset = self._size
            quoted_hash = f'"{result.item_hash}"'.encode()
            item_line = _HASH_START + quoted_hash + _ITEM_START + item_json + _END
        result_offset = self._size + len(item_line)
        self._append(item_line + _RESULT_START + result.model_dump_json().encode() + _END)
        self._item_written[short_hash] = item_offset
        if replaced is not None:
            self._result_offsets[replaced] = result_offset
            return replaced
        self._trials.append(result.trial)
        self._positions.append(position)
        self._result_offsets.append(result_offset)
        self._item_offsets.append(item_offset)
        return len(self._trials) - 1

    def move(self, entry: int, position: int) -> None:
        self._positions[entry] = position

    def _append(self, lines: bytes) -> None:
        self.file.write(lines)
        self.file.flush()
        self._size += len(lines)

    def entries(self) -> tuple[Iterator[bytes], Iterator[bytes]]:
        """Return each item once, as `"hash":{...}`, and the results by trial and position."""
        self._item_written.clear()  # Nothing more is written, and sorting needs the memory.
        by_position = sorted(range(len(self._trials)), key=self._positions.__getitem__)
        order = array("q", sorted(by_position, key=self._trials.__getitem__))
        items = array("q", dict.fromkeys(self._item_offsets[entry] for entry in order))
        return (
            (self._line_at(offset, _HASH_START).replace(_ITEM_START, b":", 1) for offset in items),
            (self._line_at(self._result_offsets[entry], _RESULT_START) for entry in order),
        )

    def _line_at(self, offset: int, start: bytes) -> bytes:
        self.file.seek(offset)
        return self.file.readline()[len(start) : -len(_END)]


class _Line(Record):
    schema_version: int | None = None
    run: RunInfo | None = None
    hash: str | None = None
    item: Item | None = None
    image: str | None = None
    result: Result | None = None


class Journal(NamedTuple):
    run: RunInfo
    items: dict[str, Item]
    results: list[Result]


def read_journal(path: Path) -> Journal:
    run = None
    items: dict[str, Item] = {}
    results: dict[TrialKey, Result] = {}
    with path.open("rb") as file:
        for number, text in enumerate(file, 1):
            try:
                line = _Line.model_validate_json(text)
            except ValidationError as error:
                if not text.endswith(b"\n"):
                    break  # torn by a crash or a full disk: that result was still in flight
                raise _damaged(path, number, text, error) from None
            run = line.run or run
            if line.hash and line.item:
                items[line.hash] = line.item
            if line.image:
                restore_image(line.image)
            if result := line.result:
                results[result.key] = result
    if run is None and path.name != JOURNAL_NAME:
        raise _not_a_run(path)
    if run is None:
        raise SimplebenchError(f"{path} holds no run: it ended before it began. Start it again.")
    whole = [result for result in results.values() if result.item_hash in items]
    return Journal(run, {result.item_hash: items[result.item_hash] for result in whole}, whole)


def _not_a_run(path: Path) -> SimplebenchError:
    return SimplebenchError(
        f"{path} is not a saved run. Give a run's folder or its result.json. "
        f"If it is a pack, run it first: simplebench run --suite {path}"
    )


def _damaged(path: Path, number: int, text: bytes, error: ValidationError) -> SimplebenchError:
    if text.startswith(b'{"schema_version":') and text.endswith(_END):
        refuse_newer_format(path, json.loads(text.split(b",", 1)[0] + b"}"))
    elif number == 1 and path.name != JOURNAL_NAME:
        return _not_a_run(path)
    return SimplebenchError(
        f"{path}, line {number} is damaged ({explain(error)}). "
        "Delete that line, and `simplebench resume` asks for its item again."
    )
