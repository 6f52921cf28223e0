"""Runs the trials of one plan on one model, so many at once."""

import asyncio
from collections.abc import Iterable, Iterator

from simplebench.providers.faults import RateLimited
from simplebench.runner.budget import Budget, OverBudget
from simplebench.runner.events import Observer, SavedRun, warn_once
from simplebench.runner.model import Model
from simplebench.runner.plan import Plan
from simplebench.runner.recording import Recording
from simplebench.runner.requests import Requester
from simplebench.runner.stopping import StopRule
from simplebench.runner.trial import Trial
from simplebench.runner.turnstile import Turnstile
from simplebench.sandbox.base import Sandbox


class Execution:
    """A slot is one trial of one item: `trial * len(plan) + position`."""

    def __init__(
        self,
        model: Model,
        plan: Plan,
        recording: Recording,
        sandbox: Sandbox | None,
        budget: Budget | None,
        observer: Observer,
    ) -> None:
        self.model = model
        self.plan = plan
        self.recording = recording
        self.run = recording.run
        self.stop = StopRule(model.settings)
        self._sandbox = sandbox
        self._budget, self._waits_before = budget, budget.waits if budget else 0
        self._observer = observer
        self._requester = Requester(model, self.run, budget)
        self._turnstile = Turnstile()

    def pending(self) -> Iterator[int]:
        """Earlier errors come last, the most tried last of all, so that none blocks the others."""
        earlier, finished = self.recording.earlier_errors, self.recording.finished
        errors = sorted(earlier, key=lambda slot: len(earlier[slot].attempts))
        for slot in range(len(finished)):
            if not finished[slot] and slot not in earlier:
                yield slot
        yield from errors

    async def play(self, slots: Iterable[int]) -> None:
        queue = iter(slots)
        workers = [
            asyncio.create_task(self._work(queue)) for _ in range(self.model.settings.concurrency)
        ]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)

    async def _work(self, queue: Iterator[int]) -> None:
        await self._turnstile.wait()
        while self.stop.reason is None and (slot := next(queue, None)) is not None:
            await self._play_slot(slot)

    async def _play_slot(self, slot: int) -> None:
        number, position = divmod(slot, len(self.plan))
        trial = Trial(self.plan[position], number, self._requester, self._sandbox, self._turnstile)
        earlier = self.recording.earlier_errors.get(slot)
        tool_mode = self.run.tool_mode
        result = await trial.play(earlier.attempts if earlier else ())
        self.stop.see(result, trial.fault, self._requester.replies)
        if isinstance(trial.fault, OverBudget | RateLimited) and not result.attempts:
            return  # never asked
        if self.run.tool_mode != tool_mode:
            self.recording.note_run()
        self.recording.add(slot, result, trial.planned.json)
        self._observer.result(self.run, result, self.recording.tally)

    def warn(self, text: str) -> None:
        warn_once(self.run, self._observer, text)

    def warn_of_model(self) -> None:
        for warning in self.model.warnings():
            self.warn(warning)

    def finish(self) -> SavedRun:
        self.run.stop_reason = self.stop.reason
        if (unpriced := self._requester.unpriced_failures) and self.model.rates:
            self.warn(
                f"{unpriced} of the requests broke off without telling their usage. If they are "
                "billed, the true cost is higher than the one shown."
                + (" --max-cost counted each at the most that it could cost." * bool(self._budget))
            )
        if self._budget and self._budget.waits > self._waits_before:
            self.warn(
                "--max-cost let fewer requests run at once than --concurrency asks. "
                "With a lower --max-tokens, more fit."
            )
        saved = self.recording.finish()
        self._observer.run_finished(saved)
        return saved
