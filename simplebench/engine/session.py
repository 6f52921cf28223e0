"""What the runs of one command share: the observer, the cost cap, sandboxes and models."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from typing import cast

from simplebench.analysis.events import Observer
from simplebench.config.targets import Target, saved_judge
from simplebench.engine.folders import new_run_folder
from simplebench.engine.judging import judge_warnings
from simplebench.engine.limits import Budget, RequestLimit, TimeLimit
from simplebench.engine.loop import ActiveRun
from simplebench.engine.machines import add_machine, mixing_warnings, this_machine
from simplebench.engine.model import Model, SentPrompts
from simplebench.engine.recorder import Earlier, Recorder
from simplebench.engine.source import ItemSource
from simplebench.providers.faults import Unreachable
from simplebench.providers.prices import is_free
from simplebench.records.base import Kind
from simplebench.records.runs import Machine, RunInfo
from simplebench.records.settings import Execution, SandboxChoice
from simplebench.sandbox.base import Sandbox

WEAK_SANDBOX = (
    "Model-written code runs in a plain subprocess, which can read your files and use the "
    "network. To isolate it, install bubblewrap, or Docker with python:3.12-slim."
)


class Session(AsyncExitStack):
    def __init__(
        self, observer: Observer, max_cost: float | None = None, minutes: float | None = None
    ) -> None:
        super().__init__()
        self.observer = observer
        self.budget = Budget(max_cost) if max_cost else None
        self.time = TimeLimit(minutes) if minutes else None
        self.requests = RequestLimit()
        self._sent_prompts: dict[object, SentPrompts] = defaultdict(SentPrompts)
        self._sandboxes: dict[tuple[str, str | None], Sandbox] = {}
        self._judges: dict[object, Model] = {}
        self._have_node: set[tuple[str, str | None]] = set()

    def is_a_limit(self, stop_reason: str | None) -> bool:
        """Return whether a run stopped because the command ran out of money, time or requests."""
        limits = (self.budget, self.time, self.requests)
        return any(limit and limit.reason == stop_reason for limit in limits)

    def model(self, target: Target, *, may_be_free: bool = False) -> Model:
        """Open the target's model and its judge, under the command's limits. Nothing is sent.

        `--max-cost` refuses a model without a price, unless it is free and the cap may be meant
        for another: one that it races against (`may_be_free`), or its judge.
        """
        exempt = (may_be_free or target.judge is not None) and is_free(target.spec)
        model = Model(target, capped=self.budget is not None and not exempt)
        model.requests = self.requests
        # Variants of one model share the server's prompt cache.
        model.sent_prompts = self._sent_prompts[target.spec.model, target.spec.base_url]
        self.push_async_callback(model.provider.close)
        if judge := target.judge:
            key = judge.name, judge.spec.base_url
            if key not in self._judges:
                self._judges[key] = self.model(judge, may_be_free=True)
            model.judge = self._judges[key]
        return model

    async def sandbox(
        self,
        kinds: Collection[Kind],
        settings: Execution,
        used_before: str | None = None,
        *,
        node: bool = False,
    ) -> Sandbox | None:
        """Open the sandbox if these kinds need one, or if the user named one.

        An artifact names one sandbox, so a resumed run keeps the one that it `used_before`.
        """
        key = (cast(SandboxChoice, used_before or settings.sandbox), settings.sandbox_image)
        if "coding" not in kinds and key[0] == "auto":
            return None
        if key not in self._sandboxes or (node and key not in self._have_node):
            from simplebench.sandbox.registry import open_sandbox

            self._sandboxes[key] = await asyncio.to_thread(open_sandbox, *key, node)
            self.callback(self._sandboxes[key].close)
            if node:
                self._have_node.add(key)
        return self._sandboxes[key]

    async def load(self, model: Model, share_of_time: float = 1) -> None:
        """Load a local model now, so that loading stays out of the first item's timings."""
        if model.server.loaded is False:
            self.observer.status(f"Loading {model.target.name}")
        try:
            async with asyncio.timeout(self.time.left * share_of_time if self.time else None):
                await model.load()
        except TimeoutError:
            raise Unreachable(self.time.reason if self.time else "Loading timed out.") from None

    async def start(self, source: ItemSource, model: Model, recorder: Recorder) -> ActiveRun:
        """Start or resume the recorder's run on a model that has been checked."""
        run = recorder.run
        sandbox = await self.sandbox(
            source.kinds, model.settings, run.sandbox, node=source.needs_node
        )
        run.sandbox = sandbox.name if sandbox else None
        if not recorder.earlier:
            run.server = model.server
            run.judge = saved_judge(model.target)
            run.model_folder = str(folder) if (folder := model.target.spec.folder) else None
            run.price_source = model.rates.source if model.rates else None
        if run.machines:
            here = Machine(environment=this_machine(), server=model.server)
            recorder.machine = add_machine(run, here)
        recorder.save_run_info()
        for result in recorder.earlier.values():
            model.sent_prompts.note(result.messages)
        recorder.warn(*source.warnings, *mixing_warnings(run), *model.warnings())
        if run.sandbox == "subprocess" and model.settings.sandbox == "auto":
            recorder.warn(WEAK_SANDBOX)
        recorder.warn(*judge_warnings(model, source.has_rubrics))
        recorder.report_start()
        return ActiveRun(model, recorder, sandbox, self.budget, self.time)

    @contextmanager
    def recording(
        self, run: RunInfo, folder: Path | None, earlier: Earlier = ()
    ) -> Iterator[Recorder]:
        recorder = Recorder(run, folder, self.observer, earlier)
        try:
            yield recorder
        except BaseException as error:
            if run.finished_at is None:
                interrupted = isinstance(error, asyncio.CancelledError | KeyboardInterrupt)
                self.observer.run_abandoned(run, folder if interrupted else None)
            raise
        finally:
            recorder.close()

    @contextmanager
    def recording_new(
        self, run: RunInfo, out: Path | None, earlier: Earlier = (), ledger: Path | None = None
    ) -> Iterator[Recorder]:
        """Record into a new folder below `out`, or into memory where that is None.

        `ledger` is the file from which all runs of the command resume together.
        """
        run.ledger = ledger.name if ledger else None
        with new_run_folder(out, run) as folder, self.recording(run, folder, earlier) as recorder:
            yield recorder
