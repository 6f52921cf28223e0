"""Replies that break no prohibition only because they say nothing."""

import unicodedata

from simplebench.kinds.instruction.checkers import ifeval, text
from simplebench.kinds.instruction.vocabulary import FORMATS, Check

_FEWEST_WORDS_OF_A_LOOP = 6


def lack_of_substance(reply: str, prompt: str, checks: list[Check]) -> str | None:
    """Why the reply is no attempt at the task, or None."""
    if not reply.strip():
        return "is empty"
    names = {check.name for check in checks}
    # A format decides for itself what is enough, and IFEval's verdicts must stay IFEval's.
    if names & FORMATS.keys() or names <= ifeval.CHECKERS.keys():
        return None
    words = text.words(reply.casefold())
    if not words:
        has_emoji = any(unicodedata.category(character) == "So" for character in reply)
        return None if has_emoji else "has no words"
    if words == text.words(prompt.casefold()):
        return "only repeats the prompt"
    demanded = {
        word
        for check in checks
        if check.name == "uses_word"
        for word in text.words(check.parameter["word"].casefold())
    }
    own = [word for word in words if word not in demanded]
    if len(own) >= _FEWEST_WORDS_OF_A_LOOP and len(set(own)) ** 2 < len(own):
        return "only repeats a few words"
    return None
