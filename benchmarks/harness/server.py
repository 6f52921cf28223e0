"""A loopback server in OpenAI's format. `/RUN/PACE/v1` is the base address of one run."""

import asyncio
import json
import re
import socket
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from aiohttp import web

from benchmarks.harness.workload import number_of, reply_to

MODEL = "loopback"
FIRST_TOKEN_MS = 100
TOKEN_GAP_MS = 2

_HEAD = {"id": "chatcmpl-1", "created": 0, "model": MODEL}
_EVENT_STREAM = {"content-type": "text/event-stream"}
_ASKED = web.AppKey("asked", defaultdict[str, Counter[int]])


def _tokens(text: str) -> list[str]:
    return re.findall(r"\s*\S+", text)


def _usage(text: str) -> dict[str, int]:
    tokens = len(_tokens(text))
    return {"prompt_tokens": 60, "completion_tokens": tokens, "total_tokens": 60 + tokens}


def _event(**fields: object) -> bytes:
    return (
        f"data: {json.dumps({**_HEAD, 'object': 'chat.completion.chunk', **fields})}\n\n".encode()
    )


def _delta(delta: dict[str, str], finish: str | None = None) -> bytes:
    return _event(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])


# Cached, so that the server is never the slower side.
@lru_cache(maxsize=1024)
def _events(text: str) -> list[bytes]:
    """The role, each token, and the end."""
    end = _delta({}, "stop") + _event(choices=[], usage=_usage(text)) + b"data: [DONE]\n\n"
    return [_delta({"role": "assistant"}), *(_delta({"content": t}) for t in _tokens(text)), end]


async def _chat(request: web.Request) -> web.StreamResponse:
    clock = asyncio.get_running_loop().time
    due = clock() + FIRST_TOKEN_MS / 1000
    body = await request.json()
    prompt = body["messages"][-1]["content"]
    request.app[_ASKED][request.match_info["run"]][number_of(prompt)] += 1
    text = reply_to(prompt)
    if not body.get("stream"):
        message = {"role": "assistant", "content": text}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        whole = {**_HEAD, "object": "chat.completion", "choices": choices, "usage": _usage(text)}
        return web.json_response(whole)
    if request.match_info["pace"] == "instant":
        return web.Response(body=b"".join(_events(text)), headers=_EVENT_STREAM)
    role, *rest = _events(text)
    response = web.StreamResponse(headers=_EVENT_STREAM)
    await response.prepare(request)
    await response.write(role)
    for position, event in enumerate(rest):
        await asyncio.sleep(due + position * TOKEN_GAP_MS / 1000 - clock())
        await response.write(event)
    return response


async def _models(_: web.Request) -> web.Response:
    return web.json_response({"object": "list", "data": [{"id": MODEL, "object": "model"}]})


async def _asked(request: web.Request) -> web.Response:
    asked = request.app[_ASKED].pop(request.match_info["run"], Counter())
    return web.json_response({"requests": asked.total(), "items": len(asked)})


@contextmanager
def serving() -> Iterator[str]:
    """Runs the server in a process of its own, and gives its address."""
    command = [sys.executable, "-m", __name__]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


def main() -> None:
    app = web.Application()
    app[_ASKED] = defaultdict(Counter)
    app.router.add_post("/{run}/{pace}/v1/chat/completions", _chat)
    app.router.add_get("/{run}/{pace}/v1/models", _models)
    app.router.add_get("/{run}/asked", _asked)
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, access_log=None, print=None)


if __name__ == "__main__":
    main()
