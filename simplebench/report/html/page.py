"""The report's pages: runs, a comparison, a race and a history."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from simplebench.analysis.compare.comparison import Comparison
from simplebench.analysis.compare.history import History, Line
from simplebench.analysis.compare.pairing import edited_rows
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
from simplebench.report.html.facets import facets_of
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


def render_runs(runs: Sequence[Artifact]) -> str:
    lineup = line_up(runs)
    curves = []
    if lineup.steps:
        from simplebench.report.charts.curves import curve_sections

        curves = curve_sections(runs)
    current = [*lineup.rivals, *lineup.steps]
    # Beside a lone model stands its run before, so that the list shows what flipped.
    listed = lineup.entries[:2] if len(current) == 1 else current
    shades = {entry.artifact.run.label: entry.colour for entry in reversed(lineup.rivals)}
    return _page(
        "runs.html",
        lead=_lead(lineup, curves),
        lineup=lineup,
        curves=[(curve, [json.loads(f.to_json()) for f in curve.figures]) for curve in curves],
        reply_diffs=reply_diffs,
        trends=_trends(lineup.history, shades),
        **_about_runs(lineup.entries, current, listed),
    )


def render_comparison(base: Artifact, new: Artifact, comparison: Comparison) -> str:
    entries = [
        Entry(base, comparison.base.name, 0, colour(-1)),
        Entry(new, comparison.new.name, 1, colour(0)),
    ]
    parts = compared.score_parts(comparison)
    ends = [abs(end) for part in parts.values() for end in part.interval or ()]
    return _page(
        "comparison.html",
        lead=comparison.sentence,
        comparison=comparison,
        parts=parts,
        diffs=reply_diffs(base, new, comparison.drift),
        drift_notes=drift_notes(comparison.drift),
        reach=1.1 * max([comparison.gate.margin, *ends]),
        **_about_runs(entries, entries, entries, bool(comparison.flips), edited_rows(base, new)),
    )


def render_race(picks: Picks, runs: Sequence[Artifact]) -> str:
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
        if pick.closest_rival in entries
    }
    everyone = list(entries.values())
    return _page(
        "race.html",
        lead=picks.picks[0].sentence,
        picks=picks,
        race=race,
        deciding=deciding,
        trade_offs=lambda pick: trade_offs(picks, pick, entries),
        **_about_runs(everyone, everyone, everyone),
    )


def render_history(history: History) -> str:
    shades = colours(line.label for line in history.lines)
    return _page("history.html", lead=history.sentence, trends=_trends(history, shades))


def _lead(lineup: Lineup, curves: Sequence["CurveSection"]) -> str:
    if curves:
        return curves[0].sentence
    if not lineup.contests:
        return f"{formats.counted(len(lineup.steps), 'step')} of a sequence ran."
    contest, *others = lineup.contests
    sentence = contest.ranking.sentence
    first = contest.entries[0].artifact
    if len(lineup.rivals) == 1 and first.summary.load and first.summary.score is None:
        return next(load.load_sentences(first.run, first.summary.load))
    if others:
        return f"On {contest.scope}: {sentence}"
    lines = lineup.history.lines
    if any(line.trend in ("fell", "rose", "incomplete", "lost tools") for line in lines):
        return f"{sentence} {lineup.history.sentence}"
    return sentence


def _about_runs(
    entries: Sequence[Entry],
    current: Sequence[Entry],
    listed: Sequence[Entry],
    flipped: bool = False,
    edited: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    facets = facets_of(entries)
    return {
        "entries": entries,
        "current": current,
        "facets": facets,
        "items": item_data(entries, listed, facets, flipped, edited or {}),
    }


def _trends(history: History, shades: Mapping[str, str]) -> list[dict[str, Any]]:
    scopes: dict[str, list[Line]] = defaultdict(list)
    for line in history.lines:
        scopes[line.scope].append(line)
    measures: tuple[Measure, ...] = ("score", "tokens_per_second", "ttft_ms", "cost_usd")
    return [
        {
            "scope": scope,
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
