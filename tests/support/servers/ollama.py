"""A scripted Ollama."""

import hashlib
import json

from aiohttp import web

from tests.support.servers.base import ScriptedServer
from tests.support.servers.script import Fault, parsed_request, token_counts

DETAILS = {"family": "llama", "parameter_size": "1.2B", "quantization_level": "Q4_K_M"}
SIZE = 1_000_000_000


def line(event):
    return json.dumps(event, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def delta(**message):
    return line({"message": {"role": "assistant", "content": "", **message}, "done": False})


def entry(name):
    digest = hashlib.sha256(name.encode()).hexdigest()
    return {"name": name, "model": name, "digest": digest, "size": SIZE, "details": DETAILS}


class OllamaServer(ScriptedServer):
    content_type = "application/x-ndjson"
    too_long = "the input length exceeds the context length"
    max_context = 131072

    @property
    def env(self):
        return {"OLLAMA_HOST": self.base_url}

    async def answer(self, request, content):
        if request.path == "/api/version":
            return web.json_response({"version": "0.24.0"})
        if request.path == "/api/tags":
            return web.json_response({"models": [entry(name) for name in self.models]})
        if request.path == "/api/ps":
            on_gpu = {"size": 2 * SIZE, "size_vram": int(2 * SIZE * self.gpu_fraction)}
            running = [entry(n) | on_gpu | {"context_length": c} for n, c in self.loaded.items()]
            return web.json_response({"models": running})
        if request.path not in ("/api/show", "/api/chat"):
            return None
        body = json.loads(content)
        if body["model"] not in self.models:
            return self.refuse(Fault(404, f"model '{body['model']}' not found"))
        if request.path == "/api/show":
            return web.json_response(self._shown(body["model"]))
        return await self._chat(request, body)

    def _shown(self, name):
        can = ["completion"] + ["tools"] * self.tools + ["thinking"] * self.thinking
        can += ["vision"] * self.vision
        return {
            "capabilities": ["embedding"] if "embed" in name else can,
            "details": DETAILS,
            "parameters": 'stop    "<end>"\ntemperature    0.6',
            "model_info": {
                "general.architecture": "llama",
                "llama.context_length": self.max_context,
            },
        }

    async def _chat(self, request, body):
        if not body["messages"] and body.get("keep_alive") == 0:
            # As in Ollama, the answer does not wait for the model to go.
            self._loop.call_later(0.02, self.unload, body["model"])
            return web.json_response({"done": True, "done_reason": "unload"})
        seconds = await self.load(
            body["model"], body.get("options", {}).get("num_ctx", self.context)
        )
        if not body["messages"]:
            return web.json_response({"done": True, "done_reason": "load"})
        asked = parsed_request(body)
        asked.load_seconds = seconds
        return await self.play(request, asked)

    def error_body(self, fault):
        return {"error": fault.message}, {}

    def opening(self):
        return b""

    def reasoning_delta(self, text):
        return delta(thinking=text)

    def text_delta(self, text):
        return delta(content=text)

    def delta_with_logprobs(self, text, entries):
        return line({"message": {"content": text}, "done": False, "logprobs": entries})

    def call_deltas(self, calls):
        return [
            self.error_event(f"error parsing tool call: raw='{call.raw}'")
            if call.arguments is None
            else delta(tool_calls=[{"function": {"name": call.name, "arguments": call.arguments}}])
            for call in calls
        ]

    def closing(self, asked, say):
        prompt, output = token_counts(asked, say)
        seconds = {
            "load_duration": asked.load_seconds + 0.001,
            "prompt_eval_duration": say.delay or 0.001,
            # 100 tokens a second, unless the script sets a pace. The first is not timed.
            "eval_duration": max(output - 1, 0) * (say.gap or 0.01),
        }
        seconds["total_duration"] = sum(seconds.values())
        figures = {key: round(value * 1e9) for key, value in seconds.items()}
        figures |= {"prompt_eval_count": prompt, "eval_count": output}
        shown = {key: value for key, value in figures.items() if value and say.usage}
        reason = "length" if say.finish == "length" else "stop"
        return line({"message": {"content": ""}, "done": True, "done_reason": reason, **shown})

    def error_event(self, message):
        return line({"error": message})

    def broken_event(self):
        return b'{"message": {"content": "lost\n'
