"""Asks for a JSON object, and compares its fields by meaning rather than by spelling."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from simplebench.kinds.answer.json_values import find_json, parse_json
from simplebench.kinds.answer.numbers import read_number
from simplebench.kinds.exchange import Exchange
from simplebench.kinds.grade import Grade, shortened
from simplebench.records.markup import folded

_NO_VALUE = ("", "null", "none", "na", "unknown")


@dataclass(frozen=True)
class FieldsQuestion:
    """`expected` holds objects, text, whole numbers, null, and lists of ids in any order."""

    prompt: str
    expected: dict[str, Any]

    async def play(self, exchange: Exchange) -> Grade:
        exchange.expected = self.expected
        exchange.begin(self.prompt)
        text = find_json((await exchange.ask()).content)
        given = parse_json(text) if text else None
        extracted = text and shortened(text, 2000)
        if not isinstance(given, dict) or {*map(_key, given)}.isdisjoint(map(_key, self.expected)):
            reason = "The reply holds no JSON object with the fields that were asked for."
            return Grade.of(False, reason, self.expected, extracted, format_failure=True)
        return Grade.of(*self.verdict(given), self.expected, extracted)

    def verdict(self, given: dict[str, Any]) -> tuple[bool, str]:
        """Return whether the reply's object is right, and the reason."""
        fields = list(_fields(self.expected, given))
        wrong = [field for field in fields if not _same(*field[1:])]
        reason = "Every field is right."
        if wrong:
            name, wanted, actual = wrong[0]
            shown = actual if isinstance(actual, Decimal) else json.dumps(actual, default=str)
            reason = (
                f"The reply gets {len(wrong)} of {len(fields)} fields wrong: "
                f"'{name}' is {shortened(str(shown))}, but should be {json.dumps(wanted)}."
            )
        return not wrong, reason


def chosen(given: dict[str, Any], name: str, options: list[str]) -> str | None:
    """Return the option that a field of the reply names, if any."""
    [(_, _, actual)] = _fields({name: ""}, given)
    return next((option for option in options if _same(option, actual)), None)


def cited(given: dict[str, Any], question: str) -> set[str]:
    """Return the numbers of the passages that the reply cites for a question."""
    [(_, _, actual)] = _fields({question: {"sources": []}}, given)
    return _id_numbers(actual)


def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", folded(text))


def _fields(expected: dict[str, Any], given: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Yield each field's name, right value and given value. A field left out counts as null."""
    by_key = {_key(key): value for key, value in given.items()} if isinstance(given, dict) else {}
    for name, wanted in expected.items():
        actual = by_key.get(_key(name))
        if not isinstance(wanted, dict):
            yield path + name, wanted, actual
        elif isinstance(actual, dict) or _same(None, actual):
            yield from _fields(wanted, actual, f"{path}{name}.")
        else:
            yield path + name, wanted, actual


def _same(wanted: Any, actual: Any) -> bool:
    if wanted is None:
        return actual is None or (isinstance(actual, str) and _key(actual) in _NO_VALUE)
    if isinstance(wanted, list):
        return _id_numbers(wanted) == _id_numbers(actual)
    if isinstance(wanted, int) and isinstance(actual, str):
        try:
            return wanted in read_number(actual)
        except ValueError:
            return False
    if isinstance(wanted, int):
        return isinstance(actual, Decimal) and actual == wanted
    if isinstance(wanted, str) and isinstance(actual, str):
        return _key(wanted) in (_key(actual), _key(re.sub(r"(?i)^the |\bteam\b", "", actual)))
    return False


def _id_numbers(ids: Any) -> set[str]:
    """Read "P3", "[P3]" and 3 as the same id."""
    return set(re.findall(r"\d+", json.dumps(ids, default=str)))
