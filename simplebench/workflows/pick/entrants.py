"""A candidate as it takes part in a race: its model, its run, and its turns."""

import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from simplebench.analysis.events import SavedRun
from simplebench.config.options import RunOptions
from simplebench.config.targets import Target
from simplebench.engine.folders import locked
from simplebench.engine.loop import ActiveRun
from simplebench.engine.model import Model, as_user_error
from simplebench.engine.plan import Plan
from simplebench.engine.recorder import Recorder
from simplebench.engine.session import Session
from simplebench.engine.source import ItemSource, Trial
from simplebench.errors import SimplebenchError
from simplebench.providers.faults import BadSetting, ModelTooLarge, ProviderError
from simplebench.records.results import Result
from simplebench.records.runs import ServerInfo
from simplebench.wording import gigabytes
from simplebench.workflows.pick.jobs import Job
from simplebench.workflows.preparing import describe_run
from simplebench.workflows.replay import with_current_grades

# Another try would end the same way, so these rule a candidate out.
_CANNOT_RUN_HERE = (BadSetting, ModelTooLarge)


class Turn(ItemSource):
    """One candidate's next items: in each job, those up to the end that the round has set."""

    def __init__(self, number: int, ends: dict[Job, int], seconds: float | None = None) -> None:
        """After `seconds` it begins no further item, apart from the first of each job."""
        self.kinds = {kind for job in ends for kind in job.kinds}
        self.needs_node = any(job.needs_node for job in ends)
        self._number, self._ends, self._seconds = number, ends, seconds

    def batches(self) -> Iterator[Iterable[Trial]]:
        for job, end in self._ends.items():
            started, before = time.monotonic(), len(job.results[self._number])
            self._job = job
            yield self._trials(job, end, started)
            job.seconds[self._number] += time.monotonic() - started
            job.timed_items[self._number] += len(job.results[self._number]) - before

    def _trials(self, job: Job, end: int, started: float) -> Iterator[Trial]:
        for planned in job.items[:end]:
            if planned.position not in job.results[self._number]:
                yield Trial(planned)
                if self._seconds and time.monotonic() - started > self._seconds / len(self._ends):
                    return

    def record(self, result: Result) -> None:
        self._job.record(self._number, result)


class Entrant:
    def __init__(
        self, number: int, target: Target, session: Session, options: RunOptions, ledger: Path
    ) -> None:
        self.number, self.target = number, target
        # Why it can take no part. Such a candidate is tried again on a resume.
        self.set_aside: str | None = None
        self._cannot_run_here = False
        self.load_seconds = 0.0
        self.recorder: Recorder | None = None
        self._session, self._options = session, options
        self._ledger = ledger if options.save_in else None
        self._model: Model | None = None
        self._active: ActiveRun | None = None

    @property
    def had_a_fault(self) -> bool:
        """Whether a fault set it aside, which says nothing about how good it is."""
        return self.set_aside is not None and not self._cannot_run_here

    @property
    def server(self) -> ServerInfo:
        """What the server last said while the model was loaded."""
        if self.recorder and not self._active:
            return self.recorder.run.server
        return self._model.server if self._model else ServerInfo()

    async def reopen(self, folder: Path, jobs: Sequence[Job]) -> None:
        """Take up the run that this candidate made before a resume."""
        self._session.enter_context(locked(folder))
        saved = await with_current_grades(SavedRun.load(folder).whole(), self._session)
        saved.run.status, saved.run.finished_at, saved.run.stop_reason = "incomplete", None, None
        by_name = {job.name: job for job in jobs}
        for result in saved.results:
            if result.outcome != "error":
                by_name[result.suite].record(self.number, result)
        recording = self._session.recording(saved.run, folder, saved.results_with_items())
        self.recorder = self._session.enter_context(recording)

    async def check(self) -> None:
        try:
            self._model = self._session.model(self.target, may_be_free=True)
            await self._model.check()
            if self.recorder:
                self._model.check_same_weights(self.recorder.run.server)
        except SimplebenchError as error:
            self.set_aside = str(error)
            self._cannot_run_here = isinstance(error.__context__, _CANNOT_RUN_HERE)
        else:
            self._check_memory(self.server.memory_bytes or self._model.server.weights_bytes)

    def _check_memory(self, needed: int | None) -> None:
        if needed and (limit := self._options.max_memory) and needed > limit * 1e9:
            self._cannot_run_here = True
            size = gigabytes(needed)
            self.set_aside = f"It takes at least {size}, more than --max-memory {limit:g} GB."

    async def take_turn(self, turn: Turn, jobs: Sequence[Job], share_of_time: float) -> str | None:
        """Play the turn. If one of the command's limits ends the whole race, return which."""
        session, started = self._session, time.monotonic()
        assert self._model
        try:
            # Another candidate may have pushed this one out of memory.
            await session.load(self._model, share_of_time)
        except ProviderError as fault:
            return self._stopped(str(as_user_error(fault)), fault)
        self.load_seconds = time.monotonic() - started
        self._check_memory(self._model.server.memory_bytes)
        if self.set_aside:
            return None
        self._active = self._active or await self._start(self._model, jobs)
        await self._active.play(turn, share_of_time)
        reason, self._active.stop.reason = self._active.stop.reason, None
        return reason and self._stopped(reason, self._active.stop.fatal_error)

    def _stopped(self, reason: str, fault: ProviderError | None) -> str | None:
        session = self._session
        if session.time and reason == session.time.reason and session.time.left:
            # Only its share of the time is over, which rules it out if that gave no answer at all.
            if not (self.recorder and any(self.recorder.tally.counts.values())):
                self.set_aside = "It gave no answer within its share of the time."
                self._cannot_run_here = True
        elif session.is_a_limit(reason):
            return reason
        else:
            self.set_aside = reason
            self._cannot_run_here = isinstance(fault, _CANNOT_RUN_HERE)
        return None

    async def _start(self, model: Model, jobs: Sequence[Job]) -> ActiveRun:
        session, options = self._session, self._options
        if self.recorder is None:
            with Plan([]) as nothing_yet:
                run = describe_run(model.target, nothing_yet, options)
            run.suites = [job.name for job in jobs]
            run.in_race, run.gates = True, {}
            recording = session.recording_new(run, options.save_in, ledger=self._ledger)
            self.recorder = session.enter_context(recording)
        if options.max_memory and model.server.memory_bytes is None:
            self.recorder.warn(
                f"The server does not say how much memory {self.target.name} takes, so "
                "--max-memory cannot rule it out."
            )
        return await session.start(Turn(self.number, dict.fromkeys(jobs, 0)), model, self.recorder)

    async def unload(self) -> None:
        if self._model and self._model.loaded_by_us:
            await self._model.unload()

    async def finish(self) -> SavedRun | None:
        if (recorder := self.recorder) is None:
            return None
        errors = sum(result.outcome == "error" for result in recorder.earlier.values())
        recorder.run.planned = sum(recorder.tally.counts.values()) + errors
        if self._active is None:
            return recorder.finish()
        self._active.stop.reason = self.set_aside
        return await self._active.finish()
