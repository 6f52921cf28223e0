"""`run --sequence`, and `resume` on one of its steps."""

import asyncio
from pathlib import Path

from simplebench.analysis.loading import is_run_folder, load_artifact
from simplebench.config.file import Config, load_config
from simplebench.config.options import RunOptions
from simplebench.runner.command import Command, understand
from simplebench.runner.estimate import Estimate, estimate
from simplebench.runner.events import Observer, Observers, SavedRun
from simplebench.runner.sequences.jobs import Jobs
from simplebench.runner.sequences.ledger import SUFFIX, Ledger, ledger_beside
from simplebench.runner.sequences.series import Series
from simplebench.runner.session import Session


async def run_sequence(command: Command, observer: Observer) -> list[SavedRun]:
    async with Session(observer, command.options.max_cost) as session:
        jobs = Jobs(command, session)
        return await _run(session, jobs, Ledger.begin(command, jobs.sequence), RunOptions())


def find_ledger(path: Path) -> Path | None:
    """The ledger that `path` is, or that of the sequence whose step it is."""
    if path.name.endswith(SUFFIX):
        return path
    folder = path.parent if path.is_file() else path
    # The name saves reading a large run that is no step.
    if not (is_run_folder(folder) and any(folder.resolve().parent.glob(f"*{SUFFIX}"))):
        return None
    run = load_artifact(folder).run
    if run.sequence is None or run.regraded_from:
        return None
    return found if (found := ledger_beside(folder, run.sequence)).is_file() else None


async def resume_sequence(path: Path, given: RunOptions, observer: Observer) -> list[SavedRun]:
    ledger = Ledger.read(path)
    ledger.notes.resumes += 1
    options = ledger.options(given)
    # The working folder's config is not the one that the sequence began with.
    command = await understand(options, load_config(options.config) if options.config else Config())
    async with Session(observer, given.max_cost or command.config.defaults.max_cost) as session:
        jobs = Jobs(command, session)
        ledger.refuse_other(jobs.sequence)
        return await _run(session, jobs, ledger, given)


async def estimate_steps(command: Command, observer: Observer) -> list[tuple[str, Estimate]]:
    """Of every step, also of those that a limit or a failed level would leave out."""
    async with Session(observer) as session:
        return [
            (job.step.rules.name, await estimate(job.target, job.plan))
            for own in Jobs(command, session).by_model
            for job in own
        ]


async def _run(session: Session, jobs: Jobs, ledger: Ledger, given: RunOptions) -> list[SavedRun]:
    session.observer = Observers(ledger, session.observer)
    models = [Series(session, jobs, n, ledger) for n in range(1, len(jobs.by_model) + 1)]
    for series in models:
        await series.check()
    try:
        for series in models:
            await series.run(given)
            if len(models) > 1:
                await series.unload_ours()
            if series.out_of_money:
                break
    except (asyncio.CancelledError, KeyboardInterrupt):
        if ledger.last_step:
            session.observer.run_abandoned(*ledger.last_step)
        raise
    return [saved for series in models for saved in series.runs]
