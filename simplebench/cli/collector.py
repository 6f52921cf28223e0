"""Keeps the interpreter's pauses out of the timings. Only a command may: it owns its process."""

import gc
import sys
from pathlib import Path

from simplebench.records.runs import RunInfo
from simplebench.runner.events import Observer

_COLLECT_AFTER_OBJECTS = 2000
_SWITCH_THREADS_S = 0.0005


class QuietCollector(Observer):
    def run_started(self, run: RunInfo, folder: Path | None, done: int) -> None:
        # Searching all that is loaded would stop every stream for tens of milliseconds.
        gc.freeze()
        gc.set_threshold(_COLLECT_AFTER_OBJECTS)
        # A thread that drives a sandbox would otherwise keep the interpreter for 5 ms at a time.
        sys.setswitchinterval(_SWITCH_THREADS_S)
