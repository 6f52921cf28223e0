"""Tallies a user's own items by the fields of their answers, and by the columns of their rows."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from simplebench.analysis.summary.breakdown import METADATA, sort_key, value_of
from simplebench.analysis.summary.scores import score_of
from simplebench.records.markup import innermost, label_key
from simplebench.records.results import SCORED, Outcome, Result
from simplebench.records.summary import FieldSummary, LabelSummary, Mistake, Score

_MAX_LABELS, _FEW_LABELS = 200, 12
_MAX_FIELDS = 100
_MISTAKES_KEPT, _ROWS_KEPT = 10, 5
# The name of the field where an item has only a plain `expected`.
_UNNAMED = "answer"


class _Outcomes:
    """Stores each result as an 8-byte hash of its item, to keep memory small."""

    def __init__(self) -> None:
        self._items: dict[Outcome, array[int]] = defaultdict(lambda: array("q"))

    def add(self, result: Result, outcome: Outcome) -> None:
        self._items[outcome].append(hash(result.item_hash))

    def score(self) -> Score:
        return score_of((item, key) for key, items in self._items.items() for item in items)


class _FieldTally:
    def __init__(self, position: int) -> None:
        self.position = position
        self._outcomes = _Outcomes()
        # These two stop growing once there are too many distinct values to be class labels.
        self._expected: Counter[str] = Counter()
        self._spellings: dict[str, str] = {}
        self._mistakes: Counter[tuple[str, str | None]] = Counter()
        self._rows: dict[tuple[str, str | None], list[str]] = {}

    def add(self, result: Result, detail: dict[str, Any]) -> None:
        self._outcomes.add(result, "pass" if detail["right"] else "fail")
        expected = detail["expected"]
        if len(self._expected) <= _MAX_LABELS:
            key = _key(expected)
            self._expected[key] += 1
            self._spellings[key] = max(self._spellings.get(key, ""), expected)
        if not detail["right"]:
            pair = expected, detail["found"]
            self._mistakes[pair] += 1
            self._rows[pair] = _first_rows([*self._rows.get(pair, ()), result.id])

    def summary(self, name: str) -> FieldSummary:
        score = self._outcomes.score()
        assert score.score is not None and score.interval
        most = min(_MAX_LABELS, max(score.items // 2, _FEW_LABELS * (name != _UNNAMED)))
        has_classes = 1 < len(self._expected) <= most
        mistakes = self._merged_mistakes(self._spellings if has_classes else {})
        return FieldSummary(
            name=name,
            items=score.items,
            accuracy=score.score,
            interval=score.interval,
            labels=self._labels(mistakes) if has_classes else [],
            mistakes=mistakes[:_MISTAKES_KEPT],
        )

    def _merged_mistakes(self, labels: dict[str, str]) -> list[Mistake]:
        """List mistakes, the commonest first. Spellings of one label count together."""
        merged: dict[tuple[str, str | None], Mistake] = {}
        for (expected, found), count in self._mistakes.items():
            wanted = labels.get(_key(expected), expected)
            given = found and labels.get(_key(found), found)
            empty = Mistake(expected=wanted, found=given, count=0, rows=[])
            mistake = merged.setdefault((wanted, given), empty)
            mistake.count += count
            mistake.rows = _first_rows([*mistake.rows, *self._rows[expected, found]])
        return sorted(merged.values(), key=lambda one: (-one.count, one.expected, str(one.found)))

    def _labels(self, mistakes: list[Mistake]) -> list[LabelSummary]:
        totals = {self._spellings[key]: count for key, count in self._expected.items()}
        given = {label: Counter({label: count}) for label, count in totals.items()}
        for mistake in mistakes:
            given[mistake.expected][mistake.expected] -= mistake.count
            if mistake.found in totals and mistake.found != mistake.expected:
                given[mistake.expected][mistake.found] += mistake.count
        predicted = sum(given.values(), Counter[str]())
        return [
            LabelSummary(
                label=label,
                expected=totals[label],
                given=dict(sorted((+given[label]).items())),
                precision=given[label][label] / predicted[label] if predicted[label] else None,
                recall=given[label][label] / totals[label],
            )
            for label in sorted(totals, key=sort_key)
        ]


@lru_cache(maxsize=1024)
def _key(text: str) -> str:
    return label_key(innermost(text))


def _first_rows(ids: Iterable[str]) -> list[str]:
    return sorted(set(ids), key=lambda row: (len(row), row))[:_ROWS_KEPT]


class OwnDataTally:
    def __init__(self) -> None:
        self._fields: dict[str, _FieldTally] = {}
        self._columns: dict[str, dict[str, _Outcomes]] = defaultdict(lambda: defaultdict(_Outcomes))

    def add(self, result: Result) -> None:
        if result.outcome not in SCORED:
            return
        fields = result.details.get("fields") if result.kind == "answer" else None
        for position, (name, detail) in enumerate((fields or {}).items()):
            if name not in self._fields:
                if len(self._fields) > _MAX_FIELDS:
                    continue
                self._fields[name] = _FieldTally(position)
            tally = self._fields[name]
            tally.position = min(tally.position, position)
            tally.add(result, detail)
        for column in result.metadata if result.level is None else ():
            groups = self._columns[column]
            value = value_of(result, METADATA + column) if len(groups) <= _FEW_LABELS else None
            if value is not None:
                groups[str(value)].add(result, result.outcome)

    def fields(self) -> list[FieldSummary]:
        """Summarise each field, unless the keys are data or it would only repeat the score."""
        names = sorted(self._fields, key=lambda name: (self._fields[name].position, name))
        if len(names) > _MAX_FIELDS:
            return []
        found = [self._fields[name].summary(name) for name in names]
        return [] if names == [_UNNAMED] and not found[0].labels else found

    def columns(self) -> dict[str, dict[str, Score]]:
        """Return the score for each value of the columns that sort the rows into a few groups."""
        found = {}
        for column, groups in sorted(self._columns.items()):
            if 1 < len(groups) <= _FEW_LABELS and column not in self._fields:
                scores = {value: groups[value].score() for value in sorted(groups, key=sort_key)}
                if sum(score.items for score in scores.values()) >= 2 * len(scores):
                    found[column] = scores
        return found
