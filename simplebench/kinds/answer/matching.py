"""The ways of matching a reply with what is expected."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from simplebench.kinds.answer.choices import chosen, lettered
from simplebench.kinds.answer.extraction import Answer, final_answer
from simplebench.kinds.answer.fields import grade_fields, without_ignored
from simplebench.kinds.answer.json_values import find_json, parse_json
from simplebench.kinds.answer.numbers import holds_amount, is_amount, read_number, same_amount
from simplebench.kinds.answer.statements import MAX_LINE
from simplebench.kinds.answer.texts import same_text, without_html_formatting
from simplebench.kinds.grade import Grade
from simplebench.kinds.json_comparison import first_difference
from simplebench.records.items.answer import AnswerItem, Match
from simplebench.records.markup import folded, without_flourishes

REGEX_SECONDS = 5
_PLAIN_NUMBER = re.compile(r"[-−]?(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?")
_SENTENCE = re.compile(r"(?i:answer is)|答案是|\S \S+ \S.*[.!?]\W{0,3}$|[^\W\d]{8}[。！]$")
_SOURCE_NOTES = {
    "box": " The reply has no ANSWER line, so its last \\boxed{} was graded.",
    "sentence": " The reply has no ANSWER line, so the sentence that gives an answer was graded.",
    "last line": " The reply has no ANSWER line, so its last line was graded.",
}


def default_match(expected: str | list[str], choices: list[str]) -> Match:
    """Choose the `match` for a pack's item that does not set one."""
    if choices:
        return "choice"
    values = [expected] if isinstance(expected, str) else expected
    plain = values and all(_PLAIN_NUMBER.fullmatch(value.strip()) for value in values)
    return "number" if plain else "text"


def grade_reply(item: AnswerItem, reply: str) -> Grade:
    if not reply.strip():
        return _unreadable(item, "The reply is empty, or contains only reasoning.")
    if item.match in _WHOLE_REPLY_GRADERS:
        return _WHOLE_REPLY_GRADERS[item.match](item, reply)
    reply = without_html_formatting(reply, [*item.right_answers, *item.choices])
    answer = final_answer(reply, partial(_has_form, item.match, item.choices))
    if answer is None:
        return _unreadable(item, "The reply gives no answer.")
    fault = _ANSWER_CHECKS[item.match](item, answer.text)
    # The expected text may itself be a sentence, so the words as written pass too.
    if fault and item.match == "text" and answer.written and not _text_fault(item, answer.written):
        fault = None
    reason = f"The answer {_quoted(answer.text)} {fault or 'is right'}."
    if fault:
        reason += _SOURCE_NOTES.get(answer.source, "")
    details: dict[str, Any] = {"source": answer.source}
    if fault and not _is_readable(item, answer):
        details["format_failure"] = True
    return Grade.of(not fault, reason, item.expected, _clipped(answer.text), **details)


def _unreadable(item: AnswerItem, reason: str) -> Grade:
    return Grade.of(False, reason, item.expected, format_failure=True)


def _is_readable(item: AnswerItem, answer: Answer) -> bool:
    """Whether the reply gave an answer of the type that was asked for, right or wrong."""
    if _has_form(item.match, item.choices, answer.text):
        return True
    return item.match == "text" and answer.source != "last line"


def _has_form(match: Match, choices: list[str], text: str) -> bool:
    """Whether the text could be an answer of this type. It says nothing of being right."""
    if match == "choice":
        return bool(chosen(text, choices))
    if match == "number":
        return any(map(str.isnumeric, text))
    return len(text) <= MAX_LINE and not _SENTENCE.search(text)


def _text_fault(item: AnswerItem, answer: str) -> str | None:
    right = any(
        same_text(reading, value, allow_articles=True) or same_amount(reading, value)
        for reading in {answer, without_flourishes(answer)}
        for value in item.right_answers
    )
    return None if right else f"is not {_any_of(item.right_answers)}"


def _number_fault(item: AnswerItem, answer: str) -> str | None:
    try:
        readings = read_number(answer)
    except ValueError as error:
        return f"{error}; expected {_any_of(item.right_answers)}"
    right = any(read_number(value)[0] in readings for value in item.right_answers)
    return None if right else f"does not equal {_any_of(item.right_answers)}"


def _choice_fault(item: AnswerItem, answer: str) -> str | None:
    right = [position for value in item.right_answers for position in chosen(value, item.choices)]
    positions = chosen(answer, item.choices)
    if any(position in right for position in positions):
        return None
    options = lettered(item.choices)
    fault = f"picks {_quoted(options[positions[0]])}" if positions else "is not a single option"
    return f"{fault}; expected {_any_of([options[position] for position in right])}"


def _grade_contains(item: AnswerItem, reply: str) -> Grade:
    text = folded(" ".join(reply.split()))
    for value in item.right_answers:
        wanted = folded(" ".join(value.split()))
        if _has_amount(text, wanted) if is_amount(wanted) else wanted in text:
            return Grade.of(True, f"The reply contains {_quoted(value)}.", item.expected, value)
    reason = f"The reply does not contain {_any_of(item.right_answers)}."
    return Grade.of(False, reason, item.expected)


def _has_amount(text: str, amount: str) -> bool:
    as_written = rf"(?<![\d.])(?<!\d,){re.escape(amount)}(?![.,]?\d)"
    return bool(re.search(as_written, text)) or holds_amount(text, amount)


def _grade_regex(item: AnswerItem, reply: str) -> Grade:
    # Unlike `re`, it can stop a pattern that backtracks without end.
    import regex

    for pattern in item.right_answers:
        try:
            found = regex.search(pattern, reply.strip(), timeout=REGEX_SECONDS, concurrent=True)
        except TimeoutError:
            raise RuntimeError(
                f"The pattern {_quoted(pattern)} ran for {REGEX_SECONDS} s on this reply. "
                "Simplify its repeats."
            ) from None
        if found:
            reason = f"The reply matches {_quoted(pattern)}."
            return Grade.of(True, reason, item.expected, _clipped(found[0]))
    reason = f"The reply does not match {_any_of(item.right_answers)}."
    return Grade.of(False, reason, item.expected)


def _grade_json(item: AnswerItem, reply: str) -> Grade:
    text = find_json(reply)
    if text is None:
        return _unreadable(item, "The reply contains no valid JSON.")
    actual, *wanted = (
        without_ignored(parse_json(one), item) for one in (text, *item.right_answers)
    )
    differences = [first_difference(actual, value) for value in wanted]
    passed = None in differences
    reason = "The JSON is right." if passed else f"The JSON is wrong: {differences[0]}."
    return Grade.of(passed, reason, item.expected, _clipped(text))


def _clipped(text: str, limit: int = 500) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _quoted(text: str) -> str:
    return f"'{_clipped(text, 80)}'"


def _any_of(values: list[str]) -> str:
    """Join the right answers with "or", showing only the first spelling of each list."""
    spellings: dict[str, str] = {}
    for value in values:
        spellings.setdefault(re.sub(r",? and |, ?", ",", value), value)
    return " or ".join(map(_quoted, spellings.values()))


_ANSWER_CHECKS: dict[Match, Callable[[AnswerItem, str], str | None]] = {
    "text": _text_fault,
    "number": _number_fault,
    "choice": _choice_fault,
}
_WHOLE_REPLY_GRADERS: dict[Match, Callable[[AnswerItem, str], Grade]] = {
    "contains": _grade_contains,
    "regex": _grade_regex,
    "json": _grade_json,
    "fields": grade_fields,
}
