"""The rules behind the curves, on figures that are known."""

import io
import re

import pytest
from rich.console import Console

from simplebench.analysis.curves.collect import curves
from simplebench.analysis.curves.levels import has_failed
from simplebench.records.runs import SequenceStep
from simplebench.records.settings import Settings
from simplebench.report.charts.curves import curve_sections
from simplebench.report.html.page import render_runs
from simplebench.report.terminal.curves import render_curves
from tests.support.artifacts import make_artifact, make_result, make_run

WARM = [100, 104, 96, 101, 99]


def step(curve, index, results, settings=None, name=None):
    about = SequenceStep(name="s", step=name or f"step{index}", index=index, id="x#1", curve=curve)
    about.verified_cold = index == 0 or None
    return make_artifact(results, day=index, sequence=about, settings=settings or Settings())


def timed(ttfts, trial=0, **metrics):
    return [
        make_result("pass", number, trial=trial, metrics={"ttft_ms": ttft, **metrics})
        for number, ttft in enumerate(ttfts)
    ]


def warmup(warming, warm=WARM, cached=(30,) * 5, cold=None, **warming_metrics):
    repeats = timed([900] * 5, prompt_repeated=True) + timed(cached, 1, prompt_repeated=True)
    return [
        step("warmup", 0, cold or timed([2000])),
        step("warmup", 1, timed(warming, **warming_metrics)),
        step("warmup", 2, timed(warm)),
        step("warmup", 3, repeats, Settings(prompt_cache=True, trials=2)),
    ]


def figures(runs):
    return curves(runs)[0].lines[0].figures


@pytest.mark.parametrize(
    ("warming", "warm", "steady"),
    [
        ([100] * 5, WARM, 2),
        ([400, 200, 130, 110, 100], WARM, 5),
        ([400, 100, 300, 100, 100], WARM, 5),
        ([100, 100, 100, 900, 100], [100, 100, 700, 100, 100], 2),
        ([400] * 5, [390, 380, 100, 99, 98], None),
    ],
)
def test_steady_needs_three_in_a_row_and_forgives_a_later_spike(warming, warm, steady):
    assert figures(warmup(warming, warm)).steady_from == steady


def test_slow_decoding_is_not_steady_either():
    assert figures(warmup([100] * 5, tokens_per_second=25)).steady_from == 7


@pytest.mark.parametrize(("cached", "gain"), [(30, 0.7), (92, 0), (140, 0)])
def test_the_caches_gain_rests_on_second_sendings_and_must_pass_the_noise(cached, gain):
    found = figures(warmup(WARM, cached=[cached] * 5))
    assert (found.cold_ttft_ms, found.warm_ttft_ms.median) == (2000, 100)
    assert found.cache_gain == pytest.approx(gain)


def test_neither_a_retry_nor_a_caches_hit_is_reported_as_cold():
    (retried,) = timed([30])
    retried.attempts.insert(0, retried.attempts[0].model_copy(update={"status": "error"}))
    for cold in ([retried], timed([30], prompt_repeated=True)):
        found = figures(warmup(WARM, cold=cold))
        assert (found.cold_ttft_ms, found.verified_cold, found.steady_from) == (None, False, None)


def test_the_total_is_over_wall_time_and_the_knee_is_where_it_levels_off():
    def load(index, at_once, seconds):
        results = timed([10] * 2 * at_once, latency_ms=seconds * 1000, output_tokens=40)
        for number, result in enumerate(results):
            result.attempts[0].sent_at = 1000 + number // at_once * seconds
        return step("concurrency", index, results, Settings(concurrency=at_once))

    found = figures([load(0, 1, 9), load(1, 1, 1), load(2, 2, 1), load(3, 4, 1.9), load(4, 8, 5)])
    totals = [load.total_tokens_per_second for load in found.loads]
    assert totals == pytest.approx([40, 80, 160 / 1.9, 64])
    assert found.knee == 2


@pytest.mark.parametrize(
    ("outcomes", "failed"),
    [("ppff", False), ("pfff", True), ("feee", False), ("fffe", True), ("ee", False), ("uu", True)],
)
def test_errors_never_fail_a_level(outcomes, failed):
    assert has_failed(make_run(outcomes).summary) is failed


@pytest.mark.parametrize("curve", [None, "warmup", "context", "concurrency", "stability", "levels"])
def test_steps_without_results_are_drawn_and_their_names_stay_text(curve):
    name = "<b>[red]\x1b[2J"
    runs = [step(curve, 0, [], name=name), step(curve, 1, [make_result("error")])]
    runs[0].run.status = "incomplete"
    (section,) = curve_sections(runs)
    assert "<b>" not in "".join(str(figure.data) for figure in section.figures)
    Console(file=(shown := io.StringIO())).print(render_curves(curves(runs)))
    assert r"<b>[red]\x1b[2J: Incomplete" in shown.getvalue()


def test_speed_that_falls_after_the_first_requests_is_not_steady_from_there():
    runs = warmup([100] * 5, tokens_per_second=84)
    found = figures(runs)
    assert found.steady_from == 7
    assert [(one.timing, one.early, one.warm) for one in found.slowdowns] == [
        ("tokens_per_second", 84, 50)
    ]
    assert "steady from request 2" not in render_runs(runs)


def test_the_page_gives_the_cached_first_token_in_its_text_and_its_table():
    page = render_runs(warmup(WARM, cached=[37] * 5))
    assert "the first token takes 37 ms" in page
    assert re.search(r'from the cache</div></th>\n.*\n.*"First token">\s*37 ms', page)
