"""What a run's settings become in a request to Ollama."""

import contextlib
import json
from typing import Any

from simplebench.providers.base import ModelSpec
from simplebench.providers.checks import check_options, check_thinking, with_options
from simplebench.providers.faults import BadSetting
from simplebench.providers.storable import clean_json, dig

# Ollama ignores any other name without a word.
MODEL_OPTIONS = {
    "draft_num_predict",
    "frequency_penalty",
    "main_gpu",
    "min_p",
    "num_batch",
    "num_ctx",
    "num_gpu",
    "num_keep",
    "num_predict",
    "num_thread",
    "presence_penalty",
    "repeat_last_n",
    "repeat_penalty",
    "seed",
    "stop",
    "temperature",
    "top_k",
    "top_p",
    "typical_p",
    "use_mmap",
}
REQUEST_OPTIONS = {"format", "keep_alive", "think"}
LEVELS = ["low", "medium", "high"]


def request_fields(spec: ModelSpec) -> dict[str, Any]:
    check_options(spec, reserved=("truncate", "shift"), known=MODEL_OPTIONS | REQUEST_OPTIONS)
    settings = spec.settings
    options = with_options(
        {
            "temperature": settings.temperature,
            "num_predict": settings.max_tokens,
            "num_ctx": settings.context,
        },
        {key: value for key, value in settings.options.items() if key in MODEL_OPTIONS},
    )
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    for key, value in options.items():
        if key != "stop" and not isinstance(value, int | float):
            raise BadSetting(f"--option {key} takes a number, not {value!r}.")
    think = {"on": True, "off": False}.get(settings.thinking or "", settings.thinking)
    return with_options(
        {"options": options, "think": think, "truncate": False, "shift": False},
        {key: value for key, value in settings.options.items() if key in REQUEST_OPTIONS},
    )


def check_model_thinking(spec: ModelSpec, shown: Any, thinks: bool | None) -> None:
    template = str(dig(shown, "template"))
    if thinks is False:
        check_thinking(spec, ["off"])
    elif dig(shown, "details", "family") == "gptoss" or "gpt-oss" in spec.name:
        check_thinking(spec, ["on", *LEVELS])
    elif ".Think" in template and ".ThinkLevel" not in template:
        check_thinking(spec, ["off", "on"])


def model_defaults(shown: Any) -> dict[str, Any]:
    """The numeric parameters of the model's Modelfile."""
    defaults = {}
    for line in str(dig(shown, "parameters") or "").splitlines():
        with contextlib.suppress(ValueError):
            key, value = line.split(maxsplit=1)
            if key != "stop":
                defaults[key] = clean_json(json.loads(value))
    return defaults
