"""What counts as the same reply, and as the same answer."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from simplebench.records.messages import Message, ToolCall
from simplebench.records.results import ANSWERED, Result


def answered(results: Iterable[Result]) -> list[Result]:
    """Return the results that hold a reply, in the order of their trials."""
    replied = (result for result in results if result.outcome in ANSWERED and _model_turns(result))
    return sorted(replied, key=lambda result: (result.trial, result.suite, result.id))


def reply_text(result: Result) -> str:
    """Return all that the model wrote: reasoning, text and calls. Call ids are left out."""
    return "\n\n".join(
        "\n".join(filter(None, (turn.reasoning, turn.content, *map(_call_text, turn.tool_calls))))
        for turn in _model_turns(result)
    )


def answer_of(result: Result) -> object:
    """Return a value that is equal for two results that differ only in wording."""
    # Calls of one turn run together, so their order does not count.
    calls = [sorted(map(_call_text, t.tool_calls)) for t in _model_turns(result) if t.tool_calls]
    passed = result.outcome == "pass"
    is_prose = result.kind == "instruction" and isinstance(result.extracted, str)
    return passed, calls, None if passed or is_prose else _normalized(result.extracted)


def shared_length(base: Sequence[str], new: Sequence[str]) -> int:
    """Count the characters, words or tokens before the first that differs."""
    differing = (n for n, (a, b) in enumerate(zip(base, new, strict=False)) if a != b)
    return next(differing, min(len(base), len(new)))


def _model_turns(result: Result) -> list[Message]:
    # An item's example turns have no `finish`. Nor has the reply in an imported run.
    last = [turn for turn in result.messages[-1:] if turn.role == "assistant"]
    return [turn for turn in result.messages if turn.finish] or last


def _call_text(call: ToolCall) -> str:
    arguments = json.dumps(call.arguments, sort_keys=True, ensure_ascii=False)
    return f"{call.name}({call.raw if call.arguments is None else arguments})"


def _normalized(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = " ".join(value.casefold().split()).rstrip(".")
    with suppress(ArithmeticError):
        if (number := Decimal(text)).is_finite():
            return number
    return text
