"""Measures a cold start, the requests until speed is steady, and the prompt cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from pydantic import Field

from simplebench.analysis.curves.requests import first_requests, spread_of_known, step_of
from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.results import Result
from simplebench.records.summary import Spread

# A request counts as warm if it is within TOLERANCE of the warm median, either way. Noisy timings
# widen that to three standard deviations, up to WIDEST_TOLERANCE.
TOLERANCE, WIDEST_TOLERANCE = 0.15, 0.5
IN_A_ROW = 3
# Speed is not steady if the last requests differ from the first by more than this share.
_WIDEST_TREND = 0.25
_CLOCK_NOISE_MS = 10
_MAD_TO_STDEV = 1.4826
_Timing = Literal["ttft_ms", "tokens_per_second"]
_NOISE_MS: dict[_Timing, float] = {"ttft_ms": _CLOCK_NOISE_MS, "tokens_per_second": 0}


class Request(Record):
    number: int
    step: str
    ttft_ms: float | None
    tokens_per_second: float | None
    # Sent right after the same prompt, with the cache allowed.
    cached: bool


class Slowdown(Record):
    """A timing that was clearly better in the first requests after the cold one than when warm."""

    timing: _Timing
    early: float  # the median of those requests
    warm: float


class Warmup(Record):
    requests: list[Request]
    verified_cold: bool
    cold_ttft_ms: float | None
    load_ms: float | None  # as the server reported it for the cold request
    warm_ttft_ms: Spread
    warm_tokens_per_second: Spread
    # The step that counts as warm. It is an earlier one if the sequence was cut short.
    warm_step: str = Field(default="warm", exclude=True)
    steady_from: int | None  # a request's number, where the cold one is 1
    slowdowns: list[Slowdown]
    cached_ttft_ms: Spread
    # The share of the warm first-token time that the cache saves; 0 where it is within the noise.
    cache_gain: float | None


def warmup(runs: Sequence[Artifact]) -> Warmup:
    requests: list[Request] = []
    for run in runs:
        may_cache = run.run.settings.prompt_cache
        for result, attempt in first_requests(run):
            # A first trial only fills the cache, and any other repeat would look warmer than it is.
            cached = _is_second_sending(run, result)
            if cached or not (may_cache or attempt.prompt_repeated):
                figures = attempt.model_dump(include={"ttft_ms", "tokens_per_second"})
                number, step = len(requests) + 1, step_of(run).step
                requests.append(Request(number=number, step=step, cached=cached, **figures))
    fresh = [request for request in requests if not request.cached]
    warm_step = _warm_step(runs)
    warm = [request for request in fresh if request.step == warm_step]
    warm_ttft = spread_of_known(request.ttft_ms for request in warm)
    with_cache = spread_of_known(request.ttft_ms for request in requests if request.cached)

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
        warm_step=warm_step or "warm",
        steady_from=_steady_from(fresh, warm) if cold else None,
        slowdowns=_slowdowns(fresh[1 : 1 + IN_A_ROW], warm) if cold else [],
        cached_ttft_ms=with_cache,
        cache_gain=_cache_gain(warm, warm_ttft.median, with_cache.median),
    )


def cached_ttft(run: Artifact) -> Spread:
    """Return the first-token times with a filled cache, which a run's summary leaves out."""
    if not (run.run.sequence and run.run.sequence.curve == "warmup"):
        return Spread()
    requests = first_requests(run)
    return spread_of_known(a.ttft_ms for result, a in requests if _is_second_sending(run, result))


def split_by_sending(run: Artifact) -> tuple[list[Result], list[Result]]:
    """Return the results that filled the prompt cache, and those that were sent again."""
    first = [result for result in run.results if not _is_second_sending(run, result)]
    return first, [result for result in run.results if _is_second_sending(run, result)]


def _is_second_sending(run: Artifact, result: Result) -> bool:
    return run.run.settings.prompt_cache and result.trial > 0


def _warm_step(runs: Sequence[Artifact]) -> str | None:
    """Return the last step without the cache, unless that is the cold one."""
    steps = [step_of(run) for run in runs if not run.run.settings.prompt_cache]
    return steps[-1].step if steps and steps[-1].index else None


def _tolerance_for(samples: Sequence[float], least: float) -> float:
    middle = median(samples)
    noise = 3 * _MAD_TO_STDEV * median(abs(sample - middle) for sample in samples)
    return max(least, TOLERANCE * middle, min(noise, WIDEST_TOLERANCE * middle))


@dataclass(frozen=True)
class _Band:
    """The values of one timing, in milliseconds, that count as warm."""

    timing: _Timing
    middle: float
    tolerance: float

    def holds(self, request: Request) -> bool:
        value = _milliseconds(request, self.timing)
        return value is None or abs(value - self.middle) <= self.tolerance

    def is_level(self, requests: Sequence[Request]) -> bool:
        """Tell whether the requests end at about the speed at which they start."""
        values = _known(requests, self.timing)
        trend = median(values[-IN_A_ROW:]) - median(values[:IN_A_ROW])
        return abs(trend) <= max(_NOISE_MS[self.timing], _WIDEST_TREND * self.middle)


def _milliseconds(request: Request, timing: _Timing) -> float | None:
    """Return the time to the first token, or for each further token."""
    if timing == "ttft_ms":
        return request.ttft_ms
    return 1000 / request.tokens_per_second if request.tokens_per_second else None


def _known(requests: Sequence[Request], timing: _Timing) -> list[float]:
    return [value for one in requests if (value := _milliseconds(one, timing)) is not None]


def _bands(warm: Sequence[Request]) -> list[_Band]:
    return [
        _Band(timing, median(samples), _tolerance_for(samples, noise))
        for timing, noise in _NOISE_MS.items()
        if len(samples := _known(warm, timing)) >= IN_A_ROW
    ]


def _steady_from(fresh: Sequence[Request], warm: Sequence[Request]) -> int | None:
    """Find the first request from which speed stays warm. A spike or two are forgiven."""
    bands = _bands(warm)
    marks = "".join("+" if all(band.holds(one) for band in bands) else "-" for one in fresh)
    # Steady speed must start by the warm step, whose later half is near the median anyway.
    for start in range(fresh.index(warm[0]) + 1 if bands else 0):
        stays = marks.startswith("+" * IN_A_ROW, start) and "-" * IN_A_ROW not in marks[start:]
        if stays and all(band.is_level(fresh[start:]) for band in bands):
            return fresh[start].number
    return None


def _slowdowns(early: Sequence[Request], warm: Sequence[Request]) -> list[Slowdown]:
    found = []
    for band in _bands(warm):
        samples = _known(early, band.timing)
        if len(samples) == IN_A_ROW and median(samples) < band.middle - band.tolerance:
            before, after = (
                spread_of_known(getattr(one, band.timing) for one in own).median or 0
                for own in (early, warm)
            )
            found.append(Slowdown(timing=band.timing, early=before, warm=after))
    return found


def _cache_gain(warm: Sequence[Request], usual: float | None, cached: float | None) -> float | None:
    if not usual or cached is None:
        return None
    noise = _tolerance_for(
        [one.ttft_ms for one in warm if one.ttft_ms is not None], _CLOCK_NOISE_MS
    )
    return 1 - cached / usual if usual - cached > noise else 0.0
