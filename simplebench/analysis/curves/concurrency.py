"""Total speed and waiting time as more requests are sent at once."""

from collections.abc import Sequence

from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.summary import Spread

# The knee is the lowest concurrency whose throughput reaches this share of the best.
NEAR_THE_BEST = 0.9


class Load(Record):
    concurrency: int
    requests: int
    failed_requests: int
    # All output tokens, over the time from the first request's start to the last one's end.
    total_tokens_per_second: float | None
    tokens_per_second: Spread
    ttft_ms: Spread


class Concurrency(Record):
    loads: list[Load]
    # None where fewer than two totals are known.
    knee: int | None


def concurrency(runs: Sequence[Artifact]) -> Concurrency:
    latest = {run.run.settings.concurrency: run for run in runs}
    loads = [_load(run) for _, run in sorted(latest.items())]
    totals = {load.concurrency: total for load in loads if (total := load.total_tokens_per_second)}
    knee = None
    if len(totals) > 1:
        knee = min(
            at for at, total in totals.items() if total >= NEAR_THE_BEST * max(totals.values())
        )
    return Concurrency(loads=loads, knee=knee)


def _load(run: Artifact) -> Load:
    attempts = [attempt for result in run.results for attempt in result.attempts]
    answered = [attempt for attempt in attempts if attempt.status == "ok"]
    tokens, total = run.summary.totals.output_tokens, None
    starts = [attempt.sent_at for attempt in attempts if attempt.sent_at is not None]
    ends = [a.sent_at + a.latency_ms / 1000 for a in answered if a.sent_at and a.latency_ms]
    # A step that broke off did not keep that many requests going.
    if tokens is not None and ends and run.run.status == "complete":
        total = tokens / (max(ends) - min(starts))
    return Load(
        concurrency=run.run.settings.concurrency,
        requests=len(answered),
        failed_requests=len(attempts) - len(answered),
        total_tokens_per_second=total,
        tokens_per_second=run.summary.speed.tokens_per_second,
        ttft_ms=run.summary.speed.ttft_ms,
    )
