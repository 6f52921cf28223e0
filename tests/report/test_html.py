import json
import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from simplebench.analysis.compare.comparison import compare
from simplebench.analysis.compare.history import history
from simplebench.records.messages import Message, ToolCall
from simplebench.records.runs import SequenceStep
from simplebench.records.settings import Settings
from simplebench.report.chart_style import axis, figure, layout
from simplebench.report.charts import curves as curve_charts
from simplebench.report.charts.curves import CurveSection
from simplebench.report.charts.runs import distribution
from simplebench.report.export.markdown import runs_markdown
from simplebench.report.html.notebook import comparison_snippet, runs_snippet
from simplebench.report.html.page import render_comparison, render_history, render_runs
from simplebench.report.lineup import line_up
from tests.support.artifacts import make_artifact, make_result, make_run
from tests.support.needs import ROOT


class Read(HTMLParser):
    """A page's visible text, its tags, and its blocks of data."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.data, self._words, self._hidden = [], {}, [], None
        self.feed(html)
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self._hidden = dict(attrs).get("id", tag) if tag in ("script", "style", "title") else None

    def handle_endtag(self, tag):
        self._hidden = None

    def handle_data(self, data):
        if self._hidden:
            self.data[self._hidden] = data
        else:
            self._words.append(data)


def text_of(*runs):
    return Read(render_runs(runs)).text


def names(entries):
    return [entry.name for entry in entries]


def test_one_run_leads_with_its_score_and_gives_each_kind():
    text = text_of(make_run({"answer": "pppf", "tools": "pfu"}, metrics={"cost_usd": 0.01}))
    assert "model scores 66.7% on 6 items." in text
    assert "answer 75.0% 30.1-95.4% 4 3 1 0 tools 50.0% 9.5-90.5% 2 1 1 1" in text
    assert "Tokens/s 50.0 median of 6" in text
    assert "Cost $0.070" in text


def test_a_ranking_says_which_gaps_are_real():
    runs = [
        make_run("f" * 30, label="poor"),
        make_run("p" * 30, label="best"),
        make_run("p" * 29 + "f", label="close"),
    ]
    text = text_of(*runs)
    assert "best scores highest, 100.0% on 30 items, but is not clearly ahead of close." in text
    assert "1 A best strong at levels 1 to 10 100% 88.6-100% 30 C" in text
    assert "3 C poor weak at levels 1 to 10 0% 0-11.4% 30 none" in text
    assert re.search(r"A best B close \+3.3 .{10,20} 30 1.000 may be noise", text)


def test_nights_are_a_history_and_no_rivals():
    nights = [make_run("p" * 30, day=0), make_run("f" * 30, day=2), make_run("p" * 30, day=1)]
    text = text_of(*nights)
    assert "model scores 0.0% on 30 items. The latest score fell for model by 100.0 points" in text
    assert "Ranking" not in text
    assert names(line_up(nights).others) == ["model 2026-01-02", "model 2026-01-01"]


def test_an_outage_does_not_stand_for_the_model_but_is_told():
    text = text_of(make_run("pp", day=0), make_run("fe", day=1))
    assert "model scores 100.0% on 2 items. The latest run is incomplete for model." in text


@pytest.mark.parametrize("variant", [{"tag": "flash"}, {"settings": Settings(temperature=1)}])
@pytest.mark.parametrize(("days", "rivals"), [(0.01, 2), (1, 1)])
def test_variants_are_rivals_only_within_one_sitting(variant, days, rivals):
    assert len(line_up([make_run("p"), make_run("f", day=days, **variant)]).rivals) == rivals


def test_other_suites_are_ranked_apart():
    easy = make_run("pp", label="c", result={"suite": "easy"})
    lineup = line_up([easy, make_run("ff", label="a"), make_run("pf", label="b")])
    assert [(own.scope, names(own.entries)) for own in lineup.contests] == [
        ("baseline", ["b", "a"]),
        ("easy", ["c"]),
    ]


def test_runs_with_other_items_get_no_rank():
    text = text_of(make_run("pp", label="a"), make_run("ff", label="b", seed=1))
    assert "cannot be ranked" in text
    assert "- A a " in text


def test_a_curve_leads_and_steps_are_no_rivals(monkeypatch):
    chart = figure({"data": [{"y": [9, 2]}], "layout": layout("Warm", axis(), axis())})
    curve = CurveSection("Warm-up", "It is warm at once.", [chart], [["Step"], ["one"]], ["Note."])
    monkeypatch.setattr(curve_charts, "curve_sections", lambda runs: [curve])
    steps = [make_run("pf", sequence=SequenceStep(name="w", step=s)) for s in ("cold", "warm")]
    read = Read(render_runs(steps))
    assert "It is warm at once. Warm-up Note. The figures as a table Step one" in read.text
    assert "Ranking" not in read.text
    assert json.loads(read.data["chart-data"])[0]["data"][0]["y"] == [9, 2]


@pytest.mark.parametrize("write", [lambda runs: Read(render_runs(runs)).text, runs_markdown])
def test_scores_come_before_a_sequence_unless_there_are_none(write):
    steps = [make_run("pf", sequence=SequenceStep(name="w", step="s", index=n)) for n in (0, 1)]
    text = write([*steps, make_run("pp", label="good"), make_run("pf", label="poor")])
    assert text.count("good scores highest") == text.count("Complete steps") == 1
    assert text.index("good scores highest") < text.index("50.0%") < text.index("Complete steps")
    text = write([*steps, make_run("ee", label="down")])
    assert text.index("Complete steps") < text.index("down")


def test_a_step_that_measures_speed_shows_no_score():
    step = SequenceStep(name="w", step="cold", speed_only=True)
    text = text_of(make_run("pppf", sequence=step))
    assert "75.0%" not in text
    assert "ignore whether their items passed" in text


def test_a_merged_run_has_a_speed_for_each_machine():
    results = [
        make_result("p", n, machine=machine, metrics={"tokens_per_second": speed})
        for n, (machine, speed) in enumerate([("gpu", 90), ("gpu", 70), ("cpu", 5)])
    ]
    text = text_of(make_artifact(results))
    assert "on cpu 5.0 n=1" in text
    assert "on gpu 80.0 n=2" in text


def test_metadata_that_groups_items_gets_a_table_though_one_run_lacks_it():
    results = [
        make_result(outcome, n, metadata={"topic": topic, "note": f"n{n}"})
        for n, (outcome, topic) in enumerate(zip("ppfp", "aabb", strict=True))
    ]
    assert "a 100% 34.2-100% 2 b 50.0% 9.5-90.5% 2" in text_of(make_artifact(results))
    text = text_of(make_artifact(results), make_run("pppp", label="bare"))
    assert "By topic" in text
    assert "By note" not in text


@pytest.mark.parametrize("others", [0, 1])
def test_agent_items_get_a_conduct_profile(others):
    calls = [ToolCall(name="a", arguments={}), ToolCall(name="b", arguments=None, raw="{")]
    fields = {
        "details": {"job_done": True, "rule_kept": False},
        "messages": [Message(role="assistant", tool_calls=calls)],
        "family": "read-only",
    }
    run = make_run({"agent": "ff"}, result=fields)
    text = text_of(run, *[make_run({"agent": "ee"}, label="down")] * others)
    assert "Malformed calls 50.0% 2 unparsable, 0 invalid of 4" in text
    assert "read-only 0% 0-65.8% 2 100% 0%" in text


@pytest.mark.parametrize("outcomes", ["", "eee", "uu"])
def test_a_run_without_a_score_still_has_a_page(outcomes):
    empty = make_run(outcomes, label="empty")
    assert "Nothing could be scored." in text_of(empty)
    assert "model scores 50.0%" in text_of(empty, make_run("pf"))


def test_a_comparison_gives_verdict_gate_and_changes():
    base, new = make_run("p" * 12, tag="old"), make_run("f" * 12, tag="new", sandbox="bwrap")
    text = Read(render_comparison(base, new, compare(base, new))).text
    assert "model new is worse than model old by 100.0 points on 12 paired items." in text
    assert "Gate failed (exit status 1)." in text
    assert "What else differs Base New sandbox - bwrap" in text


def test_a_comparison_without_pairs_has_a_page():
    base, new = make_run("pp"), make_run("ee", day=1)
    assert "Incomplete (exit status 3)" in render_comparison(base, new, compare(base, new))


def test_a_history_lists_runs_and_changes():
    nights = [make_run("pf"), make_run("pp", day=1, sandbox="docker")]
    text = Read(render_history(history(nights))).text
    assert "2026-01-02 02:00 100% 34.2-100% 2 50.0 120 ms - changed" in text
    assert "sandbox: not set -> docker" in text
    assert "There are no runs." in Read(render_history(history([]))).text


def test_twins_of_one_hash_and_exact_values_reach_the_page():
    results = [make_result("p", id="a", expected=2**60 + 1), make_result("f", id="b", expected=1.0)]
    read = Read(render_runs([make_artifact(results)]))
    records = map(json.loads, read.data["item-records"].split("\n"))
    assert len(json.loads(read.data["item-index"])["items"]) == 2
    assert [record["expected"] for record in records] == ["1152921504606846977", "1.0"]


def test_snippets_hold_figures_and_no_markup_of_a_label():
    base, new = make_run("ppf", label="<script>x</script>"), make_run("pfe")
    runs = Read(runs_snippet([(run.run, run.summary) for run in (base, new)]))
    compared = Read(comparison_snippet(compare(base, new)))
    assert "<script>x</script> baseline 66.7% 20.8-93.9% 3" in runs.text
    assert "model: Incomplete" in runs.text
    assert "all 2 100% 50.0% -50.0" in compared.text
    assert "script" not in runs.tags + compared.tags


def test_writing_a_report_imports_no_heavy_library():
    code = (
        "import sys; from tests.support.artifacts import make_run;"
        "from simplebench.report.html.page import render_runs; render_runs([make_run('pf')]);"
        "print([name for name in ('plotly', 'numpy', 'pandas', 'scipy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"[]"


@pytest.mark.parametrize(
    ("outcomes", "gates", "status", "words"),
    [
        ("pf", {"baseline": "/ci/monday"}, "failed", "Gate failed The baseline was monday. To see"),
        ("pf", {"baseline": "C:\\ci\\monday"}, "passed", "Gate passed The baseline was monday."),
        ("pf", {"baseline": "/ci/monday"}, None, "Gate not judged The baseline was monday."),
        ("pf", {"fail_under": 0.8}, None, "Gate failed model scores 50.0%: below --fail-under 80"),
        ("pf", {"fail_under": 0.5}, None, "Gate passed model scores 50.0%: at or above"),
        ("pe", {"fail_under": 0.5}, None, "Gate incomplete The run is incomplete."),
    ],
)
def test_the_gate_follows_the_headline(outcomes, gates, status, words):
    page = render_runs([make_run(outcomes, gates=gates, gate_status=status)])
    assert Read(page.partition("</h1>")[2]).text.startswith(words)


def test_of_several_runs_a_failed_gate_comes_first_and_no_gate_is_not_mentioned():
    gates = {"baseline": "/ci/monday"}
    good = make_run("pp", label="good", gates=gates, gate_status="passed")
    bad = make_run("ff", label="bad", gates=gates, gate_status="failed")
    text = text_of(good, bad, make_run("pf", label="free"))
    assert re.findall(r"Gate (\w+) (\w+):", text) == [("failed", "bad"), ("passed", "good")]


def test_a_history_shows_the_largest_fall_first_and_single_runs_last():
    latest = {"b-steady": "p" * 30, "c-fell": "pf" * 15, "d-fell-more": "f" * 30}
    runs = [make_run("pp", suites=["a-once"])]
    for suite, outcomes in latest.items():
        runs += [make_run("p" * 30, suites=[suite]), make_run(outcomes, suites=[suite], day=1)]
    titles = re.findall("<h2>([a-d]-.*)</h2>", render_history(history(runs)))
    assert titles == ["d-fell-more", "c-fell", "b-steady", "a-once"]


def test_the_caveat_on_the_runs_of_a_race_stands_below_the_headline():
    runs = [make_run(letter * 30, label=letter, in_race=True) for letter in "pf"]
    headline, _, rest = render_runs(runs).partition("<h1>")[2].partition("</h1>")
    assert Read(headline).text == "p is best, with 100.0% on 30 items: clearly ahead of f."
    assert Read(rest).text.startswith("simplebench pick chose these items and when to stop")


def test_a_row_of_speeds_never_mixes_cached_and_uncached_requests():
    fresh = {"ttft_ms": 5000, "latency_ms": 9000}
    cached = {"ttft_ms": 70, "latency_ms": 2000, "prompt_repeated": True}
    results = [
        make_result("p", number, trial=trial, metrics=metrics)
        for number in range(5)
        for trial, metrics in enumerate((fresh, cached))
    ]
    step = SequenceStep(name="warmup", step="cached", index=3, curve="warmup", speed_only=True)
    settings = Settings(trials=2, prompt_cache=True)
    run = make_artifact(results, sequence=step, settings=settings)
    boxes = distribution(line_up([run]).steps, "latency_ms")["data"]
    assert [box["x"] for box in boxes[::2]] == [[9, 9], [2, 2]]
    text = text_of(run)
    assert "to fill the cache 50.0 n=5 5.00 s P95 5.00 s · n=5 9.00 s P95 9.00 s · n=5 300" in text
    assert "from the cache 50.0 n=5 70 ms P95 70 ms · n=5 2.00 s P95 2.00 s · n=5 300" in text
