"""Matches the items of two runs by their hash."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from simplebench.records.base import Record
from simplebench.records.results import SCORED, Result
from simplebench.stats.paired import Trials


@dataclass(slots=True)
class ItemResults:
    """One item's results in one run. An unsupported trial counts as not passed."""

    results: list[Result] = field(default_factory=list)
    passes: int = 0
    trials: int = 0
    supported: bool = False

    @property
    def first(self) -> Result:
        return self.results[0]

    @property
    def grader_versions(self) -> set[int]:
        return {result.grader_version for result in self.results if result.outcome in SCORED}


@dataclass(slots=True)
class Pair:
    base: ItemResults
    new: ItemResults

    @property
    def trials(self) -> Trials:
        return Trials(self.base.passes, self.base.trials, self.new.passes, self.new.trials)

    @property
    def graded_alike(self) -> bool:
        base, new = self.base.grader_versions, self.new.grader_versions
        return not base or not new or base == new


class Unpaired(Record):
    """The items that are in no pair, by cause."""

    missing_from_new: int = 0
    missing_from_base: int = 0
    errors: int = 0  # every trial of one run ended in an error
    unsupported: int = 0  # by both runs


def by_item(results: Iterable[Result]) -> dict[str, ItemResults]:
    items: dict[str, ItemResults] = {}
    for result in results:
        if result.item_hash not in items:
            items[result.item_hash] = ItemResults()
        item = items[result.item_hash]
        item.results.append(result)
        item.passes += result.outcome == "pass"
        item.trials += result.outcome != "error"
        item.supported |= result.outcome in SCORED
    return items


def pair_up(
    base: dict[str, ItemResults], new: dict[str, ItemResults]
) -> tuple[list[Pair], Unpaired]:
    pairs = []
    unpaired = Unpaired(missing_from_base=len(new.keys() - base.keys()))
    for item_hash, before in base.items():
        after = new.get(item_hash)
        if after is None:
            unpaired.missing_from_new += 1
        elif not (before.trials and after.trials):
            unpaired.errors += 1
        elif not (before.supported or after.supported):
            unpaired.unsupported += 1
        else:
            pairs.append(Pair(before, after))
    return pairs, unpaired
