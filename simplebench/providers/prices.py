"""What tokens cost: the config's price, or the list price in litellm's table."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

from simplebench.providers.base import ModelSpec
from simplebench.providers.storable import dig
from simplebench.records.results import Usage
from simplebench.records.settings import Price

_TABLE_NAME = "model_prices_and_context_window_backup.json"
_TIER_KEY = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")
_SERVICE_KEY = re.compile(r"input_cost_per_token_(flex|priority|ultrafast)")
_MILLION = 1_000_000
# Other names for a service tier. The table's name for the standard one is empty.
_SERVICE_NAMES = dict.fromkeys(("auto", "default", "standard", "on_demand"), "") | {
    "fast": "priority"
}


class Tier(NamedTuple):
    """Dollars for one token, in a request with more than `above` input tokens."""

    above: int
    input: float
    output: float
    cached_input: float
    cache_write: float
    reasoning: float


@dataclass(frozen=True)
class Rates:
    # The rates of the service tier that the run asks for.
    tiers: tuple[Tier, ...]
    source: Literal["config", "list"]
    max_output_tokens: int | None = None
    # The list prices of each service tier, since a server may answer in another one.
    by_service: Mapping[str, tuple[Tier, ...]] = field(default_factory=dict, compare=False)

    def tier(self, input_tokens: int) -> Tier:
        """A long prompt raises the rate of the whole request, not only of the excess."""
        reached = [tier for tier in self.tiers if input_tokens > tier.above]
        return max(reached, key=lambda tier: tier.above, default=self.tiers[0])

    def cost(self, usage: Usage, service_tier: str | None = None) -> float | None:
        """`service_tier` is the one in which the server says that it answered."""
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        if service_tier and self.by_service:
            tiers = self.by_service.get(_service_name(service_tier))
            return Rates(tiers, self.source).cost(usage) if tiers else None
        tier = self.tier(usage.input_tokens)
        cached, written = usage.cached_tokens or 0, usage.cache_write_tokens or 0
        reasoning = usage.reasoning_tokens or 0
        return (
            max(usage.input_tokens - cached - written, 0) * tier.input
            + cached * tier.cached_input
            + written * tier.cache_write
            + max(usage.output_tokens - reasoning, 0) * tier.output
            + reasoning * tier.reasoning
        )


def rates_for(spec: ModelSpec) -> Rates | None:
    if price := spec.settings.price:
        return Rates((_configured_tier(price),), "config")
    entry = _table_entry(spec)
    if entry is None:
        return None
    services = ["", *(match[1] for match in map(_SERVICE_KEY.fullmatch, entry) if match)]
    by_service = {name: tuple(_listed_tiers(_for_service(entry, name))) for name in services}
    options = spec.settings.options
    asked = options.get("service_tier") or dig(options, "serviceTier", "type") or ""
    tiers = by_service.get(_service_name(str(asked)))
    return Rates(tiers, "list", entry.get("max_output_tokens"), by_service) if tiers else None


def is_free(spec: ModelSpec) -> bool:
    """Whether its price is zero, or it has none and runs on the user's own hardware."""
    rates = rates_for(spec)
    return not rates.cost(Usage(input_tokens=1, output_tokens=1)) if rates else spec.self_hosted


def _service_name(service_tier: str) -> str:
    return _SERVICE_NAMES.get(service_tier.lower(), service_tier.lower())


def _for_service(entry: dict[str, Any], service: str) -> dict[str, Any]:
    """The entry with a service tier's prices. Those that it lacks scale as its input price does."""
    standard = entry.get("input_cost_per_token")
    if not service or not standard:
        return entry
    ratio = entry[f"input_cost_per_token_{service}"] / standard
    return {
        key: entry.get(f"{key}_{service}", price * ratio)
        for key, price in entry.items()
        if "cost" in key and isinstance(price, int | float)
    }


def _configured_tier(price: Price) -> Tier:
    cached = price.input if price.cached_input is None else price.cached_input
    written = price.input if price.cache_write is None else price.cache_write
    rates = (price.input, price.output, cached, written, price.output)
    return Tier(0, *(rate / _MILLION for rate in rates))


def _table_keys(spec: ModelSpec) -> list[tuple[str, str]]:
    """Each key under which the model may be listed, with the seller that the entry must name."""
    name = spec.name
    match spec.provider:
        case "openai":
            return [(name, "openai")]
        case "openrouter" | "azure" | "deepseek" | "gemini" | "groq":
            return [(spec.model, "")]
        case "bedrock":
            return [(f"bedrock/{_aws_region(spec)}/{name}", ""), (name, "bedrock")]
        case "anthropic":
            return [(name, "anthropic")]
        case "litellm":
            seller, _, bare = name.partition("/")
            return [(name, ""), (bare, seller)]
    return []


def _aws_region(spec: ModelSpec) -> str | None:
    import boto3
    from botocore.exceptions import BotoCoreError

    with suppress(BotoCoreError):  # the adapter reports a bad profile
        named = spec.region or os.environ.get("AWS_REGION")
        return named or boto3.Session(profile_name=spec.profile).region_name
    return None


def _table_entry(spec: ModelSpec) -> dict[str, Any] | None:
    # Read as a file: importing litellm takes seconds.
    keys = _table_keys(spec)
    package = find_spec("litellm") if keys else None
    if package is None or package.origin is None:
        return None
    path = Path(package.origin).with_name(_TABLE_NAME)
    raw = path.read_bytes() if path.is_file() else b""
    if not any(f'"{key}":'.encode() in raw for key, _ in keys):
        return None  # spares a self-hosted model the parsing of several megabytes
    table: dict[str, dict[str, Any]] = json.loads(raw)
    for key, seller in keys:
        if key in table and table[key].get("litellm_provider", "").startswith(seller):
            return table[key]
    return None


def _listed_tiers(entry: dict[str, Any]) -> list[Tier]:
    if ranges := entry.get("tiered_pricing"):
        tiers = [_tier(int(part.get("range", [0])[0]), part, "") for part in ranges]
    else:
        steps = filter(None, map(_TIER_KEY.fullmatch, entry))
        tiers = [_tier(0, entry, ""), *(_tier(int(s[2]) * 1000, entry, s[1]) for s in steps)]
    return [tier for tier in tiers if tier]


def _tier(above: int, entry: dict[str, Any], suffix: str) -> Tier | None:
    def rate(key: str) -> float | None:
        found: float | None = entry.get(key + suffix, entry.get(key))
        return found

    input_rate, output_rate = rate("input_cost_per_token"), rate("output_cost_per_token")
    if input_rate is None or output_rate is None:
        return None
    cached = rate("cache_read_input_token_cost")
    return Tier(
        above,
        input_rate,
        output_rate,
        input_rate if cached is None else cached,
        rate("cache_creation_input_token_cost") or input_rate,
        rate("output_cost_per_reasoning_token") or output_rate,
    )
