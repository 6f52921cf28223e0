"""`resume`: asks for what a run is missing, and for what ended in an error."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from simplebench.analysis.loading import is_run_folder, load_artifact
from simplebench.config.file import Config, load_config
from simplebench.config.options import RunOptions
from simplebench.config.targets import Target, target_of_run
from simplebench.errors import SimplebenchError
from simplebench.kinds.play import grader_version
from simplebench.records.artifact import Artifact
from simplebench.records.journal import JOURNAL_NAME
from simplebench.records.results import Result
from simplebench.records.runs import RunInfo, SequenceStep, ServerInfo
from simplebench.records.settings import Settings
from simplebench.runner.budget import Budget
from simplebench.runner.command import conclude, play_pending
from simplebench.runner.engines import refuse_unfit
from simplebench.runner.events import Observer, SavedRun
from simplebench.runner.folders import holding
from simplebench.runner.model import Model, faults_as_user_errors
from simplebench.runner.plan import Plan
from simplebench.runner.selection import plan_again
from simplebench.runner.session import Session


async def resume_run(
    session: Session, path: Path, options: RunOptions, model: Model | None = None
) -> SavedRun:
    """`options` may give another address, config, timeout or number of retries.

    A sequence gives the `model` that it has checked; otherwise the run's own is opened again.
    """
    folder = path.parent if path.is_file() else path
    if not is_run_folder(folder):
        raise SimplebenchError(
            f"{path} is not a run's folder. Give the one that holds journal.jsonl or result.json."
        )
    with holding(folder):
        saved = load_artifact(folder)
        run = saved.run
        if run.status == "complete" and not (folder / JOURNAL_NAME).exists():
            done = SavedRun(run, saved.summary, folder)
            session.observer.status("The run is complete already")
            session.observer.run_finished(done)
            return done
        _refuse_unresumable(run)
        plan = session.enter_context(plan_again(run))
        _refuse_other_graders(saved)
        run.settings = with_patience(run, options)
        run.status, run.finished_at, run.stop_reason = "incomplete", None, None
        earlier = placed(saved.results, plan, run.settings.trials)
        engine = options.given().get("engine", run.engine or "local")
        refuse_unfit(engine, options, run.sequence, [run.settings])
        if engine == "ray":
            from simplebench.runner.ray_engine.command import resume_on_ray

            target = _target_again(run, options)
            return await resume_on_ray(session, options, target, plan, run, folder, list(earlier))
        if model is None:
            if session.budget is None and (cap := _config_of(run, options).defaults.max_cost):
                session.budget = Budget(cap)
            model = session.model(_target_again(run, options))
            await model.check()
            _check_address(run, model.server, options, session.observer)
        refuse_other_weights(run.server, model.server)
        sandbox = await session.sandbox(plan, with_sandbox_of(run, model))
        with faults_as_user_errors():
            await session.load(model)
        if not saved.results:
            run.server = model.server
        for result in saved.results:
            model.sent_prompts.note(result.messages)
        before, now = run.server.context, model.server.context
        if before and now and before != now:
            session.observer.warning(f"The context was {before:,} tokens and is {now:,} now.")
        run.engine = None
        with session.executing(model, plan, sandbox, run, folder, earlier) as execution:
            await play_pending(execution)
            return await conclude(execution)


def _refuse_unresumable(run: RunInfo) -> None:
    if run.imported:
        raise SimplebenchError("opl-simplebench made this run. Start a new one to replace it.")
    if (step := run.sequence) and must_be_whole(step):
        raise SimplebenchError(
            f"The step '{step.step}' is only measured whole, and the .sequence.json file that "
            f"lay beside its folder is gone. Put that back, or run --sequence {step.name} again."
        )


def must_be_whole(step: SequenceStep) -> bool:
    """Whether a break in the step would spoil what it measures."""
    return step.curve in ("warmup", "concurrency") or step.verified_cold is not None


def with_patience(run: RunInfo, options: RunOptions) -> Settings:
    """The run's settings, with the only two that a resume may change."""
    patience = {
        name: value for name, value in options.given().items() if name in ("timeout", "retries")
    }
    return run.settings.model_copy(update=patience)


def _target_again(run: RunInfo, options: RunOptions) -> Target:
    return target_of_run(run, _config_of(run, options), options.base_url)


def _config_of(run: RunInfo, options: RunOptions) -> Config:
    return load_config(options.config or (Path(run.config) if run.config else None))


def _check_address(run: RunInfo, now: ServerInfo, options: RunOptions, observer: Observer) -> None:
    before = run.server.address
    if run.machines or not before or now.address in (None, before):
        return
    if not (options.base_url or run.config):
        raise SimplebenchError(
            f"The run asked {before}, but your environment now points to {now.address}. "
            "Name the server that should finish it with --base-url."
        )
    run.warnings.append(f"The run began on {before} and went on at {now.address}.")
    observer.warning(run.warnings[-1])


def with_sandbox_of(run: RunInfo, model: Model) -> Settings:
    """The artifact names one sandbox, so `auto` may not choose another halfway."""
    return model.settings.model_copy(update={"sandbox": run.sandbox or model.settings.sandbox})


def refuse_other_weights(before: ServerInfo, now: ServerInfo) -> None:
    for name in ("digest", "weights_file", "parameter_size", "quantization"):
        old, new = getattr(before, name), getattr(now, name)
        if old and new and old != new:
            raise SimplebenchError(
                f"The model's {name} was {old[:40]} and is {new[:40]} now, so old and new results "
                "cannot be mixed. Restore the model, or start a new run."
            )


def _refuse_other_graders(saved: Artifact) -> None:
    for result in saved.results:
        if result.grader_version != grader_version(saved.items[result.item_hash]):
            raise SimplebenchError(
                f"The {result.kind} grader has changed since the run began. "
                "Run `simplebench regrade` on it, and resume the new folder."
            )


def placed(saved: Iterable[Result], plan: Plan, trials: int) -> Iterator[tuple[int, Result, bytes]]:
    """Each result with its slot and its item."""
    results = {(result.suite, result.id, result.trial): result for result in saved}
    for position, planned in enumerate(plan):
        for trial in range(trials):
            if result := results.get((planned.suite, planned.item.id, trial)):
                yield trial * len(plan) + position, result, planned.json
