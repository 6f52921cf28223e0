"""Writes reference.md from the commands' help, the config's fields and the public API."""

import dataclasses
import inspect
import re
from pathlib import Path

import typer

import simplebench
from simplebench.cli.app import COMMANDS, app_for
from simplebench.cli.flags import HEADINGS
from simplebench.config import file, sequences
from simplebench.config.options import PICK_OPTIONS, ModelOptions, RunOptions
from simplebench.records import picks
from simplebench.records.settings import Flag

PAGE = Path(__file__).with_name("reference.md")

# A key without a flag has no help text in the code. One that is missing here raises KeyError.
KEYS = {
    "price": "Dollars for a million tokens: `input`, `output`, `cached_input`, `cache_write`.",
    "prompt_cache": "Let first requests use the prompt cache, and send an item's trials in a row.",
    "skip": "Pass over this many items of each suite.",
    "kinds": "Run only these kinds. `items` then counts those of each.",
    "llama_server_url": "The address for `--llama-server`, if it is not the model's.",
    "llamagputop_url": "The address for `--llamagputop`.",
    "research_search_provider": "`ddgs` or `searxng`, for `--research-live`.",
    "research_search_url": "That service's address.",
    "research_max_results": "The results for each search, up to 20.",
    "model": "`PROVIDER/NAME`. This key is required.",
    "api_key_env": "The environment variable that holds the key. An empty name sends no key.",
    "headers": "Extra HTTP headers.",
    "region": "The AWS region.",
    "profile": "The AWS profile.",
    "name": "The step's name, which is required.",
    "pause": "Seconds to wait before the step.",
    "restart": "A shell command that restarts the server.",
    "unload": "Unload the model first, for a cold start.",
    "speed_only": "Mark the score as meaningless.",
    "rerun": "In a drift sequence, run only the first model, to measure the noise.",
    "prompt_tokens": "Leave the step out if prompts of this size cannot fit.",
}


def code(text):
    """Put flags and examples in code spans, where Markdown leaves them alone."""
    return re.sub(r"(?<![`\w])(--[a-z][\w-]*|'[^']*[*{][^']*')", r"`\1`", text)


def names(values):
    return ", ".join(f"`{value}`" for value in values)


def options_of(command):
    """Map each option's line in the page to its name and its heading in the help."""
    return {
        f"- `{' '.join(filter(None, [one.opts[0], one.metavar]))}`: {code(one.help)}": (
            one.opts[0],
            one.rich_help_panel,
        )
        for one in command.params
        if one.param_type_name == "option" and not one.hidden
    }


def command_line():
    commands = typer.main.get_command(app_for(["--", *COMMANDS])).commands
    options = {name: options_of(command) for name, command in commands.items()}
    of_run = options["run"]
    yield "## Commands"
    for name, command in commands.items():
        arguments = [
            one.metavar
            for one in command.params
            if one.param_type_name == "argument" and not one.hidden
        ]
        yield f"### `{' '.join([name, *arguments])}`"
        summary = code(inspect.cleandoc(command.help).split("\n\n")[0].replace("\n", " "))
        shared = [flag for line, (flag, _) in options[name].items() if line in of_run]
        yield f"{summary} {sharing(name, shared, options)}".strip()
        if own := [line for line in options[name] if line not in of_run]:
            yield "\n".join(own)
    yield "## Options of `run`"
    for heading in HEADINGS.values():
        if lines := [line for line, (_, group) in of_run.items() if group == heading]:
            yield f"### {heading}"
            yield "\n".join(lines)


def sharing(name, shared, options):
    """Say which options of `run` a command takes, by naming those or the others."""
    if name == "run":
        return "Its options are [below](#options-of-run)."
    taken = {flag for flag, _ in options[name].values()}
    groups = {group for _, group in options[name].values()}
    whole = [group for group in HEADINGS.values() if group not in groups]
    left = [(flag, group) for flag, group in options["run"].values() if flag not in taken]
    single = [flag for flag, group in left if group not in whole]
    if len(shared) > len(left):
        sections = ", ".join(f'"{group}"' for group in whole if group in dict(left).values())
        return f"It takes the options of `run`, except {names(single)} and those under {sections}."
    return f"Like `run`, it takes {names(shared)}." if shared else ""


