"""Decides whether a server's error is the server's fault or the model's reply.

The status comes first, then what the request offered, and only then the server's words.
"""

import json
import re
import time
from collections.abc import Iterable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from simplebench.errors import did_you_mean
from simplebench.providers import error_phrases as phrases
from simplebench.providers import faults
from simplebench.providers.echoes import without_echoes
from simplebench.providers.redact import redact
from simplebench.providers.storable import amount, clean_text, count, dig
from simplebench.records.messages import Finish, Request

MAX_ERROR_CHARACTERS = 20_000
_INVALID_REQUEST = (400, 413, 422)
_STATUS_OF_TYPE = {
    "authentication_error": 401,
    "invalid_api_key": 401,
    "permission_error": 403,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 503,
}
_MEMORY_ADVICE = (
    "The server ran out of memory. Use a smaller model or quantisation, "
    "or lower --context or --concurrency."
)


class ModelCaused(faults.ProviderError):
    """The server reports an error, but the model caused it. The adapter turns it into a reply."""

    def __init__(self, text: str, finish: Finish) -> None:
        super().__init__(text)
        self.finish = finish


def one_line(text: str) -> str:
    """Makes a server's words safe to print and save: one short line without credentials."""
    words = " ".join(redact(clean_text(text[:MAX_ERROR_CHARACTERS])).split())
    words = "".join(filter(str.isprintable, words))
    return words if len(words) <= 400 else words[:400] + "…"


def refusal(
    status: int | None, error: Any, headers: Mapping[str, str] | None = None, key_hint: str = ""
) -> faults.ProviderError:
    """The fault for an error, which is text or parsed JSON. Within a stream it has no `status`.

    `Assembly.settle` sorts it again in the light of the request that it answered.
    """
    return classify(faults.ErrorResponse(status, error, headers or {}, key_hint))


def classify(
    response: faults.ErrorResponse, request: Request | None = None
) -> faults.ProviderError:
    error = _Error(response, request)
    fault = error.by_status() or error.caused_by_model() or error.by_words()
    fault.response, fault.status = response, error.status
    if isinstance(fault, faults.Transient):
        fault.retry_after = _retry_after(response.headers, error.words)
    return fault


class _Error:
    def __init__(self, response: faults.ErrorResponse, request: Request | None) -> None:
        body = response.body
        if isinstance(body, list) and body:  # Gemini wraps its errors in a list.
            body = body[0]
        body = dig(body, "error") or body
        whole = body if isinstance(body, str) else json.dumps(body, default=str, ensure_ascii=False)
        message = dig(body, "message") or dig(body, "detail")
        message = message if isinstance(message, str) else whole
        words = (whole if message is whole else f"{message}\n{whole}")[:MAX_ERROR_CHARACTERS]

        self._body, self._request = body, request
        self._key_hint = response.key_hint or "Check the key."
        self._said = one_line(message).rstrip(".") or "no reason given"
        opening = (
            f"The server answered {response.status}" if response.status else "The stream failed"
        )
        self._text = f"{opening}: {self._said}."
        self.status = response.status or _status_within(body)
        self.words = without_echoes(words, request) if request else words
        self._message = re.sub(phrases.WRAPPERS, "", self.words[: len(message)], count=1).strip()
        # OpenRouter passes on any error of a provider as a 502 within the stream.
        relayed = response.status is None and self.status == 502
        self._failed_generating = self.status in (None, 500) or relayed

    def _says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.words))

    def by_status(self) -> faults.ProviderError | None:
        """Statuses that blame the account, the gateway or the load, whatever the words say."""
        status, text = self.status, self._text
        if status == 402 or (status in (400, 403, 429) and self._says(phrases.NO_CREDIT)):
            return faults.Fatal(f"{text} Add credit to the account.")
        if status in (413, 429) and self._says(phrases.LARGER_THAN_RATE_LIMIT):
            return faults.Rejected(
                f"{text} One request is over the account's rate limit, so waiting cannot help. "
                "Lower --max-tokens, use shorter prompts, or raise the limit."
            )
        if status == 429:
            return faults.RateLimited(text)
        if status == 403 and dig(self._body, "metadata", "flagged_input"):
            return ModelCaused(self._said, "content_filter")  # OpenRouter's moderation
        if status in (401, 403) or (status in (None, 400) and self._says(phrases.BAD_KEY)):
            return faults.Fatal(f"{text} {self._key_hint}")
        if status == 407:
            return faults.Fatal(f"{text} Check the user and password in the proxy's address.")
        if status and (status in (408, 409) or status > 501) and not self._failed_generating:
            return self._transient()
        return None

    def caused_by_model(self) -> ModelCaused | None:
        invalid = self.status in _INVALID_REQUEST
        if self._request is None or not (invalid or self._failed_generating):
            return None
        if _offers_tools(self._request) and self._blames_a_call():
            return ModelCaused(self._said, "tool_calls")
        if self._says(phrases.REPETITION):
            return ModelCaused(self._said, "repetition")
        if (invalid or self.status is None) and self._says(phrases.CONTENT_FILTER):
            return ModelCaused(self._said, "content_filter")
        return None

    def _blames_a_call(self) -> bool:
        found = re.search(phrases.UNPARSABLE_CALL, self.words)
        if not found and self._failed_generating:
            found = re.search(phrases.PARSER_FAILURE, self._message)
        # What follows the phrase may quote the model, so only the words before it are checked.
        return bool(found and not re.search(phrases.SERVER_FAILURE, found.string[: found.start()]))

    def by_words(self) -> faults.ProviderError:
        status, text = self.status, self._text
        if status is None and self._says(phrases.NO_CREDIT):
            return faults.Fatal(f"{text} Add credit to the account.")
        if _prompt_alone_fits(self.words):
            return faults.Rejected(
                f"{text} The prompt fits, but not with max_tokens: lower --max-tokens."
            )
        if self._says(phrases.CONTEXT_FULL):
            return faults.ContextExceeded(text)
        if self._says(phrases.NO_TOOLS) and (self._request is None or self._request.tools):
            return faults.ToolsUnsupported(text)
        if self._request and self._request.images and self._says(phrases.NO_VISION):
            return faults.Unsupported(text)
        if self._request and self._request.schema and self._says(phrases.ABOUT_SCHEMA):
            return faults.BadSetting(f"{text} Change the schema, or use --schema off.")
        if self._says(phrases.BAD_SETTING):
            return faults.BadSetting(f"{text} Change that setting or leave it out.")
        if self._says(phrases.MODEL_TOO_LARGE):
            return faults.ModelTooLarge(f"{text} {_MEMORY_ADVICE}")
        if self._says(phrases.NEEDS_INFERENCE_PROFILE):
            return faults.Fatal(f"{text} Use the model's inference profile, such as us.MODEL.")
        if self._says(phrases.NOT_A_CHAT_MODEL):
            return faults.Fatal(f"{text} Choose a model that can chat.")
        if status in (404, 405) or self._says(phrases.UNKNOWN_MODEL):
            return faults.Fatal(f"{text} Check the model's name and the server's address.")
        return self._transient() if status is None or status >= 500 else faults.Rejected(text)

    def _transient(self) -> faults.Transient:
        advice = f" {_MEMORY_ADVICE}" if self._says(phrases.OUT_OF_MEMORY) else ""
        return faults.Transient(self._text + advice)


