"""`simplebench duel`."""

import json
from typing import Annotated

import typer

from simplebench.cli import flags
from simplebench.cli.flags import option


def duel(
    context_: typer.Context,
    first: Annotated[str, typer.Argument(metavar="A", help="A model, as --model takes it.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The other model.")],
    base_url: flags.BaseUrl = None,
    suite: Annotated[
        list[str] | None, option("--suite", "SUITE", flags.COMMON, "Default: standard.")
    ] = None,
    items: Annotated[
        int | None, option("--items", "N", flags.COMMON, "Stop here. Default: the suite's size.")
    ] = None,
    concurrency: flags.Concurrency = None,
    config: flags.Config = None,
    batch: Annotated[
        int,
        typer.Option(min=1, metavar="N", rich_help_panel=flags.ITEMS, help="Items between looks."),
    ] = 10,
    seed: flags.Seed = None,
    level: flags.Level = None,
    trials: flags.Trials = None,
    plugin: flags.Plugin = None,
    alpha: flags.Alpha = None,
    margin: flags.Margin = None,
    max_tokens: flags.MaxTokens = None,
    context: flags.Context = None,
    temperature: flags.Temperature = None,
    thinking: flags.Thinking = None,
    system: flags.System = None,
    option: flags.ProviderOption = None,
    tool_mode: flags.ToolMode = None,
    single_shot: flags.SingleShot = False,
    max_cost: flags.MaxCost = None,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
    sandbox: flags.Sandbox = None,
    sandbox_image: flags.SandboxImage = None,
    tag: flags.Tag = None,
    out: flags.Out = None,
    no_report: flags.NoReport = False,
    no_artifact: flags.NoArtifact = False,
    format: flags.Format = "text",
    progress: flags.Progress = None,
) -> None:
    """Ask two models fresh items until one is better.

    Also stops when they are within --margin of each other, and at --items or --max-cost.
    """
    from simplebench.api.blocking import wait_for
    from simplebench.api.running import hold_duel
    from simplebench.cli.printing import print_files, run_as_json, say, show
    from simplebench.config.options import RunOptions, as_flag
    from simplebench.report.duel import duel_as_json, render_duel

    given = flags.given(context_.params, "first", "second", "batch", "format")
    options = RunOptions.parse({**given, "model": [first, second]}, as_flag)
    ended, page = wait_for(hold_duel(options, batch))
    if format == "json":
        runs = [run_as_json(saved) for saved in ended.runs]
        print(
            json.dumps({**duel_as_json(ended), "runs": runs, "report": page}, indent=2, default=str)
        )
    else:
        show(render_duel(ended))
        for saved in ended.runs:
            print_files(saved, with_report=False)
        if page:
            say("Report:", page)
    raise typer.Exit(ended.exit_status)
