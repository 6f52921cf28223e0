"""The messages of an exchange, in one form for every provider."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import Field

from simplebench.records.base import Record, is_empty
from simplebench.records.images import Image

# `length`: the token limit. `context`: the context filled up. `repetition`: stopped for looping.
Finish = Literal["stop", "tool_calls", "length", "context", "repetition", "content_filter"]
CUT_OFF: tuple[Finish, ...] = ("length", "context", "repetition")


class ToolSpec(Record):
    name: str
    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=lambda: {"type": "object", "properties": {}})


class ToolCall(Record):
    """A call that the model made. One that cannot be parsed has no `arguments`, only `raw`."""

    id: str = ""
    name: str
    arguments: dict[str, Any] | None
    raw: str | None = Field(default=None, exclude_if=is_empty)


class Message(Record):
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    # Of a user's turn. They are sent before its text.
    images: list[Image] = Field(default_factory=list, exclude_if=is_empty)

    # Of a model's reply.
    reasoning: str | None = Field(default=None, exclude_if=is_empty)
    tool_calls: list[ToolCall] = Field(default_factory=list, exclude_if=is_empty)
    finish: Finish | None = Field(default=None, exclude_if=is_empty)
    # The text as the model wrote it, where calls or special tokens were taken out of it.
    raw: str | None = Field(default=None, exclude_if=is_empty)
    # What a provider wants back unchanged in the next turn, such as a reasoning signature.
    provider_state: dict[str, Any] = Field(default_factory=dict, exclude_if=is_empty)

    # Of a tool's result.
    tool_call_id: str | None = Field(default=None, exclude_if=is_empty)
    tool_name: str | None = Field(default=None, exclude_if=is_empty)


def images_in(messages: Iterable[Message]) -> list[Image]:
    return [image for message in messages for image in message.images]


class Request(NamedTuple):
    """Everything that one turn asks of a model. It goes from a kind to a provider as it is."""

    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    # Switch the prompt cache off for this request, where the provider allows.
    fresh: bool = False
    # Replaces the settings' limit for this request, where a cost cap leaves less.
    max_tokens: int | None = None
    # Write on until `max_tokens`, where the provider allows.
    ignore_eos: bool = False
    # A JSON Schema, to which the provider must hold the reply.
    schema: dict[str, Any] | None = None

    @property
    def images(self) -> list[Image]:
        return images_in(self.messages)
