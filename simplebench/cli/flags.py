"""The flags that several commands share. One that is left out is None, and yields to the config."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

COMMON = "Common"
ITEMS = "Items"
SAMPLING = "Model settings"
LIMITS = "Limits and sandbox"
MACHINES = "Many machines"
GATES = "Gates"
OUTPUT = "Output"
OPL = "As in opl-simplebench"


def option(name: str, value: str | None, group: str | None, help: str) -> Any:
    return typer.Option(name, metavar=value, rich_help_panel=group, help=help, show_default=False)


def switch(name: str, group: str, help: str) -> Any:
    return option(name, None, group, help)


Model = Annotated[
    list[str] | None,
    option("--model", "NAME", COMMON, "PROVIDER/NAME, or a name from the config. Repeatable."),
]
BaseUrl = Annotated[str | None, option("--base-url", "URL", COMMON, "The server's address.")]
Suite = Annotated[
    list[str] | None,
    option("--suite", "SUITE", COMMON, "A suite, family, pack or public set. Repeatable."),
]
Items = Annotated[int | None, option("--items", "N", COMMON, "Items from each suite.")]
Concurrency = Annotated[
    int | None, option("--concurrency", "N", COMMON, "Requests at once. Default: 1.")
]
Config = Annotated[
    Path | None, option("--config", "FILE", COMMON, "Default: simplebench.toml, if it is here.")
]

Seed = Annotated[int | None, option("--seed", "N", ITEMS, "Chooses the items. Default: 0.")]
Level = Annotated[int | None, option("--level", "1-10", ITEMS, "One difficulty for all items.")]
Trials = Annotated[int | None, option("--trials", "N", ITEMS, "Times each item is asked.")]
Plugin = Annotated[
    list[str] | None,
    option("--plugin", "FILE", ITEMS, "A Python file of families or graders. Repeatable."),
]

MaxTokens = Annotated[int | None, option("--max-tokens", "N", SAMPLING, "Limit for each reply.")]
Context = Annotated[int | None, option("--context", "N", SAMPLING, "Context size, in tokens.")]
Temperature = Annotated[
    float | None, option("--temperature", "X", SAMPLING, "Default: the provider's own.")
]
Thinking = Annotated[
    str | None, option("--thinking", "LEVEL", SAMPLING, "off, on, low, medium, high or max.")
]
System = Annotated[Path | None, option("--system", "FILE", SAMPLING, "A system prompt.")]
ProviderOption = Annotated[
    list[str] | None,
    option("--option", "KEY=VALUE", SAMPLING, "Passed to the provider. Repeatable."),
]
ToolMode = Annotated[
    str | None,
    option("--tool-mode", "MODE", SAMPLING, "auto (native, else prompt), native or prompt."),
]
SingleShot = Annotated[
    bool, option("--single-shot", None, SAMPLING, "Coding in one reply, without tools.")
]

MaxCost = Annotated[
    float | None, option("--max-cost", "USD", LIMITS, "Stop, resumably, before passing this.")
]
Timeout = Annotated[
    float | None, option("--timeout", "SECONDS", LIMITS, "Of silence from a server. Default: 300.")
]
Retries = Annotated[
    int | None, option("--retries", "N", LIMITS, "For each request that fails. Default: 3.")
]
Sandbox = Annotated[
    str | None, option("--sandbox", "NAME", LIMITS, "auto, subprocess, bwrap or docker.")
]
SandboxImage = Annotated[
    str | None, option("--sandbox-image", "IMAGE", LIMITS, "Default: python:3.12-slim.")
]

Engine = Annotated[
    str | None,
    option("--engine", "NAME", MACHINES, "local, or ray: on RAY_ADDRESS or a local cluster."),
]
Shards = Annotated[
    int | None, option("--shards", "N", MACHINES, "Ray tasks a model. Default: up to 4 a worker.")
]

Alpha = Annotated[float | None, option("--alpha", "P", GATES, "Significance. Default: 0.05.")]
Margin = Annotated[
    float | None, option("--margin", "0-1", GATES, "A difference that is none. Default: 0.05.")
]
MaxSlowdown = Annotated[
    float | None, option("--max-slowdown", "0-1", GATES, "Fail if tokens/s fell by more.")
]
Strict = Annotated[bool, option("--strict", None, GATES, "Fail an inconclusive verdict too.")]
AllowUnpaired = Annotated[
    bool, option("--allow-unpaired", None, GATES, "Accept missing baseline items.")
]

Tag = Annotated[str | None, option("--tag", "WORD", OUTPUT, "Stored, and part of the name.")]
Out = Annotated[Path | None, option("--out", "DIR", OUTPUT, "Default: results.")]
OutFile = Annotated[
    Path | None, option("--out", "FILE", OUTPUT, "Write there instead of to standard output.")
]
NoReport = Annotated[bool, option("--no-report", None, OUTPUT, "Write no report.html.")]
NoArtifact = Annotated[bool, option("--no-artifact", None, OUTPUT, "Save nothing at all.")]
Format = Annotated[Literal["text", "json"], option("--format", "FORMAT", OUTPUT, "text or json.")]
Progress = Annotated[
    str | None, option("--progress", "STYLE", OUTPUT, "auto, plain, jsonl or none.")
]


def given(parameters: dict[str, Any], *without: str) -> dict[str, Any]:
    """The flags that the user set, less those that the command handles itself."""
    return {
        name: value
        for name, value in parameters.items()
        if name not in without
        and value is not None
        and value is not False
        and value not in ([], ())
    }
