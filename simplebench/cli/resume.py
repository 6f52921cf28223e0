"""`simplebench resume`."""

from pathlib import Path
from typing import Annotated

import typer

from simplebench.cli import flags


def resume(
    context_: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The run's folder.")],
    base_url: flags.BaseUrl = None,
    config: flags.Config = None,
    max_cost: flags.MaxCost = None,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
    engine: flags.Engine = None,
    shards: flags.Shards = None,
    no_report: flags.NoReport = False,
    format: flags.Format = "text",
    progress: flags.Progress = None,
) -> None:
    """Finish an interrupted or incomplete run.

    Asks only for what is missing or ended in an error. Any step of a sequence finishes the whole
    sequence. --max-cost caps this command alone.
    """
    from simplebench.api.blocking import wait_for
    from simplebench.api.running import resume_from
    from simplebench.cli.printing import listeners_for, print_finished
    from simplebench.config.options import RunOptions, as_flag

    options = RunOptions.parse(flags.given(context_.params, "folder", "format"), as_flag)
    finished = wait_for(resume_from(folder, options, *listeners_for(format)))
    raise typer.Exit(print_finished(finished, format))
