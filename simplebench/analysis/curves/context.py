"""Speed and accuracy as the prompt grows."""

from collections.abc import Sequence

from simplebench.analysis.curves.requests import first_requests, spread_of_known, step_of
from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.results import Attempt
from simplebench.records.summary import Score, Spread


class Size(Record):
    step: str
    # The median as the provider counted it, else the size that the prompts were made for.
    prompt_tokens: float | None
    prompt_tokens_per_second: Spread
    # False where prompt speed rests on first-token times, which include the network and a queue.
    server_timed: bool
    ttft_ms: Spread
    tokens_per_second: Spread
    score: Score


class Context(Record):
    sizes: list[Size]
    # The context size at the last step, and the largest that the model supports.
    context: int | None
    max_context: int | None


def context(runs: Sequence[Artifact]) -> Context:
    server = runs[-1].run.server
    return Context(
        sizes=[_size(run) for run in runs], context=server.context, max_context=server.max_context
    )


def _size(run: Artifact) -> Size:
    requests = [attempt for _, attempt in first_requests(run)]
    fresh = [attempt for attempt in requests if not attempt.prompt_repeated]
    by_server = spread_of_known(map(_prompt_rate_from_server, fresh))
    counted = spread_of_known(attempt.usage.input_tokens for attempt in requests).median
    return Size(
        step=step_of(run).step,
        prompt_tokens=counted or step_of(run).prompt_tokens,
        prompt_tokens_per_second=(
            by_server if by_server.samples else spread_of_known(map(_prompt_rate_from_ttft, fresh))
        ),
        server_timed=by_server.samples > 0,
        ttft_ms=run.summary.speed.ttft_ms,
        tokens_per_second=run.summary.speed.tokens_per_second,
        score=Score(**{name: getattr(run.summary, name) for name in Score.model_fields}),
    )


def _prompt_rate_from_server(attempt: Attempt) -> float | None:
    timings = attempt.server
    if not (timings and timings.prompt_tokens and timings.prompt_ms):
        return None
    return timings.prompt_tokens / timings.prompt_ms * 1000


def _prompt_rate_from_ttft(attempt: Attempt) -> float | None:
    usage = attempt.usage
    # Hidden reasoning delays the first token, and would be mistaken for prompt processing.
    hidden = usage.reasoning_tokens and attempt.time_to_answer_ms == attempt.ttft_ms
    if hidden or not (usage.input_tokens and attempt.ttft_ms):
        return None
    return (usage.input_tokens - (usage.cached_tokens or 0)) / attempt.ttft_ms * 1000
