"""`run`: the chosen suites on each model in turn."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from simplebench.analysis.events import Observer, SavedRun
from simplebench.config.file import CONFIG_NAME, Config
from simplebench.config.options import RunOptions
from simplebench.engine.model import Model, as_user_error
from simplebench.engine.plan import FixedSource, Plan
from simplebench.engine.requests import Requester
from simplebench.engine.session import Session
from simplebench.providers.faults import ProviderError
from simplebench.records.runs import RunInfo, SequenceStep
from simplebench.workflows.command import Command
from simplebench.workflows.gates import Gates, reapply_gates
from simplebench.workflows.preparing import describe_run, plans_for

if TYPE_CHECKING:
    from simplebench.workflows.ledger import RunsLedger


LiveStep = Callable[[Session, Model, Path | None], Awaitable[None]]


def live_research(options: RunOptions, config: Config) -> LiveStep | None:
    """Return the step that `--research-live` adds after a run, if it is asked for."""
    if not options.research_live:
        return None
    from simplebench.compat.live_research import research_live
    from simplebench.compat.search_service import search_service

    service = config.research_search_url, config.research_search_provider
    search = search_service(*service, config.research_max_results, config.path or Path(CONFIG_NAME))

    async def step(session: Session, model: Model, folder: Path | None) -> None:
        session.observer.status(f"Live research with {model.target.label}")
        # A requester notes the tool mode in its run, and these requests belong to none.
        requester = Requester(model, RunInfo.model_construct(), session.budget)  # type: ignore[call-arg]
        ended = await research_live(requester.ask, model.settings, search, folder)
        tell = session.observer.status if ended.outcome == "pass" else session.observer.warning
        tell(ended.line)

    return step


async def run_models(
    command: Command, observer: Observer, resumed: tuple["RunsLedger", RunOptions] | None = None
) -> list[SavedRun]:
    """Check every model before the first request, then run each in turn.

    `resumed` gives the ledger of a command that broke off, and the flags of `resume`.
    """
    options, several = command.options, len(command.targets) > 1
    ledger, resume_options = resumed or (None, options)
    if ledger is None and several and options.save_in:
        from simplebench.workflows.ledger import RunsLedger

        ledger = RunsLedger.begin(command, "run")
    begun = ledger.begun_runs() if ledger else {}
    to_start = [target for target in command.targets if target.label not in begun]
    gates = Gates(options, to_start, observer, command.given)
    live = live_research(options, command.config)
    async with Session(observer, options.max_cost, options.minutes) as session:
        models = [session.model(target) for target in gates.targets]
        plans = plans_for(command, gates, session)
        for model, plan in zip(models, plans, strict=True):
            await session.sandbox(plan.kinds, model.settings, node=plan.needs_node)
            await model.check()
        runs: list[SavedRun] = []
        with ledger.watching(session) if ledger else nullcontext():
            for folder in begun.values():
                from simplebench.workflows.resume import resume_run

                share = 1 / (len(command.targets) - len(runs))
                saved = await resume_run(
                    session, folder, resume_options, unload=True, share_of_time=share
                )
                runs.append(await reapply_gates(saved, observer))
            for model, plan in zip(models, plans, strict=True):
                saved = await run_model(
                    session,
                    model,
                    plan,
                    gates.options_for(model.target.label),
                    alone=not several,
                    ledger=ledger.path if ledger else None,
                    share_of_time=1 / (len(command.targets) - len(runs)),
                )
                runs.append(replace(saved, verdict=await gates.judge(saved)))
                if live:
                    await live(session, model, saved.folder)
                if several and model.loaded_by_us:
                    await model.unload()
        if ledger and not any(session.is_a_limit(saved.info.stop_reason) for saved in runs):
            ledger.path.unlink(missing_ok=True)
        return runs


async def run_model(
    session: Session,
    model: Model,
    plan: Plan,
    options: RunOptions,
    *,
    alone: bool = False,
    load: bool = True,
    sequence: SequenceStep | None = None,
    obstacle: str | None = None,
    ledger: Path | None = None,
    share_of_time: float = 1,
) -> SavedRun:
    """Make one run. If it is `alone` in its command and cannot start, raise an error instead.

    With an `obstacle`, nothing is asked: the run records why it could not start.
    """
    try:
        if load and not obstacle:
            await session.load(model)
    except ProviderError as fault:
        if alone:
            raise as_user_error(fault) from None
        obstacle = str(as_user_error(fault))
    source = FixedSource(plan, model.settings)
    run = describe_run(model.target, plan, options, sequence)
    with session.recording_new(run, options.save_in, ledger=ledger) as recorder:
        active = await session.start(source, model, recorder)
        active.stop.reason = obstacle
        async with active.probing_server():
            await active.play(source, share_of_time)
        if alone and active.stop.fatal_error:
            recorder.remove_journal()
            raise as_user_error(active.stop.fatal_error)
        return await active.finish()
