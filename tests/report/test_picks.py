"""The table, notes and charts of a race."""

import pytest

from simplebench.records.picks import Candidate, JobFigures, LevelReached, Pick, Picks
from simplebench.records.summary import AnswerCost
from simplebench.report.charts.race import trade_offs
from simplebench.report.html.page import render_race
from simplebench.report.lineup import Entry
from simplebench.report.picks import job_grid, job_notes
from tests.support.artifacts import make_artifact, make_result


def candidate(label, level=None, *, passed=19, items=38, memory=10**9, **figures):
    if level is not None:
        figures["level_reached"] = LevelReached(level=level, interval=(level, level), tested=(1, 9))
    own = JobFigures(items=items, passed=passed, per_answer=AnswerCost(seconds=1), **figures)
    return Candidate(model=label, label=label, memory_bytes=memory, jobs={"job": own})


def race(*candidates):
    """The first candidate wins."""
    winner = candidates[0].label
    pick = Pick(job="job", model=winner, label=winner, status="clear", sentence="")
    return Picks(picks=[pick], candidates=candidates, requests=1, seconds=1, margin=0.1), pick


def runs_of(picks):
    return [make_artifact([make_result("p", 0)], label=one.label) for one in picks.candidates]


def charted(*candidates):
    """Return the heights of each chart's points by their letters, and the notes."""
    picks, pick = race(*candidates)
    runs = enumerate(runs_of(picks))
    entries = {run.run.label: Entry(run, run.run.label, n, "#000") for n, run in runs}
    charts, notes = trade_offs(picks, pick, entries)
    return [{dot["name"][0]: dot["y"][0] for dot in chart["data"]} for chart in charts], notes


def test_a_winner_without_a_level_shows_its_passes_and_why_it_has_none():
    result = race(candidate("a"), candidate("b", 0, passed=5, left="It is clearly behind a."))
    grid = job_grid(*result)
    assert [(*row[:3], row[-1]) for row in (grid.header, *grid.rows)] == [
        ("Candidate", "Level", "Passed", "Standing"),
        ("a", "unknown", "19/38", "best"),
        ("b", "below 1", "5/38", "out"),
    ]
    out, unknown = job_notes(*result)
    assert out == "b is out after 38 items. It is clearly behind a."
    assert unknown.startswith('A level is "unknown" where')


def test_passes_on_unequal_items_come_with_a_warning_unless_the_items_are_a_random_sample():
    [note] = job_notes(*race(candidate("a", 5), candidate("b", 2, passed=6, items=8)))
    assert "do not compare directly" in note
    score = {"score": 0.5, "score_interval": (0.2, 0.8)}
    assert not job_notes(*race(candidate("a", **score), candidate("b", passed=4, items=8, **score)))


@pytest.mark.parametrize("levels", [(None, 0), (None, 2, 1), (3, None)])
def test_no_chart_is_drawn_without_the_winner_and_a_rival(levels):
    assert charted(*map(candidate, "abc", levels)) == ([], [])


def test_a_winner_of_unknown_size_has_only_the_chart_of_time():
    candidates = candidate("a", 5, memory=None), candidate("b", 2), candidate("c", 1)
    assert charted(*candidates) == ([{"A": 5, "B": 2, "C": 1}], [])


def test_whoever_a_chart_leaves_out_is_named_on_the_page():
    candidates = [candidate("a", 5), candidate("b", 0), candidate("c", 1, memory=None)]
    candidates += [candidate("d"), candidate("e", passed=0, items=0)]
    charts, notes = charted(*candidates)
    assert charts == [{"A": 5, "B": 0, "C": 1}, {"A": 5, "B": 0}]
    assert notes == [
        "Left out of the charts, for lack of a level: d and e.",
        "Left out of the chart of memory, for lack of a measurement: c.",
    ]
    picks, _ = race(*candidates)
    page = render_race(picks, runs_of(picks))
    assert all(note in page for note in notes)
