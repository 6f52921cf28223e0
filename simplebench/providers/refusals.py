"""Sorts a server's error into a fault, or into something that the model itself caused."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from simplebench.errors import did_you_mean
from simplebench.providers import faults
from simplebench.providers.redact import redact
from simplebench.providers.storable import amount, clean_text, count, dig
from simplebench.records.messages import Finish


class ModelCaused(faults.ProviderError):
    """The server calls it an error, but it is the model's reply. Never leaves an adapter."""

    def __init__(self, text: str, finish: Finish) -> None:
        super().__init__(text)
        self.finish = finish


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


_MODEL_CAUSED: dict[Finish, re.Pattern[str]] = {
    "tool_calls": _any_of(
        "error parsing tool call",
        "failed to parse (tool call|input at pos)",
        "tool call parsing failed",
        "XML syntax error",
        "tool_use_failed",
        "invalid sequence as part of ToolUse",
    ),
    "repetition": _any_of("token repeat limit"),
    "content_filter": _any_of("content_filter", "content_?policy_?violation", "was flagged"),
}
_CONTEXT = _any_of(
    "exceeds? the (available |model's )?(maximum )?context",
    "exceed_context_size",
    "context_?(length|window)_?exceeded",
    "maximum context length",
    "(input|prompt) (is )?too long",
    "longer than the maximum model length",
    "greater than the context length",
    "context length of only",
)
_NO_TOOLS = _any_of(
    "(not|n't) support (tool|function call)",
    "enable-auto-tool-choice",
    "requires --jinja",
    "no endpoints found that support tool",
    "(tools|tool use|tool calling|function calling) (is|are) not (supported|enabled)",
    r"support parameters: \['tools'\]",
    "unsupported parameter: 'tools'",
)
_NO_CREDIT = _any_of("insufficient_quota", "credit balance is too low", "budget_exceeded")
_NO_MODEL = _any_of(
    "model_not_found",
    "invalid model (name|id)",
    "not a valid model",
    "model identifier is invalid",
    "on-demand throughput isn.t supported",
    "requires more system memory",
    "does not support chat",
    "api key not valid",
)
_SETTING = _any_of(
    "unsupported[_ ](parameter|value)",
    "(unrecognized|unknown) (request argument|parameter)",
    "does not support (thinking|parameters)",
    "invalid think value",
    r"option \S{1,40} must be",
    "extraneous key",
    "extra inputs are not permitted",
    "maximum tokens you requested exceeds",
)
_STATUS_OF_TYPE = {"rate_limit_error": 429, "rate_limit_exceeded": 429}


def one_line(text: str) -> str:
    """A server's words, fit for a terminal and an artifact."""
    words = " ".join(redact(clean_text(text[:20_000])).split())
    words = "".join(filter(str.isprintable, words))
    return words if len(words) <= 400 else words[:400] + "…"


def refusal(
    status: int | None, error: Any, headers: Mapping[str, str] | None = None, key_hint: str = ""
) -> faults.ProviderError:
    """`error` is text or parsed JSON. An error within a stream has no `status`."""
    error = dig(error, "error") or error
    whole = (error if isinstance(error, str) else json.dumps(error, default=str))[:20_000]
    message = dig(error, "message") or dig(error, "detail")
    said = one_line(message if isinstance(message, str) else whole).rstrip(".") or "no reason given"
    text = f"The server answered {status}: {said}." if status else f"The stream failed: {said}."
    status = status or _status_within(error)

    if status == 402 or _NO_CREDIT.search(whole):
        return faults.Fatal(f"{text} Add credit to the account.")
    if status == 429:
        return _with_delay(faults.RateLimited(text), headers)
    for finish, pattern in _MODEL_CAUSED.items():
        if pattern.search(whole):
            return ModelCaused(said, finish)
    if status in (401, 403):
        return faults.Fatal(f"{text} {key_hint or 'Check the key.'}")
    if _prompt_alone_fits(whole):
        return faults.Rejected(
            f"{text} The prompt fits, but not with max_tokens: lower --max-tokens."
        )
    if _CONTEXT.search(whole):
        return faults.ContextExceeded(text)
    if _NO_TOOLS.search(whole):
        return faults.ToolsUnsupported(text)
    if _SETTING.search(whole):
        return faults.BadSetting(f"{text} Change that setting or leave it out.")
    if status in (404, 405, 407) or _NO_MODEL.search(whole):
        return faults.Fatal(f"{text} Check the model's name and the server's address.")
    if status is None or status in (408, 409) or status >= 500:
        fault = _with_delay(faults.Transient(text), headers)
        fault.status = status
        return fault
    return faults.Rejected(text)


def _prompt_alone_fits(error: str) -> bool:
    """Some servers count the reply's limit against the context before they begin."""
    context = re.search(r"maximum context length is (\d{1,9})", error)
    prompt = re.search(r"\b(\d{1,9}) (?:in the messages|input tokens)", error)
    return bool(context and prompt and int(prompt[1]) < int(context[1]))


def unknown_model(name: str, address: str, known: Iterable[str], advice: str = "") -> faults.Fatal:
    names = sorted(known)
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    offer = did_you_mean(name, names) or (f" It has {', '.join(names[:8])}{more}." if names else "")
    return faults.Fatal(f"{address} has no model '{name}'. {one_line(offer)} {advice}".strip())


def _status_within(error: Any) -> int | None:
    code = dig(error, "code")
    status = count(int(code) if isinstance(code, str) and re.fullmatch("[0-9]{3}", code) else code)
    if status and 400 <= status < 600:
        return status
    return _STATUS_OF_TYPE.get(str(dig(error, "type"))) or _STATUS_OF_TYPE.get(str(code))


def _with_delay(fault: faults.Transient, headers: Mapping[str, str] | None) -> faults.Transient:
    lowered = {name.lower(): value for name, value in (headers or {}).items()}
    fault.retry_after = _seconds(lowered.get("retry-after-ms"), 0.001)
    if fault.retry_after is None:
        fault.retry_after = _seconds(lowered.get("retry-after"), 1)
    return fault


def _seconds(value: str | None, scale: float) -> float | None:
    if not value:
        return None
    try:
        return amount(float(value), scale)
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        except (ValueError, OverflowError):
            return None


def silence(seconds: float) -> faults.Transient:
    return faults.Transient(f"The model sent nothing for {seconds:g} s. --timeout allows longer.")


def cut_short() -> faults.Transient:
    return faults.Transient("The stream ended before the reply was complete.")
