"""Keeps the work between requests out of the timings of other streams."""

import asyncio


class Turnstile:
    """Lets one task through at a time, and the event loop serve its sockets in between.

    Replies often end together. Graded in one go, they would hold up each request that is waiting
    to be written and each first token that has arrived, with their clocks running.
    """

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def wait(self) -> None:
        async with self._lock:
            await asyncio.sleep(0)
