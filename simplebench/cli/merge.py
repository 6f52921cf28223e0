"""`simplebench merge`."""

from pathlib import Path
from typing import Annotated

import typer

from simplebench.cli import flags


def merge(
    context_: typer.Context,
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="The shards, or folders that hold them.")
    ],
    out: flags.Out = None,
    no_report: flags.NoReport = False,
    format: flags.Format = "text",
) -> None:
    """Join the shards of a run into one.

    Exits 3, and names them, if shards are missing.
    """
    from simplebench.api.running import Finished, watchers
    from simplebench.cli.printing import listeners_for, print_finished
    from simplebench.config.options import RunOptions, as_flag
    from simplebench.runner.merge import merge_shards

    options = RunOptions.parse(flags.given(context_.params, "runs", "format"), as_flag)
    observer, _ = watchers(options, *listeners_for(format))
    saved = merge_shards(runs, options.out, observer)
    raise typer.Exit(print_finished(Finished([saved], None), format))
