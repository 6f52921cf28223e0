"""Item sources decide which trials a run plays, and may choose them from the results so far."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from simplebench.records.base import Kind
from simplebench.records.items import Item
from simplebench.records.results import Result, TrialKey


class PlannedItem(NamedTuple):
    suite: str
    # Orders the results in the artifact, whatever order they arrive in.
    position: int
    hash: str
    item: Item
    json: bytes

    @classmethod
    def of(cls, suite: str, position: int, item: Item) -> Self:
        return cls(suite, position, item.content_hash(), item, item.as_json())


class Trial(NamedTuple):
    """One run of one item. With `--trials`, `number` counts the repeats from 0."""

    planned: PlannedItem
    number: int = 0

    @property
    def key(self) -> TrialKey:
        return self.planned.suite, self.planned.item.id, self.number


class ItemSource(ABC):
    """Gives a run its trials. On a resume it starts again, and is sent the saved results."""

    # The kinds of item that it may give. Coding items need a sandbox.
    kinds: Collection[Kind] = ()
    needs_node: bool = False
    # Whether any item has a rubric. None if that is not known in advance.
    has_rubrics: bool | None = None
    warnings: Sequence[str] = ()

    @abstractmethod
    def batches(self) -> Iterator[Iterable[Trial]]:
        """Yield groups of trials. The next group is requested once the last one has ended."""

    def record(self, result: Result) -> None:  # noqa: B027
        """Receive the result of a trial. Other streams are being timed, so this must be quick."""
