"""Shows a comparison, a history or a ranking in the terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from simplebench.analysis.compare.comparison import Comparison
from simplebench.analysis.compare.history import History
from simplebench.analysis.compare.ranking import Ranking
from simplebench.report import formats
from simplebench.report.comparisons import (
    describe_change,
    drift_lead,
    flip_grid,
    gate_outcome,
    hides_drift,
    notes,
    reply_grid,
    score_grid,
    speed_grid,
    verdict_title,
)
from simplebench.report.drift import drift_notes, parting_grid
from simplebench.report.histories import line_notes, line_title, point_grid
from simplebench.report.rankings import CHOICES_METHOD, choices_grid, ranking_grid
from simplebench.report.terminal.tables import SCREEN_WIDTH, VERDICT_STYLES, bullets, terminal_table

_FLIPS_SHOWN, _PARTINGS_SHOWN = 8, 3
_GATE_STYLES = {"passed": "green", "failed": "red"}


def headline(comparison: Comparison) -> RenderableType:
    """Return the verdict, the gate's outcome and the reasons for it."""
    gate, gate_style = gate_outcome(comparison), _GATE_STYLES.get(comparison.gate_status, "yellow")
    style = "yellow" if hides_drift(comparison) else VERDICT_STYLES[comparison.verdict]
    verdict = (verdict_title(comparison).upper(), f"bold {style}")
    return Group(
        Text.assemble(verdict, "  ", formats.one_line(comparison.sentence)),
        *map(Text, drift_lead(comparison)),
        Text(f"{gate} (exit status {comparison.exit_status})", f"bold {gate_style}"),
        bullets(comparison.reasons),
    )


def render_comparison(comparison: Comparison) -> RenderableType:
    parts = [headline(comparison)]
    if comparison.changes:
        parts += ["", Text("What else differs", "bold")]
        parts.append(bullets([describe_change(change) for change in comparison.changes]))
    if comparison.pairs:
        parts += ["", terminal_table(score_grid(comparison))]
    parts += ["", *(Text(formats.one_line(note)) for note in notes(comparison))]
    parts += _drift_parts(comparison)
    for grid in (speed_grid(comparison), flip_grid(comparison, _FLIPS_SHOWN, reason_width=72)):
        if grid.rows:
            parts += ["", terminal_table(grid)]
    if (hidden := len(comparison.flips) - _FLIPS_SHOWN) > 0:
        parts.append(Text(f"and {hidden:,} more; --format json lists them all.", "dim"))
    return Group(*parts)


def _drift_parts(comparison: Comparison) -> list[RenderableType]:
    drift, grid = comparison.drift, reply_grid(comparison)
    parts: list[RenderableType] = ["", terminal_table(grid)] if grid.rows else []
    if lines := drift_notes(drift):
        parts += ["", *map(Text, lines)]
    if drift.changed_replies:
        parts += ["", Text("Where replies first differ", "bold")]
    for item, what, base, new in parting_grid(drift, _PARTINGS_SHOWN, SCREEN_WIDTH - 8).rows:
        parts.append(Text.assemble(item, (f"  {what} changed", "dim")))
        parts += [Text.assemble(("  base  ", "dim"), base), Text.assemble(("  new   ", "dim"), new)]
    if (hidden := len(drift.changed_replies) - _PARTINGS_SHOWN) > 0:
        parts.append(Text(f"and {hidden:,} more; `compare --out diff.html` shows a diff.", "dim"))
    return parts


def render_history(history: History, latest: int = 14) -> RenderableType:
    parts: list[RenderableType] = [Text(formats.one_line(history.sentence), "bold")]
    for line in history.worst_first:
        parts += ["", Text(formats.one_line(line_title(line, latest)), "bold")]
        parts += [terminal_table(point_grid(line, latest)), bullets(line_notes(line))]
    return Group(*parts)


def ranking_summary(ranking: Ranking) -> RenderableType:
    """Show the runs of one command side by side."""
    parts: list[RenderableType] = [Text(formats.one_line(ranking.sentence), "bold")]
    if ranking.choices:
        parts += [bullets([choice.sentence for choice in ranking.choices])]
        parts += ["", terminal_table(choices_grid(ranking)), Text(CHOICES_METHOD, "dim")]
    notes = (Text(formats.one_line(note), "dim") for note in ranking.notes)
    return Group(*parts, "", terminal_table(ranking_grid(ranking)), *notes)
