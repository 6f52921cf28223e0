"""Measures a cold start, the requests until speed is steady, and the prompt cache."""

from collections.abc import Callable, Sequence
from statistics import median

from simplebench.analysis.curves.requests import first_requests, spread_of_known, step_of
from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.summary import Spread

# A request counts as warm if it is at most TOLERANCE slower than the warm median. Noisy timings
# widen that to three standard deviations, up to WIDEST_TOLERANCE.
TOLERANCE, WIDEST_TOLERANCE = 0.15, 0.5
IN_A_ROW = 3
_CLOCK_NOISE_MS = 10
_MAD_TO_STDEV = 1.4826


class Request(Record):
    number: int
    step: str
    ttft_ms: float | None
    tokens_per_second: float | None
    # Sent right after the same prompt, with the cache allowed.
    cached: bool


class Warmup(Record):
    requests: list[Request]
    verified_cold: bool
    cold_ttft_ms: float | None
    load_ms: float | None  # as the server reported it for the cold request
    warm_ttft_ms: Spread
    warm_tokens_per_second: Spread
    steady_from: int | None  # a request's number, where the cold one is 1
    cached_ttft_ms: Spread
    # The share of the warm first-token time that the cache saves; 0 where it is within the noise.
    cache_gain: float | None


def warmup(runs: Sequence[Artifact]) -> Warmup:
    requests: list[Request] = []
    for run in runs:
        may_cache = run.run.settings.prompt_cache
        for result, attempt in first_requests(run):
            # A first trial only fills the cache, and any other repeat would look warmer than it is.
            cached = may_cache and result.trial > 0
            if cached or not (may_cache or attempt.prompt_repeated):
                figures = attempt.model_dump(include={"ttft_ms", "tokens_per_second"})
                number, step = len(requests) + 1, step_of(run).step
                requests.append(Request(number=number, step=step, cached=cached, **figures))
    fresh = [request for request in requests if not request.cached]
    warm = [request for request in fresh if request.step == _warm_step(runs)]
    warm_ttft = spread_of_known(request.ttft_ms for request in warm)
    cached_ttft = spread_of_known(request.ttft_ms for request in requests if request.cached)

    first = step_of(runs[0])
    tries = [result.attempts[0] for result in runs[0].results[:1] if result.attempts]
    # A retry is not a cold start, since the model may have loaded by then. Nor is a cache hit.
    usable = [one for one in tries if one.status == "ok" and not one.prompt_repeated]
    cold = usable[0] if usable and first.index == 0 else None
    return Warmup(
        requests=requests,
        verified_cold=bool(cold and first.verified_cold),
        cold_ttft_ms=cold.ttft_ms if cold else None,
        load_ms=cold.server.load_ms if cold and cold.server and first.verified_cold else None,
        warm_ttft_ms=warm_ttft,
        warm_tokens_per_second=spread_of_known(request.tokens_per_second for request in warm),
        steady_from=_steady_from(fresh, warm) if cold else None,
        cached_ttft_ms=cached_ttft,
        cache_gain=_cache_gain(warm, warm_ttft.median, cached_ttft.median),
    )


def _warm_step(runs: Sequence[Artifact]) -> str | None:
    """Return the last step without the cache, unless that is the cold one."""
    steps = [step_of(run) for run in runs if not run.run.settings.prompt_cache]
    return steps[-1].step if steps and steps[-1].index else None


def _tolerance_for(samples: Sequence[float], least: float) -> float:
    middle = median(samples)
    noise = 3 * _MAD_TO_STDEV * median(abs(sample - middle) for sample in samples)
    return max(least, TOLERANCE * middle, min(noise, WIDEST_TOLERANCE * middle))


def _ms_per_token(request: Request) -> float | None:
    return 1000 / request.tokens_per_second if request.tokens_per_second else None


def _steady_from(fresh: Sequence[Request], warm: Sequence[Request]) -> int | None:
    measures: list[tuple[Callable[[Request], float | None], float]]
    measures = [(lambda request: request.ttft_ms, _CLOCK_NOISE_MS), (_ms_per_token, 0)]
    limits = []
    for measure, least in measures:
        if len(samples := [value for value in map(measure, warm) if value is not None]) >= IN_A_ROW:
            limits.append((measure, median(samples) + _tolerance_for(samples, least)))
    at_speed = [all((measure(one) or 0) <= limit for measure, limit in limits) for one in fresh]
    for start in range(len(fresh) - IN_A_ROW + 1 if limits else 0):
        # Steady speed must start by the warm step, whose later half beats the median anyway.
        if fresh[start].number <= warm[0].number and all(at_speed[start : start + IN_A_ROW]):
            return fresh[start].number
    return None


def _cache_gain(warm: Sequence[Request], usual: float | None, cached: float | None) -> float | None:
    if not usual or cached is None:
        return None
    noise = _tolerance_for(
        [one.ttft_ms for one in warm if one.ttft_ms is not None], _CLOCK_NOISE_MS
    )
    return 1 - cached / usual if usual - cached > noise else 0.0
