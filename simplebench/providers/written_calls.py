"""Finds the tool calls that a model wrote as text, in time linear in its length."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from simplebench.providers.limits import MAX_TOOL_CALLS
from simplebench.providers.storable import call_id, tool_call
from simplebench.records.messages import ToolCall, ToolSpec

NAME_KEYS = ("name", "tool", "function", "tool_name")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")

_START = re.compile(
    r"(?P<tag><(?:tool_call|function_call)s?>|\[TOOL_CALLS\])"
    r"|<function=(?P<function>[\w.-]{1,64})>"
    r"|\[\s{0,40}\{|\{(?=\s{0,40}[\"'])"
)
_AFTER_TAG = re.compile(r"\s*(?:```\w*\s*)?")
_CLOSING_TAG = re.compile(r"</(?:tool_call|function_call|function)s?>")
_ANY_TAG = re.compile(r"</?(?:tool_call|function_call|function)s?[>=]|\[TOOL_CALLS\]")
# A string that never closes runs to the end, so that no text is scanned twice.
_TOKEN = re.compile(rf'"(?:[^"\\]++|\\.?)*+"?|[\[\]{{}}]|{_CLOSING_TAG.pattern}', re.DOTALL)
_NAMED = re.compile(rf"""["'](?:{"|".join(NAME_KEYS)})["']\s*:\s*["']([\w.-]{{1,64}})["']""")
_HAS_ARGUMENTS = re.compile(r"""["']arguments["']\s*:""")
_EMPTY_FENCE = re.compile(r"```\w*+[\s,]*+```")

Found = tuple[str, str]  # a name, and arguments as JSON text; no name where the call is broken


def parse_calls(text: str, tools: Sequence[ToolSpec], turns: int = 0) -> tuple[str, list[ToolCall]]:
    """The text without its calls, and the calls."""
    names = {tool.name for tool in tools}
    found: list[Found] = []
    prose: list[str] = []
    position = kept = 0
    while len(found) < MAX_TOOL_CALLS and (start := _START.search(text, position)):
        marked = bool(start["tag"] or start["function"])
        begin = _skip(_AFTER_TAG, text, start.end()) if marked else start.start()
        if text.startswith(("{", "["), begin) and not _ANY_TAG.match(text, begin):
            position = _end_of_value(text, begin)
            written = text[begin:position]
            name = start["function"]
            calls = [(name, written)] if name else _calls_in(written, names, marked=marked)
        elif start["tag"] and _START.match(text, begin):
            prose.append(text[kept : start.start()])
            position = kept = begin
            continue
        else:
            following = _ANY_TAG.search(text, begin)
            closing = following and following[0].startswith("</")
            position = following.start() if following else len(text)
            written = text[begin:position]
            # Prose may mention the tag, and an empty pair of tags calls nothing.
            evident = written.strip() and (closing or written.startswith(tuple(names)))
            calls = [("", written)] if evident else []
            if start["function"] and not written.strip():
                calls = [(start["function"], "")]
            if not closing and not calls:
                position = begin
        if calls:
            found += calls
            prose.append(text[kept : start.start()])
            kept = position
    if not found:
        return text, []
    rest = _EMPTY_FENCE.sub("", _CLOSING_TAG.sub("", "".join([*prose, text[kept:]])))
    return rest.strip(), [
        tool_call(call_id(turns, index), *call) for index, call in enumerate(found)
    ]


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _end_of_value(text: str, begin: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, begin):
        first = text[token.start()]
        if first == "<":
            return token.start()
        depth += (first in "[{") - (first in "]}")
        if depth == 0:
            return token.end()
    return len(text)


def _calls_in(written: str, names: Collection[str], *, marked: bool) -> list[Found]:
    """Outside tags, JSON is a call only where it plainly is one: an answer may be JSON too."""
    try:
        # Not strict, because models put real line breaks into the strings that hold code.
        value = json.loads(written, strict=False)
        if isinstance(value, dict) and isinstance(value.get("tool_calls"), list):
            value = value["tool_calls"]
        calls = [
            _call(one, names, marked) for one in (value if isinstance(value, list) else [value])
        ]
    except (ValueError, RecursionError):
        named = _NAMED.search(written)
        evident = named and (named[1] in names or _HAS_ARGUMENTS.search(written))
        return [("", written)] if marked or evident else []
    if marked or any(calls):
        return [call for call in calls[:MAX_TOOL_CALLS] if call] + [("", written)] * (None in calls)
    return []


def _call(value: Any, names: Collection[str], marked: bool) -> Found | None:
    if isinstance(value, dict) and isinstance(value.get("function"), dict):
        value = value["function"]
    if not isinstance(value, dict):
        return None
    name_key = next((key for key in NAME_KEYS if isinstance(value.get(key), str)), None)
    if name_key is None:
        return None
    name = value[name_key]
    key = next((key for key in ARGUMENT_KEYS if key in value), None)
    if key is None:
        bare = value.keys() <= {name_key, "id", "type"}
        return (name, "") if bare and (marked or name in names) else None
    # A description beside parameters is a tool's definition, echoed.
    echoed = key == "parameters" and "description" in value
    if not marked and (echoed or (name not in names and key != "arguments")):
        return None
    return name, value[key] if isinstance(value[key], str) else json.dumps(value[key])
