"""Compares a text answer with an expected one."""

import re
import unicodedata

from simplebench.kinds.answer.markup import PAIRS, layers, without_latex_wrappers

# In an expected value these belong to the answer: `__init__`, `<div>`, `$x$`.
_EXPECTED_PAIRS = {opener: closer for opener, closer in PAIRS.items() if opener[0] not in "_<$\\"}
_LIST_JOINT = re.compile(r"(, and |, ?| and )")
_STRAIGHT = str.maketrans("‘’“”\u00a0\u202f\u2011", "''\"\"  -")


def folded(text: str) -> str:
    """Without the differences that a reader does not see, and without case."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.casefold()).translate(_STRAIGHT)


def same_text(answer: str, expected: str) -> bool:
    *_, bare = layers(without_latex_wrappers(expected), _EXPECTED_PAIRS)
    wanted = folded(bare)
    if wanted in map(folded, layers(answer)):
        return True
    # Each entry of a list may have marks of its own, as in `**Ada**, **Zoe**`.
    parts = _LIST_JOINT.split(answer, maxsplit=len(bare))
    parts[::2] = [[*layers(entry)][-1] for entry in parts[::2]]
    return wanted == folded("".join(parts))
