"""The ways in which a request fails, sorted by what the runner does about each."""

from simplebench.records.results import Usage


class ProviderError(Exception):
    """Its text is one line, free of credentials, that says what happened and what to do."""

    # What a request that broke part of the way had used, where the provider said.
    usage: Usage | None = None
    cost_usd: float | None = None
    # The server had begun to answer, so the request may be billed.
    started: bool = False
    # The HTTP status with which the server refused the request.
    status: int | None = None


class Transient(ProviderError):
    """Worth another try: 408, 5xx, a reset, a stalled or broken stream."""

    retry_after: float | None = None  # seconds


class RateLimited(Transient):
    """429: the whole run must slow down."""


class Unreachable(Transient):
    """No connection could be made."""


class Fatal(ProviderError):
    """No request can succeed: a refused key, an unknown model, no credit."""


class BadSetting(Fatal):
    """A setting of the user's that this provider or model cannot honour."""


class Rejected(ProviderError):
    """The server refused this request, and would refuse it again."""


class ContextExceeded(ProviderError):
    """The prompt does not fit the model's context."""


class ToolsUnsupported(ProviderError):
    """The model or server takes no native tools."""
