"""The base class for what differs between the servers that use OpenAI's format."""

import re
from fnmatch import fnmatchcase
from typing import Any, ClassVar

from yarl import URL

from simplebench.providers.base import ModelSpec, Reply
from simplebench.providers.checks import check_fixed_context, check_temperature, check_thinking
from simplebench.providers.http import Endpoint
from simplebench.providers.storable import count
from simplebench.records.messages import Request
from simplebench.records.runs import ServerInfo

Entry = dict[str, Any]


class Dialect:
    default_url = "https://api.openai.com/v1"
    # The path of the API on a server whose address is given without one.
    api_path = "/v1"
    key_variable = "OPENAI_API_KEY"
    start_hint = "Check that the server is running at that address."
    reserved_options: tuple[str, ...] = ("truncate_prompt_tokens",)
    known_quirks: tuple[str, ...] = ()
    # Whether a schema binds all that the model writes, so that it can call no tool.
    schema_blocks_tools = False
    # Whether it refuses log-probabilities in a stream that has tools.
    tools_block_logprobs = False
    # Whether it takes `ignore_eos`, and then writes until the token limit.
    ignores_eos = False
    headers: ClassVar[dict[str, str]] = {}

    def __init__(self, spec: ModelSpec, server: Endpoint) -> None:
        self.spec = spec
        self.server = server

    def root_url(self, path: str) -> URL:
        """The address of a path that the server offers outside /v1."""
        return self.server.at(self.server.url.path.rstrip("/").removesuffix("/v1") + path)

    def is_azure(self) -> bool:
        return str(self.server.url.host).endswith((".azure.com", ".azure.us", ".azure.cn"))

    def prefers_responses(self) -> bool:
        """OpenAI's newer models have tools, or any route at all, only in the Responses API."""
        url = self.server.url
        if self.is_azure():
            return url.path.endswith("/openai/v1")  # Azure's older paths are for chat alone
        return f".{url.host}".endswith(".api.openai.com")

    def fields(self) -> dict[str, Any]:
        """The fields of every request, apart from the temperature and the user's options."""
        return {self.limit_field(): self.spec.settings.max_tokens, **self.thinking_fields()}

    def limit_field(self) -> str:
        # OpenAI's reasoning models refuse the old name; many other servers ignore the new one.
        official = self.server.url.host == "api.openai.com"
        reasons = re.match(r"(.*/)?(o\d|gpt-[5-9])", self.spec.name)
        return "max_completion_tokens" if official or reasons else "max_tokens"

    def thinking_fields(self) -> dict[str, Any]:
        return {"reasoning_effort": reasoning_effort(self.spec.settings.thinking)}

    def uncached_fields(self) -> dict[str, Any]:
        """The fields that switch the prompt cache off for one request, if there are any."""
        official = self.server.url.host == "api.openai.com"
        version = official and re.match(r"gpt-(\d+)(?:\.(\d+))?", self.spec.name)
        if version and (int(version[1]), int(version[2] or 0)) >= (5, 6):
            return {"prompt_cache_options": {"mode": "explicit"}}
        return {}

    def has_logprobs(self, entry: Entry) -> bool:
        """OpenAI's reasoning models give none while they reason. Other servers are trusted."""
        official = self.is_azure() or self.server.url.host == "api.openai.com"
        reasons = (
            re.match(r"o\d|gpt-[5-9]", self.spec.name) and self.spec.settings.thinking != "off"
        )
        return not (official and reasons)

    def find(self, models: list[Entry]) -> Entry | None:
        """The listing's entry for our model. None means that the server would refuse it."""
        name = self.spec.name
        by_id = {str(entry.get("id")): entry for entry in models}
        for spelling in (name, f"models/{name}", f"{name}:latest", name.rpartition(":")[0]):
            if spelling in by_id:
                return by_id[spelling]
        # Azure lists models, but is asked for deployments.
        unlisted = not models or self.is_azure()
        return {} if unlisted or any(fnmatchcase(name, pattern) for pattern in by_id) else None

    async def describe(self, entry: Entry) -> ServerInfo:
        """Describes the model, and refuses the settings that the server cannot honour."""
        check_temperature(self.spec, 2)
        if self.server.url.host == "api.openai.com" and re.match("gpt-[34]", self.spec.name):
            check_thinking(self.spec, [])
        context = count(entry.get("context_length") or entry.get("context_window"))
        check_fixed_context(self.spec, context)
        return ServerInfo(context=context, max_context=context)

    def check_request(self, request: Request) -> None:
        """Raises where the server would silently drop part of the request."""

    def check_reply(self, request: Request, reply: Reply) -> None:
        """Raises where the reply shows that the server dropped part of the request."""

    async def load(self) -> float | None:
        return None

    async def unload(self) -> bool:
        return False


def reasoning_effort(thinking: str | None) -> str | None:
    return {"off": "none", "on": "medium"}.get(thinking or "", thinking)


def template_arguments(thinking: str | None) -> dict[str, Any] | None:
    """The chat template's arguments for a --thinking setting."""
    if thinking is None:
        return None
    level = {} if thinking in ("on", "off") else {"reasoning_effort": thinking}
    return {"enable_thinking": thinking != "off", **level}
