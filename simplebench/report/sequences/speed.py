"""Describes the sequences that measure speed: warm-up, prompt size and concurrency."""

from collections.abc import Iterator

from simplebench.analysis.curves.concurrency import NEAR_THE_BEST, Concurrency
from simplebench.analysis.curves.context import Context
from simplebench.analysis.curves.warmup import IN_A_ROW, Warmup
from simplebench.records.load import FEWEST_SAMPLES
from simplebench.report.formats import count, counted, duration, percent, rate
from simplebench.report.sequences.parts import (
    IN_BRACKETS,
    SCORE_COLUMNS,
    Account,
    Plot,
    Point,
    rate_cell,
    rate_point,
    sample_size,
    score_cells,
    score_point,
    time_cell,
    time_point,
)


def warmup_account(found: Warmup) -> Account:
    warm = found.warm_ttft_ms
    against = (
        f", against {duration(warm.median)} warm ({sample_size(warm)})" if warm.samples else ""
    )
    start = "after a cold start" if found.verified_cold else "at the start (not verified cold)"
    lead = f"The first token took {duration(found.cold_ttft_ms)} {start}{against}."
    if found.cold_ttft_ms is None:
        lead = "The cold start was not measured: its request is missing, failed or hit a cache."
    plots = []
    for series, cached in (("", False), ("cached", True)):
        own = [request for request in found.requests if request.cached == cached]
        ttfts = [Point(r.number, r.ttft_ms, f"{r.step}: {duration(r.ttft_ms)}") for r in own]
        rates = [
            Point(r.number, r.tokens_per_second, f"{r.step}: {rate(r.tokens_per_second)} tokens/s")
            for r in own
        ]
        plots.append(Plot("Time to first token", "Request", "ms", ttfts, series))
        plots.append(Plot("Decoding speed", "Request", "Tokens/s", rates, series))
    return Account(
        lead=lead,
        header=["Step", "Request", "Tokens/s", "First token"],
        rows=[
            ([r.step, str(r.number), rate(r.tokens_per_second), duration(r.ttft_ms)], r.ttft_ms)
            for r in found.requests
        ],
        bar="First token",
        plots=plots,
        findings=list(_warmup_findings(found)),
        key_figure=(
            "First token, at the start and warm",
            f"{duration(found.cold_ttft_ms)} and {duration(warm.median)}",
        ),
        method=(
            f"Speed is steady once it stays close to that of the {found.warm_step} step, "
            "neither slower nor faster."
            + " Each cached prompt was sent twice, and the second request is shown."
            * bool(found.cached_ttft_ms.samples)
        ),
    )


def _warmup_findings(found: Warmup) -> Iterator[str]:
    if found.load_ms is not None:
        yield f"Loading the model took {duration(found.load_ms)} of the cold request."
    elif found.verified_cold:
        yield "The server does not tell how much of the cold request went to loading the model."
    yield from _settling(found)
    cached = f"{duration(found.cached_ttft_ms.median)} ({sample_size(found.cached_ttft_ms)})"
    if found.cache_gain:
        yield f"The prompt cache saves {percent(found.cache_gain)}: the first token takes {cached}."
    elif found.cache_gain is not None:
        yield f"The prompt cache shows no gain beyond the noise: the first token takes {cached}."


def _settling(found: Warmup) -> Iterator[str]:
    """Say whether speed settled, with the range that the chart shows from there on."""
    start = found.steady_from or 2
    rates = [r.tokens_per_second for r in found.requests[start - 1 :] if not r.cached]
    known, warm = list(filter(None, rates)), found.warm_tokens_per_second
    spread = ""
    if known and warm.samples:
        spread = (
            f" From request {start} on, decoding ran at {rate(min(known))} to {rate(max(known))} "
            f"tokens/s, and in the {found.warm_step} step at {rate(warm.median)} "
            f"({sample_size(warm)})."
        )
    if found.steady_from:
        yield f"Speed is steady from request {start}.{spread}"
    elif found.warm_ttft_ms.samples >= IN_A_ROW and found.cold_ttft_ms is not None:
        yield f"Speed did not settle.{spread}"
    changes = [
        f"the first token went from {duration(one.early)} to {duration(one.warm)}"
        if one.timing == "ttft_ms"
        else f"decoding fell from {rate(one.early)} to {rate(one.warm)} tokens/s"
        for one in found.slowdowns
    ]
    if changes:
        yield (
            f"The server got slower: between requests 2 to {1 + IN_A_ROW} and the last ones, "
            f"{' and '.join(changes)} (medians). Heat or other work on the machine can cause this."
        )


