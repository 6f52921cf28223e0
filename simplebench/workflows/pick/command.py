"""Runs a race in rounds. In each, the candidates that are still close answer a batch of items."""

import asyncio
import math
import time
from dataclasses import astuple
from pathlib import Path

from simplebench.analysis.compare.gate import Gate
from simplebench.analysis.events import Observer, Observers, SavedRun
from simplebench.config.options import RunOptions
from simplebench.engine.limits import TimeLimit
from simplebench.engine.session import Session
from simplebench.errors import SimplebenchError
from simplebench.kinds.plugins import load_plugins
from simplebench.providers.prices import is_free
from simplebench.records.picks import Picks
from simplebench.resources import COMMAND_START
from simplebench.stats.race import Slot, Standing, batch_end, batch_items
from simplebench.workflows.command import Command
from simplebench.workflows.pick.entrants import Entrant, Turn
from simplebench.workflows.pick.jobs import DEFAULT_MARGIN, Job, open_jobs
from simplebench.workflows.pick.ledger import PickLedger, SavedJob
from simplebench.workflows.pick.standings import Standings

DEFAULT_MINUTES = 10
_LIMITS = ("minutes", "max_requests", "max_cost")
# A round's items take at least this many times as long as loading its models.
_WORK_FOR_EACH_LOAD = 4
# A winner without a rival still answers this many, so that its figures mean something.
_ITEMS_FOR_FIGURES = 12
# A job waits while it has had this many times the budget of another.
_FAIR_SHARE = 1.5
# In its first turn, a candidate may use this many times its even share of the time.
_FIRST_TURN_SHARES = 1.5


async def run_pick(command: Command, observer: Observer) -> tuple[Picks, list[SavedRun]]:
    if len(command.targets) < 2 and not command.options.all:
        raise SimplebenchError(
            "pick needs at least two candidates. Name the models, or use --all for every Ollama "
            "model, or give one model several values of --prompt or --vary."
        )
    # Building a gate checks these two options.
    Gate(**{k: v for k, v in command.options.given().items() if k in ("alpha", "margin")})
    limits = {name: value for name in _LIMITS if (value := getattr(command.options, name))}
    return await _race(command, PickLedger.begin(command, "pick", limits=limits), limits, observer)


async def resume_pick(
    path: Path, given: RunOptions, observer: Observer
) -> tuple[Picks, list[SavedRun]]:
    ledger = PickLedger.read(path)
    limits = {name: value for name in _LIMITS if (value := getattr(given, name))}
    # More time must not lift a cap on money.
    cap = {name: value for name, value in ledger.file.limits.items() if name == "max_cost"}
    limits = cap | limits if limits else ledger.file.limits
    return await _race(await ledger.command(given), ledger, limits, observer)


async def _race(
    command: Command, ledger: PickLedger, limits: dict[str, float], observer: Observer
) -> tuple[Picks, list[SavedRun]]:
    options = command.options
    load_plugins(options.plugin)
    watchers = Observers(ledger, observer)
    async with Session(watchers, limits.get("max_cost"), limits.get("minutes")) as session:
        if "max_requests" in limits:
            session.requests.most = int(limits["max_requests"])
        entrants = [
            Entrant(*entry, session, options, ledger.path) for entry in enumerate(command.targets)
        ]
        capped = session.budget and not any(is_free(one.spec) for one in command.targets)
        if not (session.time or session.requests.most or capped):
            session.time = TimeLimit(DEFAULT_MINUTES)
            observer.status(
                f"Racing for up to {DEFAULT_MINUTES} minutes. To change that: --minutes"
            )
        jobs = await open_jobs(session, options, len(entrants))
        for job in jobs:
            await session.sandbox(job.kinds, options, node=job.needs_node)
        return await _Rounds(session, options, ledger, jobs, entrants).run()


