"""Decides when a run should stop early rather than turn every item into an error."""

from simplebench.engine.pacing import LONGEST_RETRY_AFTER_S
from simplebench.providers.faults import (
    BadSetting,
    Fatal,
    OverBudget,
    ProviderError,
    RateLimited,
    Rejected,
    Transient,
    Unreachable,
)
from simplebench.records.results import Result
from simplebench.records.settings import Settings

# After this many errors in a row, the cause is unlikely to be the items.
ERRORS_IN_A_ROW = 5

_API_NAMES = {
    "temperature": ("temperature",),
    "thinking": ("think", "reasoning"),
    "max_tokens": ("max_tokens", "max_completion_tokens", "maxtokens", "maximum tokens"),
}


def was_never_sent(result: Result, fault: Exception | None) -> bool:
    """Return whether a cost or rate limit kept the item from being sent. It gets no result."""
    return isinstance(fault, OverBudget | RateLimited) and not result.attempts


class StopRule:
    def __init__(self, settings: Settings) -> None:
        self.reason: str | None = None
        # Set if no request of the run can succeed.
        self.fatal_error: ProviderError | None = None
        self._settings = settings
        self._errors_in_a_row = 0

    def record(self, result: Result, fault: Exception | None, replies: int) -> None:
        """Count a result. `replies` is how many requests of the run have succeeded so far."""
        if result.outcome != "error":
            self._errors_in_a_row = 0
            return
        self._errors_in_a_row += 1
        if self.reason:
            return
        if isinstance(fault, Rejected) and not replies and self._names_a_setting(result.reason):
            fault = BadSetting(f"{result.reason} Correct that setting, or leave it out.")
        if isinstance(fault, Fatal | Unreachable):
            self.reason = result.reason
            self.fatal_error = None if replies else fault
        elif isinstance(fault, OverBudget) or was_never_sent(result, fault):
            self.reason = result.reason
        elif isinstance(fault, Transient) and (fault.retry_after or 0) > LONGEST_RETRY_AFTER_S:
            self.reason = (
                f"The server asks for a wait of {fault.retry_after:.0f} s. {result.reason}"
            )
        elif self._settings.rate and isinstance(fault, Transient):
            return  # an overloaded server refuses many in a row, which the run is there to measure
        elif self._errors_in_a_row >= ERRORS_IN_A_ROW:
            self.reason = f"{ERRORS_IN_A_ROW} items in a row ended in an error. {result.reason}"

    def _names_a_setting(self, refusal: str) -> bool:
        names = list(self._settings.options)
        for setting, api_names in _API_NAMES.items():
            if getattr(self._settings, setting) is not None:
                names += api_names
        return any(name.lower() in refusal.lower() for name in names)
