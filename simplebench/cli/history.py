"""`simplebench history`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from simplebench.cli import flags
from simplebench.cli.flags import option
from simplebench.errors import SimplebenchError

if TYPE_CHECKING:
    from simplebench.analysis.compare.history import RunKey
    from simplebench.analysis.stored import StoredRun
    from simplebench.records.artifact import Artifact


def history(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="DIR...", help="Folders of runs. Default: results."),
    ] = None,
    format: Annotated[
        Literal["text", "json", "md", "html"] | None,
        option("--format", "FORMAT", "output", "text, json, md or html."),
    ] = None,
    out: flags.OutFile = None,
) -> None:
    """Show score, speed and cost over time, for each model."""
    from simplebench.analysis.compare import history as trends
    from simplebench.cli.printing import deliver, format_for, show_or_save
    from simplebench.report.export.markdown import history_markdown
    from simplebench.report.formats import one_line
    from simplebench.report.terminal.comparison import render_history

    folders = folders or [Path("results")]
    places: dict[trends.RunKey, Path] = {}
    found = trends.history(
        (run for folder in folders for run in _readable_runs(folder, places)),
        lambda *runs: _regraded(*(places[trends.run_key(run)] for run in runs)),
        _warn_left_out,
    )
    if not found.lines:
        raise SimplebenchError(f"No run in {' or '.join(map(str, folders))} can be read.")
    match format or format_for(out):
        case "json":
            deliver(found.model_dump_json(indent=2), out)
        case "md":
            deliver(history_markdown(found), out)
        case "html":
            from simplebench.report.html import page

            deliver(page.render_history(found), out)
        case _:
            show_or_save(render_history(found), out)
    if out:
        print(one_line(found.sentence))


def _regraded(*places: Path) -> tuple["Artifact", "Artifact"]:
    """Regrade two runs without running saved code, so coding items keep their grades."""
    from simplebench.analysis.loading import load_artifact
    from simplebench.api.blocking import wait_for
    from simplebench.config.options import RunOptions
    from simplebench.report.terminal.progress import Quiet
    from simplebench.workflows.replay import graded_alike

    base, new = map(load_artifact, places)
    return wait_for(graded_alike(base, new, RunOptions(), Quiet(), run_code=False))[:2]


def _readable_runs(folder: Path, places: dict["RunKey", Path]) -> Iterator["StoredRun"]:
    """Yield the readable runs, and record their paths in `places`. Warn of damaged ones."""
    from simplebench.analysis.compare.history import run_key
    from simplebench.analysis.loading import find_runs
    from simplebench.analysis.stored import StoredRun

    for place in find_runs(folder):
        try:
            stored = StoredRun(place)
        except SimplebenchError as error:
            _warn_left_out(error)
        else:
            places.setdefault(run_key(stored.run), place)
            yield stored


def _warn_left_out(error: SimplebenchError) -> None:
    from simplebench.report.terminal.progress import Quiet

    Quiet().warning(f"Left out: {error}")
