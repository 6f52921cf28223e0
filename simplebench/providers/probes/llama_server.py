"""`--llama-server`: the server's `/props`, and the change in its `/metrics` over a run."""

import re
from pathlib import PureWindowsPath
from typing import Any

from simplebench.providers.faults import Fatal, ProviderError
from simplebench.providers.http import Endpoint
from simplebench.providers.storable import amount, count, dig, label

Counters = dict[str, float]

_COUNTER = re.compile(
    r"^llamacpp:(\w+)_total(?:\{[^}]*\})? +(\d+(?:\.\d*)?(?:e[-+]?\d{1,2})?)(?!\S)", re.MULTILINE
)
_SAMPLING = {
    "temp": "temperature",
    "top-k": "top_k",
    "top-p": "top_p",
    "min-p": "min_p",
    "repeat": "repeat_penalty",
}


class LlamaServerProbe:
    def __init__(self, server: Endpoint, model: str) -> None:
        self._server = server
        self._model = model
        self._query: dict[str, str] = {}

    async def props(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its share of the config and of the statistics."""
        props = await self._get("/props")
        if dig(props, "role") == "router":
            self._query = {"model": self._model, "autoload": "false"}
            props = await self._get("/props")
        settings = dig(props, "default_generation_settings")
        if not isinstance(settings, dict):
            raise Fatal(f"{self._server.address} is not a llama-server. Check llama_server_url.")
        # Older builds have the parameters beside n_ctx.
        params = settings["params"] if isinstance(settings.get("params"), dict) else settings
        speculation = params.get("speculative.types") or params.get("speculative.type")
        sampling = {name: amount(params.get(key)) for name, key in _SAMPLING.items()}
        config = {
            "model": model_name(props.get("model_alias") or props.get("model_path")),
            "ctx": count(settings.get("n_ctx")),
            "slots": count(props.get("total_slots")),
            "spec-type": label(speculation),
            "n-max": count(params.get("speculative.n_max")),
            **{name: _tidy(value) for name, value in sampling.items()},
        }
        return config, {"reasoning": label(params.get("reasoning_format"))}

    async def counters(self) -> Counters:
        try:
            text = await self._get("/metrics")
        except ProviderError as fault:
            if fault.status not in (404, 501):
                raise
            text = ""
        counters = {name: float(value) for name, value in _COUNTER.findall(str(text))}
        if not counters:
            raise Fatal(f"{self._server.address} has no /metrics. Start it with --metrics.")
        return counters

    async def _get(self, path: str) -> Any:
        root = self._server.url.path.rstrip("/").removesuffix("/v1")
        return await self._server.fetch(self._server.at(root + path).update_query(self._query))


def rates_between(before: Counters, after: Counters) -> dict[str, float | None]:
    change = {name: after[name] - before[name] for name in before.keys() & after.keys()}
    if any(value < 0 for value in change.values()):
        raise Fatal("The server restarted during the run, so its counters give no rates.")

    def ratio(above: list[str], below: list[str], scale: int = 1) -> float | None:
        if not change.keys() >= {*above, *below} or not (
            base := sum(map(change.__getitem__, below))
        ):
            return None
        return scale * sum(map(change.__getitem__, above)) / base

    accepted = ["spec_decode_num_accepted_tokens"]
    return {
        "prefill": ratio(["prompt_tokens"], ["prompt_seconds"]),
        "gen": ratio(["tokens_predicted"], ["tokens_predicted_seconds"]),
        "session-avg": ratio(
            ["prompt_tokens", "tokens_predicted"], ["prompt_seconds", "tokens_predicted_seconds"]
        ),
        "draft-accepted-p": ratio(accepted, ["spec_decode_num_draft_tokens"], 100),
        "draft-accepted-tok": ratio(accepted, ["spec_decode_num_drafts"]),
    }


def model_name(value: Any) -> str | None:
    """Without the folders, which may name a person."""
    # This kind of path takes both kinds of slash.
    return label(PureWindowsPath(value).name.removesuffix(".gguf")) if label(value) else None


def _tidy(value: float | None) -> float | None:
    """The server's 32-bit 0.8 arrives as 0.800000011920929."""
    return None if value is None else int(value) if value.is_integer() else round(value, 6)
