"""Opens whatever `--suite` names."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from simplebench.errors import SimplebenchError, did_you_mean
from simplebench.kinds.plugins import families_in, user_families
from simplebench.kinds.registry import built_in_families
from simplebench.records.items import Item
from simplebench.records.items.base import MAX_LEVEL
from simplebench.suites.drawing import ALL_LEVELS, ItemDrawer
from simplebench.suites.families import Generator, find_generator, user_generator
from simplebench.suites.files.rows import open_rows
from simplebench.suites.files.source import fault_at, quoted
from simplebench.suites.layouts.own_columns import NO_COLUMNS, ColumnReader, OwnColumns
from simplebench.suites.memory import suite_name
from simplebench.suites.mixing import ItemPool, mixed
from simplebench.suites.notices import Notices
from simplebench.suites.packs.pack import pack_items
from simplebench.suites.suite_file import (
    Part,
    SuiteFile,
    built_in_suites,
    is_suite_file,
    parse_suite_file,
)

ITEMS_OF_A_FAMILY = 20
# For each prefix, the module that reads the set and its options.
PUBLIC_SETS: dict[str, tuple[str, dict[str, bool]]] = {
    "gsm8k": ("gsm8k", {}),
    "ifeval": ("ifeval", {}),
    "ifeval-loose": ("ifeval", {"loose": True}),
    "humaneval": ("humaneval", {}),
    "bfcl": ("bfcl", {}),
}
_MOST_GENERATED = 10_000_000
_MAX_INCLUDE_DEPTH = 20


class Suite(NamedTuple):
    name: str
    # The text that opens this suite again, from any working folder.
    source: str
    # Read once, lazily. A bad row raises SimplebenchError when it is reached.
    items: Iterator[Item]
    # Warnings and notes. The list is complete only after all `items` have been read.
    warnings: list[str]


class _ResolvedSuite(NamedTuple):
    name: str
    source: str
    # A pool knows its size. The size of a file is known only after reading it.
    content: ItemPool | Iterator[Item]


def open_suite(
    source: str,
    *,
    seed: int = 0,
    level: int | None = None,
    count: int | None = None,
    columns: OwnColumns = NO_COLUMNS,
) -> Suite:
    if level is not None and level not in ALL_LEVELS:
        raise SimplebenchError(f"--level must be from 1 to {MAX_LEVEL}, not {level}.")
    if count is not None and count < 1:
        raise SimplebenchError(f"--items must be at least 1, not {count}.")
    notices = Notices()
    drawer = ItemDrawer(seed, level, notices)
    found = _Resolver(drawer, columns).find(source)
    if drawer.is_used and isinstance(found.content, ItemPool):
        refuse_too_many(count or found.content.size)
    if (columns.expected or columns.ignore) and not os.path.isfile(found.source):
        notices.add("columns", f"--expected and --ignore do not apply to {found.name}.")
    return Suite(found.name, found.source, _first_items(found, count, notices), notices.lines)


def refuse_too_many(count: int) -> None:
    """Refuse a count that would take days to generate. A file just ends, so it needs no limit."""
    if count > _MOST_GENERATED:
        raise SimplebenchError(
            f"At most {_MOST_GENERATED:,} items can be generated. "
            "Lower --items, or 'items' in the suite file."
        )


def resolved_suite(source: str) -> Suite:
    """Open a suite only to learn its name and source, whatever columns its tables have."""
    return open_suite(source, columns=OwnColumns(has_template=True))


def generators_of(source: str) -> list[Generator]:
    """Return a suite's families. It is empty if the suite also has files or sets their levels."""
    resolver = _Resolver(ItemDrawer(0, None, Notices()), OwnColumns(has_template=True))
    resolver.find(source)
    return [] if resolver.has_fixed_items else list(resolver.generators.values())


def default_size(source: str, columns: OwnColumns = NO_COLUMNS) -> int:
    """Count the items that a suite has without `--items`, without generating any."""
    content = _Resolver(ItemDrawer(0, None, Notices()), columns).find(source).content
    return content.size if isinstance(content, ItemPool) else sum(1 for _ in content)


def _first_items(found: _ResolvedSuite, count: int | None, notices: Notices) -> Iterator[Item]:
    items: Iterator[Item]
    if isinstance(found.content, ItemPool):
        count = count or found.content.size
        items = islice(chain.from_iterable(found.content.groups), min(count, sys.maxsize))
    else:
        items = found.content
    available = 0
    # A file is read to its end, so that a bad row is reported whatever the count.
    for available, item in enumerate(items, 1):
        if count is None or available <= count:
            yield item
    if count and available < count:
        notices.add("short", f"{found.name} has only {available:,} of the {count:,} items wanted.")


