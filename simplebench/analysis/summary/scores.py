"""Turns results into scores, speed samples and totals. Trials of one item count as one cluster."""

import math
from array import array
from collections.abc import Hashable, Iterable
from typing import Literal, get_args

from simplebench.records.results import ANSWERED, OUTCOMES, SCORED, Outcome, Result
from simplebench.records.summary import Score, Spread
from simplebench.stats.intervals import mean, quantile, score_interval


def score_of(outcomes: Iterable[tuple[Hashable, Outcome]]) -> Score:
    """Return the score of results, each given as its item and its outcome."""
    counts = dict.fromkeys(OUTCOMES, 0)
    # One character per scored trial. Python shares one-character strings, which saves memory.
    marks: dict[Hashable, str] = {}
    for item, outcome in outcomes:
        counts[outcome] = counts.get(outcome, 0) + 1
        if outcome in SCORED:
            marks[item] = marks.get(item, "") + ("+" if outcome == "pass" else "-")
    scores = array("d", (trials.count("+") / len(trials) for trials in marks.values()))
    return Score(
        counts=counts,
        items=len(scores),
        score=mean(scores) if scores else None,
        interval=score_interval(scores, sum(map(len, marks.values()))) if scores else None,
    )


def spread_of(samples: Iterable[float]) -> Spread:
    ordered = sorted(samples)
    if not ordered:
        return Spread()
    return Spread(median=quantile(ordered, 0.5), p95=quantile(ordered, 0.95), samples=len(ordered))


Timing = Literal["ttft_ms", "time_to_answer_ms", "latency_ms", "tokens_per_second"]
TIMINGS: tuple[Timing, ...] = get_args(Timing)
_SHORTENED_BY_A_CACHE = ("ttft_ms", "time_to_answer_ms")


def timing_sample(result: Result, timing: Timing) -> float | None:
    if result.outcome not in ANSWERED:
        return None
    if result.metrics.prompt_repeated and timing in _SHORTENED_BY_A_CACHE:
        return None
    sample: float | None = getattr(result.metrics, timing)
    if sample and timing == "tokens_per_second":
        return sample * _first_token_correction(result)
    return sample


def _first_token_correction(result: Result) -> float:
    """Format 1 saved a speed that counts the untimed first token. For later ones this is 1."""
    saved_s = true_s = 0.0
    for attempt in result.attempts:
        if saved := attempt.tokens_per_second:
            true = attempt.server and attempt.server.decoding_speed(attempt.usage)
            tokens = attempt.usage.output_tokens or 1
            saved_s, true_s = saved_s + tokens / saved, true_s + tokens / (true or saved)
    return saved_s / true_s if true_s else 1


class Total:
    """Sums one metric. It is None if a reply lacks the metric, unless that reply `is_unmetered`."""

    def __init__(self, metric: str) -> None:
        self._metric = metric
        self._whole = 0
        # Floats are kept and summed at the end, because a running sum would depend on the order.
        self._fractions = array("d")
        self._given = self._missed = False

    def add(self, result: Result) -> None:
        value = getattr(result.metrics, self._metric)
        if value is None:
            self._missed = self._missed or (_was_answered(result) and not is_unmetered(result))
            return
        self._given = True
        if isinstance(value, int):
            self._whole += value
        else:
            self._fractions.append(value)

    @property
    def value(self) -> float | None:
        if self._missed or not self._given:
            return None
        return self._whole + math.fsum(self._fractions)


def is_unmetered(result: Result) -> bool:
    """Tell whether the server cut the reply off for its content and reported no usage."""
    if result.metrics.output_tokens is not None or not result.attempts:
        return False
    malformed = result.details.get("fault") == "malformed call"
    finish = result.attempts[-1].finish_reason
    return malformed or finish in ("repetition", "content_filter", "context")


def _was_answered(result: Result) -> bool:
    return result.outcome in SCORED or any(attempt.status == "ok" for attempt in result.attempts)
