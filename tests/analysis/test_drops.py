"""Which night of a history got worse, by how much, and what changed."""

import random

import pytest

from simplebench.analysis.compare.history import history
from simplebench.records.runs import ServerInfo
from simplebench.report.histories import line_notes, point_grid
from tests.support.artifacts import make_run


def nights(passes, items=40, versions=None):
    versions = versions or "1" * len(passes)
    return [
        make_run("p" * count + "f" * (items - count), day=day, server=ServerInfo(version=version))
        for day, (count, version) in enumerate(zip(passes, versions, strict=True))
    ]


@pytest.mark.parametrize(
    ("passes", "versions", "sentence"),
    [
        (
            [36, 36, 20, 20, 20],
            "11222",
            "The score fell for model by 40.0 points on 2026-01-03, when the server version "
            "changed, and has not recovered.",
        ),
        (
            [36, 36, 20, 36, 36],
            None,
            "The score fell for model by 40.0 points on 2026-01-03, though nothing recorded "
            "changed, and has since recovered.",
        ),
        (
            [36, 36, 26],
            None,
            "The latest score fell for model by 25.0 points on 2026-01-03, though nothing "
            "recorded changed.",
        ),
        (
            [36, 34, 32, 30, 28, 26],
            None,
            "The score fell for model by 25.0 points between 2026-01-01 and 2026-01-06, though "
            "nothing recorded changed.",
        ),
        (
            [36, 36, 10, 36, 36, 24, 24],
            None,
            "The score fell for model by 30.0 points on 2026-01-06, though nothing recorded "
            "changed, and has not recovered.",
        ),
        ([36, 35, 36, 34, 36], "11222", "The latest scores show no clear change."),
    ],
)
def test_the_sentence_names_the_night_the_size_and_the_change(passes, versions, sentence):
    assert history(nights(passes, versions=versions)[::-1]).sentence == sentence


def test_noisy_nights_seldom_show_a_drop():
    def has_a_drop(seed):
        rng = random.Random(seed)
        runs = [make_run(rng.choices("pf", (7, 3), k=40), day=day) for day in range(12)]
        return bool(history(runs).lines[0].drops)

    assert sum(map(has_a_drop, range(30))) <= 3


@pytest.mark.parametrize("newest_first", [False, True])
def test_notes_run_in_the_order_of_the_rows(newest_first):
    [line] = history(nights([36] * 4, versions="1234")).lines
    rows = [row[0] for row in point_grid(line, 10, newest_first).rows if row[-1]]
    notes = [note[: len(rows[0])] for note in line_notes(line, newest_first) if "Changed" in note]
    assert notes == rows == sorted(rows, reverse=newest_first) and len(rows) == 3


def test_an_old_drop_stays_in_a_short_table():
    [line] = history(nights([36, 20, *[20] * 8])).lines
    assert [row[1] for row in point_grid(line, 2).rows] == ["90.0%", "50.0%", "50.0%", "50.0%"]


def test_many_suites_make_a_short_heading():
    suites = [f"suite-{number:02}" for number in range(12)]
    [line] = history([make_run("pf", day=day, suites=suites) for day in range(2)]).lines
    assert line.title == "suite-00 and 11 more suites" and line.scope.count("+") == 11


def test_a_night_that_failed_its_gate_is_marked_without_its_baseline():
    runs = [make_run("pf", gate_status="failed"), make_run("pf", day=1, gate_status="passed")]
    assert [row[-1] for row in point_grid(history(runs).lines[0], 5).rows] == ["gate failed", ""]
