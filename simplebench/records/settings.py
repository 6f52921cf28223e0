"""The settings of a run, as its artifact keeps them. No credential is among them."""

from operator import not_
from typing import Any, Literal

from pydantic import Field

from simplebench.records.base import Kind, Record, is_empty
from simplebench.records.items.base import MAX_LEVEL

Thinking = Literal["off", "on", "low", "medium", "high", "max"]
ToolMode = Literal["auto", "native", "prompt"]
SandboxChoice = Literal["auto", "subprocess", "bwrap", "docker"]


class Price(Record):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)


class Shard(Record):
    number: int = Field(ge=1)
    of: int = Field(ge=1)


class Settings(Record):
    level: int | None = Field(default=None, ge=1, le=MAX_LEVEL)
    items: int | None = Field(default=None, ge=1)
    # Items of each suite that are passed over, so that a step gets others than the step before.
    skip: int = Field(default=0, ge=0, exclude_if=not_)
    # Where given, only these kinds are run, and `items` counts those of each.
    kinds: list[Kind] = Field(default_factory=list, exclude_if=is_empty)
    trials: int = Field(default=1, ge=1)
    shard: Shard | None = None
    concurrency: int = Field(default=1, ge=1)
    max_tokens: int | None = Field(default=None, ge=1)
    context: int | None = Field(default=None, ge=1)
    system: str | None = None
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    options: dict[str, Any] = Field(default_factory=dict)
    thinking: Thinking | None = None
    tool_mode: ToolMode = "auto"
    single_shot: bool = False
    sandbox: SandboxChoice = "auto"
    sandbox_image: str | None = None
    timeout: float = Field(default=300, gt=0, allow_inf_nan=False)
    retries: int = Field(default=3, ge=0)
    price: Price | None = None
    # Whether an item's first request may use the prompt cache.
    prompt_cache: bool = False
    llama_server: bool = Field(default=False, exclude_if=not_)
    llamagputop: bool = Field(default=False, exclude_if=not_)
