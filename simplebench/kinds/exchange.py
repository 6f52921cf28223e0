"""An exchange is the conversation with a model in which one item is run."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from simplebench.kinds.grade import Grade
from simplebench.kinds.templates import prompt_of
from simplebench.providers.prompt_tools import with_written_calls
from simplebench.providers.unparsed_calls import holds_call
from simplebench.records.items.base import PromptedItem
from simplebench.records.messages import Message, Request, ToolCall, ToolSpec
from simplebench.records.reasoning import has_reasoning, without_inline_reasoning
from simplebench.records.results import UNPARSED_CALL
from simplebench.records.settings import Sampling
from simplebench.sandbox.base import Sandbox

Ask = Callable[[Request], Awaitable[Message]]

CUT_OFF_REASONS = {
    "length": "The reply ran into the token limit.",
    "context": "The exchange ran into the end of the model's context.",
    "repetition": "The reply was stopped for repeating itself.",
}


class Decided(Exception):
    """Raised when a reply ends the item before grading, for example by being truncated."""

    def __init__(self, grade: Grade) -> None:
        super().__init__(grade.reason)
        self.grade = grade


class MalformedCall(Decided):
    """The model wrote a tool call that cannot be parsed."""


@dataclass
class Exchange:
    """Graders reach a model only through this class, so saved replies can be graded again."""

    ask_model: Ask
    sandbox: Sandbox | None = None
    settings: Sampling = field(default_factory=Sampling)
    # For coding items. By default the limit grows with the size of the project.
    turn_limit: int | None = None
    messages: list[Message] = field(default_factory=list)
    # Graders fill these in as they go, so that they are saved even if a reply ends the item early.
    expected: Any = None
    details: dict[str, Any] = field(default_factory=dict)
    # The item's own schema for its replies.
    _item_schema: dict[str, Any] | None = field(default=None, init=False)

    def schema_for(self, item: PromptedItem) -> dict[str, Any] | None:
        return self._schema_in_force(item.response_schema)

    def _schema_in_force(self, own: dict[str, Any] | None) -> dict[str, Any] | None:
        chosen = self.settings.response_schema
        return chosen.definition if chosen else own

    def begin(self, prompt: str, system: str | None = None) -> None:
        self._open([Message(role="user", content=prompt)], system)

    def begin_item(self, item: PromptedItem, suffix: str = "") -> None:
        """Start with the item's turns, with `suffix` after the last."""
        turns, images = list(item.messages), item.images
        text = prompt_of(item, self.settings.prompt)
        if not text and (suffix or images) and turns and turns[-1].role == "user":
            last = turns.pop()
            text, images = last.content, last.images + images
        if text or suffix or images:
            text = "\n\n".join(filter(None, (text, suffix)))
            turns.append(Message(role="user", content=text, images=images))
        self._item_schema = item.response_schema
        self._open(turns, item.system)

    def _open(self, turns: list[Message], *systems: str | None) -> None:
        # System prompts are joined, because many chat templates drop a second.
        own = [turn.content for turn in turns if turn.role == "system"]
        if system := "\n\n".join(filter(None, (self.settings.system, *systems, *own))):
            self.messages.append(Message(role="system", content=system))
        self.messages += [turn for turn in turns if turn.role != "system"]

    def say(self, text: str) -> None:
        self.messages.append(Message(role="user", content=text))

    def answer_call(self, call: ToolCall, result: str) -> None:
        """Every call of a reply must be answered before the model is asked again."""
        self.messages.append(
            Message(role="tool", content=result, tool_call_id=call.id, tool_name=call.name)
        )

    async def ask(self, tools: Sequence[ToolSpec] = ()) -> Message:
        """Return the next reply without its reasoning. Raise Decided if it cannot be graded."""
        request = Request(self.messages, tools, schema=self._schema_in_force(self._item_schema))
        reply = self._without_reasoning(await self.ask_model(request), tools)
        self.messages.append(reply)
        if reply.finish in CUT_OFF_REASONS:
            reason = CUT_OFF_REASONS[reply.finish]
            raise Decided(Grade("truncated", reason, details={"limit": reply.finish}))
        if reply.finish == "content_filter":
            raise Decided(Grade("fail", "A content filter blocked the reply."))
        for call in reply.tool_calls:
            if call.arguments is None:
                reason = "Malformed call: it cannot be parsed as a name with JSON arguments."
                details = {"fault": "malformed call", "format_failure": True}
                raise MalformedCall(Grade("fail", reason, None, call.raw, details))
        if tools and not reply.tool_calls:
            has_called = any(turn.finish and turn.tool_calls for turn in self.messages)
            if holds_call(reply.content, tools, may_recount=has_called):
                reason = "Unparsed call: the model wrote a tool call as text, so it was not run."
                raise Decided(Grade.of(False, reason, fault=UNPARSED_CALL, format_failure=True))
        return reply

    def _without_reasoning(self, reply: Message, tools: Sequence[ToolSpec]) -> Message:
        if reply.raw and reply.tool_calls and has_reasoning(reply.content):
            # An older release saved this reply, and may have taken calls from its reasoning.
            text_only: dict[str, Any] = {"content": reply.raw, "raw": None, "tool_calls": []}
            written = reply.model_copy(update=text_only)
            reply = with_written_calls(written, tools, len(self.messages))
        prompts = (turn.content for turn in self.messages if turn.role in ("system", "user"))
        return without_inline_reasoning(reply, "\n".join(prompts))
