"""`simplebench report`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from simplebench.cli.flags import option
from simplebench.errors import SimplebenchError


def report(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Runs, or folders that hold runs.")
    ],
    format: Annotated[
        Literal["html", "md", "csv"] | None,
        option("--format", "FORMAT", "output", "html, md or csv. Default: by --out, else html."),
    ] = None,
    out: Annotated[
        Path | None,
        option(
            "--out", "FILE", "output", "Default: report.html, or standard output for md and csv."
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        option("--by", "COLUMN", "output", "Print the scores by this column instead. Repeatable."),
    ] = None,
) -> None:
    """Make one page for any number of runs."""
    from simplebench.analysis.stored import opened
    from simplebench.api.reporting import REPORT_NAME, format_of, render_report
    from simplebench.api.runs import stored_runs
    from simplebench.cli.printing import deliver, show_or_save
    from simplebench.report.terminal.progress import Quiet

    if by:
        from simplebench.report.terminal.own_data import scores_by

        if format:
            raise SimplebenchError("--by prints a table as text, so leave --format out.")
        show_or_save(scores_by(map(opened, stored_runs(runs)), by), out)
        return
    chosen = format or (format_of(out) if out else "html")
    if out is None and chosen == "html":
        out = Path(REPORT_NAME)
    deliver(render_report(stored_runs(runs), chosen, Quiet().warning), out)