def _offers_tools(request: Request) -> bool:
    """Tools described in the system prompt count too, because Ollama parses those calls as well."""
    return bool(request.tools) or any(
        message.tool_calls or (message.role == "system" and "<tool_call>" in message.content)
        for message in request.messages
    )


def _prompt_alone_fits(error: str) -> bool:
    """Some servers count the reply's limit against the context before they begin."""
    context = re.search(
        r"(?:maximum context length is|`max_new_tokens` must be <=) (\d{1,9})", error
    )
    # vLLM stops counting at the limit, so its "at least N" does not show that the prompt fits.
    prompt = re.search(
        r"(?<!at least )\b(\d{1,9}) (?:in the messages|input tokens|`inputs` tokens)", error
    )
    return bool(context and prompt and int(prompt[1]) < int(context[1]))


def unknown_model(name: str, address: str, known: Iterable[str], advice: str = "") -> faults.Fatal:
    names = sorted(known)
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    # A name that only lacks its ending, such as the quantisation, is closer than another size.
    longer = [one for one in names if one.startswith(name)]
    hint = did_you_mean(name, longer) or did_you_mean(name, names)
    offer = hint or (f" It has {', '.join(names[:8])}{more}." if names else "")
    sentences = (f"{address} has no model '{name}'.", one_line(offer), advice)
    return faults.Fatal(" ".join(filter(None, sentences)))


def _status_within(error: Any) -> int | None:
    code = dig(error, "code")
    status = count(int(code) if isinstance(code, str) and re.fullmatch("[0-9]{3}", code) else code)
    if status and 400 <= status < 600:
        return status
    return _STATUS_OF_TYPE.get(str(dig(error, "type"))) or _STATUS_OF_TYPE.get(str(code))


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that the server asks us to wait. Gemini gives them in the body."""
    lowered = {name.lower(): value for name, value in headers.items()}
    in_body = re.search(r"(?:retryDelay\W+|Please retry in )([\d.]+)s", body)
    delays = (
        _seconds(lowered.get("retry-after-ms"), 0.001),
        _seconds(lowered.get("retry-after"), 1),
        _seconds(in_body[1], 1) if in_body else None,
    )
    return next((delay for delay in delays if delay is not None), None)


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
    return faults.Transient(
        f"The model sent nothing for {seconds:g} s. Raise --timeout to wait longer."
    )


def cut_short() -> faults.Transient:
    return faults.Transient("The stream ended before the reply was complete.")