def described(keys):
    return "\n".join(f"- `{key}`: {KEYS[key]}" for key in keys)


def config_keys():
    without_flag = [
        name
        for name, field in RunOptions.model_fields.items()
        if not any(isinstance(rule, Flag) for rule in field.metadata)
    ]
    yield "## Config keys"
    yield (
        "The [config file](running.md#the-config-file) takes the options of `run` and `pick` as "
        "keys, such as `max_tokens`, apart from `--format`, `--junit` and `--dry-run`. "
        "It also takes these."
    )
    yield described([*without_flag, *file._Services.model_fields])
    yield f"A `[models.NAME]` section takes {names(sorted(ModelOptions.model_fields))} and these."
    yield described(
        key for key in file.NamedModel.model_fields if key in KEYS.keys() - without_flag
    )
    yield "## Sequence files"
    refused = sorted({*sequences.WHOLE_COMMAND, *sequences.NOT_IN_A_SEQUENCE} - set(PICK_OPTIONS))
    yield (
        f"A [sequence](sequences.md#write-your-own) has {names(sequences._Outline.model_fields)}. "
        f"A step takes the options of `run`, except {names(refused)}. It also takes these."
    )
    yield described(sequences.StepRules.model_fields)


def function_line(name, function):
    signature = inspect.signature(function)
    bare = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
    returned = getattr(signature.return_annotation, "__name__", None)
    arrow = f" -> {returned}" if returned in simplebench.__all__ else ""
    summary = inspect.getdoc(function).partition("\n")[0]
    return f"- `{name}{inspect.Signature(bare)}{arrow}`: {summary}"


def attributes(record):
    if hasattr(record, "model_fields"):
        return [*record.model_fields, *["to_dataframe()"] * hasattr(record, "to_dataframe")]
    if dataclasses.is_dataclass(record):
        return [field.name for field in dataclasses.fields(record)]
    members = vars(record) | (vars(record()) if record is simplebench.Runs else {})
    public = {name: member for name, member in members.items() if not name.startswith("_")}
    return [name + "()" * inspect.isfunction(member) for name, member in public.items()]


def python_api():
    public = {name: getattr(simplebench, name) for name in simplebench.__all__}
    charts = {
        f"figures.{name}": getattr(simplebench.figures, name)
        for name in simplebench.figures.__all__
    }
    yield "## Python API"
    yield (
        "These names in `simplebench`, with `SimplebenchError` and `__version__`, keep working in "
        "every later release. Everything else is private. `**options` are the command's flags, "
        "with `for_` for `--for`. Whatever takes runs also takes their paths."
    )
    yield "\n".join(
        function_line(name, member)
        for name, member in (public | charts).items()
        if inspect.isfunction(member)
    )
    yield "### Returned records"
    yield (
        "These attributes are public, and so are the keys of [the artifact and the JSON output]"
        "(artifact.md) within them. Other methods, and the modules that define the classes, are "
        "private. `Runs` is a sequence of `Run`, whose `info` is the artifact's `run`."
    )
    records = {
        f"`{name}`": member
        for name, member in public.items()
        if inspect.isclass(member) and not issubclass(member, Exception)
    }
    records |= {
        "Each of `picks`": picks.Pick,
        "Each of `candidates`": picks.Candidate,
        "Each of a candidate's `jobs`": picks.JobFigures,
    }
    yield "\n".join(f"- {name}: {names(attributes(record))}" for name, record in records.items())


def reference():
    head = ["# Reference", "`make reference` writes this page from the code, so do not edit it."]
    return "\n\n".join([*head, *command_line(), *config_keys(), *python_api()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
