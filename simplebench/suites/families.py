"""Finds a family, built in or a user's own, by the name that a user gives."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from simplebench.errors import SimplebenchError
from simplebench.kinds.family import Draw, Family, WorldFamily
from simplebench.kinds.plugins import UserFamily, user_families
from simplebench.kinds.registry import built_in_family
from simplebench.records.items import Item
from simplebench.suites.files.source import quoted
from simplebench.suites.notices import Notices
from simplebench.user_code import describe_failure

_SIZE = re.compile(r"([0-9]{1,7})(k?)", re.IGNORECASE)
_SIZES = range(1_000, 128_001)


class Generator(NamedTuple):
    name: str
    # Takes the level, the seed and the index.
    item: Callable[[int, int, int], Item]
    # Agent items come as twins, at indexes 2k and 2k + 1, which only mean something together.
    group_size: int = 1


def find_generator(text: str, notices: Notices) -> Generator | None:
    """`text` is a family's name, perhaps with a size, as in `long-context:32k`."""
    # A user's family comes first, so that a later release cannot take its name away.
    if own := user_families().get(text):
        return user_generator(own, notices)
    name, colon, size = text.partition(":")
    family = built_in_family(name)
    if family is None:
        return None
    if not colon:
        return Generator(name, family.item, 2 if family.kind == "agent" else 1)
    if not family.takes_size:
        raise SimplebenchError(f"The family '{name}' takes no size. Choose its --level instead.")
    return _sized(family, size)


def _sized(family: Family | WorldFamily, size: str) -> Generator:
    found = _SIZE.fullmatch(size.strip())
    tokens = int(found[1]) * (1000 if found[2] else 1) if found else 0
    if tokens not in _SIZES:
        raise SimplebenchError(
            f"{quoted(size)} is not a size from 1k to 128k tokens, as in {family.name}:32k."
        )
    name = f"{family.name}:{tokens if tokens % 1000 else f'{tokens // 1000}k'}"

    def item(level: int, seed: int, index: int) -> Item:
        sized = family.item(level, seed, index, tokens)
        return sized.model_copy(update={"id": sized.id.replace(family.name, name, 1)})

    return Generator(name, item)


def user_generator(family: UserFamily, notices: Notices) -> Generator:
    return Generator(family.name, partial(_user_item, family, notices))


def _user_item(family: UserFamily, notices: Notices, level: int, seed: int, index: int) -> Item:
    from simplebench.suites.packs.row import item_from_row

    draw = Draw(family.name, level, seed, index)
    where = f"Family '{family.name}' at level {level}"
    try:
        row = family.function(draw.rng, level)
    except (Exception, SystemExit) as error:
        raise SimplebenchError(f"{where}: {describe_failure(error, family.file)}") from error

    def warn(topic: str, message: str) -> None:
        notices.add(topic, f"{where}: {message}")

    try:
        if not isinstance(row, dict) or not all(isinstance(key, str) for key in row):
            raise ValueError(f"it returned {quoted(row)}, not a dict with 'prompt' and 'expected'")
        labels = {"id": draw.item_id, "family": family.name, "level": level}
        item = item_from_row(row | labels, draw.item_id, warn)
        # Fails on a value that JSON cannot hold.
        item.as_data()
    except ValueError as error:
        raise SimplebenchError(f"{where}: {error}") from None
    return item
