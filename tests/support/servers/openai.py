"""A scripted server in OpenAI's format, with what each preset's server adds."""

import json

from aiohttp import web

from tests.support.servers.base import ScriptedServer
from tests.support.servers.script import Fault, argument_pieces, parsed_request, token_counts

OWNERS = {"llama-server": "llamacpp", "vllm": "vllm", "lmstudio": "organization_owner"}
DONE = b"data: [DONE]\n\n"


def event(data):
    text = json.dumps(data, ensure_ascii=False)
    return b"data: " + text.encode(errors="backslashreplace") + b"\n\n"


def chunk(choices, **fields):
    frame = {"id": "chat-1", "object": "chat.completion.chunk", "created": 1}
    return event({**frame, "choices": choices, **fields})


def delta(finish_reason=None, **fields):
    return chunk([{"index": 0, "delta": fields, "finish_reason": finish_reason}])


class OpenAIServer(ScriptedServer):
    api_path = "/v1"
    too_long = "This model's maximum context length is 4096 tokens."
    # Whether it answers as LiteLLM's proxy does.
    litellm_proxy = False

    @property
    def name(self):
        return f"openai/{self.models[0]}" if self.provider == "litellm" else self.models[0]

    @property
    def env(self):
        return {"OPENAI_API_KEY": self.key or "dummy"} if self.provider == "litellm" else {}

    async def answer(self, request, content):
        if request.path == "/v1/chat/completions":
            if "messages" not in (body := json.loads(content)):
                return self.refuse(Fault(400, "Missing required parameter: 'messages'."))
            asked = parsed_request(body)
            if asked.model not in self.models and self.provider != "llama-server":
                return self.refuse(Fault(404, f"The model `{asked.model}` does not exist."))
            return await self.play(request, asked)
        if request.path == "/v1/models":
            return web.json_response({"data": [self._entry(name) for name in self.models]})
        if self.litellm_proxy and request.path == "/health/liveliness":
            return web.json_response("I'm alive!")
        match self.provider, request.path:
            case "llama-server", "/props":
                return web.json_response(self._props())
            case "vllm", "/version":
                return web.json_response({"version": "0.35.0"})
            case "lmstudio", "/api/v1/models":
                return web.json_response({"models": [self._studio(name) for name in self.models]})
            case "lmstudio", "/api/v1/models/load":
                body = json.loads(content)
                await self.load(body["model"], body.get("context_length", self.context))
                return web.json_response({"status": "loaded"})
            case "lmstudio", "/api/v1/models/unload":
                self.unload(json.loads(content)["instance_id"])
                return web.json_response({})
        return None

    def _entry(self, name):
        parameters = ["tools"] * self.tools + ["reasoning"] * self.thinking
        extras = {
            "vllm": {"max_model_len": self.context},
            "openrouter": {"context_length": self.context, "supported_parameters": parameters},
        }
        owner = OWNERS.get(self.provider, "system")
        return {"id": name, "owned_by": owner, **extras.get(self.provider, {})}

    def _props(self):
        return {
            "default_generation_settings": {"n_ctx": self.context, "params": {"top_k": 40}},
            "modalities": {"vision": self.vision},
            "total_slots": 4,
            "build_info": "b9222",
            "chat_template": "{{ enable_thinking }}" if self.thinking else "{{ messages }}",
            "chat_template_caps": {"supports_tools": self.tools},
        }

    def _studio(self, name):
        instance = {"id": name, "config": {"context_length": self.loaded.get(name)}}
        return {
            "key": name,
            "quantization": {"name": "Q4_K_M"},
            "loaded_instances": [instance] if name in self.loaded else [],
        }

    def error_body(self, fault):
        return {"error": {"message": fault.message, "type": "error", "code": None}}, {}

    def opening(self):
        return b": keep-alive\n\n" + delta(role="assistant", content="")

    def reasoning_delta(self, text):
        field = "reasoning" if self.provider in ("vllm", "openrouter") else "reasoning_content"
        return delta(**{field: text})

    def text_delta(self, text):
        return delta(content=text)

    def delta_with_logprobs(self, text, entries):
        return chunk([{"index": 0, "delta": {"content": text}, "logprobs": {"content": entries}}])

    def call_deltas(self, calls):
        for index, call in enumerate(calls):
            function = {"name": call.name, "arguments": ""}
            opening = {"index": index, "id": call.id, "type": "function", "function": function}
            yield delta(tool_calls=[opening])
            for piece in argument_pieces(call):
                yield delta(tool_calls=[{"index": index, "function": {"arguments": piece}}])

    def closing(self, asked, say):
        finish = delta("tool_calls" if say.calls and say.finish == "stop" else say.finish)
        if not say.usage:
            return finish + DONE
        prompt, output = token_counts(asked, say)
        usage = {"prompt_tokens": prompt, "completion_tokens": output}
        usage["total_tokens"] = say.total_tokens or prompt + output
        if say.reasoning_tokens is not None:
            usage["completion_tokens_details"] = {"reasoning_tokens": say.reasoning_tokens}
        if say.cached_tokens is not None:
            usage["prompt_tokens_details"] = {"cached_tokens": say.cached_tokens}
        if say.cost is not None:
            usage["cost"] = say.cost
        extras = {"service_tier": say.service_tier} if say.service_tier else {}
        if self.provider == "llama-server":
            extras["timings"] = {
                "cache_n": say.cached_tokens or 0,
                "prompt_n": prompt - (say.cached_tokens or 0),
                "prompt_ms": say.delay * 1000 or 1,
                "predicted_n": output,
                "predicted_ms": max(output - 1, 0) * (say.gap or 0.01) * 1000,
            }
        return finish + chunk([], usage=usage, **extras) + DONE

    def error_event(self, message):
        return event({"error": {"message": message, "type": "server_error"}}) + DONE

    def broken_event(self):
        return b'data: {"choices": [{"delta": {"content": "lost\n\n'
