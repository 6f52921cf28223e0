"""`simplebench items`."""

import json

import typer

from simplebench.cli import flags


def items(
    context_: typer.Context,
    suite: flags.Suite = None,
    items: flags.Items = None,
    config: flags.Config = None,
    seed: flags.Seed = None,
    level: flags.Level = None,
    plugin: flags.Plugin = None,
) -> None:
    """Print a suite's items as JSON lines.

    The output holds the expected values, and is itself a pack.
    """
    from simplebench.config.file import load_config
    from simplebench.config.options import RunOptions, as_flag
    from simplebench.report.progress import Quiet
    from simplebench.runner.selection import chosen_suites
    from simplebench.suites.export import pack_rows

    given = RunOptions.parse(flags.given(context_.params), as_flag)
    suites = chosen_suites(load_config(config).with_defaults(given))
    # All rows first, so that a bad one leaves no half of a pack behind.
    lines = [json.dumps(row) for row in pack_rows(suites)]
    print("\n".join(lines))
    notices = Quiet()
    for opened in suites:
        for warning in opened.warnings:
            notices.warning(warning)
