"""The commands, by name."""

import shlex
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from simplebench.cli.flags import GroupedCommand, with_flags
from simplebench.errors import SimplebenchError, did_you_mean
from simplebench.version import __version__

COMMANDS = (
    "pick", "run", "resume", "report", "compare", "duel", "history", "regrade",
    "merge", "items", "list", "doctor", "mcp",
)  # fmt: skip


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """Build the app. To start faster, only the command that is called is loaded."""
    _refuse_missing_command(arguments)
    if arguments and arguments[0] in ("run", "pick") and "--help" not in arguments:
        # aiohttp reads the system's certificates on import, which another core can do meanwhile.
        threading.Thread(target=import_module, args=["aiohttp"]).start()
    app = typer.Typer(
        callback=root,
        add_completion=False,
        pretty_exceptions_enable=False,
        # Plain help starts in half the time, and stays readable in logs.
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        # Each command is the function of the same name in a file of its own.
        function = "listing" if name == "list" else name
        command = getattr(import_module(f"simplebench.cli.{function}"), function)
        register = app.command(name, cls=GroupedCommand, help=command.__doc__)
        register(with_flags(command, arguments) if name in arguments else lambda: None)
    return app


def _refuse_missing_command(arguments: Sequence[str]) -> None:
    """Point to `run` when the arguments start with a model, a pack or a flag."""
    if not arguments or arguments[0] in (*COMMANDS, "-h", "--help", "--version", "--"):
        return
    first = arguments[0]
    if first.startswith("-"):
        if not set(COMMANDS).isdisjoint(arguments):
            raise SimplebenchError(f"{first} must come after the command's name.")
        advice = f" To run a benchmark: simplebench run {shlex.quote(first)} ..."
    elif first.lower().endswith(
        (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".yaml", ".yml", ".parquet")
    ):
        advice = f" To run this file: simplebench run --suite {shlex.quote(first)}"
    else:
        advice = (first.isalpha() and did_you_mean(first.lower(), COMMANDS)) or (
            f" To benchmark this model: simplebench run --model {shlex.quote(first)}"
        )
    raise SimplebenchError(f"No such command '{first}'.{advice}")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"simplebench {__version__}")
        raise typer.Exit


def root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Benchmark language models: which one to use, how fast it is, and whether it got worse.

    For the three commonest jobs, type simplebench alone.
    """
