"""Reads the chunks of a chat completion, with the additions of the servers that share them."""

from typing import Any

from simplebench.providers.assembly import Assembly, PartialCall
from simplebench.providers.faults import Transient
from simplebench.providers.openai.usage import read_cost, read_usage
from simplebench.providers.refusals import ModelCaused, one_line, refusal
from simplebench.providers.storable import amount, clean_json, count, dig
from simplebench.records.messages import Finish
from simplebench.records.results import ServerTimings

FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("tool_calls", "function_call", "tool_use"), "tool_calls"),
    **dict.fromkeys(("length", "max_tokens"), "length"),
    **dict.fromkeys(("model_length", "model_context_window_exceeded"), "context"),
    **dict.fromkeys(("content_filter", "safety", "recitation", "refusal"), "content_filter"),
    "repetition": "repetition",
}


class ChunkReader:
    # No chunk ends a chat completion; `[DONE]` does.
    ended = False

    def __init__(self, reply: Assembly, model: str) -> None:
        self._reply = reply
        self._model = model
        self._by_index: dict[Any, PartialCall] = {}
        self._by_id: dict[str, PartialCall] = {}

    def read(self, chunk: dict[str, Any]) -> None:
        reply = self._reply
        if usage := chunk.get("usage") or ("x_groq" in chunk and dig(chunk, "x_groq", "usage")):
            reply.usage, reply.cost_usd = read_usage(usage), read_cost(usage)
            read_route(chunk, reply, self._model)
        if chunk.get("error") or chunk.get("object") == "error":
            raise refusal(None, chunk)
        for choice in (chunk.get("choices") or ())[:1]:
            self._read_delta(choice.get("delta") or choice.get("message") or {})
            if logprobs := choice.get("logprobs"):
                reply.add_logprobs(dig(logprobs, "content"))
            if choice.get("error"):
                raise refusal(None, choice)
            if reason := choice.get("finish_reason"):
                self._read_finish(reason.lower(), str(choice.get("native_finish_reason")).lower())
                read_route(chunk, reply, self._model)
        if timings := chunk.get("timings"):
            self._read_llama_timings(timings)
        elif metrics := chunk.get("metrics"):
            reply.server = ServerTimings(
                queue_ms=amount(dig(metrics, "queue_time_ms")),
                ttft_ms=amount(dig(metrics, "time_to_first_token_ms")),
                # vLLM's generation time runs from the first token to the last.
                decode_tokens=reply.usage.output_tokens - 1 if reply.usage.output_tokens else None,
                decode_ms=amount(dig(metrics, "generation_time_ms")),
            )

    def _read_delta(self, delta: dict[str, Any]) -> None:
        reply = self._reply
        if type(text := delta.get("content")) is str and len(delta) == 1:
            reply.add_text(text)  # nearly every token comes like this
            return
        for field in ("reasoning_content", "reasoning"):
            if delta.get(field):
                reply.add_reasoning(delta[field])
                reply.provider_state["reasoning_field"] = field
                break
        content = delta.get("content") or delta.get("refusal")
        if isinstance(content, list):
            for part in content:
                reply.add_reasoning("".join(inner["text"] for inner in part.get("thinking", ())))
                reply.add_text(part.get("text"))
        else:
            reply.add_text(content)
        for detail in delta.get("reasoning_details") or ():
            self._keep_detail(clean_json(detail))
        for block in delta.get("thinking_blocks") or ():
            self._keep_thinking_block(clean_json(block))
        for fragment in delta.get("tool_calls") or ():
            self._read_call(fragment)

    def _keep_detail(self, detail: dict[str, Any]) -> None:
        """Pieces of one block of reasoning are joined, because its signature covers the whole."""
        details = self._reply.provider_state.setdefault("reasoning_details", [])
        self._reply.size += 1
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail["type"])
        last = details[-1] if details else {}
        if field and all(last.get(key) == detail.get(key) for key in ("type", "index")):
            joined = (last.get(field) or "") + (detail.get(field) or "")
            last |= {key: value for key, value in detail.items() if value} | {field: joined}
        else:
            details.append(detail)

    def _keep_thinking_block(self, block: dict[str, Any]) -> None:
        """LiteLLM streams Claude's thinking in pieces, of which the last has the signature."""
        blocks = self._reply.provider_state.setdefault("thinking_blocks", [])
        self._reply.size += 1
        if blocks and "thinking" in blocks[-1] and not blocks[-1].get("signature"):
            block["thinking"] = blocks.pop()["thinking"] + (block.get("thinking") or "")
        blocks.append(block)

    def _read_call(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function") or {}
        call_id, index = fragment.get("id"), fragment.get("index")
        name, arguments = function.get("name"), function.get("arguments")
        call = self._by_index.get(index)
        if index is None and call_id in self._by_id:
            call = self._by_id[call_id]
        if call is None or (name and _starts_another(call, call_id, arguments)):
            call = self._reply.open_call()
        self._by_index[index] = call
        if call_id and not call.id:
            call.id = str(call_id)
            self._by_id[call.id] = call
        # Some servers repeat the name with every piece of the arguments.
        self._reply.add_to_call(call, None if name == call.name else name, arguments)
        if extra := fragment.get("extra_content"):
            self._reply.provider_state.setdefault("extra_content", {}).update(
                clean_json({call.id: extra})
            )

    def _read_finish(self, reason: str, native: str) -> None:
        if "malformed_function_call" in reason + native:
            raise ModelCaused("The server could not parse the model's call.", "tool_calls")
        if reason not in FINISHES:
            raise Transient(f"The server ended the reply with '{one_line(reason)}'.")
        # Some servers follow the real reason with a closing `stop`.
        if self._reply.finish in (None, "stop", "tool_calls"):
            self._reply.finish = FINISHES[reason]

    def _read_llama_timings(self, timings: Any) -> None:
        reply = self._reply
        server = reply.server = ServerTimings(
            prompt_tokens=count(dig(timings, "prompt_n")),
            prompt_ms=amount(dig(timings, "prompt_ms")),
            decode_tokens=count(dig(timings, "predicted_n")),
            decode_ms=amount(dig(timings, "predicted_ms")),
            draft_tokens=count(dig(timings, "draft_n")),
            draft_accepted=count(dig(timings, "draft_n_accepted")),
        )
        usage, cached = reply.usage, count(dig(timings, "cache_n"))
        if usage.cached_tokens is None:
            usage.cached_tokens = cached
        if usage.output_tokens is None:
            usage.output_tokens = server.decode_tokens
        if usage.input_tokens is None and server.prompt_tokens is not None:
            usage.input_tokens = server.prompt_tokens + (cached or 0)


def _starts_another(call: PartialCall, call_id: Any, arguments: Any) -> bool:
    """Whether a fragment with a name is a new call, although it reuses this call's index."""
    if call_id and call.id and call_id != call.id:
        return True
    opens = isinstance(arguments, dict) or str(arguments).startswith("{")
    return opens and bool(call.arguments) and call.arguments[-1].rstrip().endswith("}")


def read_route(payload: dict[str, Any], reply: Assembly, model: str) -> None:
    """Notes who answered, and in which service tier, because that sets the price."""
    for key in ("provider", "model", "service_tier"):
        if isinstance(value := payload.get(key), str) and value not in ("", model):
            reply.route[key] = one_line(value)
