"""The errors that reach users, and the exit status of each."""

import difflib
from collections.abc import Iterable


class SimplebenchError(Exception):
    """Bad usage, config or input. The message says what to do next."""

    exit_status = 2


class IncompleteError(SimplebenchError):
    """The input was fine, but the work cannot be done: a server is down, a disk is full."""

    exit_status = 3


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing where no known name is close."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def missing_extra(extra: str, purpose: str) -> SimplebenchError:
    # The install line names a folder, because the project is installed from its repository.
    return SimplebenchError(
        f"{purpose} needs the '{extra}' extra. In simplebench's folder, run: "
        f'pip install ".[{extra}]"'
    )
