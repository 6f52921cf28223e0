"""A report stays small, says what it left out, and still counts every result."""

import gc
import weakref

import pytest

from simplebench.analysis import stored
from simplebench.api.runs import load, stored_runs
from simplebench.errors import SimplebenchError
from simplebench.records.artifact import ARTIFACT_NAME, rewrite_artifact
from simplebench.report.html import page
from tests.support.artifacts import make_run
from tests.support.command import simplebench

pytestmark = pytest.mark.usefixtures("workplace")


def saved_nights(folder, count):
    for day in range(count):
        run = make_run("p" * 20 + ("f" if day >= 5 else "p") * 20, day=day)
        (place := folder / "results" / run.run.id).mkdir(parents=True)
        with (place / ARTIFACT_NAME).open("wb") as file:
            rewrite_artifact(file, run)


def test_a_run_that_is_named_in_several_ways_counts_once_and_keeps_its_place(workplace):
    saved_nights(workplace, 3)
    first, second, third = sorted((workplace / "results").iterdir())
    second = second.rename(second.with_name("0-renamed"))
    sources = [load(third), workplace / "results", first / ARTIFACT_NAME, second]
    assert [run.info.started_at.day for run in load(sources)] == [3, 1, 2]
    assert [one.run.started_at.day for one in stored_runs(sources)] == [3, 1, 2]


def test_results_that_are_read_one_by_one_keep_their_order_and_a_damaged_one_is_named(workplace):
    saved_nights(workplace, 1)
    (file,) = workplace.glob(f"results/*/{ARTIFACT_NAME}")
    assert load(file)[0].results == make_run("p" * 40).results
    file.write_text(file.read_text().replace('"answer-7","trial":0', '"answer-7","trial":"x"'))
    with pytest.raises(SimplebenchError, match=r"is damaged: results\.7\.trial"):
        load(file)


def test_a_long_history_lists_the_latest_runs_and_those_at_the_drop(workplace, monkeypatch):
    saved_nights(workplace, 12)
    monkeypatch.setattr(page, "_ITEM_BYTES", 110_000)
    done = simplebench("report", "results")
    html = (workplace / "report.html").read_text()
    for text in (" ".join(done.stderr.split()), html):
        assert "The list of items covers 4 of the 12 runs" in text
    assert "by 50.0 points on 2026-01-06" in html


def test_few_runs_are_in_memory_at_once(workplace, monkeypatch):
    saved_nights(workplace, 24)
    monkeypatch.setattr(page, "_ITEM_BYTES", 110_000)
    loaded, alive, load = [], [], stored.load_artifact

    def counting_load(place):
        gc.collect(1)
        loaded.append(weakref.ref(artifact := load(place)))
        alive.append(sum(one() is not None for one in loaded))
        return artifact

    monkeypatch.setattr(stored, "load_artifact", counting_load)
    assert simplebench("report", "results").returncode == 0
    assert len(loaded) >= 24 and max(alive) <= 6


def test_a_run_that_is_too_large_keeps_its_failures_and_its_score(monkeypatch):
    monkeypatch.setattr(page, "_ITEM_BYTES", 20_000)
    run, notes = make_run("p" * 95 + "f" * 5), []
    run.results[-1].messages[-1].content = "start " + "x" * 50_000 + " end"
    html = page.render_runs([run], notes.append)
    assert "95.0%" in html and all(f'"answer-{number}"' in html for number in range(95, 100))
    assert "of the 100 items" in notes[0] and "shortened in 1 result." in notes[0]
    assert "x end" in html and "x" * 6_000 not in html


def test_a_small_report_leaves_nothing_out():
    notes = []
    assert "leaves out some detail" not in page.render_runs([make_run("ppf")], notes.append)
    assert notes == []