class _Rounds:
    def __init__(
        self,
        session: Session,
        options: RunOptions,
        ledger: PickLedger,
        jobs: list[Job],
        entrants: list[Entrant],
    ) -> None:
        self._session, self._options, self._ledger = session, options, ledger
        self._jobs, self._entrants = jobs, entrants
        self._started = COMMAND_START.get(time.monotonic()) - ledger.file.seconds
        self._requests_before = ledger.file.requests
        self._stop_reason: str | None = None
        self._in_memory: Entrant | None = None

    async def run(self) -> tuple[Picks, list[SavedRun]]:
        await self._restore()
        try:
            await asyncio.gather(*(entrant.check() for entrant in self._entrants))
            while not self._stop_reason and (turns := await self._plan_round()):
                await self._play_round(turns)
        except asyncio.CancelledError:
            self._stop_reason = "The race was interrupted."
            await self._finish()
            raise
        finished = await self._finish()
        for entrant in self._entrants:
            await entrant.unload()
        return finished

    async def _restore(self) -> None:
        for job in self._jobs:
            if saved := self._ledger.file.jobs.get(job.name):
                if saved.families != [generator.name for generator in job.generators]:
                    raise SimplebenchError(
                        f"The families of {job.name} have changed since the race began, so old "
                        "and new results cannot be mixed. Start a new race."
                    )
                job.race.slots = [Slot(*slot) for slot in saved.slots]
                job.draw_items()
        begun = self._ledger.begun_runs()
        for entrant in self._entrants:
            if folder := begun.get(entrant.target.label):
                await entrant.reopen(folder, self._jobs)

    async def _plan_round(self) -> dict[Entrant, dict[Job, int]]:
        """Choose who plays next, and up to which item of each job."""
        standings = Standings(self._jobs, self._entrants, self._options.max_latency)
        for entrant in self._entrants:
            # A variant shares its model with others, which may still be in.
            alike = [one for one in self._entrants if one.target.name == entrant.target.name]
            if all(map(standings.is_out, alike)):
                await entrant.unload()
        open_jobs = {
            job: (standing, contenders)
            for job, standing in standings.of.items()
            if standing and (contenders := self._contenders(job, standing))
        }
        least_spent = min(map(self._spent_on, open_jobs), default=0)
        turns: dict[Entrant, dict[Job, int]] = {}
        for job, (standing, contenders) in open_jobs.items():
            if self._spent_on(job) > _FAIR_SHARE * least_spent:
                continue
            items = self._batch_size(job, contenders, len(open_jobs))
            end = int(min(batch_end(job.race, contenders, items), job.most_items))
            job.extend(end, standing, by_time=self._session.time is not None)
            for number in contenders:
                if job.race.position(number) < end:
                    turns.setdefault(self._entrants[number], {})[job] = end
        self._save()
        return turns

    def _contenders(self, job: Job, standing: Standing) -> list[int]:
        def can_go_on(number: int) -> bool:
            return job.race.position(number) < job.most_items

        if standing.status == "clear":
            lacks_figures = job.race.position(standing.winner) < _ITEMS_FOR_FIGURES
            return [standing.winner] if lacks_figures and can_go_on(standing.winner) else []
        close = list(filter(can_go_on, job.race.contenders(standing, self._share_spent())))
        # Once the leaders have had every item of a file, the others may as well catch up.
        return close or list(filter(can_go_on, standing.unsettled))

    def _batch_size(self, job: Job, contenders: list[int], open_jobs: int) -> int:
        """Make a batch long enough to be worth loading its models, and short enough to fit."""
        entrants = [self._entrants[number] for number in contenders]
        items = batch_items(job.race, contenders)
        items = max(items, *(entrant.target.spec.settings.concurrency for entrant in entrants))
        seconds = sum(job.seconds[one] / max(job.timed_items[one], 1) for one in contenders)
        if seconds and len(contenders) > 1:
            loading = sum(entrant.load_seconds for entrant in entrants) / open_jobs
            # Levels are set between batches, so even slow loading may only quadruple the items.
            most = 4 * max(map(job.race.position, contenders))
            items = max(items, min(math.ceil(_WORK_FOR_EACH_LOAD * loading / seconds), most))
        if (limit := self._session.time) and seconds:
            items = min(items, int(limit.left / open_jobs / seconds))
        if most_requests := self._session.requests.most:
            each = sum(
                max(job.requests(one) / max(len(job.results[one]), 1), 1) for one in contenders
            )
            items = min(
                items, int((most_requests - self._session.requests.sent) / open_jobs / each)
            )
        return max(items, 1)

    def _spent_on(self, job: Job) -> float:
        if self._session.time:
            return sum(job.seconds)
        return sum(job.requests(entrant.number) for entrant in self._entrants)

    def _share_spent(self) -> float:
        limit, requests, budget = self._session.time, self._session.requests, self._session.budget
        return max(
            1 - limit.left / limit.seconds if limit else 0,
            requests.sent / requests.most if requests.most else 0,
            budget.spent / budget.cap if budget else 0,
        )

    async def _play_round(self, turns: dict[Entrant, dict[Job, int]]) -> None:
        # The model that is in memory goes first, and variants of one model follow each other.
        loaded = self._in_memory and self._in_memory.target.name
        order = sorted(turns, key=lambda one: (one.target.name != loaded, one.number))
        for done, entrant in enumerate(order):
            limit, waiting = self._session.time, len(order) - done
            is_first = not any(job.results[entrant.number] for job in self._jobs)
            # A slow candidate must leave the others their turn, and the race its later rounds.
            seconds = limit.left / waiting / (3 if is_first else 1) if limit else None
            share = min(_FIRST_TURN_SHARES / max(waiting, 2), 1) if is_first else 1
            turn = Turn(entrant.number, turns[entrant], seconds)
            self._stop_reason = await entrant.take_turn(turn, self._jobs, share)
            self._in_memory = entrant
            if entrant.set_aside:
                await entrant.unload()
            self._session.observer.race_changed(self._picks())
            if self._stop_reason:
                return

    def _save(self) -> None:
        file = self._ledger.file
        for job in self._jobs:
            families = [generator.name for generator in job.generators]
            slots = list(map(astuple, job.race.slots))
            file.jobs[job.name] = SavedJob(families=families, slots=slots)
        file.requests = self._requests_before + self._session.requests.sent
        file.seconds = time.monotonic() - self._started
        if file.folders:
            self._ledger.save()

    def _picks(self, *, final: bool = False) -> Picks:
        standings = Standings(self._jobs, self._entrants, self._options.max_latency, final=final)
        candidates = standings.candidates()
        return Picks(
            picks=standings.picks(candidates),
            candidates=candidates,
            requests=self._requests_before + self._session.requests.sent,
            seconds=round(time.monotonic() - self._started, 1),
            margin=self._options.margin or DEFAULT_MARGIN,
        )

    async def _finish(self) -> tuple[Picks, list[SavedRun]]:
        picks = self._picks(final=True)
        standings = Standings(self._jobs, self._entrants, self._options.max_latency, final=True)
        if not self._stop_reason and any(map(standings.dropped_out, self._jobs)):
            self._stop_reason = "A fault stopped a candidate that could still win."
        runs = [saved for entrant in self._entrants if (saved := await entrant.finish())]
        self._save()
        if any(pick.status in ("leading", None) for pick in picks.picks):
            picks.stop_reason = self._stop_reason
            if self._stop_reason and self._ledger.file.folders:
                picks.resume = self._ledger.path
            elif any(pick.status for pick in picks.picks):
                picks.stop_reason = self._stop_reason or "Every item has been asked."
        self._session.observer.race_ended(picks)
        return picks, runs
