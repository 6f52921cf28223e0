"""`simplebench regrade`."""

from pathlib import Path
from typing import Annotated

import typer

from simplebench.cli import flags
from simplebench.cli.flags import option


def regrade(
    context_: typer.Context,
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder or result.json.")],
    suite: Annotated[
        list[str] | None,
        option("--suite", "PACK", flags.ITEMS, "The run's pack, with corrected answers."),
    ] = None,
    plugin: flags.Plugin = None,
    sandbox: flags.Sandbox = None,
    sandbox_image: flags.SandboxImage = None,
    out: Annotated[
        Path | None, option("--out", "DIR", flags.OUTPUT, "Default: beside the run.")
    ] = None,
    no_report: flags.NoReport = False,
    format: flags.Format = "text",
    progress: flags.Progress = None,
) -> None:
    """Grade a run's saved replies again, into a new run.

    Calls no model, and leaves the old run as it is.
    """
    from simplebench.api.blocking import wait_for
    from simplebench.api.running import Finished, watchers
    from simplebench.cli.printing import listeners_for, print_finished
    from simplebench.config.options import RunOptions, as_flag
    from simplebench.runner.regrade import regrade_run

    options = RunOptions.parse(flags.given(context_.params, "run", "format"), as_flag)
    observer, _ = watchers(options, *listeners_for(format))
    saved = wait_for(regrade_run(run, options, observer))
    raise typer.Exit(print_finished(Finished([saved], None), format))
