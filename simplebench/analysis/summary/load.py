"""Throughput, percentiles and objectives, for a run with --rate, --slo or fixed lengths."""

from array import array
from collections.abc import Sequence
from statistics import linear_regression
from typing import Any

from simplebench.analysis.summary.scores import timing_sample
from simplebench.records.load import (
    FEWEST_SAMPLES,
    FIXED_LENGTH,
    LoadSummary,
    Measure,
    Objective,
    ObjectiveResult,
    Percentiles,
)
from simplebench.records.results import ANSWERED, Result
from simplebench.records.runs import RunInfo
from simplebench.records.settings import Settings
from simplebench.records.summary import Summary
from simplebench.stats.intervals import mean, quantile

# The harness fell behind if more than one request in twenty left this late.
_LATE_MS = 10
# Latency that rises by this many seconds each second means a rate about 5% above capacity.
_GROWING_QUEUE = 0.05
_MIN_REQUESTS_FOR_TREND = 20


class LoadTally:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._objectives = [Objective.parse(text) for text in settings.slo]
        self._times: dict[Measure, array[float]] = {
            measure: array("d") for measure in ("ttft", "tpot", "latency")
        }
        self._starts, self._ends, self._late = array("d"), array("d"), array("d")
        self._due, self._latency_when_due = array("d"), array("d")
        self._input_tokens, self._output_tokens = array("d"), array("d")
        self._all_tokens: int | None = 0
        self._requests = self._failed = self._held_back = self._short = 0
        self._timed = self._unanswered = self._within = 0

    def add(self, result: Result) -> None:
        for attempt in result.attempts:
            self._requests += 1
            self._failed += attempt.status == "error"
            self._held_back += attempt.held_back
            if attempt.late_ms is not None and not attempt.held_back:
                self._late.append(attempt.late_ms)
            if (start := attempt.due_at or attempt.sent_at) is not None:
                self._starts.append(start)
                self._ends.append(start + (attempt.latency_ms or 0) / 1000)
            if attempt.status == "ok" and self._all_tokens is not None:
                tokens = attempt.usage.output_tokens
                self._all_tokens = None if tokens is None else self._all_tokens + tokens
        # Graded items that are mixed in have other lengths, so they are not timed.
        if result.family == FIXED_LENGTH or not self._settings.has_fixed_lengths:
            self._add_times(result)

    def _add_times(self, result: Result) -> None:
        self._timed += 1
        if result.outcome not in ANSWERED:
            self._unanswered += 1
            return
        metrics = result.metrics
        times: dict[Measure, float | None] = {
            "ttft": timing_sample(result, "ttft_ms"),
            "tpot": 1000 / metrics.tokens_per_second if metrics.tokens_per_second else None,
            "latency": metrics.latency_ms,
        }
        for measure, time in times.items():
            if time is not None:
                self._times[measure].append(time)
        times["ttft"] = metrics.ttft_ms
        self._within += all((times.get(one.measure) or 0) <= one.limit for one in self._objectives)
        if metrics.input_tokens is not None and metrics.output_tokens is not None:
            self._input_tokens.append(metrics.input_tokens)
            self._output_tokens.append(metrics.output_tokens)
            self._short += metrics.output_tokens < (self._settings.output_tokens or 0)
        last = result.attempts[-1] if result.attempts else None
        if last and last.due_at and last.latency_ms is not None:
            self._due.append(last.due_at)
            self._latency_when_due.append(last.latency_ms / 1000)

    def summary(self) -> LoadSummary:
        seconds, late = self._seconds(), sorted(self._late)
        times = {measure: sorted(samples) for measure, samples in self._times.items()}
        lag = quantile(late, 0.95) if late else 0
        lag = lag if lag > _LATE_MS else 0
        measured = [times[one.measure] for one in self._objectives if one.percentile]
        tokens = self._all_tokens
        return LoadSummary(
            requests=self._requests,
            failed_requests=self._failed,
            requests_per_second=(self._requests - self._failed) / seconds if seconds else None,
            total_tokens_per_second=tokens / seconds if seconds and tokens else None,
            mean_input_tokens=mean(self._input_tokens) if self._input_tokens else None,
            mean_output_tokens=mean(self._output_tokens) if self._output_tokens else None,
            ttft_ms=_percentiles(times["ttft"]),
            tpot_ms=_percentiles(times["tpot"]),
            latency_ms=_percentiles(times["latency"]),
            short_replies=self._short,
            objectives=[
                self._check_timing(one, times[one.measure], lag)
                if one.percentile
                else self._check_error_rate(one)
                for one in self._objectives
            ],
            within_objective=self._within / self._timed if measured and all(measured) else None,
            late_ms=_percentiles(late),
            fell_behind=lag > 0,
            held_back=self._held_back,
            queue_grew=queue_grew(list(zip(self._due, self._latency_when_due, strict=True))),
        )

    def _seconds(self) -> float:
        """Return the run's length, without a break such as the one before a resume."""
        rate = self._settings.rate
        longest_pause = 1 + (15 / rate if rate else 0)
        spans = sorted(zip(self._starts, self._ends, strict=True))
        seconds, until = 0.0, spans[0][0] if spans else 0.0
        for start, end in spans:
            until = start if start - until > longest_pause else until
            seconds, until = seconds + max(0, end - until), max(until, end)
        return seconds

    def _check_timing(self, goal: Objective, times: Sequence[float], lag: float) -> ObjectiveResult:
        assert goal.percentile
        if len(times) < goal.samples_needed:
            return _too_few(goal, len(times))
        value = quantile(times, goal.percentile / 100)
        found = f"{goal.name} is {_ms(value)} over {len(times):,} requests"
        limit, status = f"the limit of {_ms(goal.limit)}", "passed"
        message = f"{found}, within {limit}."
        misses = self._unanswered + sum(time > goal.limit for time in times)
        too_many = misses * 100 > (100 - goal.percentile) * (len(times) + self._unanswered)
        errors_have_a_limit = any(one.measure == "error_rate" for one in self._objectives)
        if value > goal.limit:
            status, message = "failed", f"{found}, above {limit}."
            if goal.measure != "tpot" and value - lag <= goal.limit:
                status = "not judged"
                message += " That may be because simplebench sent requests late."
        elif self._unanswered and too_many and not errors_have_a_limit:
            status = "failed"
            message = f"{found}, but {self._unanswered:,} more got no answer and so miss {limit}."
        return _result(goal, value, len(times), status, message)

    def _check_error_rate(self, goal: Objective) -> ObjectiveResult:
        failed, sent = self._failed, self._requests
        # With too few requests, it fails only if the missing ones could not have saved it.
        is_over = round(failed / max(sent, goal.samples_needed) - goal.limit, 9) > 0
        if sent < goal.samples_needed and not is_over:
            return _too_few(goal, sent)
        message = (
            f"error_rate is {failed / sent:.1%} ({failed:,} of {sent:,} requests), "
            f"{'above' if is_over else 'within'} the limit of {goal.limit * 100:g}%."
        )
        return _result(goal, failed / sent, sent, "failed" if is_over else "passed", message)


