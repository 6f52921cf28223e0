"""Reads server-sent events, and what a reply's headers say about caches and routes."""

import codecs
import contextlib
import json
from collections.abc import Mapping
from typing import Any, Protocol

from pydantic_core import from_json

from simplebench.providers import limits
from simplebench.providers.assembly import MALFORMED, Assembly
from simplebench.providers.faults import Transient
from simplebench.providers.http import too_large
from simplebench.providers.refusals import cut_short, one_line, refusal
from simplebench.providers.storable import amount

CACHE_STATUS = ("x-openrouter-cache-status", "cf-aig-cache-status", "helicone-cache")
LITELLM_ROUTE = ("model-id", "attempted-retries", "attempted-fallbacks")


def _parsed(data: bytes) -> Any:
    try:
        return from_json(data)
    except ValueError:
        # The quicker parser refuses half a character, which a token can be.
        return json.loads(data.decode(errors="replace"))


class PayloadReader(Protocol):
    """Reads the JSON of each event, in one of the two wire formats."""

    ended: bool

    def read(self, payload: dict[str, Any], /) -> None: ...


class EventReader:
    def __init__(self, reply: Assembly, payloads: PayloadReader, *, thinking: bool = False) -> None:
        self._reply = reply
        self._payloads = payloads
        self._thinking = thinking
        # An event's data that is not yet whole, and a body that holds no events.
        self._data = bytearray()
        self._other = bytearray()
        self._is_error = False
        self._has_events = False

    def begin(self, headers: Mapping[str, str]) -> None:
        reply = self._reply
        for name in LITELLM_ROUTE:
            if value := headers.get(f"x-litellm-{name}"):
                reply.route[f"x-litellm-{name}"] = one_line(value)
                # The proxy's own failed tries are hidden in this request's time.
                reply.timed &= name == "model-id" or value == "0"
        statuses = [headers.get(name, "").upper() for name in CACHE_STATUS]
        if "HIT" in statuses or headers.get("x-litellm-cache-key"):
            reply.route["cache"] = "hit"
            reply.timed = False
        # A stream's headers go out before its cost is known, and then say 0.
        cost = headers.get("x-litellm-response-cost", "")
        if cost.replace(".", "", 1).isdecimal():
            reply.cost_usd = amount(float(cost)) or None

    def read_line(self, line: bytes) -> bool:
        if not (line or self._data):
            return False  # every other line is the blank one after an event that has been read
        field, _, value = line.removeprefix(codecs.BOM_UTF8).partition(b":")
        if field == b"data":
            self._has_events = True
            if value.strip() == b"[DONE]":
                return self._done()
            self._read_data(value)
        elif not line.strip():
            self._flush()
        elif field == b"event":
            self._is_error = value.strip() == b"error"
        elif field == b"error":
            raise refusal(None, value.decode(errors="replace"))
        elif field not in (b"", b"id", b"retry"):
            self._other += line
        if len(self._data) + len(self._other) > limits.MAX_EVENT_BYTES:
            raise too_large()
        return self._payloads.ended and self._done()

    def _read_data(self, value: bytes) -> None:
        if self._data or self._is_error:
            self._data += b"\n" + value
            return
        try:
            chunk = _parsed(value)
        except ValueError:
            # An event's data may go on in the next line.
            self._data += value.strip()
        else:
            self._payloads.read(chunk)

    def _flush(self) -> None:
        if self._data:
            text = self._data.decode(errors="replace")
            if self._is_error:
                # The reader knows its wire's error codes.
                with contextlib.suppress(*MALFORMED):
                    self._payloads.read(json.loads(text))
                raise refusal(None, text)
            self._data.clear()
            self._payloads.read(json.loads(text))

    def _done(self) -> bool:
        self._flush()
        reply = self._reply
        if self._other:
            self._read_other()
        # A gateway may add the marker to a stream that broke behind it.
        if reply.finish is None and reply.usage.output_tokens is None:
            raise cut_short()
        reply.hidden_reasoning |= self._thinking and not reply.has_reasoning
        return True

    def _read_other(self) -> None:
        text = self._other.decode(errors="replace")
        if not text.lstrip().startswith("{"):
            raise Transient(f"The server sent something other than a reply: {one_line(text)}")
        self._payloads.read(json.loads(text))

    def end_without_marker(self) -> None:
        if self._is_error:
            self._flush()
        if self._other:
            self._read_other()
        if self._has_events or self._reply.finish is None:
            raise cut_short()
        # The server ignored `stream`, and sent the reply in one piece.
        self._reply.streamed = False
