"""The protocol between the engine and a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from simplebench.records.messages import Message, Request
from simplebench.records.results import Attempt
from simplebench.records.runs import ServerInfo
from simplebench.records.settings import Settings


@dataclass(frozen=True)
class ModelSpec:
    """Which model to ask, where, and how."""

    provider: str
    name: str
    settings: Settings = field(default_factory=Settings)
    base_url: str | None = field(default=None, repr=False)
    api_key_env: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    region: str | None = None
    profile: str | None = None
    # Where the file of `python/FILE:FUNCTION` is looked for.
    folder: Path | None = None

    @property
    def model(self) -> str:
        return f"{self.provider}/{self.name}"

    @property
    def self_hosted(self) -> bool:
        """Whether the model runs on the user's own hardware, where no request is billed."""
        own = ("ollama", "llama-server", "vllm", "lmstudio", "local")
        return self.provider in own and not self.name.endswith((":cloud", "-cloud"))


class Reply(NamedTuple):
    """A whole reply: the message with its `finish`, and what the request measured."""

    message: Message
    attempt: Attempt


class Provider(Protocol):
    """Every method raises `ProviderError` for a fault, and never retries by itself."""

    async def describe(self) -> ServerInfo:
        """Checks the address, key, model and settings within seconds. Never loads the model."""

    async def chat(self, request: Request) -> Reply: ...

    async def load(self) -> float | None:
        """Loads the model and returns the milliseconds; None where there was nothing to load."""
        return None

    async def unload(self) -> bool:
        """Unloads the model. True only where it was then seen to be unloaded."""
        return False

    async def list_models(self) -> list[str]:
        """The names of the chat models that the server offers."""

    async def close(self) -> None: ...
