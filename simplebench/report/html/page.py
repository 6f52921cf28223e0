"""The report's pages: runs, a comparison, a race and a history."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from simplebench.analysis.compare.comparison import Comparison
from simplebench.analysis.compare.history import History, Line
from simplebench.analysis.compare.identity import suites_title
from simplebench.analysis.compare.pairing import edited_rows
from simplebench.analysis.stored import AnyRun
from simplebench.records.artifact import Artifact
from simplebench.records.picks import Picks
from simplebench.report import comparisons as compared
from simplebench.report import formats, histories, load, own_data, rankings
from simplebench.report.chart_style import Chart, colour, colours
from simplebench.report.charts import runs as charts
from simplebench.report.charts.history import Measure, over_time
from simplebench.report.drift import drift_notes
from simplebench.report.html import facts, matrices, profiles
from simplebench.report.html.diffs import reply_diffs
from simplebench.report.html.excerpt import choose_excerpt
from simplebench.report.html.facets import facets_of
from simplebench.report.html.gates import gate_results
from simplebench.report.html.items import item_data
from simplebench.report.html.templating import (
    FOLDER,
    as_json,
    content_policy,
    page_scripts,
    render,
)
from simplebench.report.lineup import Entry, Lineup, line_up
from simplebench.version import __version__

if TYPE_CHECKING:
    from simplebench.report.charts.curves import CurveSection

MOST_PAGE_BYTES = 15_000_000
_ITEM_BYTES = 8_500_000  # plotly.js takes about 5 MB


# Receives a few sentences on what a page leaves out, if it leaves out anything.
Tell = Callable[[str], None]


@dataclass(frozen=True)
class _Runs:
    """The runs of a page."""

    entries: Sequence[Entry]
    current: Sequence[Entry]  # those whose scores and speed it shows
    listed: Sequence[Entry]  # those on which the list of items opens
    also_needed: Sequence[Entry] = ()  # further runs whose items it must have
    flipped: bool = False  # whether the list opens on the items that flipped
    edited: Mapping[str, str] = field(default_factory=dict)


def render_runs(runs: Sequence[AnyRun], tell: Tell | None = None) -> str:
    lineup = line_up(runs)
    curves = []
    if lineup.steps:
        from simplebench.report.charts.curves import curve_sections

        curves = curve_sections([step.artifact for step in lineup.steps])
    current = [*lineup.rivals, *lineup.steps]
    # A single model is listed with its previous run, so that the list shows what flipped.
    listed = lineup.entries[:2] if len(current) == 1 else current
    shades = {entry.source.run.label: entry.colour for entry in reversed(lineup.entries)}
    if tell and lineup.curve_notes:
        tell(" ".join(["Note:", *lineup.curve_notes]))
    return _page_with_items(
        "runs.html",
        _Runs(lineup.entries, current, listed, also_needed=lineup.key_others),
        tell,
        lead=_lead(lineup, curves),
        lineup=lineup,
        gates=gate_results(current),
        curves=[(curve, [json.loads(f.to_json()) for f in curve.figures]) for curve in curves],
        reply_diffs=reply_diffs,
        trends=_trends(lineup.history, shades),
    )


def render_comparison(
    base: Artifact, new: Artifact, comparison: Comparison, tell: Tell | None = None
) -> str:
    entries = [
        Entry(base, comparison.base.name, 0, colour(-1)),
        Entry(new, comparison.new.name, 1, colour(0)),
    ]
    parts = compared.score_parts(comparison)
    ends = [abs(end) for part in parts.values() for end in part.interval or ()]
    runs = _Runs(entries, entries, entries, (), bool(comparison.flips), edited_rows(base, new))
    return _page_with_items(
        "comparison.html",
        runs,
        tell,
        lead=comparison.sentence,
        comparison=comparison,
        parts=parts,
        diffs=reply_diffs(base, new, comparison.drift),
        drift_notes=drift_notes(comparison.drift),
        reach=1.1 * max([comparison.gate.margin, *ends]),
    )


def render_race(picks: Picks, runs: Sequence[AnyRun], tell: Tell | None = None) -> str:
    from simplebench.report import picks as race
    from simplebench.report.charts.race import trade_offs

    entries = {run.run.label: Entry(run, run.run.label, n, colour(n)) for n, run in enumerate(runs)}
    deciding = {
        pick.job: [
            result
            for result in entries[pick.closest_rival].artifact.results
            if result.suite == pick.job and result.id in pick.deciding_items
        ]
        for pick in picks.picks
        if pick.label in entries and pick.closest_rival in entries
    }
    everyone = list(entries.values())
    return _page_with_items(
        "race.html",
        _Runs(everyone, everyone, everyone),
        tell,
        lead=picks.picks[0].sentence,
        picks=picks,
        race=race,
        deciding=deciding,
        by_label=entries,
        trade_offs=lambda pick: trade_offs(picks, pick, entries),
    )


def render_history(history: History) -> str:
    shades = colours(line.label for line in history.lines)
    lead, *findings = history.findings or [history.sentence]
    return _page("history.html", lead=lead, findings=findings, trends=_trends(history, shades))


def _lead(lineup: Lineup, curves: Sequence["CurveSection"]) -> str:
    if curves and not lineup.scores_come_first:
        return curves[0].sentence
    if not lineup.contests:
        return f"{formats.counted(len(lineup.steps), 'step')} of a sequence ran."
    contest, *others = lineup.contests
    sentence = contest.ranking.sentence
    first = contest.entries[0].artifact
    if len(lineup.rivals) == 1 and first.summary.load and first.summary.score is None:
        return next(load.load_sentences(first.run, first.summary.load))
    if others:
        return f"On {contest.title}: {sentence}"
    lines = lineup.history.lines
    is_lower = any(drop.status != "recovered" for line in lines for drop in line.drops)
    if is_lower or any(line.trend in ("rose", "incomplete", "lost tools") for line in lines):
        return f"{sentence} {lineup.history.findings[0]}"
    return sentence


def _page_with_items(
    template: str, runs: _Runs, tell: Tell | None, lead: str, **values: object
) -> str:
    """Render a page with a list of items, leaving out what would take it past its size limit."""
    main = list(dict.fromkeys([*runs.current, *runs.listed, *runs.also_needed]))
    older = [entry for entry in runs.entries if entry not in main]
    room, detailed = _ITEM_BYTES, len(runs.current)
    while True:
        page, item_bytes, notes = _try_page(
            template, runs, main, older, room, detailed, lead, values
        )
        size = len(page.encode())
        if size < MOST_PAGE_BYTES or not (room or detailed):
            break
        del page
        left = MOST_PAGE_BYTES - (size - item_bytes)
        if detailed and left < _ITEM_BYTES / 2:
            detailed //= 2
        else:
            # The size of the items was an estimate, which this corrects.
            room = int(0.9 * room * max(left, 0) / item_bytes)
    if tell and notes:
        tell(" ".join(["Note:", *notes]))
    return page


def _try_page(
    template: str,
    runs: _Runs,
    main: Sequence[Entry],
    older: Sequence[Entry],
    room: int,
    detailed: int,
    lead: str,
    values: Mapping[str, object],
) -> tuple[str, int, list[str]]:
    """Return the page, the bytes of its items, and the notes on what it leaves out."""
    excerpt = choose_excerpt(main, older, room, runs.edited)
    numbers = {entry.number for entry in excerpt.entries}
    facets = facets_of([entry for entry in runs.entries if entry.number in numbers])
    listed = [one for entry in runs.listed for one in excerpt.entries if one.number == entry.number]
    items = item_data(excerpt.entries, listed, facets, runs.flipped, runs.edited, excerpt.images)
    notes = list(excerpt.notes)
    if images := excerpt.images.left_out:
        notes.append(f"It lacks {formats.counted(images, 'image')}, which each result.json holds.")
    if len(runs.current) > detailed:
        notes.append(
            f"Only the first {detailed} of the {len(runs.current):,} runs have breakdowns and "
            "setup details. For those of another run, use `simplebench report RUN`."
        )
    if notes:
        notes.insert(
            0,
            f"The page leaves out some detail to stay under {MOST_PAGE_BYTES // 10**6} MB, "
            "but its scores and history count every result.",
        )
    page = _page(
        template,
        lead,
        entries=runs.entries,
        current=runs.current,
        in_detail=lambda entries: [entry for entry in entries if entry.number < detailed],
        facets=facets,
        items=items,
        left_out=notes,
        **values,
    )
    parts = (items.index, items.records, items.images)
    return page, sum(len(part.encode()) for part in parts), notes


def _trends(history: History, shades: Mapping[str, str]) -> list[dict[str, Any]]:
    scopes: dict[str, list[Line]] = defaultdict(list)
    for line in history.worst_first:
        scopes[line.scope].append(line)
    measures: tuple[Measure, ...] = ("score", "tokens_per_second", "ttft_ms", "cost_usd")
    return [
        {
            "scope": scope,
            "title": lines[0].title,
            "lines": lines,
            "charts": [over_time(lines, measure, shades) for measure in measures],
        }
        for scope, lines in scopes.items()
    ]


def _page(template: str, lead: str, **values: object) -> str:
    """Render a page. The body comes first, because the head depends on whether it has a chart."""
    drawn: list[Chart] = []

    def draw(chart: Chart) -> int:
        drawn.append(chart)
        return len(drawn) - 1

    builders = {
        "charts": charts,
        "facts": facts,
        "matrices": matrices,
        "profiles": profiles,
        "own_data": own_data,
        "load": load,
        "compared": compared,
        "rankings": rankings,
        "suites_title": suites_title,
    }
    body = render(template, lead=lead, draw=draw, dated=histories, **builders, **values)
    scripts = page_scripts(has_charts=bool(drawn))
    return render(
        "page.html",
        title=formats.one_line(lead, 120),
        body=Markup(body),
        style=Markup((FOLDER / "report.css").read_text("utf-8")),
        charts=as_json(drawn),
        scripts=[Markup(script) for script in scripts],
        policy=content_policy(scripts),
        version=__version__,
    )
