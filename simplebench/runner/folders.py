"""Run folders: naming one, and holding it while a run writes there."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from simplebench.errors import SimplebenchError

_LOCK_NAME = ".lock"


def run_name(started_at: datetime, *parts: str | None) -> str:
    """Sorts by time, in UTC, and is a legal file name everywhere."""
    words = (re.sub(r"[^A-Za-z0-9._-]+", "-", part).strip("-.")[-64:] for part in parts if part)
    return "_".join([started_at.strftime("%Y%m%d-%H%M%S"), *filter(None, words)])


def claim_folder(out: Path, name: str) -> Path:
    """A new folder, even where another process wants the same name in the same second."""
    candidates = (out / (f"{name}-{n}" if n > 1 else name) for n in itertools.count(1))
    try:
        out.mkdir(parents=True, exist_ok=True)
        while True:
            with suppress(FileExistsError):
                (folder := next(candidates)).mkdir()
                return folder
    except OSError as error:
        raise SimplebenchError(
            f"Cannot make a folder in {out}: {error.strerror}. Choose another with --out."
        ) from None


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """The operating system drops the lock with its process, so a killed run leaves none."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK_NAME, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise SimplebenchError(
            f"A run is still writing to {folder}. Wait for it to end, or stop it first."
        ) from None
    except OSError as error:
        raise SimplebenchError(
            f"Cannot write to {folder}: {error.strerror}. Copy it to a place where you can."
        ) from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            (folder / _LOCK_NAME).unlink()
