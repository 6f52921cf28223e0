"""The sequences of `opl-simplebench.json`, whose steps are strings of flags."""

import argparse
import shlex
from pathlib import Path
from typing import Any, get_origin

from pydantic import Field, ValidationError

from simplebench.config.options import SHORTHANDS, RunOptions, as_flag
from simplebench.config.sequences import Sequence, Step, StepRules, step_options
from simplebench.errors import SimplebenchError, did_you_mean
from simplebench.records.base import Record, explain


class _Listed(Record):
    name: str = Field(pattern=r"\S")
    iterations: list[str] = Field(min_length=1)
    pause_ms: float | None = Field(default=None, alias="pauseMs", ge=0, allow_inf_nan=False)
    llama_metrics: bool | None = Field(default=None, alias="llamaMetrics")


class _RunSequence(Record):
    enabled: bool = False
    pause_ms: float = Field(default=0, alias="pauseMs", ge=0, allow_inf_nan=False)
    llama_metrics: bool = Field(default=False, alias="llamaMetrics")
    sequences: list[_Listed] | None = Field(default=None, min_length=1)
    # The older form: one sequence without a name.
    sequence: list[str] | None = Field(default=None, min_length=1)


def opl_sequences(path: Path, written: Any) -> tuple[dict[str, Sequence], bool]:
    """The sequences under `runSequence`, and whether they are enabled."""
    try:
        block = _RunSequence.model_validate(written)
    except ValidationError as error:
        raise SimplebenchError(f"{path}, runSequence: {explain(error)}.") from None
    listed = list(block.sequences or ())
    if block.sequence:
        listed.append(_Listed(name="default", iterations=block.sequence))
    sequences: dict[str, Sequence] = {}
    for one in listed:
        if one.name in sequences:
            raise SimplebenchError(f"{path} has two sequences named '{one.name}'. Rename one.")
        probed = block.llama_metrics if one.llama_metrics is None else one.llama_metrics
        sequences[one.name] = Sequence(
            one.name,
            source=one.name,
            folder=path.parent,
            summary=f"From {path.name}.",
            steps=[
                _step(flags, number, f"{path}, sequence '{one.name}', iteration {number}")
                for number, flags in enumerate(one.iterations, 1)
            ],
            defaults=RunOptions(llama_server=True, llamagputop=True) if probed else RunOptions(),
            pause=(block.pause_ms if one.pause_ms is None else one.pause_ms) / 1000,
            ignores=("tag",),
        )
    return sequences, block.enabled


def _step(flags: str, number: int, where: str) -> Step:
    options = step_options(_parse_flags(flags, where), where)
    return Step(StepRules(name=options.tag or f"iteration-{number}"), options, where)


def _parse_flags(flags: str, where: str) -> dict[str, Any]:
    parser = argparse.ArgumentParser(
        add_help=False, allow_abbrev=False, exit_on_error=False, argument_default=argparse.SUPPRESS
    )
    parser.add_argument("first_model", nargs="?", default=None)
    parser.add_argument("--sequence", nargs="?", const="")
    known = dict.fromkeys([*SHORTHANDS, "clear_cache"], "store_true")
    for name, field in RunOptions.model_fields.items():
        many = get_origin(field.annotation) in (list, dict)
        known[name] = "store_true" if field.annotation is bool else "append" if many else "store"
    for name in known.keys() - {"sequence"}:
        parser.add_argument(as_flag(name), action=known[name])
    try:
        parsed, unknown = parser.parse_known_args(shlex.split(flags))
    except (argparse.ArgumentError, ValueError) as error:
        raise SimplebenchError(f"{where}: {error}.") from None
    if unknown:
        flag = unknown[0].partition("=")[0]
        hint = did_you_mean(flag, map(as_flag, known))
        raise SimplebenchError(f"{where}: {flag} is not a flag of run.{hint}")
    values = vars(parsed)
    values.pop("clear_cache", None)
    if model := values.pop("first_model"):
        values["model"] = [model, *values.get("model", ())]
    return values
