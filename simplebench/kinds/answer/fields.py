"""Grades a reply field by field, against the cells of a table or the keys of a JSON object."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

from simplebench.kinds.answer.extraction import final_answer
from simplebench.kinds.answer.json_values import find_json, parse_json
from simplebench.kinds.answer.labels import labels_named
from simplebench.kinds.answer.numbers import read_number, same_amount
from simplebench.kinds.answer.texts import same_text, without_html_formatting
from simplebench.kinds.grade import Grade, quoted, shortened
from simplebench.kinds.json_comparison import first_difference
from simplebench.records.items.answer import AnswerItem
from simplebench.records.markup import label_key, layers

# The name of the only field where the answer does not come from a named column.
_ANSWER = "answer"
_ANSWER_KEYS = (_ANSWER, "label", "class", "result", "value")
# Codes such as 007 are text.
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?")
_SHORT_STATEMENT = re.compile(
    r"(?i)(?!.*(?:\bnot\b|n't\b|\bor\b|\bif\b))[^.\n]{1,80}?(?: is:?| was|:) (?P<value>.{1,200})"
)
_NOTHING = (None, "")


def expected_fields(item: AnswerItem) -> dict[str, Any]:
    """The right value of each field that is graded. Empty if the item is not graded by field."""
    if not isinstance(item.expected, str) or item.match not in ("fields", "json", "text"):
        return {}
    if item.match != "text" and isinstance(value := _structure(item.expected), dict):
        return _without(value, item.ignore_fields)
    if item.match == "json":
        return {}
    names = item.template_row.answers if item.template_row else []
    return {names[0] if names else _ANSWER: _structure(item.expected)}


def is_object(item: AnswerItem) -> bool:
    return isinstance(item.expected, str) and isinstance(_structure(item.expected), dict)


def unanswered(item: AnswerItem) -> dict[str, Any]:
    """The `fields` of a result's details when the reply gave none of them."""
    return {name: _detail(value, None, False) for name, value in expected_fields(item).items()}


def fields_of_grade(item: AnswerItem, grade: Grade, reply: str) -> dict[str, Any]:
    """The `fields` of a result's details, for a reply that was graded as `text` or `json`."""
    wanted = expected_fields(item)
    if item.match == "text":
        return {name: _detail(item.expected, grade.extracted, grade.passed) for name in wanted}
    found = _json_in(reply)
    found = found if isinstance(found, dict) else {}
    return {
        name: _detail(
            value, found.get(name), name in found and not first_difference(found[name], value)
        )
        for name, value in wanted.items()
    }


def without_ignored(value: Any, item: AnswerItem) -> Any:
    return _without(value, item.ignore_fields) if isinstance(value, dict) else value


