"""Schedules the requests of a run with `--rate`."""

import random
import time
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from simplebench.kinds.registry import kind_module
from simplebench.records.base import Kind
from simplebench.records.messages import Message
from simplebench.records.results import Attempt, Metrics, Result, ServerTimings, Usage

# Timers fire up to 1 ms late, and a request takes time to prepare, so a trial starts this many
# seconds before it is due. A request that then leaves early is timed from when it left.
HEAD_START = 0.002


def poisson_offsets(rate: float, count: int, seed: int) -> Iterator[float]:
    """Yield the seconds from the start at which requests are due.

    The gaps are exponential, and scaled so that `count` of them take `count / rate` seconds.
    Otherwise the true rate of 100 requests would be off by 10% in one run out of three.
    """

    def gaps() -> Iterator[float]:
        rng = random.Random(f"arrivals {seed}")
        while True:
            yield rng.expovariate(1)

    scale = count / rate / sum(islice(gaps(), count))
    return accumulate((gap * scale for gap in gaps()), initial=0.0)


def warm_up(kinds: Iterable[Kind]) -> None:
    """Load the graders and build the validators now, so that the first requests are not late."""
    for kind in kinds:
        kind_module(kind, "play")
    for record in (Message, Usage, ServerTimings, Attempt, Metrics, Result):
        record.model_rebuild()


class Due(NamedTuple):
    # On the clock of `time.perf_counter`.
    moment: float
    held_back: bool

    def late_s(self) -> float:
        return max(0, time.perf_counter() - self.moment)

    def stamp(self, attempts: list[Attempt], late_s: float) -> None:
        """Make the times of an item's first request, and its retries, count from this moment."""
        due_at = time.time() - (time.perf_counter() - self.moment)
        if attempts and attempts[0].sent_at:
            due_at = min(due_at, attempts[0].sent_at)
        for attempt in attempts[:1]:
            attempt.late_ms, attempt.held_back = late_s * 1000, self.held_back
        for attempt in attempts:
            attempt.due_at = due_at
            waited = max(attempt.sent_at - due_at if attempt.sent_at else 0, late_s)
            for name in ("ttft_ms", "time_to_answer_ms", "latency_ms"):
                if (measured := getattr(attempt, name)) is not None:
                    setattr(attempt, name, measured + waited * 1000)
