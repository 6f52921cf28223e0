"""Finds the answer in a reply. It never sees the expected value."""

import re
from dataclasses import dataclass
from typing import Literal

from simplebench.kinds.answer.markup import PAIRS, last_box, without_latex_wrappers

Source = Literal["marker", "box", "last line"]

_MARKER = re.compile(r"(?<![^\W_])answer(?P<closed>[*_`]{0,3}) ?[:：]", re.IGNORECASE)
# A mark that opens before the marker, as in "**Final answer: 5**".
_OPENER = re.compile(r"(\*{1,3}|_{1,3}|`{1,3}|[\"“]|\${1,2} ?|\\[(\[] ?)(?:[A-Za-z]+ ){0,4}$")
_PLACEHOLDER = re.compile(r'"answer: <value>"|</?(?:value|answer)>', re.IGNORECASE)
# Fences, rules and the delimiters of display maths hold no answer.
_LAYOUT = re.compile(r"(?:```|~~~)[\w+-]*|\$\$|\\[\[\]]|-{3,}|\*{2,}|_{3,}|={3,}|")
_LINE_PREFIX = re.compile(r"^(?:#{1,6}|[-*•>]) +")
_LINE_BREAK = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Answer:
    text: str
    source: Source


def final_answer(reply: str) -> Answer | None:
    """The value of the last marker that has one; else the last box; else the last line."""
    last_line = next_line = None
    for written in reversed(_LINE_BREAK.split(reply)):
        line = without_latex_wrappers(_PLACEHOLDER.sub("", written)).strip()
        if _LAYOUT.fullmatch(line):
            continue
        markers = list(_MARKER.finditer(line))
        if not markers:
            next_line = _LINE_PREFIX.sub("", line)
            last_line = last_line or next_line
        elif value := _value_after(markers[-1]) or next_line:
            return Answer(value, "marker")
    if box := without_latex_wrappers(last_box(reply) or "").strip():
        return Answer(box, "box")
    return Answer(last_line, "last line") if last_line else None


def _value_after(marker: re.Match[str]) -> str:
    """The rest of the marker's line, without the end of any emphasis that began before it."""
    line, start = marker.string, marker.start()
    value = line[marker.end() :].strip()
    opener = None if marker["closed"] else _OPENER.search(line[max(0, start - 60) : start])
    if opener:
        mark = opener[1].strip()
        closer = PAIRS.get(mark, mark)
        if value.startswith(closer):
            value = value.removeprefix(closer)
        elif value.endswith((closer, f"{closer}.")):
            value = value[: value.rindex(closer)]
    value = value.strip()
    return "" if _LAYOUT.fullmatch(value) and not value.strip("`$*\\[") else value
