"""OpenAI's two wire formats, and the choice between them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from simplebench.providers.assembly import Assembly
from simplebench.providers.faults import BadSetting
from simplebench.providers.openai.chunks import ChunkReader
from simplebench.providers.openai.events import PayloadReader
from simplebench.providers.openai.messages import chat_content
from simplebench.providers.openai.response_events import ResponseReader
from simplebench.providers.openai.responses import responses_content, responses_fields
from simplebench.records.messages import Request

Fields = dict[str, Any]

# The provider option that forces a wire. It is not sent to the server.
API_OPTION = "api"
CHAT_ONLY_OPTIONS = (
    *("seed", "stop", "frequency_penalty", "presence_penalty", "logit_bias", "logprobs"),
    *("response_format", "prediction", "verbosity", "web_search_options", "modalities", "audio"),
)
# OpenAI's Responses API refuses a lower `max_output_tokens`.
SMALLEST_RESPONSE_LIMIT = 16


class Wire(NamedTuple):
    name: str
    path: str
    # Translates the run's settings, which are given as the fields of a chat completion.
    settings: Callable[[Fields], Fields]
    # Writes what differs from request to request: messages and tools.
    content: Callable[[Request], Fields]
    stream_fields: Fields
    reader: Callable[[Assembly, str], PayloadReader]
    reserved_options: tuple[str, ...] = ()


CHAT = Wire(
    name="chat",
    path="/chat/completions",
    settings=dict,
    content=chat_content,
    stream_fields={"stream": True, "stream_options": {"include_usage": True}},
    reader=ChunkReader,
)
RESPONSES = Wire(
    name="responses",
    path="/responses",
    settings=responses_fields,
    content=responses_content,
    stream_fields={"stream": True},
    reader=ResponseReader,
    reserved_options=("input", "previous_response_id", "conversation", "background", "truncation"),
)


def usable_wires(options: Fields, *, prefer_responses: bool) -> list[Wire]:
    """The wires that can carry these options, the preferred one first."""
    forced = options.get(API_OPTION)
    chat_only = [name for name in CHAT_ONLY_OPTIONS if name in options]
    if forced not in (None, CHAT.name, RESPONSES.name):
        raise BadSetting(f"--option api takes responses or chat, not {forced!r}.")
    if forced == RESPONSES.name:
        if chat_only:
            raise BadSetting(
                f"The Responses API has no option '{chat_only[0]}'. "
                "Leave it out, or use --option api=chat."
            )
        return [RESPONSES]
    if forced or chat_only:
        return [CHAT]
    return [RESPONSES, CHAT] if prefer_responses else [CHAT, RESPONSES]
