"""`simplebench run`."""

import threading
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from simplebench.cli import flags
from simplebench.cli.flags import GATES, LIMITS, MACHINES, OPL, option, switch


def run(
    context_: typer.Context,
    first_model: Annotated[str | None, typer.Argument(metavar="MODEL", hidden=True)] = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    suite: flags.Suite = None,
    sequence: Annotated[
        str | None,
        option("--sequence", "[NAME]", flags.COMMON, "Steps, such as warmup, or a YAML file."),
    ] = None,
    items: flags.Items = None,
    concurrency: flags.Concurrency = None,
    config: flags.Config = None,
    all: Annotated[
        bool, option("--all", None, flags.COMMON, "Every model that Ollama has.")
    ] = False,
    seed: flags.Seed = None,
    level: flags.Level = None,
    trials: flags.Trials = None,
    plugin: flags.Plugin = None,
    max_tokens: flags.MaxTokens = None,
    context: flags.Context = None,
    temperature: flags.Temperature = None,
    thinking: flags.Thinking = None,
    system: flags.System = None,
    option: flags.ProviderOption = None,
    tool_mode: flags.ToolMode = None,
    single_shot: flags.SingleShot = False,
    max_cost: flags.MaxCost = None,
    dry_run: Annotated[
        bool, option("--dry-run", None, LIMITS, "Count requests and cost; send nothing.")
    ] = False,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
    sandbox: flags.Sandbox = None,
    sandbox_image: flags.SandboxImage = None,
    shard: Annotated[
        str | None, option("--shard", "I/N", MACHINES, "Only that part of the items; see merge.")
    ] = None,
    engine: flags.Engine = None,
    shards: flags.Shards = None,
    fail_under: Annotated[
        float | None, option("--fail-under", "0-1", GATES, "Exit 1 below this score.")
    ] = None,
    baseline: Annotated[
        Path | None, option("--baseline", "PATH", GATES, "Run its items, and compare with it.")
    ] = None,
    alpha: flags.Alpha = None,
    margin: flags.Margin = None,
    max_slowdown: flags.MaxSlowdown = None,
    strict: flags.Strict = False,
    allow_unpaired: flags.AllowUnpaired = False,
    tag: flags.Tag = None,
    out: flags.Out = None,
    no_report: flags.NoReport = False,
    no_artifact: flags.NoArtifact = False,
    format: flags.Format = "text",
    progress: flags.Progress = None,
    llama_server: Annotated[
        bool, switch("--llama-server", OPL, "Record llama-server's /props and /metrics.")
    ] = False,
    llamagputop: Annotated[
        bool, switch("--llamagputop", OPL, "Record llamagputop's statistics.")
    ] = False,
    three_p_test: Annotated[bool, switch("--3ptest", OPL, "--suite baseline.")] = False,
    coding_lite: Annotated[bool, switch("--coding-lite", OPL, "--suite coding-lite.")] = False,
    test_all: Annotated[
        bool, switch("--test-all", OPL, "The suites baseline, coding-lite and research.")
    ] = False,
    research_live: Annotated[
        bool, switch("--research-live", OPL, "Also try research on a real search engine.")
    ] = False,
    thinking_max: Annotated[bool, switch("--thinking-max", OPL, "--thinking max.")] = False,
    clear_cache: Annotated[
        bool, switch("--clear-cache", OPL, "Does nothing: there is no cache.")
    ] = False,
) -> None:
    """Run suites, or a sequence, on each model.

    Without --model, a tiny embedded model is used. Without --suite, the suite is baseline.
    """
    if clear_cache:
        print("simplebench keeps no cache, so there is nothing to clear.")
        return
    # aiohttp reads the system's certificates on import, which another core can do meanwhile.
    threading.Thread(target=import_module, args=["aiohttp"]).start()
    from simplebench.api.blocking import wait_for
    from simplebench.api.running import carry_out
    from simplebench.cli.printing import listeners_for, print_finished
    from simplebench.config.options import RunOptions, as_flag
    from simplebench.runner.command import understand

    given = flags.given(context_.params, "first_model", "dry_run", "format", "three_p_test")
    given["3ptest"] = three_p_test
    if first_model:
        given["model"] = [first_model, *(model or ())]
    command = wait_for(understand(RunOptions.parse(given, as_flag)))
    if dry_run:
        from simplebench.cli.dry_run import print_estimates

        print_estimates(command, format)
        return
    finished = wait_for(carry_out(command, *listeners_for(format)))
    raise typer.Exit(print_finished(finished, format))
