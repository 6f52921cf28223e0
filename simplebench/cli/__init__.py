"""The command line: one file a command, which parses, calls the API and prints.

A command imports what it needs when it is called, so that `--help` is quick.
"""

import gc
import io
import os
import signal
import sys
from itertools import pairwise

from simplebench.errors import SimplebenchError

INTERRUPTED = 130
# More objects than start-up makes. Nearly all of them live to the end, so collecting is wasted.
_COLLECT_AFTER_OBJECTS = 100_000


def _with_sequence_value(arguments: list[str]) -> list[str]:
    """`--sequence` may stand alone, which the parser allows no flag that takes a value."""
    return [
        "--sequence=" if argument == "--sequence" and following.startswith("-") else argument
        for argument, following in pairwise([*arguments, "-"])
    ]


def drop_output() -> None:
    """For when the reader has gone, as with `| head`. Python would fail again on its last flush."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main() -> None:
    gc.set_threshold(_COLLECT_AFTER_OBJECTS)
    from simplebench.cli.app import app_for

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A run that is told to end cleans up as after Ctrl-C, and can be resumed.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        arguments = _with_sequence_value(sys.argv[1:])
        app_for(arguments)(arguments, prog_name="simplebench")
    except SimplebenchError as error:
        from simplebench.report.formats import one_line

        print(f"Error: {one_line(str(error))}", file=sys.stderr)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        drop_output()
    finally:
        gc.freeze()  # spares the exit a last search of every object
