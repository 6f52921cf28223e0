"""Asks and describes a model on any server that speaks OpenAI's format."""

import os
import re
from typing import Any

from simplebench.providers.assembly import Assembly
from simplebench.providers.base import ModelSpec, Reply, Request
from simplebench.providers.checks import check_options, with_options
from simplebench.providers.faults import Fatal, ProviderError
from simplebench.providers.http import Endpoint, parse_address, proxy_for
from simplebench.providers.openai.dialect import Dialect, Entry
from simplebench.providers.openai.events import EventReader
from simplebench.providers.openai.llama_server import LlamaServer
from simplebench.providers.openai.lmstudio import LmStudio
from simplebench.providers.openai.messages import wire_message, wire_tool
from simplebench.providers.openai.routers import LiteLlmProxy, OpenRouter
from simplebench.providers.openai.truncating import Truncating
from simplebench.providers.openai.vllm import Vllm
from simplebench.providers.refusals import unknown_model
from simplebench.providers.storable import count, dig, objects
from simplebench.records.runs import ServerInfo

PRESETS: dict[str, type[Dialect]] = {
    "openai": Dialect,
    "llama-server": LlamaServer,
    "vllm": Vllm,
    "lmstudio": LmStudio,
    "openrouter": OpenRouter,
}
# Servers give themselves away by the owner that they name for their models.
OWNERS: dict[str, type[Dialect]] = {
    "llamacpp": LlamaServer,
    "vllm": Vllm,
    "organization_owner": LmStudio,
    "library": Truncating,
}
NEED_A_KEY = ("api.openai.com", "openrouter.ai")
NOT_CHAT = re.compile("embed|rerank|whisper|tts|dall-e|moderation|transcribe|gpt-image|realtime")


class OpenAI:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        preset = PRESETS[spec.provider]
        from_variable = os.environ.get("OPENAI_BASE_URL") if preset is Dialect else None
        url = parse_address(spec.base_url or from_variable or preset.default_url)
        self._path = url.path.rstrip("/").removesuffix("/chat/completions")
        if not self._path and preset is not Dialect:
            self._path = "/api/v1" if url.host == "openrouter.ai" else "/v1"
        self._server = Endpoint(
            spec,
            url.with_path(self._path, keep_query=True),
            key_variable=preset.key_variable,
            proxy=proxy_for(url),
            start_hint=preset.start_hint,
        )
        self._chat_url = self._server.at(f"{self._path}/chat/completions")
        self._context: int | None = None
        self._speak(OpenRouter if url.host == "openrouter.ai" else preset)

    def _speak(self, dialect: type[Dialect]) -> None:
        self._dialect = dialect(self._spec, self._server)
        self._server.headers |= dialect.headers
        self._fields: dict[str, Any] | None = None

    def _request_fields(self) -> dict[str, Any]:
        if self._fields is None:
            settings = self._spec.settings
            check_options(self._spec, reserved=self._dialect.reserved_options)
            fields = {"temperature": settings.temperature, **self._dialect.fields()}
            self._fields = with_options(fields, settings.options)
        return self._fields

    async def describe(self) -> ServerInfo:
        spec, server = self._spec, self._server
        self._request_fields()
        if server.url.host in NEED_A_KEY and "authorization" not in server.headers:
            variable = PRESETS[spec.provider].key_variable
            raise Fatal(f"{server.address} needs a key. Set {variable}, or give --base-url.")
        models = await self._models_if_listed()
        if type(self._dialect) is Dialect and server.url.host not in NEED_A_KEY:
            self._speak(await self._recognise(models))
        entry = self._dialect.find(models)
        if entry is None:
            raise unknown_model(spec.name, server.address, (str(one.get("id")) for one in models))
        info = await self._dialect.describe(entry)
        info.address, info.sent = server.address, self._request_fields()
        info.cache_control = bool(self._dialect.uncached_fields())
        self._context = info.context
        return info

    async def chat(self, request: Request) -> Reply:
        spec, dialect, fields = self._spec, self._dialect, self._request_fields()
        dialect.check_request(request)
        body = {
            "model": spec.name,
            "messages": [wire_message(message) for message in request.messages],
            "stream": True,
            "stream_options": {"include_usage": True},
            **fields,
        }
        if request.tools:
            body["tools"] = [wire_tool(tool) for tool in request.tools]
        else:
            # Servers refuse these without tools.
            body.pop("tool_choice", None)
            body.pop("parallel_tool_calls", None)
        if request.fresh:
            body |= dialect.uncached_fields()
        if request.max_tokens:
            named: list[str] = [
                name for name in ("max_tokens", "max_completion_tokens") if name in body
            ]
            body |= dict.fromkeys(named or [dialect.limit_field()], request.max_tokens)
        limit = count(body.get("max_tokens") or body.get("max_completion_tokens"))
        assembly = Assembly(request, context=self._context, max_tokens=limit)
        thinking = spec.settings.thinking not in (None, "off")
        reader = EventReader(assembly, spec.name, thinking=thinking)
        reply = await self._server.stream(self._chat_url, body, assembly, reader)
        dialect.check_reply(request, reply)
        if type(dialect) is Dialect and "x-litellm-model-id" in reply.attempt.route:
            self._speak(LiteLlmProxy)
        return reply

    async def load(self) -> float | None:
        return await self._dialect.load()

    async def unload(self) -> bool:
        return await self._dialect.unload()

    async def list_models(self) -> list[str]:
        names = [str(entry.get("id")) for entry in await self._models()]
        return [name for name in names if not NOT_CHAT.search(name.lower())]

    async def close(self) -> None:
        await self._server.close()

    async def _models(self) -> list[Entry]:
        listing = await self._server.fetch(self._server.at(f"{self._path}/models"))
        return objects(listing if isinstance(listing, list) else dig(listing, "data"))

    async def _models_if_listed(self) -> list[Entry]:
        try:
            return await self._models()
        except ProviderError as fault:
            # A gateway may lack the list, and a restricted key may chat without reading it.
            lacking = fault.status in (400, 403, 404, 405, 429, 500, 501)
            if not (lacking or "api.model.read" in str(fault)):
                raise
        under_v1 = self._server.at("/v1/models")
        if not self._path and dig(await self._server.fetch_optional(under_v1), "data"):
            raise Fatal(f"The API is at {self._server.address}/v1. Give that as --base-url.")
        return []

    async def _recognise(self, models: list[Entry]) -> type[Dialect]:
        for entry in models:
            if dialect := OWNERS.get(str(entry.get("owned_by"))):
                return dialect
        url = self._dialect.beside_api("/health/liveliness")
        return LiteLlmProxy if await self._server.fetch_optional(url) == "I'm alive!" else Dialect
