"""Runs each workflow with progress and reports, for the Python API and the command line."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from simplebench.analysis.events import Duel, Observer, Observers, SavedRun
from simplebench.api.reporting import RaceReportWriter, ReportWriter, ResearchFiles, StaleReports
from simplebench.config.options import PICK_OPTIONS, RunOptions, as_flag
from simplebench.engine.session import Session
from simplebench.errors import SimplebenchError
from simplebench.report.terminal.progress import JsonLines, Plain, Quiet
from simplebench.workflows.command import Command, resolve_command
from simplebench.workflows.gates import reapply_gates, refuse_gates_without_baseline
from simplebench.workflows.run import run_models

if TYPE_CHECKING:
    from simplebench.records.picks import Picks

_FIXED_IN_PICK = {"engine": "local", "trials": 1}
_PICK_RULE = "pick asks each item once, from this machine"


class Finished(NamedTuple):
    runs: list[SavedRun]
    # The page with all of them, where there are several.
    report: Path | None
    # Where the command was a race.
    picks: "Picks | None" = None


async def run_command(command: Command, *listeners: Observer) -> Finished:
    """Run a command. `listeners` are told of a run's end after its report is written."""
    refuse_gates_without_baseline(command.given, command.options)
    _refuse_pick_options(command.given)
    observer, writer = observers_for(command.options, *listeners)
    if command.options.engine == "ray":
        from simplebench.workflows.ray.command import run_on_ray

        runs = await run_on_ray(command, observer)
    elif command.options.sequence is None:
        runs = await run_models(command, observer)
    else:
        from simplebench.workflows.sequences.command import run_sequence

        runs = await run_sequence(command, observer)
    return Finished(runs, writer.finish(runs) if writer else None)


async def resume_command(folder: Path, options: RunOptions, *listeners: Observer) -> Finished:
    from simplebench.workflows.ledger import PICK_SUFFIX, RunsLedger, find_ledger
    from simplebench.workflows.resume import resume_run

    if (path := find_ledger(folder)) and path.name.endswith(PICK_SUFFIX):
        from simplebench.workflows.pick.command import resume_pick

        if options.engine != "local":
            raise SimplebenchError(f"{_PICK_RULE}. Leave --engine out.")
        return await _race(partial(resume_pick, path, options), options, listeners)
    _refuse_pick_options(options)
    observer, writer = observers_for(options, *listeners)
    if path is None:
        async with Session(observer, options.max_cost, options.minutes) as session:
            saved = await resume_run(session, folder, options)
        runs = [await reapply_gates(saved, observer)]
    elif path.name.endswith(RunsLedger.SUFFIX):
        ledger = RunsLedger.read(path)
        runs = await run_models(await ledger.command(options), observer, (ledger, options))
    else:
        from simplebench.workflows.sequences.command import resume_sequence

        runs = await resume_sequence(path, options, observer)
    return Finished(runs, writer.finish(runs) if writer else None)


def _refuse_pick_options(given: RunOptions) -> None:
    for name in sorted(given.model_fields_set.intersection(PICK_OPTIONS)):
        raise SimplebenchError(f"{as_flag(name)} is an option of pick alone. Leave it out.")


async def pick_command(given: RunOptions, *listeners: Observer) -> Finished:
    from simplebench.workflows.pick.command import run_pick

    command = await resolve_command(given.model_copy(update=_FIXED_IN_PICK))
    for name, value in command.config.defaults.given().items():
        if value != _FIXED_IN_PICK.get(name, value):
            progress_for(command.options.progress).warning(
                f"{_PICK_RULE}, so it ignores {name} = {value} in {command.config.path}."
            )
    return await _race(partial(run_pick, command), command.options, listeners)


async def _race(
    start: Callable[[Observer], Awaitable[tuple["Picks", list[SavedRun]]]],
    options: RunOptions,
    listeners: Sequence[Observer],
) -> Finished:
    from simplebench.report.terminal.picks import RaceLines, RaceTable

    progress = progress_for(options.progress)
    with ExitStack() as stack:
        if options.progress == "auto" and sys.stderr.isatty():
            progress = stack.enter_context(closing(RaceTable()))
        elif options.progress in ("auto", "plain"):
            progress = RaceLines()
        writer = [] if options.no_report else [RaceReportWriter(progress)]
        picks, runs = await start(Observers(progress, *writer, *listeners))
    return Finished(runs, picks.report, picks)


async def duel_command(
    given: RunOptions, first: str, second: str | None, batch: int
) -> tuple[Duel, Path | None]:
    from simplebench.workflows.duel import run_duel

    if batch < 1:
        raise SimplebenchError(f"--batch is at least 1, not {batch}.")
    is_grid = given.vary or len(given.prompt) > 1
    models = [first] if second is None or (second == first and is_grid) else [first, second]
    command = await resolve_command(given.model_copy(update={"model": models}))
    observer, writer = observers_for(command.options)
    if command.options.engine == "ray":
        observer.warning("A duel runs on this machine, though the config names the Ray engine.")
    duel = await run_duel(command, batch, observer)
    return duel, writer.finish(duel.runs) if writer else None


async def regrade_command(path: Path, options: RunOptions, *listeners: Observer) -> Finished:
    from simplebench.workflows.regrade import regrade_run

    observer, _ = observers_for(options, *listeners)
    return Finished([await regrade_run(path, options, observer)], None)


def progress_for(style: str) -> Observer:
    if style == "auto" and "ipykernel" in sys.modules:
        from simplebench.report.terminal.progress_bar import NotebookBar

        return NotebookBar()
    if style == "auto" and sys.stderr.isatty():
        from simplebench.report.terminal.progress_bar import Bar

        return Bar()
    return {"none": Quiet, "jsonl": JsonLines}.get(style, Plain)()


def observers_for(
    options: RunOptions, *listeners: Observer
) -> tuple[Observer, ReportWriter | None]:
    progress = progress_for(options.progress)
    listeners = (ResearchFiles(progress), *listeners)
    if options.no_report:
        return Observers(progress, StaleReports(), *listeners), None
    writer = ReportWriter(progress)
    return Observers(progress, StaleReports(), writer, *listeners), writer
