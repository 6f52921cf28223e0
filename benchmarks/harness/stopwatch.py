"""Measures a command's wall time, processor time and peak memory, with all its children."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

_SAMPLE_S = 0.1
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class InvalidRun(Exception):
    """A tool failed or did not do all the work, so its figures mean nothing."""


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float


def measure(command: Sequence[object], folder: Path, environment: Mapping[str, str]) -> Cost:
    """A child's peak starts at its parent's, so a small process in between starts the command."""
    words = [str(word) for word in command]
    log = folder / "output.log"
    with log.open("wb") as output:
        watch = subprocess.run(
            [sys.executable, "-P", __file__, *words],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=output,
        )
    if watch.returncode:
        last_words = log.read_text(encoding="utf-8", errors="replace")[-3000:]
        raise InvalidRun(f"{' '.join(words)} failed:\n{last_words}")
    return Cost(**json.loads(watch.stdout))


def _sample(root: psutil.Process, ended: threading.Event, totals: list[int]) -> None:
    while not ended.wait(_SAMPLE_S):
        with suppress(psutil.Error):
            tree = [root, *root.children(recursive=True)]
            totals.append(sum(process.memory_info().rss for process in tree))


def main() -> int:
    ended, totals = threading.Event(), [0]
    start = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
    threading.Thread(target=_sample, args=(psutil.Process(child.pid), ended, totals)).start()
    try:
        _, status, usage = os.wait4(child.pid, 0)
    finally:
        ended.set()
    wall_s = time.perf_counter() - start
    # The samples see the whole tree; the kernel's figure sees a short peak of any one process.
    peak = max(*totals, usage.ru_maxrss * _MAXRSS_UNIT)
    print(json.dumps(asdict(Cost(wall_s, usage.ru_utime + usage.ru_stime, peak / 1e6))))
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main())
