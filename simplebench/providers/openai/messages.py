"""Messages and tools in OpenAI's format."""

import json
from typing import Any

from simplebench.records.messages import Message, ToolCall, ToolSpec


def wire_tool(tool: ToolSpec) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def wire_message(message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.role == "tool":
        wire["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        state = message.provider_state
        extras = state.get("extra_content", {})
        wire["tool_calls"] = [_wire_call(call, extras.get(call.id)) for call in message.tool_calls]
        # Within a tool loop, models expect their reasoning back in the form in which it came.
        wire |= {
            key: state[key] for key in ("reasoning_details", "thinking_blocks") if key in state
        }
        if state.get("reasoning_field") and "reasoning_details" not in state:
            wire[state["reasoning_field"]] = message.reasoning
    return wire


def _wire_call(call: ToolCall, extra_content: Any) -> dict[str, Any]:
    arguments = json.dumps(call.arguments or {}, ensure_ascii=False)
    wire = {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }
    return wire | {"extra_content": extra_content} if extra_content else wire
