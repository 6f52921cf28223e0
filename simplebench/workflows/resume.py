"""`resume`: asks for what a run is missing, and for what ended in an error."""

from pathlib import Path

from simplebench.analysis.events import Observer, SavedRun
from simplebench.analysis.loading import is_run_folder, load_artifact
from simplebench.config.file import Config, load_config
from simplebench.config.options import RunOptions
from simplebench.config.targets import Target, target_of_run
from simplebench.engine.folders import locked
from simplebench.engine.limits import Budget
from simplebench.engine.model import Model, faults_as_user_errors
from simplebench.engine.plan import FixedSource
from simplebench.engine.session import Session
from simplebench.errors import SimplebenchError
from simplebench.records.journal import JOURNAL_NAME
from simplebench.records.runs import RunInfo, SequenceStep, ServerInfo
from simplebench.records.settings import Settings
from simplebench.workflows.command import check_engine
from simplebench.workflows.replay import with_current_grades
from simplebench.workflows.selection import plan_again


async def resume_run(
    session: Session,
    path: Path,
    options: RunOptions,
    model: Model | None = None,
    *,
    unload: bool = False,
    share_of_time: float = 1,
) -> SavedRun:
    """Finish a run. `options` may give another address, config, timeout or number of retries.

    A sequence gives the `model` that it has checked; otherwise the run's own is opened again.
    """
    folder = path.parent if path.is_file() else path
    if not is_run_folder(folder):
        raise SimplebenchError(
            f"{path} is not a run's folder. Give the one that holds journal.jsonl or result.json."
        )
    with locked(folder):
        saved = load_artifact(folder)
        run = saved.run
        if run.status == "complete" and not (folder / JOURNAL_NAME).exists():
            done = SavedRun(run, saved.summary, folder)
            session.observer.status("The run is already complete")
            session.observer.run_finished(done)
            return done
        _refuse_unresumable(run)
        plan = session.enter_context(plan_again(run))
        saved = await with_current_grades(saved, session)
        run.settings = override_timeout_and_retries(run, options)
        run.status, run.finished_at, run.stop_reason = "incomplete", None, None
        engine = options.given().get("engine", run.engine or "local")
        check_engine(engine, options, run.sequence, [run.settings])
        if engine == "ray":
            from simplebench.workflows.ray.command import resume_on_ray

            target = _target_again(run, options)
            return await resume_on_ray(session, options, target, plan, saved, folder)
        if model is None:
            if session.budget is None and (cap := _config_of(run, options).defaults.max_cost):
                session.budget = Budget(cap)
            model = session.model(_target_again(run, options))
            await model.check()
            _check_address(run, model.server, options, session.observer)
        model.check_same_weights(run.server)
        await session.sandbox(plan.kinds, model.settings, run.sandbox, node=plan.needs_node)
        with faults_as_user_errors():
            await session.load(model)
        before, now = run.server.context, model.server.context
        if saved.results and before and now and before != now:
            session.observer.warning(f"The context was {before:,} tokens and is {now:,} now.")
        run.engine = None
        source = FixedSource(plan, model.settings)
        with session.recording(run, folder, saved.results_with_items()) as recorder:
            active = await session.start(source, model, recorder)
            async with active.probing_server():
                await active.play(source, share_of_time)
            finished = await active.finish()
        if unload and model.loaded_by_us:
            await model.unload()
        return finished


def _refuse_unresumable(run: RunInfo) -> None:
    if run.imported:
        raise SimplebenchError("opl-simplebench made this run. Start a new one to replace it.")
    if (step := run.sequence) and cannot_be_split(step):
        raise SimplebenchError(
            f"The step '{step.step}' is only measured whole, and the .sequence.json file that "
            f"lay beside its folder is gone. Put that back, or run --sequence {step.name} again."
        )


def cannot_be_split(step: SequenceStep) -> bool:
    """Return whether a break in the step would spoil what it measures."""
    return step.curve in ("warmup", "concurrency", "load") or step.verified_cold is not None


def override_timeout_and_retries(run: RunInfo, options: RunOptions) -> Settings:
    """These are the only two settings that a resume may change."""
    given = options.model_dump(include=options.model_fields_set & {"timeout", "retries"})
    return run.settings.model_copy(update=given)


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
