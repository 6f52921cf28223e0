"""Decides when sandbox jobs must leave the processor to requests that are being timed.

Low priority costs nothing on an idle machine, but on a busy one a job hardly runs at all. So a
job gets it only when a request of this process could be delayed.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A run that overlapped two items this recently is taken to be still doing so.
OVERLAP_SECONDS = 60


class Activity:
    """Counts the requests and the sandbox jobs that are under way."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._under_way = {"requests": 0, "jobs": 0}
        self._overlaps_until = 0.0

    @contextmanager
    def request(self) -> Iterator[None]:
        if any(self._under_way.values()):
            self._overlaps_until = time.monotonic() + OVERLAP_SECONDS
        self._count("requests", 1)
        try:
            yield
        finally:
            self._count("requests", -1)

    @contextmanager
    def job(self) -> Iterator[bool]:
        """Yields whether the job must start at low priority."""
        self._count("jobs", 1)
        try:
            yield self.is_timing() or time.monotonic() < self._overlaps_until
        finally:
            self._count("jobs", -1)

    def is_timing(self) -> bool:
        return self._under_way["requests"] > 0

    def _count(self, what: str, change: int) -> None:
        with self._lock:
            self._under_way[what] += change


ACTIVITY = Activity()
