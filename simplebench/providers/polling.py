"""Waits for a server to reach a state that it does not announce."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from simplebench.providers import limits


async def becomes_true(check: Callable[[], Awaitable[bool]], seconds: float | None = None) -> bool:
    deadline = time.monotonic() + (seconds or limits.UNLOAD_SECONDS)
    while not await check():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.05)
    return True
