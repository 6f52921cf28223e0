"""Tools for a model that has none of its own: described in the prompt, parsed from the reply."""

import json
from collections.abc import Sequence

from simplebench.providers.base import Provider, Reply
from simplebench.providers.checks import refuse_schema_with_tools
from simplebench.providers.written_calls import parse_calls
from simplebench.records.messages import Message, Request, ToolSpec
from simplebench.records.reasoning import without_inline_reasoning

INSTRUCTIONS = """You can call these tools:
{tools}

To call a tool, reply with one line for each call, in exactly this form:
<tool_call>{{"name": "TOOL NAME", "arguments": {{"ARGUMENT": "VALUE"}}}}</tool_call>
Then stop and wait for the results. If you need no tool, answer in plain text."""


async def chat_with_prompted_tools(provider: Provider, request: Request) -> Reply:
    refuse_schema_with_tools(request)
    turns = plain_turns(request.messages, request.tools)
    reply = await provider.chat(request._replace(messages=turns, tools=()))
    if not request.tools or reply.message.tool_calls:
        return reply
    message = with_written_calls(reply.message, request.tools, len(request.messages))
    return Reply(message, reply.attempt.model_copy(update={"finish_reason": message.finish}))


def with_written_calls(written: Message, tools: Sequence[ToolSpec], turns: int) -> Message:
    """Moves the calls in a reply's text to `tool_calls`. A call in its reasoning is not one."""
    message = without_inline_reasoning(written)
    text, calls = parse_calls(message.content, tools, turns)
    if not calls:
        return written
    finish = "tool_calls" if message.finish == "stop" else message.finish
    parsed = {"content": text, "tool_calls": calls, "raw": written.content, "finish": finish}
    return message.model_copy(update=parsed)


def plain_turns(messages: Sequence[Message], tools: Sequence[ToolSpec]) -> list[Message]:
    """The exchange with only system, user and assistant turns, in strict alternation."""
    turns: list[Message] = []
    for message in messages:
        role = "user" if message.role == "tool" else message.role
        if turns and turns[-1].role == role:
            turns[-1].content += f"\n\n{_as_text(message)}"
            turns[-1].images += message.images
        else:
            turns.append(Message(role=role, content=_as_text(message), images=message.images))
    if tools:
        instructions = INSTRUCTIONS.format(tools="\n".join(map(_describe, tools)))
        if turns and turns[0].role == "system":
            turns[0].content += f"\n\n{instructions}"
        else:
            turns.insert(0, Message(role="system", content=instructions))
    return turns


def _as_text(message: Message) -> str:
    if message.role == "tool":
        return f"Result of {message.tool_name or 'the call'}:\n{message.content}"
    calls = [
        json.dumps({"name": call.name, "arguments": call.arguments}, ensure_ascii=False)
        for call in message.tool_calls
    ]
    lines = [message.content, *(f"<tool_call>{call}</tool_call>" for call in calls)]
    return "\n".join(filter(None, lines))


def _describe(tool: ToolSpec) -> str:
    """A signature where that says everything, because a JSON schema is twice as long."""
    schema = tool.parameters
    if schema.keys() - {"type", "properties", "required", "additionalProperties"}:
        return f"- {tool.name}: {tool.description} Arguments: {json.dumps(schema)}"
    arguments, notes = [], []
    for name, facts in schema.get("properties", {}).items():
        facts = dict(facts) if isinstance(facts, dict) else {}
        if note := facts.pop("description", None):
            notes.append(f"\n  {name}: {note}")
        simple = facts.keys() == {"type"} and isinstance(facts["type"], str)
        kind = facts["type"] if simple else json.dumps(facts, ensure_ascii=False)
        optional = "" if name in schema.get("required", ()) else " (optional)"
        arguments.append(f"{name}: {kind}{optional}")
    return f"- {tool.name}({', '.join(arguments)}): {tool.description}{''.join(notes)}"
