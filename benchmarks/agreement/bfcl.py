"""BFCL has no recorded replies, so its accepted answers are replayed, whole and altered."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.agreement.replay import Agreement, replay
from simplebench.records.items import ToolsItem
from simplebench.records.messages import Message, ToolCall
from simplebench.suites.public.bfcl import read

Calls = list[ToolCall]


def measure(folder: Path) -> list[Agreement]:
    items = [item for item in read(folder) if isinstance(item, ToolsItem)]
    accepted = [
        (item, name, calls) for item in items for name, calls in accepted_replies(item).items()
    ]
    altered = [
        (item, name, calls) for item in items for name, calls in altered_replies(item).items()
    ]
    return [
        _agreement("BFCL accepted answers pass", accepted, should_pass=True, target=0.99),
        _agreement("BFCL altered answers fail", altered, should_pass=False, target=1.0),
    ]


def _agreement(
    measure: str, cases: list[tuple[ToolsItem, str, Calls]], should_pass: bool, target: float
) -> Agreement:
    disagreements = []
    for item, name, calls in cases:
        text = "" if calls else "None of these tools can do that."
        grade = replay(item, Message(role="assistant", content=text, tool_calls=calls))
        if grade.passed != should_pass:
            disagreements.append(f"{item.id} ({name}): {grade.reason}")
    return Agreement(measure, len(cases) - len(disagreements), len(cases), target, disagreements)


def accepted_replies(item: ToolsItem) -> dict[str, Calls]:
    """From the answer file alone: the fullest and the barest form, and the calls reversed."""
    fullest, barest = _calls(item, barest=False), _calls(item, barest=True)
    replies = {"first accepted values": fullest}
    if barest != fullest:
        replies["last accepted values, optional ones left out"] = barest
    if len(fullest) > 1:
        replies["reverse order"] = fullest[::-1]
    return replies


def _calls(item: ToolsItem, barest: bool) -> Calls:
    return [
        ToolCall(name=call.name, arguments=_pick(call.arguments, barest)) for call in item.calls
    ]


def _pick(accepted: dict[str, list[Any]], barest: bool) -> dict[str, Any]:
    picked = {}
    for key, options in accepted.items():
        values = [option for option in options if option != ""]
        if values and not (barest and "" in options):
            picked[key] = _spelled_out(values[-1 if barest else 0], barest)
    return picked


def _spelled_out(value: Any, barest: bool) -> Any:
    if isinstance(value, dict):
        return _pick(value, barest)
    if isinstance(value, list):
        return [_pick(part, barest) if isinstance(part, dict) else part for part in value]
    return value


def altered_replies(item: ToolsItem) -> dict[str, Calls]:
    if not item.calls:
        return {"needless call": [ToolCall(name=item.tools[0].name, arguments={})]}
    first, *rest = _calls(item, barest=False)
    replies = {
        "call dropped": rest,
        "call repeated": [first, first, *rest],
        "invented tool": [ToolCall(name=f"{first.name}_2", arguments=first.arguments), *rest],
    }
    if other := next((tool.name for tool in item.tools if tool.name != first.name), None):
        replies["wrong tool"] = [ToolCall(name=other, arguments=first.arguments), *rest]
    for name, arguments in _altered_arguments(first.arguments or {}, item.calls[0].arguments):
        replies[name] = [ToolCall(name=first.name, arguments=arguments), *rest]
    return replies


def _altered_arguments(
    given: dict[str, Any], accepted: dict[str, list[Any]]
) -> Iterator[tuple[str, dict[str, Any]]]:
    yield "argument added", given | {"not_a_parameter": 1}
    for key, value in given.items():
        if "" not in accepted[key]:
            yield f"{key} dropped", {other: given[other] for other in given if other != key}
        for name, alter in ALTERATIONS[type(value)].items():
            altered = alter(value)
            if not any(type(each) is type(altered) and each == altered for each in accepted[key]):
                yield f"{key} {name}", given | {key: altered}


ALTERATIONS: dict[type, dict[str, Callable[[Any], Any]]] = {
    bool: {"negated": lambda value: not value, "as a number": int},
    int: {"off by one": lambda value: value + 1, "as text": str},
    float: {"slightly off": lambda value: value * 1.000001 or 1e-6, "as text": str},
    str: {"with a letter more": lambda value: f"{value}q", "in a list": lambda value: [value]},
    list: {"lengthened": lambda value: [*value, *(value[:1] or [0])], "as text": str},
    dict: {"with a key more": lambda value: value | {"not_a_key": 1}, "as text": str},
    type(None): {},
}
