"""The least that a harness can do: stream each reply, time it and compare its answer.

python bare_loop.py PROMPTS BASE_URL MODEL AT_ONCE OUT
"""

import asyncio
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import aiohttp


async def ask(session: aiohttp.ClientSession, url: str, body: object) -> tuple[str, float]:
    """The reply, and the milliseconds to its first token."""
    parts: list[str] = []
    start = first = time.perf_counter()
    async with session.post(url, json=body) as response:
        response.raise_for_status()
        async for line in response.content:
            if line.startswith(b"data: {"):
                choices = json.loads(line[6:].decode())["choices"]
                if choices and (text := choices[0]["delta"].get("content")):
                    first = first if parts else time.perf_counter()
                    parts.append(text)
    return "".join(parts), (first - start) * 1000


async def main(prompts: str, base_url: str, model: str, at_once: str, out: str) -> None:
    verdicts: list[bool] = []
    ttft_ms: list[float] = []

    async def work(session: aiohttp.ClientSession, lines: Iterator[str]) -> None:
        for line in lines:
            item = json.loads(line)
            messages = [{"role": "user", "content": item["input"]}]
            body = {"model": model, "messages": messages, "stream": True}
            reply, waited = await ask(session, f"{base_url}/chat/completions", body)
            verdicts.append(reply.rpartition("ANSWER:")[2].strip() == item["target"])
            ttft_ms.append(waited)

    with open(prompts, encoding="utf-8") as lines:
        async with aiohttp.ClientSession() as session:
            await asyncio.gather(*(work(session, lines) for _ in range(int(at_once))))
    found = {"scored": len(verdicts), "passes": sum(verdicts), "ttft_ms": ttft_ms}
    Path(out).write_text(json.dumps(found), encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
