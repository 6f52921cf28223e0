"""The engine loop, which plays an item source on a model into a recorder."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from simplebench.analysis.events import SavedRun
from simplebench.engine.arrivals import HEAD_START, Due, poisson_offsets, warm_up
from simplebench.engine.judging import Judge
from simplebench.engine.limits import Budget, TimeLimit
from simplebench.engine.model import Model
from simplebench.engine.recorder import Recorder
from simplebench.engine.requests import Requester
from simplebench.engine.source import ItemSource, Trial
from simplebench.engine.stopping import StopRule, was_never_sent
from simplebench.engine.trial import TrialPlayer, Turnstile
from simplebench.kinds.answer.rubric import as_judged, awaits_judge, has_rubric
from simplebench.providers.faults import ProviderError
from simplebench.records.results import Result
from simplebench.sandbox.base import Sandbox

# Each worker collects this many replies before the judge grades them.
_REPLIES_PER_ROUND = 20


class ActiveRun:
    """A run that has started. Call `play` any number of times, then `finish`."""

    def __init__(
        self,
        model: Model,
        recorder: Recorder,
        sandbox: Sandbox | None,
        budget: Budget | None,
        time: TimeLimit | None,
    ) -> None:
        self.model = model
        self.recorder = recorder
        self.run = recorder.run
        self.stop = StopRule(model.settings)
        self._sandbox, self._time = sandbox, time
        self._budget, self._waits_before = budget, budget.waits if budget else 0
        self._requester = Requester(model, self.run, budget)
        self._turnstile = Turnstile()
        self._judge = Judge(model.judge, budget) if model.judge else None
        self._unjudged: list[tuple[Trial, Result]] = []
        self._judge_has_worked = False
        self._reloading = asyncio.Lock()

    async def play(self, source: ItemSource, share_of_time: float = 1) -> None:
        """Play the source's trials, until it ends or the run must stop.

        Under a time limit it may use `share_of_time` of what is left. Trials that are under way
        then are dropped, and a resume asks for them again.
        """
        try:
            async with asyncio.timeout(self._time.left * share_of_time if self._time else None):
                await self._play_batches(source)
        except TimeoutError:
            if self._time is None:
                raise
            self.stop.reason = self.stop.reason or self._time.reason

    async def _play_batches(self, source: ItemSource) -> None:
        for batch in source.batches():
            queue = self._unfinished(batch, source)
            while True:
                if rate := self.model.settings.rate:
                    await self._send_on_schedule(rate, queue, source)
                else:
                    workers = self.model.settings.concurrency
                    await _run_workers(workers, partial(self._work, queue, source))
                if not self._unjudged:
                    break
                await self._judge_round(source)
            if self.stop.reason:
                return

    async def _judge_round(self, source: ItemSource) -> None:
        """Judge the waiting replies. The model gets no requests meanwhile: it may share the GPU."""
        assert self._judge
        judge, waiting, self._unjudged = self._judge, iter(self._unjudged), []
        self._judge_has_worked = True

        async def work() -> None:
            while judge.stop.reason is None and (entry := next(waiting, None)):
                result = await judge.grade(entry[0].planned.item, entry[1])
                self.recorder.add(entry[0].planned, result)
                source.record(result)

        await _run_workers(judge.model.settings.concurrency, work)
        self.stop.reason = self.stop.reason or judge.stop.reason

    async def _reload_after_judge(self) -> None:
        """The judge may have pushed the model out of memory, and loading must not be timed."""
        async with self._reloading:
            if self._judge_has_worked and self.model.target.spec.self_hosted:
                # If this fails, the next request reports the same fault.
                with suppress(ProviderError):
                    await self.model.provider.load()
            self._judge_has_worked = False

    def _unfinished(self, batch: Iterable[Trial], source: ItemSource) -> Iterator[Trial]:
        """Replay saved results to the source, and yield the trials that must still be asked."""
        errors = []
        for trial in batch:
            if (earlier := self.recorder.earlier_result(trial)) is None:
                yield trial
            elif earlier.outcome == "error":
                errors.append((len(earlier.attempts), trial))
            else:
                source.record(earlier)
        # Earlier errors go last, by their number of attempts, so that none blocks the rest.
        yield from (trial for _, trial in sorted(errors, key=lambda entry: entry[0]))

    async def _work(self, queue: Iterator[Trial], source: ItemSource) -> None:
        await self._turnstile.wait()
        while self._may_ask() and (trial := next(queue, None)) is not None:
            await self._play_trial(trial, source)

    async def _send_on_schedule(
        self, rate: float, queue: Iterator[Trial], source: ItemSource
    ) -> None:
        """Start each trial when it is due, whether or not the earlier ones have ended."""
        left = max(1, self.run.planned - sum(self.recorder.tally.counts.values()))
        offsets = poisson_offsets(rate, left, self.run.seed)
        room = asyncio.Semaphore(self.model.settings.most_open)
        start = held_until = 0.0
        warm_up(source.kinds)
        try:
            async with asyncio.TaskGroup() as open_trials:
                for trial, offset in zip(queue, offsets, strict=False):
                    start = start or time.perf_counter() + HEAD_START
                    moment = start + offset
                    # Even when it is behind, this lets replies be read.
                    await asyncio.sleep(moment - HEAD_START - time.perf_counter())
                    was_full = room.locked()
                    await room.acquire()
                    if self.stop.reason:
                        break
                    held_until = time.perf_counter() if was_full else held_until
                    due = Due(moment, held_back=moment < held_until)
                    task = open_trials.create_task(self._play_trial(trial, source, due))
                    task.add_done_callback(lambda _: room.release())
        except ExceptionGroup as faults:
            raise faults.exceptions[0] from None

    async def _play_trial(self, trial: Trial, source: ItemSource, due: Due | None = None) -> None:
        player = TrialPlayer(trial, self._requester, self._sandbox, self._turnstile, due)
        failed_before = self.recorder.earlier_result(trial)
        if self._judge and failed_before and awaits_judge(trial.planned.item, failed_before):
            self._unjudged.append((trial, failed_before))
            return
        if self._judge_has_worked:
            await self._reload_after_judge()
        tool_mode = self.run.tool_mode
        result = await player.play(failed_before.attempts if failed_before else ())
        self.stop.record(result, player.fault, self._requester.replies)
        if was_never_sent(result, player.fault):
            return
        if self.run.tool_mode != tool_mode:
            self.recorder.save_run_info()
        self.model.drafts.add(result)
        if self._judge and result.outcome == "ungraded" and has_rubric(trial.planned.item):
            result = as_judged(trial.planned.item, result)
            if result.outcome == "error":
                self.recorder.hold(trial.planned, result)
                self._unjudged.append((trial, result))
                return
        self.recorder.add(trial.planned, result)
        source.record(result)

    def _may_ask(self) -> bool:
        is_judges_turn = len(self._unjudged) >= _REPLIES_PER_ROUND * self.model.settings.concurrency
        return self.stop.reason is None and not is_judges_turn

    @asynccontextmanager
    async def probing_server(self) -> AsyncIterator[None]:
        """Read `--llama-server` and `--llamagputop` statistics before and after the block."""
        model, target = self.model, self.model.target
        if self.stop.reason or not (model.settings.llama_server or model.settings.llamagputop):
            yield
            return
        from simplebench.providers.probes.reading import Probes

        probes = Probes(target.spec, model.server, target.llama_server_url, target.llamagputop_url)
        model.drafts.clear()
        await probes.begin()
        self.recorder.warn(*probes.errors)
        yield
        found = await probes.end()
        # A build whose /metrics do not count drafts still reports them in each reply.
        if found.stats["draft-accepted-p"] is None:
            found.stats["draft-accepted-p"] = model.drafts.accepted_percent()
        # /props gives a request's default, which says "none" even while the server drafts.
        if found.stats["draft-accepted-p"] is not None and found.config["spec-type"] == "none":
            found.config["spec-type"] = None
        self.run.server = self.run.server.model_copy(update={"probes": found})
        self.recorder.warn(*found.errors)

    async def finish(self) -> SavedRun:
        model, warn = self.model, self.recorder.warn
        if model.server.loaded is False and self.stop.reason is None:
            await model.refresh_server_info()
            self.run.server = model.server.model_copy(update={"probes": self.run.server.probes})
            warn(*model.warnings())
        self.run.stop_reason = self.stop.reason
        if (unpriced := self._requester.unpriced_failures) and model.rates:
            warn(
                f"{unpriced} of the requests broke off without reporting their usage. If they are "
                "billed, the true cost is higher than the one shown."
                + (" --max-cost counted each at the most that it could cost." * bool(self._budget))
            )
        if missing := self._requester.logprobs_missing:
            warn(
                f"The server sent no log-probabilities with {missing:,} of the replies, so "
                "top-token agreement and KL leave those out."
            )
        if ignored := self._requester.schemas_ignored:
            warn(
                f"{ignored:,} of the replies are not JSON although a schema was sent, so the "
                "server does not enforce it. Treat this run as one without a schema."
            )
        if self._budget and self._budget.waits > self._waits_before:
            warn(
                "--max-cost let fewer requests run at once than --concurrency asks. "
                "With a lower --max-tokens, more fit."
            )
        return self.recorder.finish()


async def _run_workers(count: int, work: Callable[[], Coroutine[None, None, None]]) -> None:
    workers = [asyncio.create_task(work()) for _ in range(count)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.wait(workers)
