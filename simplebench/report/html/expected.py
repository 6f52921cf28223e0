"""Puts into words what an item expected, and what the grader read from the reply."""

import re
from typing import Any

from pydantic_core import to_json

from simplebench.records.items import AnswerItem, Item, ToolsItem
from simplebench.records.results import Result

_MAX_ONE_LINE = 100
_MATCH_PREFIXES = {"contains": "A reply that contains: ", "regex": "A reply that matches: "}
_ARGUMENT_MATCHERS = {
    "$optional": "{} (optional)",
    "$any_order": "{} in any order",
    "$contains": "text that contains {}",
    "$exact": "exactly {}",
}


def describe_expected(result: Result, item: Item | None) -> str | None:
    """Describe the right answer. A value of no known shape is shown as it is, or as JSON."""
    expected = result.expected
    if expected is None or getattr(item, "grader", None):
        return as_text(expected)
    answer = item.reply if isinstance(item, ToolsItem) else item
    match = getattr(answer, "match", None)
    if result.kind == "tools" and not match and _is_calls(expected):
        return _calls(expected, lists_are_options=getattr(item, "rules", None) == "bfcl")
    if result.kind == "instruction" and isinstance(expected, list):
        return _rules_by_turn(expected) or as_text(expected)
    values = expected if isinstance(expected, list) else [expected]
    if not all(isinstance(value, str) for value in values):
        return as_text(expected)
    if match not in ("regex", "json"):
        values = _without_respellings(values)
    if isinstance(item, AnswerItem):
        values = [_with_option_text(value, item.choices) for value in values]
    # Without a `match`, a list may be one answer with several parts, not a choice of answers.
    if not match and isinstance(expected, list) and not len(values) == 1 < len(expected):
        return as_text(expected)
    text = "\nor ".join(values)
    return _MATCH_PREFIXES.get(match or "", "") + text if text else None


def describe_extracted(result: Result) -> str | None:
    is_calls = result.kind == "tools" and _is_calls(result.extracted)
    return _calls(result.extracted, matchers=False) if is_calls else as_text(result.extracted)


def as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else as_json_text(value)


def as_json_text(value: object) -> str:
    # Formatted in Python, because a browser would round large integers and show 1.0 as 1.
    text = _compact(value)
    return text if len(text) <= _MAX_ONE_LINE else to_json(value, indent=2, fallback=str).decode()


def _compact(value: object) -> str:
    return to_json(value, fallback=str).decode()


def _without_respellings(answers: list[str]) -> list[str]:
    """Keep the first of the answers that differ only in how they use commas and "and"."""
    first: dict[str, str] = {}
    for answer in answers:
        first.setdefault(re.sub(r",? and |, ?", ",", answer), answer)
    return list(first.values())


def _with_option_text(value: str, choices: list[str]) -> str:
    position = ord(value) - ord("A") if len(value) == 1 and value.isupper() else -1
    return f"{value}) {choices[position]}" if 0 <= position < len(choices) else value


def _is_calls(value: object) -> bool:
    return isinstance(value, list) and all(
        isinstance(call, dict)
        and call.keys() == {"name", "arguments"}
        and isinstance(call["arguments"], dict)
        for call in value
    )


def _calls(
    calls: list[dict[str, Any]], matchers: bool = True, lists_are_options: bool = False
) -> str:
    def argument(value: Any) -> str:
        if lists_are_options and isinstance(value, list):
            # BFCL lists an empty string among the values of an argument that may be left out.
            options = ("left out" if one == "" else _compact(one) for one in value)
            return " or ".join(options)
        return _argument(value) if matchers else _compact(value)

    lines = []
    for call in calls:
        arguments = (f"{name}={argument(value)}" for name, value in call["arguments"].items())
        lines.append(f"{call['name']}({', '.join(arguments)})")
    return "\n".join(lines) or "No tool call"


def _argument(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_argument, value))}]"
    if not isinstance(value, dict):
        return _compact(value)
    if len(value) == 1:
        [(key, operand)] = value.items()
        if key == "$one_of" and isinstance(operand, list):
            return " or ".join(map(_argument, operand))
        if key in _ARGUMENT_MATCHERS:
            return _ARGUMENT_MATCHERS[key].format(_argument(operand))
    fields = (f"{_compact(key)}: {_argument(one)}" for key, one in value.items())
    return "{" + ", ".join(fields) + "}"


def _rules_by_turn(expected: list[Any]) -> str | None:
    """List constraints, one to a line. Return None if these are not constraints."""
    has_turns = all(isinstance(turn, list) for turn in expected)
    lines = []
    for number, rules in enumerate(expected if has_turns else [expected], 1):
        if not all(isinstance(rule, dict) and len(rule) == 1 for rule in rules):
            return None
        lines += [f"Reply {number}"] * has_turns
        lines += ["  " * has_turns + _rule(*pair) for rule in rules for pair in rule.items()]
    return "\n".join(lines)


def _rule(name: str, parameter: Any) -> str:
    if name == "equals" and isinstance(parameter, str):
        return f"exactly this text:\n{parameter}"
    if name == "json" and isinstance(parameter, dict) and parameter:
        verbs = {"equals": "JSON equal to", "schema": "JSON that fits the schema"}
        parts = (f"{verbs.get(key, key)} {as_json_text(one)}" for key, one in parameter.items())
        return "\n".join(parts)
    title = name.replace("_", " ").replace(":", ", ")
    return title if parameter in (None, {}) else f"{title}: {_parameter(parameter)}"


def _parameter(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_parameter, value))
    if not isinstance(value, dict):
        return _compact(value)
    given = {key: one for key, one in value.items() if one is not None}
    if given.keys() == {"min", "max"}:
        return f"{given['min']} to {given['max']}"
    words = {"min": "at least", "max": "at most"}
    return ", ".join(
        f"{words.get(key, key.replace('_', ' '))} {_parameter(one)}" for key, one in given.items()
    )
