"""Draws a suite's generated items, never the same one twice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from simplebench.records.items import Item, WorldItem
from simplebench.records.items.base import MAX_LEVEL
from simplebench.suites.families import Generator
from simplebench.suites.mixing import Group, cells
from simplebench.suites.notices import Notices

ALL_LEVELS = range(1, MAX_LEVEL + 1)
# After this many repeats in a row, a family is taken to have nothing new at a level.
_PATIENCE = 200


@dataclass
class Drawing:
    """Shared by all parts of a suite, so that two parts with one family get different items."""

    seed: int
    # `--level`, which replaces the levels of every part.
    level: int | None
    notices: Notices
    _next_index: Counter[tuple[str, int]] = field(default_factory=Counter)
    _seen: set[int] = field(default_factory=set)

    def groups(self, generators: Sequence[Generator], levels: Sequence[int]) -> Iterator[Group]:
        levels = [self.level] if self.level else levels
        fresh = {(generator.name, level) for generator in generators for level in levels}
        for generator, level in cells(generators, levels):
            if (generator.name, level) not in fresh:
                continue
            if group := self._fresh_group(generator, level):
                yield group
                continue
            self.notices.add(
                "exhausted", f"The family '{generator.name}' has no more items at level {level}."
            )
            fresh.remove((generator.name, level))
            if not fresh:
                return

    def _fresh_group(self, generator: Generator, level: int) -> Group | None:
        for _ in range(_PATIENCE):
            first = self._next_index[generator.name, level]
            self._next_index[generator.name, level] = end = first + generator.group_size
            group = [generator.item(level, self.seed, index) for index in range(first, end)]
            digests = set(map(_digest, group))
            if len(digests) == len(group) and self._seen.isdisjoint(digests):
                self._seen |= digests
                return group
        return None


def _digest(item: Item) -> int:
    """The same question at another level is no new evidence, so the level is left out."""
    unlevelled = item if isinstance(item, WorldItem) else item.model_copy(update={"level": None})
    return hash(unlevelled.content_hash())
