"""A run's summary, on one screen."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from simplebench.analysis.summary.recommendation import assess_for
from simplebench.records.results import Outcome
from simplebench.records.runs import RunInfo
from simplebench.records.summary import Score, Summary
from simplebench.report import formats
from simplebench.report.findings import findings
from simplebench.report.formats import count, duration, one_line, percent
from simplebench.report.load import load_grid, load_sentences
from simplebench.report.notes import closing_notes, leading_notes
from simplebench.report.terminal.own_data import own_data_tables
from simplebench.report.terminal.tables import terminal_table

_RECOMMENDATION_STYLES = {"STRONG": "green", "GOOD": "green", "USABLE": "yellow"}
_RARE_OUTCOMES: tuple[Outcome, ...] = ("truncated", "error", "unsupported", "ungraded")


def run_summary(run: RunInfo, summary: Summary) -> RenderableType:
    parts: list[RenderableType] = [
        _heading(run),
        *(Text(one_line(note), "yellow") for note in leading_notes(run, summary)),
    ]
    is_ungraded = 0 < summary.counts.get("ungraded", 0) == sum(summary.counts.values())
    if summary.kinds and (summary.items or not run.settings.has_fixed_lengths) and not is_ungraded:
        parts += ["", _scores(summary)]
    if not (run.sequence and run.sequence.speed_only):
        parts += map(Text, findings(summary))
    parts.append("")
    parts += own_data_tables(summary)
    if load := summary.load:
        parts += [*map(Text, load_sentences(run, load)), ""]
        parts.append(terminal_table(load_grid(run, load)))
    elif summary.speed.latency_ms.samples:
        parts.append(_speed(summary))
    parts += map(Text, _totals(run, summary))
    if summary.score is not None and run.has_suite_score:
        assessment = assess_for(run, summary)
        line = Text(str(assessment))
        if word := assessment.word:
            line.highlight_words([word], f"bold {_RECOMMENDATION_STYLES.get(word, 'red')}")
        parts.append(line)
    if notes := " ".join(closing_notes(run, summary)):
        parts.append(Text(notes, "dim"))
    return Group(*parts)


def _heading(run: RunInfo) -> Text:
    facts = [" + ".join(run.suites), f"seed {run.seed}"]
    if run.settings.trials > 1:
        facts.append(f"{run.settings.trials} trials")
    if run.sandbox:
        facts.append(f"sandbox {run.sandbox}")
    if run.tag:
        facts.append(f"tag {run.tag}")
    return Text.assemble((one_line(run.label), "bold"), "\n", (one_line(", ".join(facts)), "dim"))


def _table(first: str, *others: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column(first, overflow="fold")
    for heading in others:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _scores(summary: Summary) -> Table:
    rare = [outcome for outcome in _RARE_OUTCOMES if summary.counts.get(outcome)]
    table = _table("Kind", "Score", "95% interval", "Items", "Pass", *map(str.capitalize, rare))

    def cells(score: Score) -> list[str]:
        return [
            percent(score.score),
            formats.interval(score.interval),
            count(score.items),
            count(score.counts["pass"]),
            *(count(score.counts.get(outcome, 0)) for outcome in rare),
        ]

    for kind, score in summary.kinds.items():
        table.add_row(kind, *cells(score))
    if len(summary.kinds) > 1:
        table.add_row("all", *cells(summary), style="bold")
    return table


def _speed(summary: Summary) -> Table:
    speed = summary.speed
    table = _table("Speed", "Median", "P95", "Samples")
    times = {"first token": speed.ttft_ms, "latency": speed.latency_ms}
    if speed.time_to_answer_ms.median not in (None, speed.ttft_ms.median):
        times["first answer token"] = speed.time_to_answer_ms
    for name, spread in sorted(times.items()):
        table.add_row(name, duration(spread.median), duration(spread.p95), count(spread.samples))
    decoding = speed.tokens_per_second
    table.add_row("tokens/s", formats.rate(decoding.median), "", count(decoding.samples))
    return table


def _totals(run: RunInfo, summary: Summary) -> Iterator[str]:
    totals = summary.totals
    tokens = "not reported for every request"
    if totals.input_tokens is not None and totals.output_tokens is not None:
        reasoning = f" ({count(totals.reasoning_tokens)} reasoning)" * bool(totals.reasoning_tokens)
        tokens = f"{count(totals.input_tokens)} in, {count(totals.output_tokens)} out{reasoning}"
    yield f"Tokens: {tokens}. Requests: {totals.requests:,}. Retries: {totals.retries:,}."
    if totals.cost_usd is not None:
        basis = " at list price" * (run.price_source == "list")
        each = totals.cost_per_pass_usd
        per_pass = "" if each is None else f", {formats.money(each)} per passed item"
        yield f"Cost: {formats.money(totals.cost_usd)}{basis}{per_pass}."
    if (coding := summary.coding) and not coding.passes_only:
        yield (
            f"Coding efficiency is {coding.efficiency:.0%}. Passes count 100% in 1-2 turns, "
            "70% in 3-4, 40% in 5."
        )
    if coding and coding.edited:
        yield (
            f"The model ran the tests after its last edit on {coding.verified_after_edit:,} of "
            f"the {coding.edited:,} coding items that it edited."
        )
    if coding and (progress := coding.progress):
        if progress.hidden_share is not None:
            yield (
                "On coding items with a budget of calls, it passed "
                f"{progress.hidden_share:.0%} of the hidden checks on average."
            )
        if progress.edits:
            yield f"Failed edits: {progress.failed_edits:,} of {progress.edits:,}."
    if ifeval := summary.ifeval:
        yield (
            f"By IFEval's strict rules, it followed {percent(ifeval.prompt_strict)} of prompts "
            f"and {percent(ifeval.instruction_strict)} of instructions. By the loose rules, it "
            f"followed {percent(ifeval.prompt_loose)} and {percent(ifeval.instruction_loose)}."
        )
