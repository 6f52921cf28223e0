"""What the runs of one command share: the observer, the cost cap, sandboxes and models."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from simplebench.config.options import RunOptions
from simplebench.config.targets import Target
from simplebench.providers.redact import public_url
from simplebench.records.results import Result
from simplebench.records.runs import Machine, RunInfo, SequenceStep
from simplebench.records.settings import Settings
from simplebench.runner.budget import Budget
from simplebench.runner.environment import this_machine
from simplebench.runner.events import Observer, Observers
from simplebench.runner.execution import Execution
from simplebench.runner.folders import claim_folder, holding, run_name
from simplebench.runner.gating import gates_to_save
from simplebench.runner.machines import SignedRecording, mixing_warnings
from simplebench.runner.model import Model
from simplebench.runner.plan import Plan
from simplebench.sandbox.base import Sandbox
from simplebench.sandbox.registry import open_sandbox

WEAK_SANDBOX = (
    "Model-written code runs in a plain subprocess, which can read your files and use the "
    "network. Install bubblewrap, or Docker with python:3.12-slim, to close it in."
)


class Session(AsyncExitStack):
    def __init__(self, observer: Observer, max_cost: float | None = None) -> None:
        super().__init__()
        self.observer = observer
        self.budget = Budget(max_cost) if max_cost else None
        self._sandboxes: dict[tuple[str, str | None], Sandbox] = {}

    def model(self, target: Target) -> Model:
        model = Model(target, capped=self.budget is not None)
        self.push_async_callback(model.provider.close)
        return model

    async def sandbox(self, plan: Plan, settings: Settings) -> Sandbox | None:
        """The sandbox for a plan. One that was asked for by name must work even if unused."""
        if "coding" not in plan.kinds and settings.sandbox == "auto":
            return None
        key = (settings.sandbox, settings.sandbox_image)
        if key not in self._sandboxes:
            self._sandboxes[key] = await asyncio.to_thread(open_sandbox, *key)
            self.callback(self._sandboxes[key].close)
        return self._sandboxes[key]

    async def load(self, model: Model) -> None:
        """Keeps the loading of a local model out of the first item's timings."""
        if model.server.loaded is False:
            self.observer.status(f"Loading {model.target.label}")
        await model.load()

    @contextmanager
    def new_run(
        self,
        model: Model,
        plan: Plan,
        sandbox: Sandbox | None,
        options: RunOptions,
        sequence: SequenceStep | None = None,
    ) -> Iterator[Execution]:
        run = describe_run(model, plan, options, sequence)
        if options.no_artifact:
            with self.executing(model, plan, sandbox, run, None) as execution:
                yield execution
            return
        with (
            new_folder(options.out, run) as folder,
            self.executing(model, plan, sandbox, run, folder) as execution,
        ):
            yield execution

    @contextmanager
    def executing(
        self,
        model: Model,
        plan: Plan,
        sandbox: Sandbox | None,
        run: RunInfo,
        folder: Path | None,
        earlier: Iterable[tuple[int, Result, bytes]] = (),
    ) -> Iterator[Execution]:
        run.sandbox = sandbox.name if sandbox else None
        with self.recording(run, folder, earlier) as recording:
            if run.machines:
                recording.sign_as(Machine(environment=this_machine(), server=model.server))
            observer = Observers(self.observer, model.drafts)
            execution = Execution(model, plan, recording, sandbox, self.budget, observer)
            for warning in (*plan.warnings, *mixing_warnings(run)):
                execution.warn(warning)
            execution.warn_of_model()
            if run.sandbox == "subprocess" and model.settings.sandbox == "auto":
                execution.warn(WEAK_SANDBOX)
            self.observer.run_started(run, folder, sum(recording.finished))
            yield execution

    @contextmanager
    def recording(
        self, run: RunInfo, folder: Path | None, earlier: Iterable[tuple[int, Result, bytes]]
    ) -> Iterator[SignedRecording]:
        recording = SignedRecording(run, folder, earlier)
        try:
            yield recording
        except BaseException as error:
            if run.finished_at is None:
                interrupted = isinstance(error, asyncio.CancelledError | KeyboardInterrupt)
                self.observer.run_abandoned(run, folder if interrupted else None)
            raise
        finally:
            recording.close()


@contextmanager
def new_folder(out: Path, run: RunInfo) -> Iterator[Path]:
    folder = claim_folder(out, run.id)
    run.id = folder.name
    try:
        with holding(folder):
            yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()  # succeeds only where the run left nothing


def describe_run(
    model: Model, plan: Plan, options: RunOptions, sequence: SequenceStep | None = None
) -> RunInfo:
    run = describe_target(model.target, plan, options, sequence)
    run.server, run.price_source = model.server, model.rates.source if model.rates else None
    return run


def describe_target(
    target: Target, plan: Plan, options: RunOptions, sequence: SequenceStep | None = None
) -> RunInfo:
    """What is known of a run before its server is asked."""
    settings, started_at = target.spec.settings, datetime.now(UTC)
    step = f"{sequence.name}-{sequence.index + 1}-{sequence.step}" if sequence else None
    shard = f"shard-{options.shard.number}-of-{options.shard.of}" if options.shard else None
    return RunInfo(
        id=run_name(started_at, target.label, step, shard, options.tag),
        model=target.spec.model,
        label=target.label,
        provider=target.spec.provider,
        suites=[source.name for source in plan.sources],
        seed=options.seed,
        tag=options.tag,
        started_at=started_at,
        planned=len(plan) * settings.trials,
        settings=settings.model_copy(),
        sources=list(plan.sources),
        plugins=[str(Path(plugin).resolve()) for plugin in options.plugin],
        config=str(target.config) if target.config else None,
        base_url=public_url(target.spec.base_url) if target.spec.base_url else None,
        gates=gates_to_save(options),
        environment=this_machine(),
        sequence=sequence,
    )
