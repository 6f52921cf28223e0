"""Separates the reasoning that a model wrote into its reply from the answer.

A server that has no reasoning parser for a model leaves the model's own markers in the text.
"""

import re
from typing import NamedTuple

from simplebench.records.messages import Message
from simplebench.records.special_tokens import names_tag, without_special_tokens


class Markers(NamedTuple):
    """The patterns with which one family of models marks its reasoning."""

    start: str
    end: str
    # Ends reasoning whose start was in the chat template. None means that `end` does.
    lone_end: str | None = None
    # Set where the tag is an ordinary word, which an XML answer could hold too.
    word: str = ""


_NEVER = "(?!)"
_THINK = r"(?:\w{1,12}[:|_])?(?i:think)(?:_fast|_faster)?(?::\w{1,16})?>"
_TURN = r"(?:<\|start\|>assistant ?)?"
_BODY = r"(?: ?(?:<\|constrain\|>)?\w{1,12})? ?<\|message\|>"

MARKERS = (
    # DeepSeek, Qwen, GLM; with a prefix or suffix, Seed, MiniMax, LongCat, K2 Horizon, Hunyuan.
    Markers(f"<{_THINK}", f"</{_THINK}"),
    Markers(r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    Markers("◁think▷", "◁/think▷"),  # Kimi VL
    Markers(r"<\|open\|> ?think ?<\|sep\|>", r"<\|close\|> ?think ?<\|sep\|>"),  # Kimi K3
    Markers(r"<\|channel>(?:thought)?", r"<channel\|>"),  # Gemma 4
    Markers(r"<unused94>(?:thought)?", "<unused95>"),  # MedGemma
    Markers(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    Markers(r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    Markers(r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    Markers(r"<\|plamo:begin_think:plamo\|>", r"<\|plamo:end_think:plamo\|>"),  # PLaMo
    Markers(r"\[unused16\]", r"\[unused17\]"),  # Pangu
    Markers(r"<\|content_thinking\|>", r"<\|end_message\|>", _NEVER),  # Inkling
    Markers(  # Solar Open
        r"<\|think\|>", r"<\|end\|>|(?=<\|content\|>)", r"(?:<\|begin\|>assistant)?<\|content\|>"
    ),
    Markers(  # gpt-oss
        rf"{_TURN}<\|channel\|>analysis{_BODY}",
        r"<\|end\|>|(?=<\|start\|>|<\|channel\|>)",
        rf"(?:<\|end\|>)?{_TURN}<\|channel\|>final{_BODY}",
    ),
    Markers(  # gpt-oss, from a server that drops special tokens
        r"\Aanalysis(?=[A-Z]\w*+(?! =|[(\[]))|assistantanalysis(?! to=)",
        r"(?=assistant(?:final|commentary|analysis| to=))",
        r"assistantfinal(?: json)?|assistant(?=(?:commentary|analysis) to=)",
    ),
    Markers(  # Muse
        rf"{_TURN}to=self<\|message\|>",
        r"<\|eom\|>|(?=to=[\w.-]{1,80}<\|message\|>)",
        rf"{_TURN}to=user<\|message\|>",
    ),
    Markers(r"\A/think\n", r"<\|im_end\|>\n<\|im_start\|>assistant", _NEVER),  # HyperCLOVA X
    Markers(_NEVER, r"\[BEGIN FINAL RESPONSE\]"),  # Apriel
    Markers(  # Granite 3.2
        r"\A\s{0,9}Here(?: is|'s) my thought process:(?=(?s:.*)Here(?: is|'s) my response:)",
        r"Here(?: is|'s) my response:",
        _NEVER,
    ),
    # Nova, EXAONE Deep and Reka.
    *(Markers(f"<{tag}>", f"</{tag}>", word=tag) for tag in ("thinking", "thought", "reasoning")),
)

# Compiled on first use, which most runs never reach.
_ANY_MARKER = "|".join(
    f"(?P<start_{index}>{markers.start})|(?P<end_{index}>{markers.lone_end or markers.end})"
    for index, markers in enumerate(MARKERS)
)
# Every marker holds one of these, and looking for them is far quicker than the full pattern.
_MARKER_HINT = re.compile(r"<[^\s\d=]|\[[A-Zu/]|◁|analysis|assistant|thought process|/think")

Span = tuple[int, int]


def split_reasoning(text: str, prompt: str = "") -> tuple[str, str]:
    """Return (reasoning, answer). A word tag that `prompt` asks for stays in the answer."""
    reasoning, answer = _spans(text, prompt)
    thoughts = (text[start:end].strip() for start, end in sorted(reasoning))
    return "\n".join(filter(None, thoughts)), "".join(text[start:end] for start, end in answer)


def answer_start(text: str) -> int:
    """Return the index of the first visible character outside reasoning, else the length."""
    for start, end in _spans(text)[1]:
        if visible := text[start:end].lstrip():
            return end - len(visible)
    return len(text)


def has_reasoning(text: str) -> bool:
    return bool(_spans(text)[0])


def without_inline_reasoning(message: Message, prompt: str = "") -> Message:
    """Move inline reasoning from `content` to `reasoning`, and drop stray special tokens."""
    inline, answer = split_reasoning(message.content, prompt)
    reasoning = "\n".join(filter(None, (message.reasoning, inline))) or None
    content = without_special_tokens(answer, prompt, after_reasoning=bool(reasoning))
    if content == message.content:
        return message
    raw = message.raw or (message.content if content != answer else None)
    # Only blank lines go before indented text, because a function's body may follow.
    content = re.sub(r"\A\s*\n(?=    |\t)|\A(?!    |\t)\s+", "", content)
    return message.model_copy(update={"content": content, "reasoning": reasoning, "raw": raw})


def _spans(text: str, prompt: str = "") -> tuple[list[Span], list[Span]]:
    """Locate the reasoning and the answer. Neither includes the markers."""
    if not _MARKER_HINT.search(text):
        return [], [(0, len(text))]
    reasoning: list[Span] = []
    answer: list[Span] = []
    ordinary = {markers for markers in MARKERS if markers.word and names_tag(prompt, markers.word)}
    position = kept = 0
    while found := re.compile(_ANY_MARKER).search(text, position):
        role, _, index = str(found.lastgroup).partition("_")
        markers, position = MARKERS[int(index)], found.end()
        if markers in ordinary or _is_quoted(found):
            continue
        before = text[kept : found.start()]
        if markers.word and role == "start" and before.strip():
            ordinary.add(markers)
            continue
        answer.append((kept, found.start()))
        if role == "start":
            end = re.compile(markers.end).search(text, position)
            reasoning.append((position, end.start() if end else len(text)))
            position = end.end() if end else len(text)
        elif "to=functions." not in before:  # gpt-oss may write a call and then go on
            reasoning += answer
            answer = []
        kept = position
    return reasoning, [*answer, (kept, len(text))]


def _is_quoted(marker: re.Match[str]) -> bool:
    """Tell whether the reply only mentions the marker, in quotation marks or as inline code."""
    text, (start, end) = marker.string, marker.span()
    quote = text[start - 1 : start]
    return quote in ("`", '"', "'") and text[end : end + 1] == quote != text[end + 1 : end + 2]
