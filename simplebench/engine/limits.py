"""The limits over all runs of a command: `--max-cost`, `--minutes` and `--max-requests`.

A request is sent only if its highest possible cost fits in what is left of the budget.
"""

import asyncio
import json
import time
from dataclasses import dataclass
from typing import NamedTuple

from simplebench.providers.faults import OverBudget
from simplebench.providers.prices import Rates
from simplebench.records.messages import Request
from simplebench.records.settings import Settings
from simplebench.resources import COMMAND_START

# The token limit that `--max-cost` sets if the model's own is unknown, so that cost has a bound.
ASSUMED_MAX_TOKENS = 16_384

# The most tokens that chat templates add to each message, and to explain tools.
_TOKENS_PER_MESSAGE, _TOKENS_FOR_TOOLS = 16, 600
_PIXELS_PER_TOKEN, _TOKENS_PER_IMAGE = 750, (3_000, 17_000)
_SHORTEST_USEFUL_REPLY = 64
_LIMIT_OPTIONS = (
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "num_predict",
    "maxTokens",
)
# Saving the runs and writing the report must fit in the time too.
_RESERVED_SHARE, _RESERVED_SECONDS = 0.07, 3.0


def reply_limit(settings: Settings, rates: Rates | None) -> int | None:
    """Return the limit on a reply's tokens, from a flag, a provider option or the model."""
    limits = [settings.max_tokens, *map(settings.options.get, _LIMIT_OPTIONS)]
    own = max((limit for limit in limits if isinstance(limit, int) and limit > 0), default=None)
    return own or (rates.max_output_tokens if rates else None)


class Hold(NamedTuple):
    """Money set aside for a request in flight."""

    usd: float
    rates: Rates
    markup: float
    # Set where the budget leaves less than the run's own limit for the reply.
    max_tokens: int | None = None


def most_image_tokens(request: Request) -> int:
    """Bound an image's tokens. Providers count by area, and rescale extreme sizes."""
    least, most = _TOKENS_PER_IMAGE
    areas = (image.width * image.height for image in request.images)
    return sum(min(max(area // _PIXELS_PER_TOKEN, least), most) for area in areas)


def request_bytes(request: Request) -> int:
    """Return the size of the request's text, tools and schema."""
    messages = sum(len(message.model_dump_json().encode()) for message in request.messages)
    schema = len(json.dumps(request.schema)) if request.schema else 0
    return messages + schema + sum(len(tool.model_dump_json().encode()) for tool in request.tools)


class Budget:
    def __init__(self, cap: float) -> None:
        self.cap = cap
        self.reason = f"The next request could pass --max-cost ${cap:g}."
        self.spent = 0.0
        self.waits = 0
        self._holds: list[Hold] = []
        # How far a model's real cost has exceeded its rates, as with a fee or a pricier tier.
        self._markups: dict[Rates, float] = {}
        self._settled = asyncio.Event()

    async def hold(self, request: Request, rates: Rates, max_tokens: int) -> Hold:
        """Reserve the request's highest cost. If that never fits, lower its token limit."""
        # No tokenizer makes more tokens than bytes.
        tokens = request_bytes(request) + _TOKENS_PER_MESSAGE * len(request.messages)
        tokens += _TOKENS_FOR_TOOLS if request.tools else 0
        tokens += most_image_tokens(request)
        tier = rates.tier(tokens)
        prompt_rate, output_rate = (
            max(tier.input, tier.cache_write),
            max(tier.output, tier.reasoning),
        )
        while True:
            markup = self._markups.get(rates, 1)
            prompt_usd, token_usd = tokens * prompt_rate * markup, output_rate * markup
            hold = Hold(prompt_usd + max_tokens * token_usd, rates, markup)
            if hold.usd <= self._free() or not self._holds:
                break
            self.waits += 1
            self._settled.clear()
            await self._settled.wait()
        if hold.usd > (free := self._free()):
            affordable = int((free - prompt_usd) / token_usd) if token_usd else 0
            if affordable < _SHORTEST_USEFUL_REPLY:
                raise OverBudget(self.reason)
            hold = Hold(free, rates, markup, affordable)
        self._holds.append(hold)
        return hold

    def settle(self, hold: Hold, usd: float | None) -> None:
        """Release the hold. A request of unknown cost is charged all that was held for it."""
        self._holds.remove(hold)
        self.spent += hold.usd if usd is None else usd
        if usd and 0 < hold.usd < usd:
            markup = hold.markup * usd / hold.usd
            self._markups[hold.rates] = max(markup, self._markups.get(hold.rates, 1))
        self._settled.set()

    def _free(self) -> float:
        return self.cap - self.spent - sum(hold.usd for hold in self._holds)


class TimeLimit:
    def __init__(self, minutes: float) -> None:
        self.started = COMMAND_START.get(time.monotonic())
        self.seconds = minutes * 60 - min(minutes * 60 * _RESERVED_SHARE, _RESERVED_SECONDS)
        self.reason = f"The time limit of --minutes {minutes:g} was reached."

    @property
    def left(self) -> float:
        return max(self.started + self.seconds - time.monotonic(), 0)


@dataclass
class RequestLimit:
    """Counts every request that is sent, retries included."""

    most: int | None = None
    sent: int = 0

    def count(self) -> None:
        if self.sent == self.most:
            raise OverBudget(self.reason)
        self.sent += 1

    @property
    def reason(self) -> str:
        return f"The limit of --max-requests {self.most} was reached."