def context_account(found: Context) -> Account:
    sizes = [size for size in found.sizes if size.prompt_tokens and size.score.items]
    lead = "No prompt was answered."
    if sizes:
        ends = [
            f"{duration(size.ttft_ms.median)} at {count(size.prompt_tokens)} tokens "
            f"({sample_size(size.ttft_ms)})"
            for size in sizes[:: max(1, len(sizes) - 1)]
        ]
        lead = f"The first token takes {' and '.join(ends)}."
    limits = {
        "The last step had a context of": found.context,
        "The model can take at most": found.max_context,
    }
    findings = [f"{words} {tokens:,} tokens." for words, tokens in limits.items() if tokens]
    findings += [
        f"{size.step}: {counted(refused, 'prompt')} did not fit the context."
        for size in found.sizes
        if (refused := size.score.counts["unsupported"])
    ]
    by_clock = any(s.prompt_tokens_per_second.samples and not s.server_timed for s in sizes)
    source = "prompt tokens over first-token time" if by_clock else "the server's own figure"
    at = [(size.prompt_tokens or 0, size) for size in sizes]

    def plot(title: str, y: str, points: list[Point]) -> Plot:
        return Plot(title, "Prompt tokens", y, points, x_scale="log", is_score=y == "Score")

    return Account(
        lead=lead,
        header=["Tokens", *SCORE_COLUMNS, "Prompt tok/s", "Tokens/s", "First token"],
        rows=[
            (
                [
                    count(size.prompt_tokens),
                    *score_cells(size.score),
                    rate_cell(size.prompt_tokens_per_second),
                    rate_cell(size.tokens_per_second),
                    time_cell(size.ttft_ms),
                ],
                size.ttft_ms.median,
            )
            for size in found.sizes
        ],
        bar="First token",
        plots=[
            plot(
                "Prompt speed",
                "Tokens/s",
                [rate_point(x, s.prompt_tokens_per_second) for x, s in at],
            ),
            plot("Decoding speed", "Tokens/s", [rate_point(x, s.tokens_per_second) for x, s in at]),
            plot("Time to first token", "ms", [time_point(x, s.ttft_ms) for x, s in at]),
            plot("Accuracy", "Score", [score_point(x, s.score) for x, s in at]),
        ],
        findings=findings,
        method=f"{IN_BRACKETS} Prompt speed is {source}.",
    )


def concurrency_account(found: Concurrency) -> Account:
    loads = {load.concurrency: load for load in found.loads if load.total_tokens_per_second}

    def total(at_once: int) -> str:
        load = loads[at_once]
        return (
            f"{rate(load.total_tokens_per_second)} tokens/s ({counted(load.requests, 'request')})"
        )

    lead = "Too few steps have a total speed to tell how many requests at once are best."
    if knee := found.knee:
        other = max(loads) if knee == min(loads) else min(loads)
        verdict = f"Sending more than {knee} at once does not raise throughput"
        if knee == max(loads):
            verdict = f"Throughput is still rising at {knee} requests at once"
        lead = f"{verdict}: {total(knee)} in total, against {total(other)} at {other}."
    totals = [Point(n, load.total_tokens_per_second, total(n)) for n, load in loads.items()]
    waits = [(load.concurrency, load.ttft_ms) for load in found.loads]
    medians = [time_point(n, wait) for n, wait in waits]
    slowest = [
        Point(n, w.p95, f"{duration(w.p95)}, P95 of {w.samples}")
        for n, w in waits
        if w.samples >= FEWEST_SAMPLES[95]
    ]
    return Account(
        lead=lead,
        header=["At once", "Requests", "First token", "P95", "Each tok/s", "Total tok/s"],
        rows=[
            (
                [
                    count(load.concurrency),
                    count(load.requests),
                    time_cell(load.ttft_ms),
                    duration(
                        load.ttft_ms.p95 if load.ttft_ms.samples >= FEWEST_SAMPLES[95] else None
                    ),
                    rate_cell(load.tokens_per_second),
                    rate(load.total_tokens_per_second),
                ],
                load.total_tokens_per_second,
            )
            for load in found.loads
        ],
        bar="Total tok/s",
        plots=[
            Plot("Total speed", "Requests at once", "Tokens/s", totals, x_scale="log"),
            Plot("Time to first token", "Requests at once", "ms", medians, "median", "log"),
            Plot("Time to first token", "Requests at once", "ms", slowest, "P95", "log"),
        ],
        findings=[
            f"At {load.concurrency} at once, {counted(load.failed_requests, 'request')} failed."
            for load in found.loads
            if load.failed_requests
        ],
        method=(
            f"{IN_BRACKETS} The total is all output tokens over the step's time. Throughput "
            f"counts as level once it reaches {NEAR_THE_BEST:.0%} of the best total."
        ),
    )
