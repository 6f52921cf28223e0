"""Gets one reply from a model, with retries, and within rate limits and the cost cap."""

import asyncio
import time

from simplebench.engine.features import check_request, ignores_schema
from simplebench.engine.limits import Budget, reply_limit
from simplebench.engine.model import Model
from simplebench.engine.pacing import LONGEST_RETRY_AFTER_S, Pacer, back_off
from simplebench.engine.stopping import ERRORS_IN_A_ROW
from simplebench.providers.base import Reply
from simplebench.providers.faults import (
    OverBudget,
    ProviderError,
    RateLimited,
    ToolsUnsupported,
    Transient,
)
from simplebench.providers.prompt_tools import chat_with_prompted_tools
from simplebench.providers.redact import redact, redact_reply
from simplebench.records.messages import Message, Request
from simplebench.records.results import Attempt, Usage
from simplebench.records.runs import RunInfo


class Requester:
    """Sends the requests of one run, and keeps `run.tool_mode` up to date."""

    def __init__(self, model: Model, run: RunInfo, budget: Budget | None) -> None:
        self.model = model
        self.replies = 0
        # Failed requests that may be billed, but for which the provider reported no usage.
        self.unpriced_failures = 0
        self.schemas_ignored = 0
        self.logprobs_missing = 0
        self._run = run
        self._budget = budget
        self._pacer = Pacer()
        self._in_flight = 0
        self._gave_up_with: RateLimited | None = None
        mode = model.settings.tool_mode
        lacks_tools = mode == "auto" and model.server.tools is False
        self._prompted = (run.tool_mode or ("prompt" if lacks_tools else mode)) == "prompt"

    async def ask(self, request: Request, turn: int, log: list[Attempt]) -> Message:
        """Get a reply, and add each attempt to `log`. A fault that retries cannot fix is raised."""
        settings, tools = self.model.settings, request.tools
        check_request(request, self.model.target.spec, self.model.server)
        if tools and settings.tool_mode == "native" and self.model.server.tools is False:
            self._run.tool_mode = "native"
            raise ToolsUnsupported("The model has no native tools.")
        request = request._replace(fresh=turn == 0 and not settings.prompt_cache)
        repeated = turn == 0 and self.model.sent_prompts.note(request.messages)
        failures = 0
        while True:
            await self._pacer.wait()
            if self._gave_up_with:
                raise self._gave_up_with
            prompted = self._prompted
            try:
                reply = await self._send(request, prompted, turn, log)
            except ToolsUnsupported:
                if prompted or settings.tool_mode != "auto" or self._run.tool_mode == "native":
                    self._run.tool_mode = self._run.tool_mode or "native"
                    raise
                self._prompted = True
            except Transient as fault:
                failures += 1
                repeated |= fault.started
                await self._wait_or_raise(fault, failures)
            else:
                if tools:
                    self._run.tool_mode = "prompt" if prompted else "native"
                if turn == 0:
                    reply.attempt.prompt_repeated = self._may_be_cached(request, reply, repeated)
                self.schemas_ignored += ignores_schema(request, reply.message)
                return reply.message

    async def _wait_or_raise(self, fault: Transient, failures: int) -> None:
        wait = back_off(failures) if fault.retry_after is None else fault.retry_after
        if wait > LONGEST_RETRY_AFTER_S:
            raise fault
        tries = self.model.settings.retries + 1
        # Under --rate a refusal is a measurement, and must not slow the other requests down.
        paced = self.model.settings.rate is None
        if paced and isinstance(fault, RateLimited):
            self._pacer.slow_down(wait)
        if paced and (isinstance(fault, RateLimited) or fault.retry_after):
            # Without this limit, every worker would slowly use up its own retries.
            too_often = self._pacer.refusals > tries * ERRORS_IN_A_ROW
            # A limit on parallel requests lifts when a long reply that is under way ends.
            if (self._pacer.has_refused_too_long(tries) or too_often) and not self._in_flight:
                self._gave_up_with = RateLimited(
                    f"{fault} The server kept refusing every request. Check the account's "
                    "quota, or wait and then resume the run."
                )
                self._pacer.release()
                raise self._gave_up_with
        if failures >= tries:
            raise fault
        await self._pacer.sleep(wait)

    def _may_be_cached(self, request: Request, reply: Reply, repeated: bool) -> bool:
        usage = reply.attempt.usage
        if usage.cached_tokens and usage.cached_tokens * 2 > (usage.input_tokens or 0):
            return True
        return repeated and not (request.fresh and self.model.server.cache_control)

    async def _send(self, request: Request, prompted: bool, turn: int, log: list[Attempt]) -> Reply:
        budget, rates = self._budget, self.model.rates
        limit = budget and (request.max_tokens or reply_limit(self.model.settings, rates))
        # Under a cap, only a free model can lack a price or a limit.
        if not (budget and rates and limit):
            return await self._attempt(request, prompted, turn, log)
        hold = await budget.hold(request, rates, limit)
        sent_before = len(log)
        try:
            bounded = request._replace(max_tokens=hold.max_tokens or request.max_tokens)
            reply = await self._attempt(bounded, prompted, turn, log)
        finally:
            budget.settle(hold, log[-1].cost_usd if len(log) > sent_before else None)
        if hold.max_tokens and reply.message.finish == "length":
            raise OverBudget(budget.reason)  # the cap cut this reply, so it must not be scored
        return reply

    async def _attempt(
        self, request: Request, prompted: bool, turn: int, log: list[Attempt]
    ) -> Reply:
        provider, rates = self.model.provider, self.model.rates
        self.model.requests.count()
        sent_at = time.time()
        self._in_flight += 1
        try:
            if prompted and request.tools:
                reply = await chat_with_prompted_tools(provider, request)
            else:
                reply = await provider.chat(request)
        except asyncio.CancelledError:
            self.unpriced_failures += 1
            raise
        except ProviderError as fault:
            log.append(self._failed_attempt(fault, turn, sent_at))
            raise
        finally:
            self._in_flight -= 1
        self.replies += 1
        self._pacer.speed_up()
        reply.attempt.turn = turn
        if reply.attempt.cost_usd is None and rates:
            service_tier = reply.attempt.route.get("service_tier")
            reply.attempt.cost_usd = rates.cost(reply.attempt.usage, service_tier)
        log.append(reply.attempt)
        message = redact_reply(reply.message, request.messages)
        wants_logprobs = self.model.settings.logprobs and turn == 0
        # The tokens would spell out a credential that was removed from the text.
        if not wants_logprobs or message is not reply.message:
            reply.attempt.logprobs = []
        if wants_logprobs and message.content:
            self.logprobs_missing += not any(top for _, top in reply.attempt.logprobs)
        return Reply(message, reply.attempt)

    def _failed_attempt(self, fault: ProviderError, turn: int, sent_at: float) -> Attempt:
        usage, cost = fault.usage or Usage(), fault.cost_usd
        if cost is None and self.model.rates:
            cost = self.model.rates.cost(usage) if fault.started or fault.usage else 0.0
        self.unpriced_failures += cost is None and fault.started
        return Attempt(
            turn=turn,
            status="error",
            error=redact(str(fault)),
            sent_at=sent_at,
            usage=usage,
            cost_usd=cost,
        )
