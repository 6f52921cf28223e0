"""The ways in which a request fails, sorted by what the runner does about each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simplebench.records.results import Usage


@dataclass(frozen=True, repr=False)
class ErrorResponse:
    """An error as the server sent it. It may hold a credential, so it is never shown or saved."""

    status: int | None
    body: Any
    headers: Mapping[str, str]
    key_hint: str


class ProviderError(Exception):
    """A failed request. The message is one line, free of credentials, that says what to do."""

    response: ErrorResponse | None = None
    # The tokens and cost of a request that failed partway, if the provider reported them.
    usage: Usage | None = None
    cost_usd: float | None = None
    # The server had begun to answer, so the request may be billed.
    started: bool = False
    # The HTTP status with which the server refused the request.
    status: int | None = None


class Transient(ProviderError):
    """A retry may succeed: 408, 5xx, a reset connection, or a stalled or broken stream."""

    retry_after: float | None = None  # seconds


class RateLimited(Transient):
    """The server answered 429, so the whole run must slow down."""


class Unreachable(Transient):
    """No connection could be made."""


class Fatal(ProviderError):
    """No request can succeed: a refused key, an unknown model, no credit."""


class BadSetting(Fatal):
    """The provider or model cannot honour one of the user's settings."""


class ModelTooLarge(Fatal):
    """The model does not fit in the server's memory."""


class Rejected(ProviderError):
    """The server refused this request, and would refuse it again."""


class ContextExceeded(ProviderError):
    """The prompt does not fit the model's context."""


class Unsupported(ProviderError):
    """The model cannot take what this item needs, such as an image."""


class ToolsUnsupported(Unsupported):
    """The model or server takes no native tools."""


class OverBudget(Exception):
    """A limit on money or requests allows no further request."""
