"""Builds a Reply from the deltas of one stream and the times at which they arrived."""

import json
import time
from dataclasses import dataclass, field
from typing import Any

from simplebench.providers import limits
from simplebench.providers.base import Reply
from simplebench.providers.faults import ContextExceeded, ProviderError, Transient
from simplebench.providers.logprobs import TOKENS_KEPT, read_choice
from simplebench.providers.refusals import ModelCaused, classify
from simplebench.providers.speed import Delta, stream_speed
from simplebench.providers.storable import call_id, clean_text, objects, tool_call
from simplebench.records.messages import Finish, Message, Request, ToolCall
from simplebench.records.reasoning import answer_start, has_reasoning
from simplebench.records.results import Attempt, ServerTimings, TokenChoice, Usage

# What reading an event of the wrong shape raises.
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)


@dataclass
class PartialCall:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    deltas: list[Delta] = field(default_factory=list)


class Assembly:
    """Create one just before sending. When bytes arrive, set `now` and add their deltas."""

    def __init__(
        self, request: Request, *, context: int | None = None, max_tokens: int | None = None
    ) -> None:
        self._request = request
        self._turns = len(request.messages)
        self._context, self.max_tokens = context, max_tokens
        self._text: list[Delta] = []
        self._reasoning: list[Delta] = []
        self._logprobs: list[TokenChoice] = []
        self._deltas = 0
        self.size = 0
        self.calls: list[PartialCall] = []
        self.finish: Finish | None = None
        self.usage = Usage()
        self.server: ServerTimings | None = None
        self.cost_usd: float | None = None
        self.route: dict[str, str] = {}
        self.provider_state: dict[str, Any] = {}
        self.started = False
        self.streamed = True
        # False if the elapsed time is not that of one generation, as after a cache hit.
        self.timed = True
        self.hidden_reasoning = False
        # The server's words, where it reported something that the model did as an error.
        self._error: str | None = None
        self.start_clock()

    def start_clock(self) -> None:
        self._sent_at = time.time()
        self._start = self.now = time.perf_counter()

    def add_text(self, text: str | None) -> None:
        self._add(self._text, text)

    def add_reasoning(self, text: str | None) -> None:
        self._add(self._reasoning, text)

    def add_logprobs(self, entries: Any) -> None:
        if entries and (room := TOKENS_KEPT - len(self._logprobs)):
            self._logprobs += map(read_choice, objects(entries)[:room])

    def open_call(self, call_id: str | None = None) -> PartialCall:
        self.calls.append(PartialCall(str(call_id or "")))
        return self.calls[-1]

    def add_to_call(self, call: PartialCall, name: str | None, arguments: Any) -> None:
        """`arguments` is a piece of JSON text, or the whole value."""
        if arguments is not None and not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        self._add(call.deltas, (name or "") + (arguments or ""))
        call.name += name or ""
        if arguments:
            call.arguments.append(arguments)

    def _add(self, deltas: list[Delta], text: str | None) -> None:
        if text:
            if not isinstance(text, str):
                raise TypeError("a delta is not text")
            deltas.append(Delta(self.now, text))
            self.size += len(text)
            self._deltas += 1

    @property
    def has_reasoning(self) -> bool:
        return bool(self._reasoning)

    @property
    def endless(self) -> bool:
        """Whether to stop reading: the reply is far past its token limit, or past any sane size."""
        limit = self.max_tokens
        past_limit = limit is not None and (
            self._deltas > limit * limits.DELTAS_PER_TOKEN > 0
            and self.size > limit * limits.CHARACTERS_PER_TOKEN
        )
        return (
            past_limit
            or self.size > limits.MAX_REPLY_CHARACTERS
            or self._deltas > limits.MAX_REPLY_DELTAS
            or len(self.calls) > limits.MAX_TOOL_CALLS
        )

    def ends_in_loop(self) -> bool:
        tail = _joined((self._text or self._reasoning)[-100:])[-2000:]
        if len(tail) - len(tail.rstrip()) >= 25:
            return True
        tail = "".join(tail.split())
        return any(tail.endswith(tail[-size:] * 25) for size in range(1, len(tail) // 25 + 1))

    def settle(self, fault: ProviderError) -> Reply:
        """Returns a reply if the model caused the error. Otherwise raises it with its usage."""
        if fault.response:
            fault = classify(fault.response, self._request)
        if isinstance(fault, ContextExceeded) and self.size:
            fault = ModelCaused(str(fault), "context")  # the prompt fitted; the reply did not
        if not isinstance(fault, ModelCaused):
            # Some servers send no headers before the first token, so it may have been at work.
            unanswered = type(fault) is Transient and fault.status in (None, 408, 504)
            fault.started = self.started or unanswered
            fault.usage = None if self.usage == Usage() else self.usage
            fault.cost_usd = self.cost_usd
            raise fault
        self.now = time.perf_counter()
        self.finish, self._error = fault.finish, str(fault) or None
        self.timed = self.timed and self.size > 0
        if fault.finish == "tool_calls":
            self.open_call().arguments.append(str(fault))
        return self.reply()

    def reply(self) -> Reply:
        text, calls = _joined(self._text), self._tool_calls()
        finish = self._finish(bool(calls))
        if self._reasoning and self.usage.reasoning_tokens == 0:
            self.usage.reasoning_tokens = None  # the zero stands in for a count that it lacks
        message = Message(
            role="assistant",
            content=clean_text(text),
            reasoning=clean_text(_joined(self._reasoning)) or None,
            tool_calls=calls,
            finish=finish,
            # Providers want this back only in tool loops, and it can be large.
            provider_state=self.provider_state if calls or self._request.tools else {},
        )
        attempt = Attempt(
            error=self._error,
            sent_at=self._sent_at,
            finish_reason=finish,
            usage=self.usage,
            cost_usd=self.cost_usd,
            route=self.route,
            logprobs=self._logprobs,
            **(self._timings(text) if self.timed else {}),
        )
        return Reply(message, attempt)

    def _tool_calls(self) -> list[ToolCall]:
        calls: dict[str, ToolCall] = {}
        for position, call in enumerate(self.calls):
            unique = call.id if call.id and call.id not in calls else call_id(self._turns, position)
            calls[unique] = tool_call(unique, call.name, "".join(call.arguments))
        return list(calls.values())

    def _finish(self, has_calls: bool) -> Finish:
        if self.endless:
            return "repetition" if self.ends_in_loop() else "length"
        if self.finish == "length" and self._context and self.usage.output_tokens:
            used = (self.usage.input_tokens or 0) + self.usage.output_tokens
            at_limit = self.max_tokens and self.usage.output_tokens >= self.max_tokens
            # Servers stop a token or two short of the end.
            return "context" if used >= self._context - 4 and not at_limit else "length"
        if self.finish in (None, "stop", "tool_calls"):
            return "tool_calls" if has_calls else "stop"
        return self.finish

    def _timings(self, text: str) -> dict[str, Any]:
        calls = [call.deltas for call in self.calls if call.deltas]
        speed = self.server.decoding_speed(self.usage) if self.server else None
        method = "server"
        if speed is None:
            hidden = self.hidden_reasoning and not has_reasoning(text)
            speed = stream_speed(
                self._reasoning, self._text, calls, self.usage, hidden_reasoning=hidden
            )
            method = "stream"
        first_call = [deltas[0] for deltas in calls]
        return {
            "ttft_ms": self._first_ms(self._reasoning[:1] + self._text[:1] + first_call),
            "time_to_answer_ms": self._first_ms(self._first_of_answer(text) + first_call),
            "latency_ms": (self.now - self._start) * 1000,
            "tokens_per_second": speed,
            "speed_method": method if speed else None,
            "server": self.server,
        }

    def _first_ms(self, deltas: list[Delta]) -> float | None:
        return (min(deltas).at - self._start) * 1000 if deltas and self.streamed else None

    def _first_of_answer(self, text: str) -> list[Delta]:
        if not self._reasoning and not has_reasoning(text):
            return self._text[:1]
        remaining = answer_start(text)
        for delta in self._text:
            remaining -= len(delta.text)
            if remaining < 0:
                return [delta]
        return []


def _joined(deltas: list[Delta]) -> str:
    return "".join([delta.text for delta in deltas])