def _without(value: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """A name such as `address.zip` reaches into an inner object, or into a list of them."""
    if not names:
        return value
    kept = {}
    for key, inner in value.items():
        if label_key(key) not in map(label_key, names):
            below = [name[len(key) + 1 :] for name in names if name.startswith(f"{key}.")]
            if below and isinstance(inner, list):
                inner = [_without(one, below) if isinstance(one, dict) else one for one in inner]
            kept[key] = _without(inner, below) if below and isinstance(inner, dict) else inner
    return kept


def grade_fields(item: AnswerItem, reply: str) -> Grade:
    wanted = expected_fields(item)
    if not is_object(item):
        [(name, value)] = wanted.items()
        return _grade_one(item, name, value, reply)
    found = _object_in(reply, list(wanted))
    if found is None:
        reason = f"The reply has no JSON object with the keys {', '.join(map(quoted, wanted))}."
        return Grade.of(False, reason, item.expected, format_failure=True)
    given = _by_key(_without(found, item.ignore_fields))
    fields, faults = {}, []
    for name, value in wanted.items():
        answer = given.get(label_key(name))
        fields[name] = _detail(value, answer, same_value(answer, value))
        if not fields[name]["right"]:
            shown = "missing" if answer is None else quoted(_text(answer))
            faults.append(f"{name} is {shown}, not {quoted(_text(value))}")
    reason = f"The JSON is wrong: {'; '.join(faults[:5])}." if faults else "Every field is right."
    return Grade.of(not faults, reason, item.expected, _text(found)[:500], fields=fields)


def _grade_one(item: AnswerItem, name: str, wanted: Any, reply: str) -> Grade:
    labels = item.template_row.labels.get(name, []) if item.template_row else []
    reply = without_html_formatting(reply, [*item.right_answers, *labels])
    readings, rivals = _readings(reply.strip(), name, labels, isinstance(wanted, list))
    right = [reading for reading in readings if same_value(reading, wanted)]
    answer = (right or readings or [None])[0]
    if rivals:
        reason = f"The reply names several labels: {', '.join(map(quoted, rivals[:5]))}."
    elif answer is None:
        reason = f"The reply gives no {name}."
    else:
        verdict = "is right" if right else f"is not {quoted(_text(wanted))}"
        reason = f"The answer {quoted(_text(answer))} {verdict}."
    fields = {name: _detail(wanted, answer, bool(right))}
    extracted = None if answer is None else _text(answer)[:500]
    unread = {"format_failure": True} if answer is None or (rivals and not right) else {}
    return Grade.of(bool(right), reason, item.expected, extracted, fields=fields, **unread)


def _readings(
    reply: str, name: str, labels: Sequence[str], is_list: bool
) -> tuple[list[Any], list[str]]:
    """Return the ways to read the reply's one answer, and its labels if it gives several."""
    if reply.isalpha() and not is_list:
        # Most replies are one bare label, which needs none of the searches below.
        for label in labels:
            if label_key(label) == label_key(reply):
                return [label], []
    data = _json_in(reply) if "{" in reply or "[" in reply else None
    if isinstance(data, list) and is_list:
        return [data], []
    if isinstance(data, dict) and data:
        found = _by_key(_object_in(reply, [name]) or data)
        keys = [key for key in (label_key(name), *_ANSWER_KEYS) if key in found]
        return [found[key] for key in keys[:1] or (found if len(found) == 1 else ())], []
    if is_list:
        return [[entry.strip(" -*•") for entry in re.split(r"[,;\n]", reply)]], []
    texts = list(dict.fromkeys(_stated(reply, name)))
    keys_given = set(map(label_key, layers(texts[0])))
    for label in labels:
        if label_key(label) in keys_given:
            return [label], []
    named = labels_named(texts[0], labels)
    if len(named) == 1:
        return [named[0], *texts[:1]], []
    # A reply that names labels is not searched further, because it denied or hedged them.
    is_word_label = labels and not all(map(_NUMBER.fullmatch, labels))
    return (texts[:1] if named or is_word_label else texts), named


def _stated(reply: str, name: str) -> Iterator[str]:
    """Yield the part of the reply that holds the answer, then narrower readings of it."""
    answer = final_answer(reply)
    if answer and answer.source in ("marker", "box"):
        yield from filter(None, (answer.written, answer.text))
    elif lines := _line_named(name).findall(reply):
        yield lines[-1].strip()
    else:
        yield reply
        if answer:
            yield answer.text
        if statement := _SHORT_STATEMENT.fullmatch(reply):
            yield statement["value"]


@lru_cache(maxsize=64)
def _line_named(name: str) -> re.Pattern[str]:
    """Matches a line such as `**Category:** billing`."""
    heading = "[ _-]".join(map(re.escape, label_key(name).split(" ")))
    start = rf"(?im)^[-*#>_ ]{{0,8}}(?:final )?{heading}"
    return re.compile(rf"{start}[*_ ]{{0,4}}[:=][*_]{{0,2}}\s*(.+)")


def same_value(found: Any, wanted: Any) -> bool:
    """A table's cells are all text, so letter case and a value's JSON type do not count."""
    if isinstance(wanted, dict):
        if not isinstance(found, dict):
            return False
        given = _by_key(found)
        return all(same_value(given.get(label_key(key)), one) for key, one in wanted.items())
    if isinstance(wanted, list):
        if not isinstance(found, list):
            return not wanted and found in _NOTHING
        return len(found) == len(wanted) and all(map(same_value, found, wanted))
    if wanted in _NOTHING or found in _NOTHING:
        return all(value in (*_NOTHING, [], "null", "none", "None") for value in (wanted, found))
    if isinstance(found, dict | list):
        return False
    answer, right = (" ".join(_text(value).split()) for value in (found, wanted))
    if answer == right:
        return True
    if answer.isalpha() and right.isalpha() and not isinstance(found, bool):
        return label_key(answer) == label_key(right)
    # In an address or a code, a hyphen and an underscore are not the same.
    is_same_label = not re.search(r"[\d@/.]", right) and label_key(answer) == label_key(right)
    if is_same_label or same_text(answer, right):
        return True
    if isinstance(found, bool) and label_key(right) in ("yes", "no"):
        return found == (label_key(right) == "yes")
    if _NUMBER.fullmatch(right) and not re.search(r"(?i)\b(or|than|least|most)\b", answer):
        with suppress(ValueError):
            return read_number(right)[0] in read_number(answer)
    return same_amount(answer, right)


def _object_in(reply: str, names: list[str]) -> dict[str, Any] | None:
    """The reply's JSON object. It may be wrapped, as in `[{...}]` or `{"ticket": {...}}`."""
    found = _json_in(reply)
    if isinstance(found, list) and len(found) == 1:
        [found] = found
    if not isinstance(found, dict):
        return None
    if len(found) == 1 and _by_key(found).keys().isdisjoint(map(label_key, names)):
        [inner] = found.values()
        return inner if isinstance(inner, dict) else found
    return found


def _json_in(reply: str) -> Any:
    text = find_json(reply)
    return None if text is None else parse_json(text)


def _structure(text: str) -> Any:
    """The list or object that the text spells, or else the text."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return parse_json(text)
    return text


def _by_key(value: dict[str, Any]) -> dict[str, Any]:
    return {label_key(key): inner for key, inner in value.items()}


def _text(value: Any) -> str:
    if isinstance(value, str | Decimal):
        text = str(value)
    else:
        text = json.dumps(value, ensure_ascii=False, default=_json_number)
    # A JSON escape can spell half of a character, which could not be saved.
    return text.encode(errors="backslashreplace").decode()


def _json_number(number: Decimal) -> int | float:
    return (
        int(number)
        if str(number).lstrip("-").isdecimal() and number.adjusted() < 99
        else float(number)
    )


def _detail(wanted: Any, found: Any, right: bool) -> dict[str, Any]:
    expected = "" if wanted is None else shortened(_text(wanted))
    return {
        "expected": expected,
        "found": None if found is None else shortened(_text(found)),
        "right": right,
    }
