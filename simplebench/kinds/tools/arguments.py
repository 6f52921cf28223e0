"""Compares a call's arguments with the expected ones, which may hold matchers."""

import unicodedata
from typing import Any

from simplebench.kinds.tools.faults import (
    Fault,
    Schema,
    child,
    declared_types,
    json_type,
    missing_argument,
    schema_fault,
    shown,
    subschema,
    wrong_type,
)
from simplebench.kinds.tools.pairing import pair_up

ONE_OF, OPTIONAL, ANY_ORDER, CONTAINS, EXACT = MATCHERS = (
    "$one_of",
    "$optional",
    "$any_order",
    "$contains",
    "$exact",
)
NUMBERS = {"integer", "number"}


def as_matcher(wanted: Any) -> tuple[str | None, Any]:
    """A matcher's name and operand, or None and the plain value."""
    if isinstance(wanted, dict) and len(wanted) == 1:
        [(key, operand)] = wanted.items()
        if key in MATCHERS:
            return key, operand
    return None, wanted


def arguments_fault(given: dict[str, Any], wanted: dict[str, Any], schema: Schema) -> Fault | None:
    return schema_fault(given, schema) or _object_fault(given, wanted, schema, "")


def _value_fault(given: Any, wanted: Any, schema: Schema, path: str) -> Fault | None:
    matcher, wanted = as_matcher(wanted)
    if matcher == OPTIONAL:
        return _value_fault(given, wanted, schema, path)
    if matcher == ONE_OF:
        faults = [_value_fault(given, option, schema, path) for option in wanted]
        return faults[0] if all(faults) else None
    given_type, wanted_type = json_type(given), json_type(wanted)
    if given_type != wanted_type and not {given_type, wanted_type} <= NUMBERS:
        return wrong_type(path, given, [wanted_type])
    if given_type == "object":
        return _object_fault(given, wanted, schema, path)
    if given_type == "array":
        return _list_fault(given, wanted, subschema(schema), path, matcher == ANY_ORDER)
    if matcher == CONTAINS:
        same = _folded(wanted) in _folded(given)
    elif given_type == "string" and matcher != EXACT and "enum" not in schema:
        same = _folded(given) == _folded(wanted)
    else:
        same = given == wanted
    verb = "contain" if matcher == CONTAINS else "be"
    detail = f"'{path}' should {verb} {shown(wanted)}, but is {shown(given)}"
    return None if same else Fault("wrong value", detail)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _list_fault(
    given: list[Any], wanted: list[Any], items: Schema, path: str, any_order: bool
) -> Fault | None:
    if len(given) != len(wanted):
        return Fault("wrong value", f"'{path}' should have length {len(wanted)}, not {len(given)}")

    def fault(wanted_at: int, given_at: int) -> Fault | None:
        return _value_fault(given[given_at], wanted[wanted_at], items, f"{path}[{given_at}]")

    places = range(len(wanted))
    if not any_order:
        return next(filter(None, map(fault, places, places)), None)
    unmet, spare = pair_up(len(wanted), len(given), lambda *pair: not fault(*pair))
    if not unmet:
        return None
    return fault(unmet[0], max(spare, key=lambda at: likeness(given[at], wanted[unmet[0]])))


def likeness(given: Any, wanted: Any) -> int:
    """How many fields agree outright. It picks which near miss a reason describes."""
    if not (isinstance(given, dict) and isinstance(wanted, dict)):
        return 0
    return sum(key in given and given[key] == value for key, value in wanted.items())


def _object_fault(
    given: dict[str, Any], wanted: dict[str, Any], schema: Schema, path: str
) -> Fault | None:
    for key, value in wanted.items():
        part, place = subschema(schema, key), child(path, key)
        if key in given:
            if fault := _value_fault(given[key], value, part, place):
                return fault
        elif as_matcher(value)[0] != OPTIONAL and (
            "default" not in part or _value_fault(part["default"], value, part, place)
        ):
            return missing_argument(path, key)
    for key, value in given.items():
        part, place = subschema(schema, key), child(path, key)
        if key in wanted or (value is None and _takes_null(part)):
            continue
        if part.get("default") is None:
            return Fault("unexpected argument", f"'{place}' should have been left out")
        if fault := _value_fault(value, part["default"], part, place):
            return fault
    return None


def _takes_null(schema: Schema) -> bool:
    choices = [schema, *schema.get("anyOf", ()), *schema.get("oneOf", ())]
    return schema.get("default", ...) is None or any(
        isinstance(choice, dict) and "null" in declared_types(choice) for choice in choices
    )
