"""`simplebench history`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from simplebench.cli import flags
from simplebench.cli.flags import option
from simplebench.errors import SimplebenchError

if TYPE_CHECKING:
    from simplebench.records.artifact import Artifact


def history(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds the runs.")] = Path(
        "results"
    ),
    format: Annotated[
        Literal["text", "json", "md", "html"] | None,
        option("--format", "FORMAT", flags.OUTPUT, "text, json, md or html."),
    ] = None,
    out: flags.OutFile = None,
) -> None:
    """Show score, speed and cost over time, for each model."""
    from simplebench.analysis import history as trends
    from simplebench.cli.printing import deliver, format_for, show_or_save
    from simplebench.report.history_terminal import render_history
    from simplebench.report.markdown import history_markdown

    found = trends.history(_readable_runs(folder))
    if not found.lines:
        raise SimplebenchError(f"No run in {folder} can be read.")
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


def _readable_runs(folder: Path) -> Iterator["Artifact"]:
    """One damaged night does not hide the others."""
    from simplebench.analysis.loading import find_runs, load_artifact
    from simplebench.report.progress import Quiet

    for place in find_runs(folder):
        try:
            yield load_artifact(place)
        except SimplebenchError as error:
            Quiet().warning(f"Left out: {error}")
