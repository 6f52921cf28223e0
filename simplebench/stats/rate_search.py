"""Chooses the next request rate to try, from the rates that met or missed an objective."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# The search ends when a rate that missed is within this factor of one that met.
RESOLUTION = 1.05
_MAX_PROBES, _MAX_STEPS = 14, 10
# If requests are this many latencies apart they hardly overlap, so a lower rate cannot help.
_IDLE_LATENCIES = 20
_PROBE_REQUESTS, _STEP_REQUESTS, _MAX_REQUESTS = 40, 1000, 50_000
_PROBE_SECONDS, _SHORTEST_STEP_S, _LONGEST_STEP_S = 1, 5, 120


class Tried(NamedTuple):
    rate: float
    is_probe: bool
    met: bool
    # The requests a second that the server answered.
    answered: float


class NextRate(NamedTuple):
    rate: float
    is_probe: bool


def next_rate(
    tried: Sequence[Tried], latency_s: float, start: float | None = None
) -> NextRate | None:
    """Short probes double the rate until one misses. Full steps then narrow it down.

    `latency_s` is that of an idle server. A `start` replaces the probes.
    """
    probes = [one for one in tried if one.is_probe]
    steps = [one for one in tried if not one.is_probe]
    if not steps:
        if start or not probes:
            return NextRate(start or _rounded(1 / latency_s), start is None)
        if probes[-1].met and len(probes) < _MAX_PROBES:
            return NextRate(_rounded(probes[-1].rate * 2), True)
        last = probes[-1]
        return NextRate(_rounded(0.85 * max(min(last.answered, last.rate), last.rate / 4)), False)
    low = max((one.rate for one in steps if one.met), default=None)
    high = min((one.rate for one in steps if not one.met), default=None)
    # Until one rate has passed and another has failed, each step is larger than the last.
    stride = min(1.2 ** len(steps), 2)
    if len(steps) >= _MAX_STEPS:
        return None
    if low and high:
        return NextRate(_rounded(math.sqrt(low * high)), False) if high > low * RESOLUTION else None
    if high:
        is_idle = high * latency_s * _IDLE_LATENCIES < 1
        return None if is_idle else NextRate(_rounded(high / stride), False)
    return NextRate(_rounded((low or 0) * stride), False)


def requests_for(step: NextRate, latency_s: float, samples_needed: int) -> int:
    """Size a step. It lasts several latencies, because a server takes that long to fill up."""
    if step.is_probe:
        count = max(_PROBE_REQUESTS, step.rate * max(_PROBE_SECONDS, 4 * latency_s))
    else:
        usual = min(_STEP_REQUESTS, step.rate * _LONGEST_STEP_S)
        count = max(usual, 3 * samples_needed, step.rate * max(_SHORTEST_STEP_S, 10 * latency_s))
    return min(math.ceil(count), _MAX_REQUESTS)


def _rounded(rate: float) -> float:
    return float(f"{rate:.3g}")
