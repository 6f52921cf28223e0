import asyncio

from simplebench.runner.turnstile import Turnstile


async def test_what_one_task_began_is_served_before_the_next_task_passes():
    turnstile, events = Turnstile(), []

    async def grade_and_send(number):
        await turnstile.wait()
        events.append(f"graded {number}")
        asyncio.get_running_loop().call_soon(events.append, f"sent {number}")

    await asyncio.gather(*map(grade_and_send, range(3)))
    assert events == [f"{step} {number}" for number in range(3) for step in ("graded", "sent")]
