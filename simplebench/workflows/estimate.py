"""`--dry-run`: how many requests a command makes and what they cost, without sending one."""

from contextlib import suppress
from dataclasses import dataclass

from simplebench.analysis.events import Observer
from simplebench.config.targets import Target
from simplebench.engine.limits import (
    ASSUMED_MAX_TOKENS,
    most_image_tokens,
    reply_limit,
    request_bytes,
)
from simplebench.engine.plan import Plan
from simplebench.engine.session import Session
from simplebench.kinds.answer.rubric import has_rubric, questions
from simplebench.kinds.coding.turns import limit_of_suite
from simplebench.kinds.exchange import Exchange
from simplebench.kinds.play import play
from simplebench.providers.prices import is_free, rates_for
from simplebench.records.items import AnswerItem, InstructionItem, Item
from simplebench.records.messages import Message, Request, ToolCall
from simplebench.records.results import Result, Usage
from simplebench.records.settings import Settings
from simplebench.sandbox.base import JobResult, SandboxError, SandboxJob
from simplebench.workflows.command import Command
from simplebench.workflows.gates import Gates
from simplebench.workflows.preparing import plans_for

# English and code take about 4 bytes a token, and digits far fewer.
_MOST_BYTES_PER_TOKEN, _FEWEST_BYTES_PER_TOKEN = 5, 2
_FEWEST_TOKENS_PER_IMAGE = 64


@dataclass(frozen=True)
class Estimate:
    label: str
    items: int
    trials: int
    # From one request for each item to every turn that the items allow; without retries.
    requests: tuple[int, int]
    # From replies of one token to every reply at `max_tokens`. None where the price is unknown.
    cost_usd: tuple[float, float] | None
    max_tokens: int
    is_free: bool
    is_judge: bool
    # What `--judge` adds. Its items are the rows that have a rubric.
    judge: "Estimate | None" = None


async def estimate_models(command: Command, observer: Observer) -> list[Estimate]:
    gates = Gates(command.options, command.targets, observer, command.given)
    async with Session(observer) as session:
        plans = plans_for(command, gates, session)
        for warning in dict.fromkeys(warning for plan in plans for warning in plan.warnings):
            observer.warning(warning)
        return [await estimate(*pair) for pair in zip(command.targets, plans, strict=True)]


async def estimate(target: Target, plan: Plan) -> Estimate:
    settings = target.spec.settings
    own = _Totals(target, settings.trials)
    judge = _Totals(target.judge, settings.trials, is_judge=True) if target.judge else None
    for planned in plan:
        item = planned.item
        sizes, messages = await _rehearse(item, planned.suite, settings)
        # Each turn's request also holds the replies before it.
        sizes = [(low, high + turn * own.max_tokens) for turn, (low, high) in enumerate(sizes)]
        own.add(sizes, certain=1)
        if judge and isinstance(item, AnswerItem) and has_rubric(item):
            asked = questions(item, Result.model_construct(messages=messages))  # type: ignore[call-arg]
            sizes = [_token_range(Request(question.messages)) for question in asked]
            judge.add([(low, high + own.max_tokens) for low, high in sizes], certain=len(sizes))
    return own.estimate(judge.estimate() if judge and judge.items else None)


class _Totals:
    """Adds up the requests to one model and their cost, at the low and the high end."""

    def __init__(self, target: Target, trials: int, *, is_judge: bool = False) -> None:
        self._target, self._trials, self._rates = target, trials, rates_for(target.spec)
        self._is_judge = is_judge
        self.max_tokens = reply_limit(target.spec.settings, self._rates) or ASSUMED_MAX_TOKENS
        self.items = self._fewest = self._most = 0
        self._least_usd = self._most_usd = 0.0

    def add(self, sizes: list[tuple[int, int]], certain: int) -> None:
        """Add an item's requests, of which the first `certain` are always sent."""
        self.items += 1
        self._fewest += certain
        self._most += len(sizes)
        self._least_usd += sum(self._cost(low, 1) for low, _ in sizes[:certain])
        self._most_usd += sum(self._cost(high, self.max_tokens) for _, high in sizes)

    def _cost(self, input_tokens: int, output_tokens: int) -> float:
        usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        return (self._rates.cost(usage) if self._rates else None) or 0.0

    def estimate(self, judge: Estimate | None = None) -> Estimate:
        trials = self._trials
        return Estimate(
            self._target.label,
            self.items,
            trials,
            (self._fewest * trials, self._most * trials),
            (self._least_usd * trials, self._most_usd * trials) if self._rates else None,
            self.max_tokens,
            is_free(self._target.spec),
            self._is_judge,
            judge,
        )


def _token_range(request: Request) -> tuple[int, int]:
    size = request_bytes(request)
    fewest = size // _MOST_BYTES_PER_TOKEN + _FEWEST_TOKENS_PER_IMAGE * len(request.images)
    return fewest, size // _FEWEST_BYTES_PER_TOKEN + most_image_tokens(request)


async def _rehearse(
    item: Item, suite: str, settings: Settings
) -> tuple[list[tuple[int, int]], list[Message]]:
    """Play an item on a stub that never finishes. Return each request's size, and the messages."""
    sizes: list[tuple[int, int]] = []

    async def never_finish(request: Request) -> Message:
        sizes.append(_token_range(request))
        calls = [ToolCall(id="1", name="wait", arguments={})] if request.tools else []
        return Message(role="assistant", content="", tool_calls=calls, finish="stop")

    exchange = Exchange(never_finish, _NoSandbox(), settings)
    exchange.turn_limit = limit_of_suite(suite)
    # Only the requests matter here, not whether such a reply can be graded.
    with suppress(Exception):
        await play(item, exchange)
    turns = 1 + len(item.follow_ups) if isinstance(item, InstructionItem) else 1
    return sizes + sizes[-1:] * (turns - len(sizes)), exchange.messages


class _NoSandbox:
    name = "none"

    def run(self, job: SandboxJob) -> JobResult:
        raise SandboxError("a dry run runs no code")

    def close(self) -> None: ...
