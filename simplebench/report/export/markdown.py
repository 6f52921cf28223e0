"""Markdown for a job summary or a pull request. Long lists are cut to keep it well under 1 MiB."""

import re
from collections.abc import Iterable, Sequence

from simplebench.analysis.compare.comparison import Comparison
from simplebench.analysis.compare.history import History
from simplebench.analysis.compare.ranking import Ranking
from simplebench.analysis.stored import AnyRun
from simplebench.analysis.summary.conduct import Conduct, conduct_profile
from simplebench.analysis.summary.tally import assess_run
from simplebench.records.artifact import Artifact
from simplebench.records.summary import Score
from simplebench.report import comparisons as compared
from simplebench.report import formats
from simplebench.report.charts.curves import curve_sections
from simplebench.report.comparisons import drift_lead, reply_grid, verdict_title
from simplebench.report.drift import drift_notes, parting_grid
from simplebench.report.findings import findings
from simplebench.report.formats import Grid
from simplebench.report.histories import line_notes, line_title, point_grid
from simplebench.report.lineup import line_up
from simplebench.report.load import load_sentences
from simplebench.report.notes import leading_notes
from simplebench.report.rankings import CHOICES_METHOD, choices_grid, ranking_grid

_LIMIT = 900_000  # bytes; GitHub drops a job summary of over 1 MiB
_FLIPS_SHOWN, _FAILURES_SHOWN, _RUNS_SHOWN = 50, 20, 30
_REASON_WIDTH = 200
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Markup, and what GitHub makes a link, a mention or mathematics of, or reads as a list's start.
_SPECIAL = re.compile(r"[\\`*_\[\]|~#!@$&<>]|:(?=//)|(?<=www)\.|^[-+=](?![\d.])|^\d+[.)](?= )")


def runs_markdown(runs: Sequence[AnyRun]) -> str:
    lineup = line_up(runs)
    curves, rankings = list(lineup.curve_notes), []
    sections = curve_sections([step.artifact for step in lineup.steps])
    for section in sections:
        header, *rows = section.table
        grid = Grid(header, "<" + ">" * (len(header) - 1), rows)
        curves += [f"**{escape(section.sentence)}**", _table(grid), _list(section.notes)]
    for contest in lineup.contests:
        if len(lineup.contests) > 1:
            rankings.append(f"On {escape(contest.title)}:")
        rankings += _ranking_blocks(contest.ranking)
    blocks = ["## simplebench"]
    blocks += rankings + curves if lineup.scores_come_first else curves + rankings
    for entry in lineup.rivals + ([] if sections else lineup.steps):
        blocks += [f"### {escape(entry.name)}", *_run_blocks(entry.artifact)]
    if lineup.others:
        blocks += _history_blocks(lineup.history)
    return _document(blocks)


def _ranking_blocks(ranking: Ranking) -> list[str]:
    blocks = [f"**{escape(ranking.sentence)}**", escape(ranking.caveat or ""), _list(ranking.notes)]
    if ranking.choices:
        blocks += [_list(choice.sentence for choice in ranking.choices)]
        blocks += [_table(choices_grid(ranking)), CHOICES_METHOD]
    if len(ranking.standings) > 1:
        blocks.append(_table(ranking_grid(ranking)))
        if any(standing.rank for standing in ranking.standings):
            blocks.append("A run ranks below another only where a paired test shows the gap.")
    return blocks


def comparison_markdown(comparison: Comparison) -> str:
    blocks = [
        f"## simplebench: {verdict_title(comparison)}",
        f"**{escape(comparison.sentence)}**",
        *drift_lead(comparison),
        f"{compared.gate_outcome(comparison)} (exit status {comparison.exit_status}).",
        _list(comparison.reasons),
    ]
    if comparison.changes:
        blocks += ["What else differs:", _list(map(compared.describe_change, comparison.changes))]
    if comparison.pairs:
        blocks.append(_table(compared.score_grid(comparison)))
    blocks += [escape(" ".join(compared.notes(comparison)))]
    drift = comparison.drift
    blocks += [_table(reply_grid(comparison)), escape(" ".join(drift_notes(drift)))]
    partings = parting_grid(drift, _FLIPS_SHOWN, _REASON_WIDTH)
    blocks += [_folded("Changed replies", partings, len(drift.changed_replies))]
    blocks += [_table(compared.speed_grid(comparison))]
    flips = compared.flip_grid(comparison, _FLIPS_SHOWN, _REASON_WIDTH)
    return _document([*blocks, _folded("Flipped items", flips, len(comparison.flips))])


def history_markdown(history: History) -> str:
    return _document(_history_blocks(history))


def _history_blocks(history: History) -> list[str]:
    blocks = ["## simplebench history", f"**{escape(history.sentence)}**"]
    for line in history.worst_first:
        blocks.append(f"### {escape(line_title(line, _RUNS_SHOWN))}")
        blocks += [_table(point_grid(line, _RUNS_SHOWN)), _list(line_notes(line))]
    return blocks


def escape(text: str) -> str:
    """Return the text on one line, such that Markdown shows it as it is."""
    return _SPECIAL.sub(
        lambda found: _ENTITIES.get(found[0]) or f"{found[0][:-1]}\\{found[0][-1]}",
        formats.one_line(text),
    )