@dataclass
class _Resolver:
    drawer: ItemDrawer
    columns: OwnColumns
    # The suite files that are being read, outermost first, and all that they have included.
    open_files: list[Path] = field(default_factory=list)
    included: set[Path] = field(default_factory=set)
    # What the suite has turned out to hold.
    generators: dict[str, Generator] = field(default_factory=dict)
    has_fixed_items: bool = False

    def find(self, source: str) -> _ResolvedSuite:
        if source not in user_families() and (path := built_in_suites().get(source)):
            return _ResolvedSuite(source, source, self._file(path))
        prefix, _, rest = source.partition(":")
        if prefix in PUBLIC_SETS and source not in user_families():
            return self._public_set(prefix, rest)
        # Looking up a family imports them all, so skip it for a name with a dot, which none has.
        if "." not in source and (generator := find_generator(source, self.drawer.notices)):
            return _ResolvedSuite(generator.name, generator.name, self._families([generator]))
        path = self._path(source)
        if not os.path.isfile(path):
            raise _not_found(source, path)
        content = self._python_file(path) if path.suffix.lower() == ".py" else self._file(path)
        return _ResolvedSuite(suite_name(path), str(path), content)

    def _path(self, text: str) -> Path:
        folder = self.open_files[-1].parent if self.open_files else ""
        return Path(os.path.abspath(os.path.join(folder, os.path.expanduser(text))))

    def _families(self, generators: list[Generator]) -> ItemPool:
        self.generators |= {generator.name: generator for generator in generators}
        groups = self.drawer.groups(generators, ALL_LEVELS)
        return ItemPool(ITEMS_OF_A_FAMILY * len(generators), groups)

    def _python_file(self, path: Path) -> ItemPool:
        if self.open_files:
            raise SimplebenchError(
                f"A suite file never runs code. Pass --plugin {path}, and list its 'families'."
            )
        families = families_in(path)
        if not families:
            raise SimplebenchError(
                f"{path} has no function marked @simplebench.family. "
                "To load a file of graders, use --plugin."
            )
        return self._families([user_generator(one, self.drawer.notices) for one in families])

    def _public_set(self, prefix: str, location: str) -> _ResolvedSuite:
        if not location:
            raise SimplebenchError(f"Give the path of your copy of the set: {prefix}:PATH.")
        path = self._path(location)
        if not os.path.exists(path):
            raise _no_file(path)
        module, options = PUBLIC_SETS[prefix]
        read: Callable[..., Iterator[Item]]
        read = import_module(f"simplebench.suites.public.{module}").read
        return _ResolvedSuite(
            prefix, f"{prefix}:{path}", self._at_level(path, read(path, **options))
        )

    def _file(self, path: Path) -> ItemPool | Iterator[Item]:
        if path in self.included or len(self.open_files) > _MAX_INCLUDE_DEPTH:
            raise SimplebenchError(
                f"{path} is included twice, in itself or too deep. Include it once."
            )
        self.included.add(path)
        notices = self.drawer.notices
        file = open_rows(path, self.columns.header, notices)
        head = list(islice(file.rows, 2))
        if len(head) == 1 and is_suite_file(head[0][1]):
            return self._suite_file(path, parse_suite_file(path, head[0][1]))
        read_row = ColumnReader(file, self.columns, notices).read
        return self._at_level(path, pack_items(path, chain(head, file.rows), read_row, notices))

    def _suite_file(self, path: Path, suite: SuiteFile) -> ItemPool:
        self.open_files.append(path)
        pools, outer = [], self.columns
        for line, part in suite.parts:
            # The command's own flags come before those of the file.
            self.columns = OwnColumns(
                outer.expected or tuple(part.expected or suite.expected),
                outer.ignore or tuple(part.ignore or suite.ignore),
                outer.has_template or bool(suite.prompt),
            )
            try:
                pools.append(self._included(part) if part.include else self._generated(part))
            except SimplebenchError as error:
                raise fault_at(path, line, error) from None
        self.open_files.pop()
        self.columns = outer
        return mixed(pools)

    def _generated(self, part: Part) -> ItemPool:
        generators = []
        for name in part.families:
            generator = find_generator(name, self.drawer.notices)
            if generator is None:
                hint = did_you_mean(name, _family_names()) or " For your own, pass --plugin FILE."
                raise SimplebenchError(f"unknown family {quoted(name)}.{hint}")
            generators.append(generator)
        self.generators |= {generator.name: generator for generator in generators}
        self.has_fixed_items |= set(part.levels) != set(ALL_LEVELS)
        size = part.items or len(part.levels) * sum(one.group_size for one in generators)
        return ItemPool(size, self.drawer.groups(generators, part.levels))

    def _included(self, part: Part) -> ItemPool:
        assert part.include
        content = self.find(part.include).content
        if isinstance(content, ItemPool):
            return ItemPool(part.items or content.size, content.groups)
        self.has_fixed_items = True
        # Every pack numbers its rows from 1, so its name is added to keep the ids unique.
        groups = [[item.model_copy(update={"id": f"{part.include}:{item.id}"})] for item in content]
        return ItemPool(min(part.items or len(groups), len(groups)), iter(groups))

    def _at_level(self, path: Path, items: Iterator[Item]) -> Iterator[Item]:
        level = self.drawer.level
        kept = other = unlevelled = 0
        for item in items:
            if level is None or item.level in (level, None):
                kept += 1
                unlevelled += item.level is None
                yield item
            else:
                other += 1
        if not kept:
            raise SimplebenchError(f"{path} has no items{f' at level {level}' if other else ''}.")
        warn = partial(self.drawer.notices.add, "level")
        if other:
            warn(f"{path}: --level {level} leaves out {other:,} of its items.")
        if level and unlevelled:
            warn(f"{path}: --level does not apply to items without a level; {unlevelled:,} kept.")


def _family_names() -> list[str]:
    return [*built_in_families(), *user_families()]


def _not_found(source: str, path: Path) -> SimplebenchError:
    if source and os.path.isdir(path):
        return SimplebenchError(f"{path} is a folder. Name a suite file or a pack in it.")
    name, colon, _ = source.partition(":")
    hint = did_you_mean(name.lower(), [*built_in_suites(), *_family_names(), *PUBLIC_SETS])
    if (path.suffix or Path(source).name != source) and not (colon and hint):
        return _no_file(path)
    return SimplebenchError(
        f"Unknown suite {quoted(source)}.{hint} 'simplebench list' shows suites and families."
    )


def _no_file(path: Path) -> SimplebenchError:
    try:
        neighbours = os.listdir(path.parent)
    except (OSError, ValueError):
        neighbours = []
    return SimplebenchError(f"There is no file {path}.{did_you_mean(path.name, neighbours)}")
