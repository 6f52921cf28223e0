"""Scores by group: by family, level, suite, kind, or a column of the user's own."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable

from simplebench.analysis.summary.scores import score_of
from simplebench.errors import SimplebenchError, did_you_mean
from simplebench.records.results import Outcome, Result
from simplebench.records.summary import Score

FIELDS = ("kind", "family", "level", "suite", "machine")
METADATA = "metadata."

Value = str | int | float | None


class Group(Score):
    key: tuple[Value, ...]  # one value for each name grouped by; None where a result has none


def breakdown(results: Iterable[Result], *by: str) -> list[Group]:
    """Group results, sorted by key. A name is a field, a metadata key or `metadata.KEY`."""
    results = list(results)
    if results:
        check_names(by, metadata_keys(results))
    groups: dict[tuple[Value, ...], list[tuple[str, Outcome]]] = defaultdict(list)
    for result in results:
        key = tuple(value_of(result, name) for name in by)
        groups[key].append((result.item_hash, result.outcome))
    return [
        Group(key=key, **dict(score_of(groups[key])))
        for key in sorted(groups, key=lambda key: [sort_key(value) for value in key])
    ]


def can_group_by(name: str, keys: Collection[str]) -> bool:
    return name in FIELDS or name.removeprefix(METADATA) in keys


def check_names(names: Iterable[str], keys: Collection[str]) -> None:
    """Refuse a name that is neither a field nor one of the metadata `keys`."""
    for name in names:
        if not can_group_by(name, keys):
            known = [*FIELDS, *sorted(keys)]
            raise SimplebenchError(
                f"Cannot group by '{name}'.{did_you_mean(name, known)} "
                f"These results have: {', '.join(known)}."
            )


def metadata_keys(results: Iterable[Result]) -> list[str]:
    return sorted({key for result in results for key in result.metadata})


def value_of(result: Result, name: str) -> Value:
    value: object = (
        getattr(result, name)
        if name in FIELDS
        else result.metadata.get(name.removeprefix(METADATA))
    )
    if isinstance(value, str | int | float | None) and not isinstance(value, bool):
        return None if value == "" else value
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)


def sort_key(value: Value) -> tuple[int, float, str]:
    """Sort numbers first, even those stored as text, then text, then missing values."""
    if value is None:
        return 2, 0, ""
    if isinstance(value, str):
        return (0, float(value), value) if value.isdecimal() else (1, 0, value.casefold())
    return 0, value, ""
