"""Which of several values a finding gives as its answer, going by the words around each."""

import re
from collections.abc import Sequence
from itertools import pairwise

from simplebench.kinds.research.mentions import Mention, Value

_CUES = {
    # These speak of the value before them.
    "replaced": r"(?:replaced|superseded|succeeded|followed|overridden|contradicted) by"
    r"|(?:updated|corrected|revised|changed) to|(?:handed over|gave way) to",
    "aside": r"(?:not|\w+n't|no longer) (?:the )?(?:current|latest|newest|up[ -]to[ -]date)"
    r"|outdated|out[ -]of[ -]date|obsolete|stale|old(?:er|est)?|earlier|earliest|prior"
    r"|previous(?:ly)?|former(?:ly)?|ex|once|original(?:ly)?|historical(?:ly)?|used to|no longer"
    r"|until|before|predecessor|successor (?:to|of)|(?:supersed|replac|succeed|overrid)\w*"
    r"|(?:up|down|over|rose|risen|grew|grown|fell|fallen|moved|changed|updated|\w+creased) from"
    r"|not|\w+n't|rather than|instead of|wrong|incorrect|different|separate|unrelated"
    r"|plan(?:s|ned)?|target|goal|hopes?|forecast|propos\w+|candidate|appli(?:ed|cant)|future",
    "past": r"was|were|had|said|gave|listed",
    "current": r"now(?:adays)?|current(?:ly)?|present(?:ly)?|today|latest|new(?:er|est)?|recent"
    r"|updated|up[ -]to[ -]date|actual(?:ly)?",
    "turn": r"to(?= ?\0)",
    "stop": r"[;()—–]|\.(?!\w)|,(?! (?:which|who))| - |but|and|while|whereas|(?:al)?though",
}
_TOKEN = re.compile(
    r"(?P<value>\0)|"
    + "|".join(
        rf"(?P<{kind}>(?:(?<!\w)|(?=\W))(?:{cue})(?:(?!\w)|(?<=\W)))" for kind, cue in _CUES.items()
    )
)
_WEIGHTS = {"aside": -4, "past": -2, "current": 4}
_LIST_GAP = re.compile(r"[ ,]*(?:\w+[ ,]+)?(?:and|n?or) +")
_HEDGE_GAP = re.compile(r"[ ,(]*(?:\w+[ ,(]+)?(?:or(?: \w+)?|maybe|perhaps|possibly|/)[ ,]*")

# The kinds of its cues and the positions of its mentions, in order.
_Clause = list[str | int]


def weights(text: str, mentions: Sequence[Mention], old_years: Sequence[int]) -> dict[Value, int]:
    """Below 0 for a value that is set aside, above 0 for one called current, else 0."""
    edges = [0, *(edge for one in mentions for edge in (one.start, one.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    masked = "\0".join(gap.replace("\0", " ") for gap in gaps)
    # As in "the older page (3,275)", where the brackets begin no clause.
    masked = re.sub(r"\( *\0 *\)", " \0;", masked)
    for year in old_years:
        masked = masked.replace(str(year), "outdated")
    marks: list[set[int]] = [set() for _ in mentions]
    latest = 0
    for clause in _clauses(masked):
        if values := [part for part in clause if isinstance(part, int)]:
            _mark_within(clause, marks)
            latest = values[-1]
            continue
        # A clause without a value speaks of the last one named, and less surely.
        if marks:
            marks[latest] |= {_WEIGHTS[cue] // 4 for cue in ("aside", "current") if cue in clause}
    for at in range(1, len(mentions)):
        if not marks[at] and _LIST_GAP.fullmatch(gaps[at][:40]):
            marks[at] = marks[at - 1]
    by_value: dict[Value, set[int]] = {}
    for mention, own in zip(mentions, marks, strict=True):
        by_value.setdefault(mention.value, set()).update(own)
    return {value: min(own | {0}) + max(own | {0}) for value, own in by_value.items()}


def hedged(text: str, mentions: Sequence[Mention], value: Value) -> bool:
    """Whether `value` is offered as one of two alternatives."""
    # The other may be an invented name, which no mention shows.
    if isinstance(value, str) and any(
        text.startswith((" or ", ", or "), one.end) or text.endswith(" or ", 0, one.start)
        for one in mentions
        if one.value == value
    ):
        return True
    return any(
        one.value != other.value
        and value in (one.value, other.value)
        and _HEDGE_GAP.fullmatch(text[one.end : other.start][:40])
        for one, other in pairwise(mentions)
    )


def _clauses(masked: str) -> list[_Clause]:
    clauses: list[_Clause] = [[]]
    seen = 0
    for token in _TOKEN.finditer(masked):
        if token.lastgroup == "stop":
            clauses.append([])
        elif token.lastgroup == "value":
            clauses[-1].append(seen)
            seen += 1
        else:
            clauses[-1].append(token.lastgroup or "")
    return clauses


def _mark_within(clause: _Clause, marks: list[set[int]]) -> None:
    """A cue speaks of the values after it, up to a cue of the other sense; else of the last."""
    before: int | None = None
    cues: set[int] = set()
    spent = False
    for part in [*clause, "turn"]:
        if isinstance(part, int):
            marks[part] |= cues
            before, spent = part, True
            continue
        weight = _WEIGHTS.get(part, 0)
        if spent or (cues and min(cues) * weight <= 0):
            if not spent and before is not None:
                marks[before] |= cues
            cues = set()
        spent = False
        if weight:
            cues.add(weight)
        elif part == "replaced" and before is not None:
            marks[before].add(_WEIGHTS["aside"])
