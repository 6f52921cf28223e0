"""The command line: one file a command, which parses, calls the API and prints.

A command imports what it needs when it is called, so that `--help` is quick.
"""

import gc
import os
import signal
import sys
import time
import traceback
from contextvars import copy_context
from itertools import pairwise

from simplebench.cli.streams import guard_streams
from simplebench.errors import IncompleteError, SimplebenchError, from_os_error
from simplebench.resources import COMMAND_START

INTERRUPTED = 130
# Start-up makes fewer objects than this, and they live to the end, so it needs no collection.
_COLLECT_AFTER_OBJECTS = 300_000
# These save files or give a verdict, so their exit status holds even if their output is lost.
_MORE_THAN_OUTPUT = ("run", "pick", "resume", "duel", "compare", "regrade", "merge", "doctor")
_WELCOME = """\
simplebench benchmarks language models. Most people want one of these:

Which of my Ollama models should I use?
  simplebench pick --all --minutes 20

How good is a model on my own data? (a table with the columns question and answer)
  simplebench run --model ollama/qwen3:8b --suite questions.csv

Did it get worse overnight? (exits 1 if it did)
  simplebench run --model ollama/qwen3:8b --suite standard --out baseline   # once
  simplebench run --model ollama/qwen3:8b --baseline baseline               # each night

For another server, give a model such as vllm/NAME or openai/NAME, and --base-url URL.
For all commands, type simplebench --help
"""


def _with_sequence_value(arguments: list[str]) -> list[str]:
    """Give a bare `--sequence` an empty value, because the parser requires one."""
    return [
        "--sequence=" if argument == "--sequence" and following.startswith("-") else argument
        for argument, following in pairwise([*arguments, "-"])
    ]


def main() -> None:
    gc.set_threshold(_COLLECT_AFTER_OBJECTS)
    # Pydantic would search every installed package for plugins, which then show in the timings.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    output = guard_streams()
    # A run that is told to end cleans up as after Ctrl-C, and can be resumed.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    arguments = _with_sequence_value(sys.argv[1:])
    context = copy_context()
    context.run(COMMAND_START.set, time.monotonic())
    status = context.run(_run_command, arguments)
    sys.stdout.flush()
    if output and output.failure:
        cause = f"Cannot write to standard output: {output.failure.strerror}."
        if arguments and arguments[0] in _MORE_THAN_OUTPUT:
            print(f"Warning: {cause} The command still ran to its end.", file=sys.stderr)
        else:
            print(f"Error: {cause} Send the output somewhere else.", file=sys.stderr)
            status = status or IncompleteError.exit_status
    gc.freeze()  # skips the last garbage collection, which would slow the exit
    sys.exit(status)


def _run_command(arguments: list[str]) -> int | str | None:
    """Return the exit status. No fault gives 1, which means that a gate failed."""
    if not arguments:
        print(_WELCOME, end="")
        return SimplebenchError.exit_status  # a script that lost its arguments must not pass
    try:
        from simplebench.cli.app import app_for

        app_for(arguments)(arguments, prog_name="simplebench")
    except SystemExit as ended:
        return ended.code
    except KeyboardInterrupt:
        return INTERRUPTED
    except (SimplebenchError, OSError) as caught:
        from simplebench.report.formats import one_line

        error = from_os_error(caught) if isinstance(caught, OSError) else caught
        print(f"Error: {one_line(str(error))}", file=sys.stderr)
        return error.exit_status
    except Exception:
        traceback.print_exc()
        print("Error: This is a bug in simplebench. Please report it.", file=sys.stderr)
        return IncompleteError.exit_status
    return 0
