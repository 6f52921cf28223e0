"""`simplebench compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from simplebench.cli import flags
from simplebench.cli.flags import option, takes_options

if TYPE_CHECKING:
    from simplebench.api.runs import Comparison
    from simplebench.config.options import RunOptions


@takes_options(
    *("alpha", "margin", "max_slowdown", "max_drift", "strict", "allow_unpaired"),
    *("plugin", "sandbox", "sandbox_image"),
)
def compare(
    options: "RunOptions",
    base: Annotated[Path, typer.Argument(metavar="BASE", help="The run to measure against.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The run to judge.")],
    gate: Annotated[
        bool, option("--gate", None, "gates", "Exit 3 if no drop could have failed the gate.")
    ] = False,
    rerun: Annotated[
        Path | None, option("--rerun", "PATH", "gates", "A second run like BASE, to measure noise.")
    ] = None,
    format: Annotated[
        Literal["text", "json", "md", "junit", "html"] | None,
        option("--format", "FORMAT", "output", "text, json, md, junit or html."),
    ] = None,
    out: flags.OutFile = None,
) -> None:
    """Compare two runs item by item, as a gate for CI.

    Exits 1 if NEW is worse, and 3 if a run is incomplete or items are missing.
    If the grader versions differ, it grades the saved replies again, with --plugin and --sandbox.
    """
    from simplebench.analysis.compare.gate import GATE_OPTIONS, Gate
    from simplebench.api.comparing import compare_runs
    from simplebench.cli.printing import deliver, format_for, show, show_or_save
    from simplebench.report.terminal.comparison import headline, render_comparison

    limits = Gate(**{k: v for k, v in options.given().items() if k in GATE_OPTIONS})
    comparison = compare_runs(base, new, limits, options, required=gate, rerun=rerun)
    chosen = format or format_for(out)
    if chosen == "text":
        show_or_save(render_comparison(comparison), out)
    else:
        deliver(_written(comparison, chosen), out)
    if out:
        show(headline(comparison))
    raise typer.Exit(comparison.exit_status)


def _written(comparison: "Comparison", format: str) -> str:
    from simplebench.report.export.junit import comparison_junit
    from simplebench.report.export.markdown import comparison_markdown

    if format == "html":
        from simplebench.report.html.page import render_comparison
        from simplebench.report.terminal.progress import Quiet

        return render_comparison(*comparison._sides, comparison, Quiet().warning)
    if format == "json":
        return comparison.model_dump_json(indent=2)
    return comparison_junit(comparison) if format == "junit" else comparison_markdown(comparison)
