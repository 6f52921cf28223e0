"""Compares a text answer with an expected one."""

import re
from collections.abc import Iterable

from simplebench.records.markup import (
    MAX_LAYERS,
    PAIRS,
    folded,
    innermost,
    layers,
    without_latex_wrappers,
)

# In an expected value these belong to the answer: `__init__`, `<div>`, `$x$`.
_EXPECTED_PAIRS = {opener: closer for opener, closer in PAIRS.items() if opener[0] not in "_<$\\"}
_BRACKETS = {"[": "]", "(": ")", "{": "}"}
_HTML_TAG = re.compile(r"</?[a-z][^<>]{0,200}>", re.IGNORECASE)
# Strikethrough withdraws an answer, so `s` and `del` are not among these.
_HTML_ELEMENT = re.compile(
    r"<(?P<tag>b|strong|i|em|u|mark|code|kbd|tt|span|font|big|(?P<block>p|div|pre|center|h[1-6]))"
    r"(?: [^<>]{0,200})?>(?P<text>[^<]*+)</(?P=tag)>",
    re.IGNORECASE,
)
_HTML_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_LIST_SEPARATOR = re.compile(r"(, and |, ?| and )")
# A semicolon in code is no list's separator.
_SEMICOLON_LIST = re.compile(r"[^,;=(){}]++(?:;[^,;=(){}]++)++")
_ARTICLE = re.compile(r"(?:an?|the) (?=\W{0,3}\w\w)")


def same_text(answer: str, expected: str, *, allow_articles: bool = False) -> bool:
    """With `allow_articles`, the answer "a comb, a badge" matches "comb, badge"."""
    wanted = innermost(folded(without_latex_wrappers(expected)), _EXPECTED_PAIRS)
    wanted = wanted.replace(", ", ",")
    answer = folded(answer)
    if ";" not in wanted and _SEMICOLON_LIST.fullmatch(answer):
        answer = answer.replace(";", ",")
    pairs = PAIRS | _ignorable_brackets(wanted)
    readings = list(layers(answer, pairs))
    if any(wanted == reading.replace(", ", ",") for reading in readings):
        return True
    # Each entry of a list may have marks of its own, as in `**Ada**, **Zoe**`.
    for reading in {readings[0], readings[-1]}:
        parts = _LIST_SEPARATOR.split(reading, maxsplit=len(wanted))
        entries = [innermost(entry, pairs) for entry in parts[::2]]
        bare = [_without_article(entry) for entry in entries] if allow_articles else entries
        for form in (entries, bare):
            parts[::2] = form
            if wanted == "".join(parts).replace(", ", ","):
                return True
    return False


def _ignorable_brackets(expected: str) -> dict[str, str]:
    """`[Lima]` is Lima, but `[[1]]` is not `[1]`, and `(5.00)` is a negative amount."""
    if expected.startswith(tuple(_BRACKETS)):
        return {}
    return {"[": "]"} if any(map(str.isdecimal, expected)) else _BRACKETS


def without_html_formatting(reply: str, answers: Iterable[str]) -> str:
    """`<b>Lima</b>` becomes `Lima`, unless one of the possible answers is itself HTML."""
    if "<" not in reply or any(map(_HTML_TAG.search, answers)):
        return reply
    reply = _HTML_BREAK.sub("\n", reply)
    for _ in range(MAX_LAYERS):
        reply, replaced = _HTML_ELEMENT.subn(_element_text, reply)
        if not replaced:
            break
    return reply


def _element_text(element: re.Match[str]) -> str:
    return f"\n{element['text']}\n" if element["block"] else element["text"]


def _without_article(entry: str) -> str:
    article = _ARTICLE.match(entry)
    return innermost(entry[article.end() :]) if article else entry
