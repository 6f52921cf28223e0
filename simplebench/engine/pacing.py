"""Delays requests: back-off before a retry, and wider spacing for all after a rate limit."""

import asyncio
import contextlib
import random
import time

FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 30.0
# A server that asks for more than this is treated as down: the run stops, to be resumed.
LONGEST_RETRY_AFTER_S = 300.0
# The run stops when every request is refused for this long. A per-minute limit lifts sooner.
GIVE_UP_AFTER_S = 65.0
GIVE_UP_PER_TRY_S = 15.0

_FIRST_GAP_S, _WIDEST_GAP_S, _GAP_DECAY = 0.05, 10.0, 0.9


def back_off(failures: int) -> float:
    """Return a wait that doubles with each failure. Jitter spreads out parallel retries."""
    return min(FIRST_WAIT_S * 2.0 ** min(failures - 1, 16), LONGEST_WAIT_S) * random.uniform(
        1, 1.25
    )


class Pacer:
    """After a 429, holds every request back, then spaces them out until replies come again."""

    def __init__(self) -> None:
        self._held_until = 0.0
        self._next_turn = 0.0
        self._gap = 0.0
        # How often the server has refused requests since its last reply.
        self.refusals = 0
        self._refused_since: float | None = None
        self._released = asyncio.Event()

    async def wait(self) -> None:
        while (delay := max(self._held_until, self._next_turn) - time.monotonic()) > 0:
            if self._released.is_set():
                return
            await self.sleep(delay)
        self._next_turn = time.monotonic() + self._gap

    async def sleep(self, seconds: float) -> None:
        """Sleep, but wake early if the run gives up on the server."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._released.wait(), seconds)

    def has_refused_too_long(self, tries: int) -> bool:
        """Note a refusal, and return whether to give up. More `tries` allow a longer wait."""
        now = time.monotonic()
        self._refused_since = self._refused_since or now
        return now - self._refused_since > max(GIVE_UP_AFTER_S, tries * GIVE_UP_PER_TRY_S)

    def slow_down(self, seconds: float) -> None:
        now = time.monotonic()
        # Requests that were in flight together report one limit, not several.
        if now >= self._held_until:
            self._gap = min(max(self._gap * 2, _FIRST_GAP_S), _WIDEST_GAP_S)
            self.refusals += 1
        self._held_until = max(self._held_until, now + seconds)

    def release(self) -> None:
        """End every wait, because the run has given up on the server."""
        self._released.set()

    def speed_up(self) -> None:
        self.refusals, self._refused_since = 0, None
        self._gap = self._gap * _GAP_DECAY if self._gap > 0.001 else 0.0