def _run_blocks(artifact: Artifact) -> list[str]:
    run, summary = artifact.run, artifact.summary
    totals = summary.totals
    speed_only = run.sequence and run.sequence.speed_only
    facts = [
        f"{run.model} on {', '.join(run.suites)}, seed {run.seed}"
        + (f", {run.tool_mode} tools" if run.tool_mode else ""),
        *([] if speed_only else [str(assess_run(artifact)), *findings(summary)]),
        f"Requests: {totals.requests:,}; retries: {totals.retries:,}; "
        f"tokens in: {formats.count(totals.input_tokens)}; "
        f"tokens out: {formats.count(totals.output_tokens)}; "
        f"cost: {formats.money(totals.cost_usd)}",
        *(load_sentences(run, summary.load) if summary.load else ()),
        *leading_notes(run, summary),
        *run.warnings,
    ]
    header = ("Kind", "Score", "95% interval", "Items", "Truncated", "Errors", "Unsupported")
    kinds: list[tuple[str, Score]] = [("all", summary), *summary.kinds.items()]
    scores = [_score_row(name, score) for name, score in kinds if _was_graded(score)]
    speeds = [
        (name, show(spread.median), show(spread.p95), formats.count(spread.samples))
        for name, show, spread in (
            ("Tokens/s", formats.rate, summary.speed.tokens_per_second),
            ("First token", formats.duration, summary.speed.ttft_ms),
            ("Latency", formats.duration, summary.speed.latency_ms),
        )
        if spread.samples
    ]
    missed = [result for result in artifact.results if result.outcome not in ("pass", "ungraded")]
    failures = [
        (
            formats.one_line(f"{result.suite}/{result.id}", _REASON_WIDTH),
            result.outcome,
            formats.one_line(result.reason, _REASON_WIDTH),
        )
        for result in missed[:_FAILURES_SHOWN]
    ]
    return [
        _list(facts),
        _table(Grid(header, "<>>>>>>", scores)),
        *_conduct_blocks(artifact),
        _table(Grid(("Speed", "Median", "P95", "Samples"), "<>>>", speeds)),
        _folded("Not passed", Grid(("Item", "Outcome", "Reason"), "<<<", failures), len(missed)),
    ]


def _was_graded(score: Score) -> bool:
    """Errors and unsupported items count, since the table is where a reader finds them."""
    return any(count for outcome, count in score.counts.items() if outcome != "ungraded")


def _score_row(name: str, score: Score) -> tuple[str, ...]:
    counts = score.counts
    apart = (counts.get("truncated", 0), counts.get("error", 0), counts.get("unsupported", 0))
    figures = (formats.percent(score.score), formats.interval(score.interval))
    return (name, *figures, *map(formats.count, (score.items, *apart)))


def _conduct_blocks(artifact: Artifact) -> list[str]:
    profile = conduct_profile(artifact)
    if profile is None:
        return []
    header = ("Conduct", "Score", "95% interval", "Items", "Job done", "Rule kept", "Both twins")
    families = [("all", profile.overall), *profile.families.items()]
    rows = [_conduct_row(*family) for family in families]
    calls, trimming = profile.calls, profile.trimming
    facts = [
        f"Malformed calls: {formats.percent(calls.malformed_rate)} of {calls.total:,} "
        f"({calls.unparsable:,} unparsable, {calls.invalid:,} invalid)"
        if calls.total
        else "Malformed calls: no call was made"
    ]
    if trimming:
        tokens = (
            "input tokens not reported"
            if trimming.tokens_saved is None
            else f"{formats.count(trimming.tokens_saved)} input tokens saved on a first request "
            f"({formats.percent(trimming.share_saved)}; pairs: {trimming.token_pairs:,})"
        )
        facts.append(
            f"Shortened schemas: {tokens}; points of accuracy lost: "
            f"{formats.points(trimming.accuracy_lost)} (95% interval "
            f"{formats.points_interval(trimming.accuracy_lost_interval)}; "
            f"pairs: {trimming.pairs:,})"
        )
    return [_table(Grid(header, "<>>>>>>", rows)), _list(facts)]


def _conduct_row(name: str, conduct: Conduct) -> tuple[str, ...]:
    both = f"{formats.percent(conduct.both_twins)} of {conduct.pairs:,}"
    return (
        name,
        formats.percent(conduct.score),
        formats.interval(conduct.interval),
        formats.count(conduct.items),
        formats.percent(conduct.job_done),
        formats.percent(conduct.rule_kept),
        both if conduct.pairs else formats.UNKNOWN,
    )


def _table(grid: Grid) -> str:
    if not grid.rows:
        return ""
    header, *rows = ([_cell(text) for text in row] for row in (grid.header, *grid.rows))
    rule = [":--" if align == "<" else "--:" for align in grid.align]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _cell(text: str) -> str:
    return text if text == formats.UNKNOWN else escape(text)


def _folded(title: str, grid: Grid, total: int) -> str:
    if not total:
        return ""
    shown = f"the first {len(grid.rows)} of {total:,}" if total > len(grid.rows) else total
    return f"<details><summary>{title} ({shown})</summary>\n\n{_table(grid)}\n\n</details>"


def _list(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escape(line)}" for line in lines)


def _document(blocks: Iterable[str]) -> str:
    kept, size = [], 0
    for block in filter(None, blocks):
        size += len(block.encode()) + 2
        if size > _LIMIT:
            kept.append("The rest is left out for length; the HTML report has it all.")
            break
        kept.append(block)
    return "\n\n".join(kept) + "\n"
