"""Runs one trial of an item, and works out its outcome and its metrics."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from simplebench.engine.arrivals import Due
from simplebench.engine.requests import Requester
from simplebench.engine.source import Trial
from simplebench.kinds.coding.turns import limit_of_suite
from simplebench.kinds.exchange import Exchange
from simplebench.kinds.play import grader_version, play
from simplebench.providers.faults import (
    ContextExceeded,
    OverBudget,
    ProviderError,
    Unsupported,
)
from simplebench.providers.redact import redact
from simplebench.records.items import Item
from simplebench.records.load import FIXED_LENGTH
from simplebench.records.messages import Message, Request
from simplebench.records.results import ANSWERED, Attempt, Metrics, Outcome, Result
from simplebench.sandbox.base import Sandbox, SandboxError
from simplebench.sandbox.priority import ACTIVITY

Number = TypeVar("Number", int, float)


class Turnstile:
    """Lets tasks continue one at a time, so that the event loop serves its sockets in between.

    Replies often end together. Grading them back to back would delay other requests and the
    reading of their first tokens, and that delay would be added to their timings.
    """

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def wait(self) -> None:
        async with self._lock:
            await asyncio.sleep(0)


class TrialPlayer:
    def __init__(
        self,
        trial: Trial,
        requester: Requester,
        sandbox: Sandbox | None,
        turnstile: Turnstile,
        due: Due | None = None,
    ) -> None:
        """Trials that run at once share their `turnstile`."""
        self._trial = trial
        # What made the outcome `error` or `unsupported`.
        self.fault: Exception | None = None
        self._requester = requester
        self._sandbox = sandbox
        self._turnstile = turnstile
        self._attempts: list[Attempt] = []
        self._turn = 0
        self._due = due

    async def play(self, earlier: Sequence[Attempt] = ()) -> Result:
        """Play the trial. On a resume, `earlier` holds its requests that ended in `error`."""
        planned, item = self._trial.planned, self._trial.planned.item
        exchange = Exchange(self._ask, self._sandbox, self._requester.model.settings)
        exchange.turn_limit = limit_of_suite(planned.suite)
        verdict, self.fault = await play_and_grade(item, exchange)
        attempts = [*earlier, *self._attempts]
        return Result(
            suite=planned.suite,
            id=item.id,
            trial=self._trial.number,
            item_hash=planned.hash,
            kind=item.kind,
            family=item.family,
            level=item.level,
            metadata=item.metadata,
            messages=exchange.messages,
            metrics=metrics_of(attempts, verdict["outcome"], len(earlier)),
            attempts=attempts,
            **verdict,
        )

    async def _ask(self, request: Request) -> Message:
        turn, self._turn = self._turn, self._turn + 1
        tokens = self._requester.model.settings.output_tokens
        if tokens and self._trial.planned.item.family == FIXED_LENGTH:
            request = request._replace(max_tokens=tokens, ignore_eos=True)
        due = self._due if turn == 0 else None
        late_s = due.late_s() if due else 0
        try:
            with ACTIVITY.request():
                reply = await self._requester.ask(request, turn, self._attempts)
        except ContextExceeded:
            if turn == 0:
                raise
            # The model filled its context by what it wrote and read, so this is scored.
            reply = Message(role="assistant", finish="context")
        finally:
            if due:
                due.stamp(self._attempts, late_s)
        await self._turnstile.wait()
        return reply


async def play_and_grade(item: Item, exchange: Exchange) -> tuple[dict[str, Any], Exception | None]:
    """Return the result's grading fields, and the fault that prevented a grade, if any."""
    verdict: dict[str, Any] = {"grader_version": grader_version(item)}
    try:
        return verdict | vars(await play(item, exchange)), None
    except Exception as fault:
        cannot_take = isinstance(fault, ContextExceeded | Unsupported)
        return verdict | {
            "outcome": "unsupported" if cannot_take else "error",
            "reason": redact(_reason(fault)),
            "expected": exchange.expected,
            "extracted": None,
            "details": {},
        }, fault


def _reason(fault: Exception) -> str:
    if isinstance(fault, ProviderError | OverBudget):
        return str(fault)
    if isinstance(fault, SandboxError):
        return f"The sandbox failed: {fault}"
    return f"The item could not be graded: {type(fault).__name__}: {fault}"


def metrics_of(attempts: Sequence[Attempt], outcome: Outcome, earlier: int = 0) -> Metrics:
    """Sum up the attempts. The first `earlier` failed before a resume and count only as cost."""
    answered = [attempt for attempt in attempts[earlier:] if attempt.status == "ok"]
    # A failed request adds its cost where that is known; the run warns of those where it is not.
    billed = [a.cost_usd for a in attempts if a.status == "ok" or a.cost_usd is not None]
    metrics = Metrics(
        input_tokens=_total(a.usage.input_tokens for a in answered),
        output_tokens=_total(a.usage.output_tokens for a in answered),
        reasoning_tokens=_total(a.usage.reasoning_tokens for a in answered),
        cached_tokens=_total(a.usage.cached_tokens for a in answered),
        cost_usd=_total(billed),
        requests=len(attempts),
        retries=sum(before.status == "error" for before, _ in pairwise(attempts)),
    )
    if answered and outcome in ANSWERED:
        first = answered[0]
        metrics.ttft_ms = first.ttft_ms
        metrics.time_to_answer_ms = first.time_to_answer_ms
        metrics.prompt_repeated = first.prompt_repeated
        metrics.latency_ms = _total(attempt.latency_ms for attempt in answered)
        metrics.tokens_per_second = _decoding_speed(answered)
    return metrics


def _total(figures: Iterable[Number | None]) -> Number | None:
    """Return the sum, or None if any part is unknown."""
    parts = list(figures)
    known = [part for part in parts if part is not None]
    return sum(known) if known and len(known) == len(parts) else None


def _decoding_speed(attempts: Sequence[Attempt]) -> float | None:
    """Divide all tokens by all decoding time, over the requests that have a speed."""
    timed = [(a.usage.output_tokens or 1, a.tokens_per_second) for a in attempts]
    speeds = [(tokens, speed) for tokens, speed in timed if speed]
    if len(speeds) < 2:
        return speeds[0][1] if speeds else None
    return sum(tokens for tokens, _ in speeds) / sum(tokens / speed for tokens, speed in speeds)
