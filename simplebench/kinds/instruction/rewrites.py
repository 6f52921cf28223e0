"""Asks for a text to be rewritten, and compares the reply's words with the right ones."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from simplebench.kinds.exchange import Exchange
from simplebench.kinds.grade import Grade, quoted, shortened
from simplebench.kinds.words import listed
from simplebench.records.markup import folded

_TAGGED = re.compile(r"<text>((?:(?!<text>).)*?)</text>", re.DOTALL | re.IGNORECASE)
_LEAD_IN = re.compile(r"\A[^:\n]*:[*_]*\s*")
_LIST_NUMBER = re.compile(r"^ *\d{1,2}[.)] ", re.MULTILINE)


def rewritten_text(reply: str, is_one_line: bool) -> str:
    """Return what the last tags or fence hold, or else the reply without a lead-in."""
    marked = _TAGGED.findall(reply) or re.split(r"```\w*", reply)[1::2]
    text = marked[-1].strip() if marked else _LEAD_IN.sub("", reply.strip())
    return text.partition("\n")[0] if is_one_line else text


def _words(text: str) -> list[str]:
    """Case, punctuation and layout do not count."""
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", _LIST_NUMBER.sub("", folded(text)))
    return re.findall(r"\d+(?:-\d+)*|[^\W\d_]+", plain)


@dataclass(frozen=True)
class Rewrite:
    prompt: str
    original: str
    expected: str

    async def play(self, exchange: Exchange) -> Grade:
        exchange.expected = self.expected
        exchange.begin(self.prompt)
        text = rewritten_text((await exchange.ask()).content, "\n" not in self.expected)
        return self.grade(text)

    def grade(self, text: str) -> Grade:
        given, wanted, extracted = _words(text), _words(self.expected), shortened(text, 4000)
        if given == wanted:
            return Grade.of(True, "The text keeps every rule and fact.", self.expected, extracted)
        if not given:
            reason = "The reply holds no text."
            return Grade.of(False, reason, self.expected, extracted, format_failure=True)
        if given == _words(self.original):
            return Grade.of(False, "The reply copies the text unchanged.", self.expected, extracted)
        pairs = enumerate(zip([*given, ""], [*wanted, ""], strict=False))
        start = max(0, next(index for index, (one, other) in pairs if one != other) - 2)
        found, right = (quoted(" ".join(words[start : start + 6])) for words in (given, wanted))
        reason = f"The text has {found} where the rules give {right}."
        return Grade.of(False, reason, self.expected, extracted)


@dataclass(frozen=True)
class Digest(Rewrite):
    """Any few sentences that name every client pass. `expected` holds one such choice."""

    # The clients of each sentence, by its town, which no other sentence has as its own.
    clients: dict[str, list[str]]
    limit: int
    # Gives the right text for the sentences of some towns.
    styled: Callable[[list[str]], str]

    def grade(self, text: str) -> Grade:
        words = _words(text)
        kept = [town for town in self.clients if town.lower() in words]
        named = {client for town in kept for client in self.clients[town]}
        missing = sorted({client for some in self.clients.values() for client in some} - named)
        if not kept or words == _words(self.original):
            return super().grade(text)
        if len(kept) > self.limit:
            reason = f"The text names {len(kept)} towns, but may keep only {self.limit} sentences."
        elif missing:
            reason = f"The text keeps no sentence that names {listed(missing, 'or')}."
        else:
            return Rewrite(self.prompt, self.original, self.styled(kept)).grade(text)
        return Grade.of(False, reason, self.expected, shortened(text, 4000))
