"""Builds a command's flags from the fields of `RunOptions`, where each option is declared."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

Command = Callable[..., None]

HEADINGS = {
    "common": "Common",
    "pick": "The race",
    "items": "Items",
    "model": "Model settings",
    "load": "Load and speed",
    "limits": "Limits and sandbox",
    "machines": "Many machines",
    "gates": "Gates",
    "output": "Output",
    "opl": "As in opl-simplebench",
}
_TAKEN: dict[Command, tuple[Collection[str], Collection[str], Collection[str]]] = {}


def option(name: str, value: str | None, group: str, help: str) -> Any:
    heading = HEADINGS[group]
    return typer.Option(name, metavar=value, rich_help_panel=heading, help=help, show_default=False)


Format = Annotated[Literal["text", "json"], option("--format", "FORMAT", "output", "text or json.")]
RunFormat = Annotated[
    Literal["text", "json", "junit"], option("--format", "FORMAT", "output", "text, json or junit.")
]
JUnitFile = Annotated[
    Path | None, option("--junit", "FILE", "output", "Also write the gates here as JUnit XML.")
]
OutFile = Annotated[
    Path | None, option("--out", "FILE", "output", "Write to this file instead of the terminal.")
]
ModelArgument = Annotated[str | None, typer.Argument(metavar="MODEL", hidden=True)]


def takes_options(
    *names: str, groups: Collection[str] = (), without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command these options as flags. It gets them parsed, as its first argument.

    A parameter of its own that has an option's name replaces that flag, to change its help.
    """

    def note(command: Command) -> Command:
        _TAKEN[command] = names, groups, without
        return command

    return note


def _shape(field: Any) -> Any:
    """Return the type that typer should parse. The options check everything else."""
    from pydantic import BeforeValidator

    numbers = (
        number | None for number in (int, float) if field.annotation in (number, number | None)
    )
    if any(isinstance(rule, BeforeValidator) for rule in field.metadata):
        return str | None
    return bool if field.annotation is bool else next(numbers, str | None)


def with_flags(command: Command, arguments: Sequence[str]) -> Command:
    """Return the function that typer calls. A flag that is left out yields to the config."""
    if command not in _TAKEN:
        return command
    from simplebench.compat.flags import SHORTHANDS
    from simplebench.config.options import RunOptions, as_flag, is_repeatable
    from simplebench.records.settings import Flag

    names, groups, without = _TAKEN[command]
    own = dict(list(signature(command).parameters.items())[1:])
    declared: dict[str, tuple[Any, Flag]] = {}
    fields = RunOptions.model_fields
    # The command's own options, such as --model, come before the inherited settings.
    for name in dict.fromkeys([*RunOptions.__annotations__, *fields]):
        field = fields[name]
        for flag in (each for each in field.metadata if isinstance(each, Flag)):
            declared[name] = list[str] | None if is_repeatable(field) else _shape(field), flag
    declared |= {name: (bool, Flag("opl", None, help)) for name, help in SHORTHANDS.items()}
    offered = [
        name
        for name, (_, flag) in declared.items()
        if (name in names or flag.group in groups) and name not in (*without, *own)
    ]
    # Each flag takes time to build. Only --help and the hint for a misspelt flag need them all.
    typed = {argument.partition("=")[0] for argument in arguments if argument.startswith("-")}
    if typed <= set(map(as_flag, [*offered, *own])):
        offered = [name for name in offered if as_flag(name) in typed]
    parameters, option_names = [], {}
    for name in offered:
        shape, flag = declared[name]
        option_names[identifier := name if name.isidentifier() else f"_{name}"] = name
        help = flag.help + " Repeatable." * (shape == list[str] | None)
        described = option(as_flag(name), flag.value, flag.group, help)
        default = False if shape is bool else None
        keyword = Parameter(identifier, Parameter.KEYWORD_ONLY, default=default)
        parameters.append(keyword.replace(annotation=Annotated[shape, described]))
    parameters += [each.replace(kind=Parameter.KEYWORD_ONLY) for each in own.values()]

    def call(**values: Any) -> None:
        given = {name: values.pop(identifier) for identifier, name in option_names.items()}
        given |= {name: values[name] for name in own if name in names}
        if first_model := values.get("first_model"):
            given["model"] = [first_model, *(given.get("model") or ())]
        given = {
            name: value
            for name, value in given.items()
            if value is not False and value not in ([], ())
        }
        command(RunOptions.parse(given, as_flag), **values)

    call.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return call


class GroupedCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        rest = super().parse_args(ctx, args)
        for warning in _overridden(given, ctx.params):
            from simplebench.api.commands import progress_for

            progress_for("jsonl" if ctx.params.get("progress") == "jsonl" else "none").warning(
                warning
            )
        return rest

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if row := parameter.get_help_record(ctx):
                default = "Arguments" if parameter.param_type_name == "argument" else "Options"
                heading = getattr(parameter, "rich_help_panel", None) or default
                groups.setdefault(heading, []).append(row)
        if len(groups.get("Options", ())) == 1 and len(groups) > 2:
            del groups["Options"]  # only --help
        order = ["Arguments", *HEADINGS.values(), "Options"]
        for heading, rows in sorted(groups.items(), key=lambda group: order.index(group[0])):
            with formatter.section(heading):
                formatter.write_dl(rows)


def _overridden(given: list[Any], values: dict[str, Any]) -> Iterator[str]:
    """Warnings, not errors: scripts append a flag to override an earlier one."""
    for parameter, count in Counter(given).items():
        if count > 1 and not parameter.multiple and not parameter.is_flag:
            flag = parameter.opts[0]
            yield f"{flag} takes one value but is given {count} times. Only the last is used."
    keys = Counter(pair.partition("=")[0].strip() for pair in values.get("option") or ())
    for key, count in keys.items():
        if count > 1:
            yield f"--option sets '{key}' {count} times. Only the last value is used."
