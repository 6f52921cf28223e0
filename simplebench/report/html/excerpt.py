"""Chooses which results a page lists, so that it stays small. Scores always count all of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from simplebench.analysis.compare.pairing import by_item
from simplebench.records.messages import images_in
from simplebench.records.results import Result
from simplebench.report.formats import counted
from simplebench.report.html.images import PageImages
from simplebench.report.lineup import Entry

_LONGEST_TEXT = 6_000  # characters, where texts have to be shortened
_REQUEST_BYTES = 100
_SMALLEST_RESULT_BYTES = 300
_ITEMS_TRIED_WHEN_FULL = 20
_READ_THE_REST = "`simplebench.load(RUN).to_dataframe()` has every prompt and reply."


@dataclass(frozen=True)
class Excerpt:
    entries: list[Entry]  # each with only the results that the page lists
    images: PageImages
    notes: list[str]  # what was left out, and how to see it


def choose_excerpt(
    main: Sequence[Entry], older: Sequence[Entry], room: int, edited: Mapping[str, str]
) -> Excerpt:
    """Fill `room` bytes with the `main` runs, and then with whole `older` runs in their order."""
    size = _Size()
    if all(size.fits(entry, room) for entry in main):
        added = list(takewhile(lambda entry: size.fits(entry, room), older))
        entries, images, notes = [*main, *added], PageImages(room), list[str]()
    else:
        entries, images, notes = _part_of(main, room, edited)
    if (runs := len(main) + len(older)) > len(entries):
        notes.append(
            f"The list of items covers {len(entries):,} of the {runs:,} runs: the latest, and "
            "those at a drop. For another run's items, use `simplebench report RUN`."
        )
    return Excerpt(sorted(entries, key=lambda entry: entry.number), images, notes)


class _Size:
    """Adds up roughly what runs take in a page."""

    def __init__(self, with_images: bool = True) -> None:
        self.bytes = 0
        self._with_images = with_images
        self._images: set[str] = set()

    def fits(self, entry: Entry, room: int) -> bool:
        for result in entry.artifact.results:
            self.bytes += _text_bytes(result)
            for image in images_in(result.messages) if self._with_images else ():
                if image.is_stored and image.sha256 not in self._images:
                    self._images.add(image.sha256)
                    self.bytes += len(image.as_data_url())
            if self.bytes > room:
                return False
        return True


def _text_bytes(result: Result) -> int:
    text = result.model_dump_json(exclude={"attempts", "metrics"})
    return len(text.encode()) + _REQUEST_BYTES * (len(result.attempts) + 1)


def _part_of(
    entries: Sequence[Entry], room: int, edited: Mapping[str, str]
) -> tuple[list[Entry], PageImages, list[str]]:
    """Fit runs that are too large. Images get what the texts leave, and at least half."""
    has_images = any(images_in(one.messages) for e in entries for one in e.artifact.results)
    text_room, size = room // 2 if has_images else room, _Size(with_images=False)
    if all(size.fits(entry, text_room) for entry in entries):
        return list(entries), PageImages(room - size.bytes), []

    order = _by_importance(entries, edited)
    kept: dict[int, Result] = {}  # by the identity of the result as its run holds it
    used = items = shortened = misses = 0
    for results in _results_of(order[: text_room // _SMALLEST_RESULT_BYTES], entries, edited):
        short = [_shortened(result) for result in results]
        needed = sum(_text_bytes(result) for result, _ in short)
        if used + needed <= text_room:
            used, items = used + needed, items + 1
            shortened += sum(is_cut for _, is_cut in short)
            kept |= {id(one): result for one, (result, _) in zip(results, short, strict=True)}
        elif (misses := misses + 1) == _ITEMS_TRIED_WHEN_FULL:
            break

    def reduced(entry: Entry) -> Entry:
        results = [kept[id(one)] for one in entry.artifact.results if id(one) in kept]
        return replace(entry, source=entry.artifact.model_copy(update={"results": results}))

    notes = []
    if items < len(order):
        first = "the runs disagree on, then those " * (len(entries) > 1)
        notes.append(
            f"The list has {items:,} of the {len(order):,} items, chosen first from those {first}"
            "that did not pass. `simplebench report RUN --format csv` lists all results."
        )
    if shortened:
        notes.append(f"Long texts are shortened in {counted(shortened, 'result')}.")
    return list(map(reduced, entries)), PageImages(room - used), [*notes, _READ_THE_REST]


def _by_importance(entries: Sequence[Entry], edited: Mapping[str, str]) -> list[str]:
    """Order the items' hashes: those that tables link to, flips, failures, and then the rest."""
    scores: dict[str, tuple[float, float]] = {}
    linked = set()
    for entry in entries:
        fields = entry.artifact.summary.fields
        rows = {row for field in fields for mistake in field.mistakes for row in mistake.rows}
        for item_hash, item in by_item(entry.artifact.results).items():
            key = edited.get(item_hash, item_hash)
            score = item.passes / item.trials if item.trials else 0
            low, high = scores.get(key, (score, score))
            scores[key] = min(low, score), max(high, score)
            if item.first.id in rows:
                linked.add(key)
    # Within each group the order of the hashes gives a sample of all families and levels.
    order = sorted(scores)
    order.sort(key=lambda key: (key not in linked, len(set(scores[key])) == 1, scores[key][0] == 1))
    return order


def _results_of(
    keys: Sequence[str], entries: Sequence[Entry], edited: Mapping[str, str]
) -> Iterator[list[Result]]:
    """Yield each item's results in all runs: an item that lacked one would hide its flip."""
    wanted, found = set(keys), defaultdict(list)
    for entry in entries:
        for result in entry.artifact.results:
            if (key := edited.get(result.item_hash, result.item_hash)) in wanted:
                found[key].append(result)
    return (found[key] for key in keys)


def _shortened(result: Result) -> tuple[Result, bool]:
    """Return the result with the middle of each long text left out, and whether it had one."""
    whole = result.model_dump(exclude={"attempts": {"__all__": {"logprobs"}}})
    short = _cut(whole)
    return Result.model_validate(short), short != whole


def _cut(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _cut(one) for name, one in value.items()}
    if isinstance(value, list):
        return [_cut(one) for one in value]
    if not isinstance(value, str) or len(value) <= _LONGEST_TEXT:
        return value
    half = _LONGEST_TEXT // 2 - 50
    gap = f"\n\n[{len(value) - 2 * half:,} characters are left out of this page]\n\n"
    return value[:half] + gap + value[-half:]
