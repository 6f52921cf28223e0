"""Reads a pack, which is a file of a user's own items.

There are three steps. `files.rows.open_rows` gives rows of raw columns, a `ReadRow` function
rewrites each with simplebench's own fields, and `item_from_row` builds and checks the item.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from simplebench.records.items import Item
from simplebench.suites.files.source import fault_at, place, quoted
from simplebench.suites.notices import Notices, Warn
from simplebench.suites.packs.row import item_from_row

# Takes a raw row. It raises ValueError for a bad one, and the caller adds the file and line.
ReadRow = Callable[[Any, Warn], Any]

MAX_ROWS = 5_000_000
# A warning on one of these topics holds for the whole file, so it is given only once.
_WHOLE_FILE_TOPICS = ("key", "template")
_MAX_KEYS_NAMED = 20


def pack_items(
    path: Path, rows: Iterable[tuple[int, Any]], read_row: ReadRow, notices: Notices
) -> Iterator[Item]:
    # Only the hashes of ids and items are kept, so that a large pack takes little memory.
    line_of_id: dict[int, int] = {}
    line_of_content: dict[int, int] = {}
    already_given: set[str] = set()

    def warn(topic: str, message: str) -> None:
        if message not in already_given:
            is_named = topic == "key" and len(already_given) < _MAX_KEYS_NAMED
            notices.add(message if is_named else topic, f"{place(path, line)}: {message}")
            if topic in _WHOLE_FILE_TOPICS:
                already_given.add(message)

    previous_line, folder = 0, path.parent
    for number, (line, row) in enumerate(rows, 1):
        if number > MAX_ROWS:
            raise fault_at(path, line, f"a pack holds at most {MAX_ROWS:,} items. Split the file")
        try:
            item = item_from_row(read_row(row, warn), str(number), warn, folder)
        except ValueError as error:
            # JSON is often written on a single line.
            cause = f"item {number}: {error}" if line == previous_line else error
            raise fault_at(path, line, cause) from None
        previous_line = line
        id_key, content_key = hash(item.id), hash(item.content_hash())
        same_id, same_content = line_of_id.get(id_key), line_of_content.get(content_key)
        if same_id is not None and same_id != same_content:
            raise fault_at(
                path, line, f"the id {quoted(item.id)} is already used on line {same_id}"
            )
        if same_id is not None:
            # `simplebench items` prints such a pack for two suites that overlap.
            warn("repeat", f"this repeats line {same_id}, with its id, and is left out.")
            continue
        if same_content is not None:
            warn("identical", f"this is the same item as on line {same_content}.")
        line_of_id[id_key] = line
        line_of_content.setdefault(content_key, line)
        yield item
