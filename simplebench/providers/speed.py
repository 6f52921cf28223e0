"""Decoding speed, where it can be told."""

from collections.abc import Sequence
from typing import NamedTuple

from simplebench.records.results import ServerTimings, Usage

# No model decodes faster: such a rate is a buffer being emptied.
FASTEST_DECODING = 10_000
# Tokens that are counted but never shown, such as those that frame a tool call.
FRAMING_TOKENS = 48


class Delta(NamedTuple):
    at: float
    text: str


def server_speed(timings: ServerTimings | None) -> float | None:
    if timings and timings.decode_ms and (timings.decode_tokens or 0) > 1:
        return (timings.decode_tokens or 0) / max(timings.decode_ms, 1e-6) * 1000
    return None


def stream_speed(
    reasoning: Sequence[Delta], answer: Sequence[Delta], usage: Usage, *, hidden_reasoning: bool
) -> float | None:
    """Streamed tokens less one, over the time from the first delta to the last."""
    tokens, deltas = usage.output_tokens, [*reasoning, *answer]
    if tokens is None or (hidden_reasoning and usage.reasoning_tokens is None):
        return None
    if usage.reasoning_tokens and _size(reasoning) < 2 * usage.reasoning_tokens:
        inline = any("</think>" in delta.text for delta in answer)
        if not inline:
            # The reasoning was hidden or summarised, so only the answer was seen being decoded.
            tokens, deltas = tokens - usage.reasoning_tokens, list(answer)
    size = _size(deltas)
    # A token is at least a byte, so more tokens than that include some that were never streamed.
    if tokens < 2 or not deltas or tokens > size + FRAMING_TOKENS:
        return None
    first, last = min(deltas).at, max(deltas).at
    first_share = _size([delta for delta in deltas if delta.at == first]) / size
    held_back = first_share > 0.4 and first_share * tokens > 8
    if held_back or (last - first) * FASTEST_DECODING < tokens - 1:
        return None
    return (tokens - 1) / (last - first)


def _size(deltas: Sequence[Delta]) -> int:
    return len("".join([delta.text for delta in deltas]).encode(errors="replace"))