def measured_its_errors(run: RunInfo, summary: Summary) -> bool:
    """Tell whether the run measures the error rate, and so is finished despite its errors."""
    if summary.load is None or run.stop_reason or sum(summary.counts.values()) != run.planned:
        return False
    in_a_search = run.settings.rate and run.sequence and run.sequence.curve == "load"
    return bool(in_a_search) or any(one.name == "error_rate" for one in summary.load.objectives)


def queue_grew(requests: Sequence[tuple[float, float]]) -> bool:
    """Tell from each request's due time and latency, in seconds, whether latency kept rising."""
    # At the start, latency rises on any server as it fills up.
    settled = sorted(requests)[len(requests) // 5 :]
    if len(settled) < _MIN_REQUESTS_FOR_TREND or settled[0][0] == settled[-1][0]:
        return False
    due, latency = zip(*settled, strict=True)
    return linear_regression(due, latency).slope > _GROWING_QUEUE


def _percentiles(ordered: Sequence[float]) -> Percentiles:
    def at(percentile: int) -> float | None:
        enough = len(ordered) >= FEWEST_SAMPLES[percentile]
        return quantile(ordered, percentile / 100) if enough else None

    return Percentiles(p50=at(50), p95=at(95), p99=at(99), samples=len(ordered))


def _too_few(goal: Objective, samples: int) -> ObjectiveResult:
    message = (
        f"{goal.name} was not judged: it needs {goal.samples_needed:,} measured requests, and the "
        f"run has {samples:,}. Raise --items."
    )
    return _result(goal, None, samples, "not judged", message)


def _result(
    goal: Objective, value: float | None, samples: int, status: Any, message: str
) -> ObjectiveResult:
    return ObjectiveResult(
        name=goal.name,
        limit=goal.limit,
        value=value,
        samples=samples,
        status=status,
        message=message,
    )


def _ms(time: float) -> str:
    return f"{time:,.0f} ms" if time >= 100 else f"{time:.3g} ms"
