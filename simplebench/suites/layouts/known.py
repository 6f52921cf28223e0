"""The layouts of other tools' files: how each is recognised, and what its columns mean."""

import re
from collections.abc import Callable, Set
from functools import lru_cache
from typing import Any, NamedTuple

from simplebench.records.items.answer import OPEN_MATCHES
from simplebench.records.messages import Message
from simplebench.records.reasoning import without_inline_reasoning
from simplebench.suites.files.json_file import DECODER
from simplebench.suites.files.list_cell import written_list
from simplebench.suites.files.source import quoted
from simplebench.suites.layouts import promptfoo
from simplebench.suites.layouts.chat import read_turns
from simplebench.suites.layouts.choices import letter_for, read_choices
from simplebench.suites.layouts.columns import Columns, Row, decoded
from simplebench.suites.notices import Warn
from simplebench.suites.packs.fields import OWN_ANSWERS, OWN_PROMPTS, SENTENCE_WORDS

_PROMPTS = (*OWN_PROMPTS, "input", "query", "problem")
_ANSWERS = (
    *OWN_ANSWERS,
    *("ideal", "target", "expected_output", "ground_truth", "output", "response", "completion"),
)
_QUESTIONS = (*_PROMPTS, "question_stem", "ctx", "sentence")
_CHOICES = ("choices", "options", "endings")
_CHOICE_COLUMN = re.compile(r"(choice|option)_?[1b]|b")
_PICKS = (*OWN_ANSWERS, "answerkey", "answer_key", "answer_index", "answer_idx", "label", "gold")


class Layout(NamedTuple):
    # Completes "The file is read as ...".
    name: str
    # Gets the row's column names, as `field_name` gives them.
    fits: Callable[[Set[str]], bool]
    # Takes the columns that it knows, and returns them as simplebench's fields.
    read: Callable[[Columns, Warn], Row]


def _read_pair(columns: Columns, warn: Warn) -> Row:
    asked, answer = columns.take(*_PROMPTS), columns.take(*_ANSWERS)
    return _prompt(asked, warn) | _expected(answer, columns, warn)


def _read_inspect(columns: Columns, warn: Warn) -> Row:
    asked, target, choices = columns.take("input"), columns.take("target"), columns.take("choices")
    if not choices:
        return _prompt(asked, warn) | _expected(target, columns, warn)
    if isinstance(choices, str) and "," in choices and not re.search(r"^[\[(]|[|\n]", choices):
        choices = [choice.strip() for choice in choices.split(",")]
    choices, target = read_choices(choices, target, warn)
    if isinstance(choices, list) and isinstance(target, str) and re.fullmatch("[A-Z]", target):
        target = letter_for(ord(target) - ord("A"), choices)
    return _prompt(asked, warn) | {"choices": choices, "expected": target}


def _read_alpaca(columns: Columns, warn: Warn) -> Row:
    parts = [columns.take("instruction"), columns.take("input", "context")]
    history = decoded(columns.take("history")) or []
    if not isinstance(history, list) or not all(
        isinstance(pair, list) and len(pair) == 2 for pair in history
    ):
        raise ValueError("'history' must be a list of pairs, each an instruction and its reply")
    if not all(isinstance(part, str) for part in parts if part):
        raise ValueError("'instruction' and 'input' must be text")
    # The published set repeats the other columns in `text`.
    if isinstance(text := columns.rest.get("text"), str) and parts[0] and parts[0] in text:
        del columns.rest["text"]
    turns = [
        {"role": role, "content": content}
        for pair in history
        for role, content in zip(("user", "assistant"), pair, strict=True)
    ]
    row = {"messages": turns or None, "prompt": "\n".join(filter(None, parts))}
    return row | _expected(columns.take(*_ANSWERS), columns, warn, is_reply=True)


def _read_multiple_choice(columns: Columns, warn: Warn) -> Row:
    row = _prompt(columns.take(*_QUESTIONS), warn)
    if choices := columns.take(*_CHOICES):
        row["choices"] = choices
    return row | {"expected": columns.take(*_PICKS)}


