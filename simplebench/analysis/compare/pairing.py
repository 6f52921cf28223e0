"""Matches the items of two runs: by their hash, or as rows of a pack that was edited."""

import json
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from operator import not_

from pydantic import Field

from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.items import Item, WorldItem
from simplebench.records.results import SCORED, Result
from simplebench.stats.paired import Trials

# The fields of an item that say what a right reply is.
_EXPECTED = {"kind", "expected", "calls", "reply", "constraints", "checks", "grader", "rubric"}
# The other fields that the model never sees.
_NOT_SENT = {"id", "metadata", "family", "level", "match", "review"}


@dataclass(slots=True)
class ItemResults:
    """One item's results in one run. An unsupported trial counts as not passed."""

    results: list[Result] = field(default_factory=list)
    passes: int = 0
    trials: int = 0
    supported: bool = False
    ungraded: bool = False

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
    prompt_changed: bool = False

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
    ungraded: int = Field(default=0, exclude_if=not_)  # the base run has no grade to compare with
    not_replayed: int = 0  # the graders differ, and the saved replies cannot be graded again


def by_item(results: Iterable[Result]) -> dict[str, ItemResults]:
    items: dict[str, ItemResults] = {}
    for result in results:
        if result.item_hash not in items:
            items[result.item_hash] = ItemResults()
        item = items[result.item_hash]
        item.results.append(result)
        item.passes += result.outcome == "pass"
        item.trials += result.outcome not in ("error", "ungraded")
        item.ungraded |= result.outcome == "ungraded"
        item.supported |= result.outcome in SCORED
    return items


def pair_up(
    base: dict[str, ItemResults], new: dict[str, ItemResults]
) -> tuple[list[Pair], Unpaired]:
    pairs = []
    unpaired = Unpaired(missing_from_base=len(new.keys() - base.keys()))
    for item_hash, before in base.items():
        after = new.get(item_hash)
        if after is None or (after.ungraded and before.supported):
            unpaired.missing_from_new += 1
        elif before.ungraded or after.ungraded:
            unpaired.ungraded += 1
        elif not (before.trials and after.trials):
            unpaired.errors += 1
        elif not (before.supported or after.supported):
            unpaired.unsupported += 1
        else:
            pairs.append(Pair(before, after))
    return pairs, unpaired


def pair_runs(base: Artifact, new: Artifact) -> tuple[list[Pair], Unpaired]:
    """Pair identical items, and then the rows that were edited between the runs."""
    edited = edited_rows(base, new)
    new_items = {edited.get(key, key): item for key, item in by_item(new.results).items()}
    pairs, unpaired = pair_up(by_item(base.results), new_items)
    for pair in pairs:
        before, after = pair.base.first.item_hash, pair.new.first.item_hash
        if before != after:
            pair.prompt_changed = _prompt(base.items[before]) != _prompt(new.items[after])
    return pairs, unpaired


def edited_rows(base: Artifact, new: Artifact) -> dict[str, str]:
    """Map each edited row's hash in the new run to its hash in the base run.

    Two items count as the same row if they have the same suite, id and expected answer.
    """
    in_base, in_new = ({result.item_hash for result in run.results} for run in (base, new))
    same_draw = (base.run.seed, base.run.settings.level) == (new.run.seed, new.run.settings.level)
    before = dict(_rows(base, in_base - in_new, same_draw))
    edited: dict[str, str] = {}
    taken: set[str] = set()
    for row, item_hash in _rows(new, in_new - in_base, same_draw):
        if row in before and before[row] not in taken and item_hash not in edited:
            edited[item_hash] = before[row]
            taken.add(before[row])
    return edited


def _rows(
    artifact: Artifact, hashes: Set[str], same_draw: bool
) -> Iterator[tuple[tuple[str, str, str], str]]:
    for result in artifact.results:
        item = artifact.items.get(result.item_hash) if result.item_hash in hashes else None
        # Another seed or level generates other questions under the same ids.
        if item and not isinstance(item, WorldItem) and (same_draw or item.family is None):
            expected = json.dumps(item.model_dump(mode="json", include=_EXPECTED), sort_keys=True)
            yield (result.suite, result.id, expected), result.item_hash


def _prompt(item: Item) -> dict[str, object]:
    return item.model_dump(exclude=_EXPECTED | _NOT_SENT)
