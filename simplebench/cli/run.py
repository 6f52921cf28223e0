"""`simplebench run`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from simplebench.cli import flags
from simplebench.cli.flags import option, takes_options

if TYPE_CHECKING:
    from simplebench.config.options import RunOptions


@takes_options(groups=flags.HEADINGS.keys() - {"pick"})
def run(
    options: "RunOptions",
    first_model: flags.ModelArgument = None,
    dry_run: Annotated[
        bool, option("--dry-run", None, "limits", "Estimate requests and cost, and send nothing.")
    ] = False,
    format: flags.RunFormat = "text",
    junit: flags.JUnitFile = None,
    clear_cache: Annotated[
        bool, option("--clear-cache", None, "opl", "Does nothing, since there is no cache.")
    ] = False,
) -> None:
    """Run suites, or a sequence, on each model.

    Without --model, a tiny embedded model is used. Without --suite, the suite is baseline.
    """
    if clear_cache:
        print("simplebench keeps no cache, so there is nothing to clear.")
        return
    from simplebench.api.blocking import wait_for
    from simplebench.api.commands import run_command
    from simplebench.cli.printing import junit_on_error, run_and_print
    from simplebench.workflows.command import resolve_command

    with junit_on_error(format, junit):
        command = wait_for(resolve_command(options))
    if dry_run:
        from simplebench.cli.dry_run import print_estimates

        print_estimates(command, format)
        return
    start = partial(run_command, command)
    raise typer.Exit(run_and_print(start, format, len(command.targets), junit))