def _read_log(columns: Columns, warn: Warn) -> Row:
    """The last assistant turn is what the model must produce, and all before it is history."""
    turns = read_turns(columns.take("messages", "conversations", "conversation"), warn)
    tools = decoded(columns.take("tools", "functions"))
    last = max((n for n, turn in enumerate(turns) if turn["role"] == "assistant"), default=None)
    # Some sets repeat a user's turn as `prompt`. Any other prompt still waits for its answer.
    prompt = columns.take("prompt", "question")
    prompt = None if prompt in (one["content"] for one in turns) else prompt
    if prompt or last is None or (columns.has("rubric") and last < len(turns) - 1):
        return {"messages": turns, "prompt": prompt} | ({"tools": tools} if tools else {})
    if last < len(turns) - 1:
        warn("trailing", "the turns after the last assistant turn are not used.")
    history = {"messages": turns[:last]}
    if calls := turns[last].get("tool_calls"):
        if not tools:
            raise ValueError("the last assistant turn calls a tool, so the row needs its 'tools'")
        wanted = [{"name": call["name"], "arguments": call["arguments"]} for call in calls]
        return history | {"kind": "tools", "tools": tools, "calls": wanted}
    reply = without_inline_reasoning(Message(role="assistant", content=turns[last]["content"]))
    if not reply.content.strip():
        raise ValueError("the last assistant turn is empty, so there is no answer to expect")
    answer = _expected(reply.content.strip(), columns, warn, is_reply=True)
    if not tools:
        return history | answer
    if answer.get("match") in OPEN_MATCHES:
        # Only the choice to call no tool can be graded.
        return history | {"kind": "tools", "tools": tools, "calls": []}
    if match := columns.take("match") or _number_match(reply.content.strip()):
        answer["match"] = match
    return history | {"kind": "tools", "tools": tools, "calls": [], "reply": answer}


def _number_match(answer: str) -> str | None:
    """`contains`, the default for a tools item's reply, would find 42 in 142."""
    from simplebench.kinds.answer.matching import default_match

    return "number" if default_match(answer, []) == "number" else None


def _prompt(asked: Any, warn: Warn) -> Row:
    turns = decoded(asked)
    is_chat = isinstance(turns, list) and any(
        isinstance(one, dict) and "role" in one for one in turns
    )
    if not is_chat:
        return {"prompt": asked}
    messages = read_turns(turns, warn)
    if messages[-1]["role"] == "system":
        # Many OpenAI evals ask in a system message, and most servers need a user's turn.
        messages[-1]["role"] = "user"
    return {"messages": messages}


def _expected(answer: Any, columns: Columns, warn: Warn, is_reply: bool = False) -> Row:
    """Choose a `match` for answers that a closed question's rules cannot grade."""
    if columns.has("match"):
        return {"expected": answer}
    if columns.has("rubric"):
        return {"expected": answer, "match": "rubric"}
    if isinstance(answer, str) and not is_reply and columns.is_table:
        # A table can hold a list of right answers only as text.
        answer = (answer.startswith(('["', "['")) and written_list(answer)) or answer
    texts = [
        one for one in (answer if isinstance(answer, list) else [answer]) if isinstance(one, str)
    ]
    if texts and all(map(_is_json, texts)):
        return {"expected": answer, "match": "json"}
    for text in texts:
        if "\n" in text.strip() or len(text.split()) >= SENTENCE_WORDS:
            if is_reply:
                warn(
                    "prose",
                    f"the answer {quoted(text)} is free text, so the reply is saved beside it but "
                    "its text is NOT GRADED. To grade it, add a 'rubric' and use --judge.",
                )
                return {"expected": answer, "match": "none"}
            warn(
                "sentence",
                f"the answer {quoted(text)} is free text, and a reply passes only if it contains "
                "it word for word. Most good replies will fail. Shorten it to a key phrase.",
            )
            return {"expected": answer, "match": "contains"}
    return {"expected": answer}


def _is_json(text: str) -> bool:
    try:
        return text.startswith(("{", "[")) and DECODER.decode(text) is not None
    except (ValueError, RecursionError):
        return False


def _has(names: Set[str], *groups: tuple[str, ...]) -> bool:
    return not any(map(names.isdisjoint, groups))


def _is_multiple_choice(names: Set[str]) -> bool:
    has_choices = _has(names, _CHOICES) or any(map(_CHOICE_COLUMN.fullmatch, names))
    return has_choices and _has(names, _QUESTIONS, _PICKS)


MULTIPLE_CHOICE = Layout("Hugging Face multiple choice", _is_multiple_choice, _read_multiple_choice)
# The first that fits is used.
_LAYOUTS = (
    Layout("promptfoo tests", promptfoo.fits, promptfoo.read),
    Layout(
        "Alpaca",
        lambda names: _has(names, ("instruction",), _ANSWERS) and not _has(names, OWN_PROMPTS),
        _read_alpaca,
    ),
    Layout("OpenAI evals", lambda names: names >= {"input", "ideal"}, _read_pair),
    Layout("Inspect samples", lambda names: names >= {"input", "target"}, _read_inspect),
    MULTIPLE_CHOICE,
    Layout("prompts and answers", lambda names: _has(names, _PROMPTS, _ANSWERS), _read_pair),
    Layout(
        "OpenAI chat logs",
        lambda names: "messages" in names,
        _read_log,
    ),
    Layout("ShareGPT", lambda names: _has(names, ("conversations", "conversation")), _read_log),
)


@lru_cache(maxsize=256)
def layout_for(names: frozenset[str]) -> Layout | None:
    return next((layout for layout in _LAYOUTS if layout.fits(names)), None)
