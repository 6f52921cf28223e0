"""What Claude models need on any wire: a token limit, and thinking blocks that are still valid."""

import hashlib
import re
from typing import Any

from simplebench.records.messages import Request

_VERSION = re.compile(r"(?:claude-(?:[a-z]+-)?|(?:opus|sonnet|haiku)-)(\d{1,2})(?:[-.](\d))?(?!\d)")
# A proxy's alias or an application profile need not hold the model's full name.
_MAY_BE_CLAUDE = re.compile("claude|anthropic|opus|sonnet|haiku|arn:", re.IGNORECASE)
_TOOLS_DIGEST = "tools_digest"


def _version(model: str) -> tuple[int, int] | None:
    found = _VERSION.search(model)
    return (int(found[1]), int(found[2] or 0)) if found else None


def output_limit(model: str) -> int | None:
    """The most tokens that a Claude model can write. Without a limit, Bedrock stops it at 4,096."""
    version = _version(model)
    if version is None:
        return 64_000 if re.search("claude-(?!v[12]|instant)", model) else None
    if version < (3, 5) or "3-5-sonnet-20240620" in model:
        return None  # these cannot write more than the default
    if version < (4, 0):
        return 8_192
    if "opus" in model and version < (4, 5):
        return 32_000
    return 128_000 if version >= ((4, 6) if "opus" in model else (5, 0)) else 64_000


def note_tools(state: dict[str, Any], request: Request) -> None:
    """Records in a reply's state which tools were on offer when the model signed its thinking."""
    blocks = [*state.get("reasoning", {}).values(), *state.get("thinking_blocks", ())]
    blocks += state.get("reasoning_details", ())
    if any(block.keys() & {"signature", "redacted", "data"} for block in blocks):
        state[_TOOLS_DIGEST] = _digest(request)


def without_stale_thinking(request: Request, model: str) -> Request:
    """Drops the thinking that was signed under another list of tools, and all thinking before it.

    Newer models refuse such a block, and refuse a gap between blocks. Models before Claude 5 do
    not check, and may refuse a tool call that comes back without its thinking.
    """
    digests = [message.provider_state.get(_TOOLS_DIGEST) for message in request.messages]
    if not (any(digests) and _MAY_BE_CLAUDE.search(model)) or (_version(model) or (5, 0)) < (5, 0):
        return request
    current = _digest(request)
    last = max((at for at, one in enumerate(digests) if one not in (None, current)), default=-1)
    messages = [
        message.model_copy(update={"provider_state": {}}) if at <= last else message
        for at, message in enumerate(request.messages)
    ]
    return request._replace(messages=messages)


def _digest(request: Request) -> str:
    tools = "".join(tool.model_dump_json() for tool in request.tools)
    return hashlib.sha256(tools.encode()).hexdigest()[:16]
