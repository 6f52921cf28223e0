"""Resolves a command's options and config into the models that it runs."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from importlib.util import find_spec
from typing import Any

from simplebench.config.file import Config, load_config
from simplebench.config.options import RunOptions
from simplebench.config.targets import Target, resolve_targets
from simplebench.engine.model import faults_as_user_errors
from simplebench.errors import IncompleteError, SimplebenchError, missing_extra
from simplebench.providers.base import ModelSpec, Provider
from simplebench.providers.faults import ProviderError
from simplebench.providers.registry import DEFAULT_MODEL, open_provider, parse_model
from simplebench.records.runs import ServerInfo
from simplebench.records.settings import Settings
from simplebench.workflows.selection import with_suite_prompts

_LOOKUPS_AT_ONCE = 8


@dataclass(frozen=True)
class Command:
    """A command's options after the config's defaults, and its models."""

    options: RunOptions
    config: Config
    targets: list[Target]
    # The user's own options, which the steps of a sequence build on.
    given: RunOptions = field(default_factory=RunOptions)


async def resolve_command(given: RunOptions, config: Config | None = None) -> Command:
    config = config or load_config(given.config)
    given = with_suite_prompts(given, config)
    options = config.with_defaults(given)
    if given.given().get("engine") == "local":
        options.shards = given.shards  # the config's number is meant for its own engine
    if options.sequence is None:
        _check_load_flags(given, options)
    if options.all:
        if given.model:
            raise SimplebenchError("--all runs every Ollama model, so leave --model out.")
        names = await server_models(ModelSpec("ollama", "", base_url=options.base_url))
        if not names:
            raise IncompleteError("Ollama has no models. Get one with `ollama pull`.")
        given = given.model_copy(update={"model": [f"ollama/{name}" for name in names]})
    if options.exclude:
        names = given.model or options.model or [DEFAULT_MODEL]
        given = given.model_copy(update={"model": _without(names, options.exclude)})
    targets = resolve_targets(given, config)
    check_engine(options.engine, options, options.sequence, [t.spec.settings for t in targets])
    return Command(options, config, targets, given)


def _check_load_flags(given: RunOptions, options: RunOptions) -> None:
    only_speed = given.has_fixed_lengths and not options.graded_items
    for is_wrong, message in (
        (
            given.rate and given.concurrency > 1,
            "--rate sends requests without waiting for replies, so leave --concurrency out. "
            "To limit the open requests, use --max-open.",
        ),
        (given.max_open and not options.rate, "--max-open needs --rate."),
        (
            given.graded_items and not options.has_fixed_lengths,
            "--graded-items needs --input-tokens or --output-tokens. Otherwise, use --items.",
        ),
        (
            only_speed and given.suite,
            "--input-tokens and --output-tokens make their own prompts. Leave --suite out, or mix "
            "its items in with --graded-items N.",
        ),
        (
            only_speed
            and given.output_tokens
            and given.max_tokens not in (None, given.output_tokens),
            "--output-tokens sets the length of each reply, so leave --max-tokens out.",
        ),
    ):
        if is_wrong:
            raise SimplebenchError(message)


def _without(names: list[str], patterns: list[str]) -> list[str]:
    """A pattern may match a name with or without its provider, in any letter case."""

    def is_excluded(name: str) -> bool:
        spellings = (name, parse_model(name)[1], "/".join(parse_model(name)))
        return any(fnmatch(one.lower(), glob.lower()) for one in spellings for glob in patterns)

    if not (kept := [name for name in names if not is_excluded(name)]):
        raise SimplebenchError(f"--exclude leaves none of the models: {', '.join(names)}.")
    return kept


async def described_models(server: ModelSpec) -> list[dict[str, Any]]:
    """List a server's models. A hosted service is not asked about each, as it has too many."""

    async def described(name: str) -> dict[str, Any]:
        spec, info = replace(server, name=name), ServerInfo()
        if spec.self_hosted:
            async with at_once, _opened(spec) as provider:
                with suppress(ProviderError):
                    info = await provider.describe()
        facts = ("parameter_size", "weights_bytes", "quantization", "tools", "thinking", "vision")
        return {"name": spec.model} | {fact: getattr(info, fact) for fact in facts}

    at_once = asyncio.Semaphore(_LOOKUPS_AT_ONCE)
    return await asyncio.gather(*map(described, await server_models(server)))


@asynccontextmanager
async def _opened(spec: ModelSpec) -> AsyncIterator[Provider]:
    provider = open_provider(spec)
    try:
        yield provider
    finally:
        await provider.close()


async def server_models(spec: ModelSpec) -> list[str]:
    with faults_as_user_errors():
        async with _opened(spec) as provider:
            return await provider.list_models()


def check_engine(
    engine: str, options: RunOptions, sequence: object, settings: Iterable[Settings]
) -> None:
    """Refuse what `--engine ray` cannot do, before Ray is imported."""
    if engine != "ray":
        if options.shards:
            raise SimplebenchError(
                "--shards needs --engine ray. To run one part of the items here, use --shard I/N."
            )
        return
    settings = list(settings)
    probed = any(each.llama_server or each.llamagputop for each in settings)
    for given, flag, why in (
        (sequence is not None, "--sequence", "its steps measure one server in one order"),
        (options.max_cost, "--max-cost", "workers share no budget"),
        (any(each.rate for each in settings), "--rate", "workers share no schedule"),
        (options.minutes, "--minutes", "workers share no clock"),
        (any(each.judge for each in settings), "--judge", "it asks the judge from this machine"),
        (options.no_artifact, "--no-artifact", "Ray keeps logs and data on disk"),
        (options.research_live, "--research-live", "it asks the model from this machine"),
        (probed, "--llama-server or --llamagputop", "they read one server"),
    ):
        if given:
            raise SimplebenchError(
                f"--engine ray cannot honour {flag}: {why}. Leave that out, or use --engine local."
            )
    if find_spec("ray") is None:
        raise missing_extra("ray", "--engine ray")
