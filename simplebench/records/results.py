"""What came of asking a model one item, and what each request measured."""

from operator import not_
from typing import Any, Literal

from pydantic import Field

from simplebench.records.base import Kind, Record, is_empty
from simplebench.records.messages import Finish, Message

Outcome = Literal["pass", "fail", "truncated", "error", "unsupported", "ungraded"]
# Every count has these. `ungraded` appears only where a user's own rows have no answer.
OUTCOMES: tuple[Outcome, ...] = ("pass", "fail", "truncated", "error", "unsupported")
SCORED: tuple[Outcome, ...] = ("pass", "fail", "truncated")
# The model replied, so its timings count.
ANSWERED: tuple[Outcome, ...] = (*SCORED, "ungraded")
# The suite, id and trial number that tell a run's results apart.
TrialKey = tuple[str, str, int]
# The `fault` in a result's details when the model wrote a tool call as text.
UNPARSED_CALL = "unparsed call"
# A token that the model wrote, and the log-probabilities of the likeliest tokens in its place.
TokenChoice = tuple[str, dict[str, float]]


class Usage(Record):
    """Token counts as the provider gave them. Input includes cached; output includes reasoning."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class ServerTimings(Record):
    """The server's own figures for one request."""

    total_ms: float | None = None
    load_ms: float | None = None
    queue_ms: float | None = None
    ttft_ms: float | None = None
    prompt_tokens: int | None = None
    prompt_ms: float | None = None
    decode_tokens: int | None = None
    decode_ms: float | None = None
    draft_tokens: int | None = None
    draft_accepted: int | None = None

    def decoding_speed(self, usage: Usage) -> float | None:
        """Return the tokens per second after the first token."""
        if not self.decode_ms or (counted := self.decode_tokens or 0) < 2:
            return None
        # Ollama and llama.cpp count the first token too, though its time is the prompt's.
        timed = counted - 1 if counted == usage.output_tokens else counted
        return timed / max(self.decode_ms, 1e-6) * 1000


class Attempt(Record):
    """One request that was sent. One that failed has no timings."""

    turn: int = 0
    status: Literal["ok", "error"] = "ok"
    error: str | None = Field(default=None, exclude_if=is_empty)
    finish_reason: Finish | None = None
    sent_at: float | None = None  # seconds since 1970
    # Under `--rate`, for an item's first request: when it was due, which its times count from,
    # how much later it left, and whether the limit on open requests was the cause.
    due_at: float | None = Field(default=None, exclude_if=is_empty)
    late_ms: float | None = Field(default=None, exclude_if=is_empty)
    held_back: bool = Field(default=False, exclude_if=not_)
    ttft_ms: float | None = None
    time_to_answer_ms: float | None = None
    latency_ms: float | None = None
    tokens_per_second: float | None = None
    speed_method: Literal["server", "stream"] | None = None
    # A prompt cache may have served this request, so it is no sample of first-token time.
    prompt_repeated: bool = False
    usage: Usage = Field(default_factory=Usage)
    server: ServerTimings | None = None
    cost_usd: float | None = None
    # With `--logprobs`: the first tokens of an item's first reply.
    logprobs: list[TokenChoice] = Field(default_factory=list, exclude_if=is_empty)
    # Who answered, where a proxy or router says.
    route: dict[str, str] = Field(default_factory=dict, exclude_if=is_empty)


class Metrics(Record):
    ttft_ms: float | None = None
    time_to_answer_ms: float | None = None
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    tokens_per_second: float | None = None
    cost_usd: float | None = None
    requests: int = 0
    retries: int = 0
    prompt_repeated: bool = False


class Judgement(Record):
    """What a judge wrote about one reply, and the requests that it took."""

    judge: str
    # A hash of the rubric and the reply that it was shown.
    key: str
    reply: str | None = None
    error: str | None = Field(default=None, exclude_if=is_empty)
    attempts: list[Attempt] = Field(default_factory=list)


class Result(Record):
    suite: str
    id: str
    trial: int = 0
    item_hash: str
    kind: Kind
    family: str | None = None
    level: int | None = None
    outcome: Outcome
    reason: str
    expected: Any = None
    extracted: Any = None
    grader_version: int
    # What the kind's grader found beyond the verdict; docs/artifact.md lists the keys.
    details: dict[str, Any] = Field(default_factory=dict, exclude_if=is_empty)
    # The item's own, kept here too because items that differ only in it share a hash.
    metadata: dict[str, Any] = Field(default_factory=dict, exclude_if=is_empty)
    # In a merged run, the key in `run.machines` of the machine that produced this result.
    machine: str | None = Field(default=None, exclude_if=is_empty)
    messages: list[Message] = Field(default_factory=list)
    metrics: Metrics = Field(default_factory=Metrics)
    attempts: list[Attempt] = Field(default_factory=list)
    judgements: list[Judgement] = Field(default_factory=list, exclude_if=is_empty)

    @property
    def key(self) -> TrialKey:
        return self.suite, self.id, self.trial
