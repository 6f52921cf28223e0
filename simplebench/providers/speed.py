"""Works out decoding speed, and gives None where the figure could be wrong."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from simplebench.records.results import Usage

# No model decodes faster: such a rate is a buffer being emptied.
FASTEST_DECODING = 10_000
# A proxy may cut a finished tool call into pieces, which then arrive within this many seconds.
CALL_BURST_SECONDS = 0.05
# Servers count some tokens that they never stream: the end of the reply, and the markers around
# reasoning and tool calls.
END_TOKENS, REASONING_MARKERS, CALL_MARKERS = 3, 12, 48

# One word or one run of punctuation. Scripts without spaces have far shorter tokens.
_ONE_TOKEN = re.compile(
    r"\s*+(?:[^\w\s]?(?:(?!\d{4})[^\W\u0e00-\U0010ffff]{1,12}|\w{1,3})|[^\w\s]{1,6})?\s*"
)
# Tokenizers seldom split text more finely than this.
_SMALL_TOKEN = re.compile(r"[A-Za-z]{1,4}|\S|\n| {2,4}|\t")


class Delta(NamedTuple):
    at: float
    text: str


def stream_speed(
    reasoning: Sequence[Delta],
    text: Sequence[Delta],
    calls: Sequence[Sequence[Delta]],
    usage: Usage,
    *,
    hidden_reasoning: bool,
) -> float | None:
    """The tokens that arrived after the first delta, over the time from it to the last."""
    tokens, prose = usage.output_tokens, [*reasoning, *text]
    if tokens is None or (hidden_reasoning and usage.reasoning_tokens is None):
        return None
    thinks_aloud = bool(reasoning) or any("</think>" in delta.text for delta in text)
    if usage.reasoning_tokens and (reasoning or not thinks_aloud):
        shown = sum(_token_capacities(reasoning)[0])
        if hidden_reasoning or not shown or usage.reasoning_tokens > _with_slack(shown):
            # The reasoning was hidden or summarised, so only the answer was seen being decoded.
            tokens, prose = tokens - usage.reasoning_tokens, list(text)
    deltas = [*prose, *(delta for call in calls for delta in call)]
    if tokens < 2 or not deltas or all(delta.at == deltas[0].at for delta in deltas):
        return None
    if not prose and all(call[-1].at - call[0].at < CALL_BURST_SECONDS for call in calls):
        return None

    capacities, token_by_token = _token_capacities(deltas)
    capacity = sum(capacities)
    markers = REASONING_MARKERS * (thinks_aloud or bool(usage.reasoning_tokens))
    markers += CALL_MARKERS * len(calls)
    # Markers can be told from text only where each delta is one token.
    if tokens > _with_slack(capacity) + markers * token_by_token:
        return None  # the count includes tokens that were never streamed
    if calls and tokens > _with_slack(capacity):
        # A call's markers take time but are not seen, so time the longest stretch without any.
        before_calls = [delta for delta in prose if delta.at < calls[0][0].at]
        streamed = [call[1:] for call in calls if call[-1].at - call[0].at >= CALL_BURST_SECONDS]
        stretch = max([before_calls, *streamed], key=len)
        capacities, token_by_token = _token_capacities(stretch)
        return _rate(stretch, capacities, sum(capacities)) if stretch and token_by_token else None
    return _rate(deltas, capacities, min(tokens, capacity))


def _rate(deltas: Sequence[Delta], capacities: Sequence[int], tokens: int) -> float | None:
    # The tokens of the first delta were decoded before the clock started.
    first, last = min(deltas).at, max(deltas).at
    at_first = [size for size, delta in zip(capacities, deltas, strict=True) if delta.at == first]
    first_share = sum(at_first) / sum(capacities)
    timed_tokens = tokens * (1 - first_share)
    held_back = first_share > 0.4 and first_share * tokens > 8
    if held_back or first == last or (last - first) * FASTEST_DECODING < timed_tokens:
        return None
    return timed_tokens / (last - first)


def _with_slack(tokens: int) -> float:
    return tokens * 1.05 + END_TOKENS


def _token_capacities(deltas: Sequence[Delta]) -> tuple[list[int], bool]:
    """The most tokens that each delta is likely to hold, and whether nearly all hold just one."""
    single = [_ONE_TOKEN.fullmatch(delta.text) is not None for delta in deltas]
    token_by_token = sum(single) >= 0.8 * len(deltas)
    capacities = [
        1 if token_by_token and is_single else len(_SMALL_TOKEN.findall(delta.text)) or 1
        for delta, is_single in zip(deltas, single, strict=True)
    ]
    return capacities, token_by_token
