"""The report in real Chromium. Every test also fails on a console error or a request."""

import math
import re
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.report_speed import BROWSER_FLAGS
from simplebench.analysis.compare.comparison import compare
from simplebench.analysis.compare.history import history
from simplebench.records.messages import Message, ToolCall
from simplebench.records.picks import Candidate, JobFigures, LevelReached, Pick, Picks
from simplebench.records.runs import SequenceStep, ServerInfo
from simplebench.records.summary import AnswerCost, FieldSummary, Mistake
from simplebench.report.html.page import render_comparison, render_history, render_race, render_runs
from tests.support import needs
from tests.support.artifacts import make_artifact, make_result, make_run

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

MARKUP = (
    "</script><!--<script>window.ran=1</script><img src=x onerror=\"ran=1\"><a href='#x'>%{y}$a$"
)


# Playwright runs an event loop, which must be gone before another module's async tests.
@pytest.fixture(scope="module")
def browser():
    program = needs.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=BROWSER_FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    page, faults = browser.new_page(), []
    path = tmp_path / "report.html"

    def is_other_page(url):
        return url.partition("#")[0] != path.as_uri()

    page.on("console", lambda said: said.type == "error" and faults.append(said.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda asked: is_other_page(asked.url) and faults.append(asked.url))

    def open_page(html):
        path.write_bytes(html.encode())
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert faults == []


def listed(page):
    return page.locator(".item .line > b").all_text_contents()


def choose(page, name, label):
    page.locator(f'#filters [name="{name}"]').select_option(label=label)


def control(page, name):
    return page.locator(f'#filters [name="{name}"]')


def open_item(page, position=0):
    row = page.locator(".item").nth(position)
    row.locator("> summary").click()
    expect(page).to_have_url(re.compile("item="))
    return row


def runs_in_panes(page):
    return page.locator(".pane .badge").all_text_contents()


def draw_charts(page):
    for plot in page.locator(".plot").all():
        plot.scroll_into_view_if_needed()
        expect(plot.locator(".point").first).to_be_attached()
    return page.locator(".plot").count()


def two_runs():
    def run(label, outcomes):
        results = [
            make_result(outcome, n, metadata={"topic": "ab"[n % 2]})
            for n, outcome in enumerate(outcomes)
        ]
        return make_artifact([*results, make_result("p", 0, kind="tools")], label=label)

    return run("good", "pppfpp"), run("poor", "pftpef")


@pytest.fixture(scope="module")
def rivals():
    """Three runs of 40 items. They have no timings, so the page loads without plotly.js."""
    untimed = dict.fromkeys(["ttft_ms", "time_to_answer_ms", "latency_ms", "tokens_per_second"])

    def result(label, outcome, number):
        reply = "The red  fox\njumps." if outcome == "p" else "A fox is red. Sorry!"
        filler = "More.\n" * 80
        thought = f"{filler}Think of a zebra." if (label, number) == ("poor", 0) else None
        messages = [
            Message(role="user", content=f"What is {number} plus 0?"),
            Message(role="assistant", content=reply, reasoning=thought),
        ]
        fields = {"messages": messages, "details": {"source": "marker"}, "metrics": untimed}
        return make_result(outcome, number, **fields)

    outcomes = {"good": "p" * 39 + "f", "fair": "pf" * 20, "poor": "pfff" * 10}
    return render_runs(
        [
            make_artifact([result(label, one, n) for n, one in enumerate(own)], label=label)
            for label, own in outcomes.items()
        ]
    )


def test_a_reload_and_a_shared_link_keep_the_filters_and_the_open_item(show, rivals):
    page = show(rivals)
    page.get_by_label("Heat map").select_option(index=2)
    choose(page, "outcome", "fail")
    page.get_by_label("Search").fill('"is red" &')
    page.get_by_label("Search").fill('"is red"')
    page.get_by_text("Show more").click()
    open_item(page, 27).get_by_label("Run").last.select_option(label="poor")
    page.get_by_role("link", name="Items").click()
    link = page.url
    assert link.endswith(
        "#items?table1=3&search=%22is+red%22&outcome=fail&item=baseline/answer-37&runs=B,C"
    )
    visitor = page.context.browser.new_page()
    visitor.goto(link)
    expect(visitor.locator(".item[open] > summary")).to_be_in_viewport()
    page.reload()
    for tab in (page, visitor):
        expect(tab.locator("#item-count")).to_have_text("30 of 40 items")
        expect(control(tab, "outcome")).to_have_value("fail")
        expect(control(tab, "search")).to_have_value('"is red"')
        expect(tab.locator(".item[open] .line > b")).to_have_text("answer-37")
        expect(tab.locator(".view").nth(2)).to_be_visible()
        assert runs_in_panes(tab) == ["B", "C"]
    visitor.close()
    page.locator(".item[open] > summary").click()
    expect(page).to_have_url(link.partition("&item")[0])


def test_back_and_forward_keep_the_controls_and_the_list_in_agreement(show, rivals):
    page = show(rivals)
    cell = page.get_by_role("button", name="answer-b, run C (poor): 23.1% on 13 items, 95%")
    cell.click()
    expect(cell).not_to_be_in_viewport()
    choose(page, "outcome", "pass")
    page.get_by_label("Search").press_sequentially("answer-16")

    def check(family, outcome, search, count):
        expect(page.locator("#item-count")).to_have_text(count)
        values = [control(page, name).input_value() for name in ("family", "outcome", "search")]
        assert values == [family, outcome, search]

    views = [
        ("", "", "", "40 items"),
        ("answer-b", "", "", "13 of 40 items"),
        ("answer-b", "pass", "", "3 of 40 items"),
        ("answer-b", "pass", "answer-16", "1 of 40 items"),
    ]
    for view in views[-2::-1]:
        page.go_back()
        check(*view)
    expect(cell).to_be_in_viewport()
    for view in views[1:]:
        page.go_forward()
        check(*view)
    page.goto("about:blank")
    page.go_back()
    check(*views[-1])


def test_a_link_to_what_the_report_lacks_says_so(show, rivals):
    page = show(rivals)
    page.goto(page.url + "#items?family=<b>gone&outcome=fail&item=baseline/answer-0&runs=Q:x,%")
    expect(page.get_by_role("alert")).to_have_text(
        "The filter “Family: <b>gone” is ignored, because this report has no such choice. "
        "The item “baseline/answer-0” is not in this list."
    )
    expect(page.locator("#item-count")).to_have_text("30 of 40 items")


def two_suites(label, outcomes):
    """A run of two suites that give the same ids to different items."""
    results = [
        make_result(outcome, n, suite=suite, seed=seed)
        for seed, suite in enumerate(["first", "second"])
        for n, outcome in enumerate(outcomes)
    ]
    return make_artifact(results, label=label)


def test_an_item_that_decided_a_race_opens_with_the_winner_beside_its_rival(show):
    outcomes = {"last": "f" * 21, "rival": "ppf" * 7, "winner": "p" * 21}
    jobs = {"second": JobFigures(items=21, passed=14, per_answer=AnswerCost())}
    names = {"model": "winner", "label": "winner", "closest_rival": "rival"}
    pick = Pick(job="second", status="clear", sentence="", deciding_items=["answer-2"], **names)
    candidates = [Candidate(model=label, label=label, jobs=jobs) for label in outcomes]
    picks = Picks(picks=[pick], candidates=candidates, requests=126, seconds=1, margin=0.05)
    page = show(render_race(picks, [two_suites(*own) for own in outcomes.items()]))
    page.get_by_role("button", name="answer-2").click()
    assert (listed(page), runs_in_panes(page)) == (["answer-2"], ["C", "B"])
    expect(page).to_have_url(re.compile("item=second/answer-2&runs=C,B"))


def test_on_a_phone_a_races_passes_are_whole_and_ruled_off_from_the_standing(show):
    labels = ["smollm2:360m-q8_0", "smollm2:135m"]
    level = LevelReached(level=0, interval=(0, 1), tested=(1, 3))
    figures = JobFigures(items=153, passed=70, level_reached=level, per_answer=AnswerCost())
    candidates = [Candidate(model=one, label=one, jobs={"first": figures}) for one in labels]
    pick = Pick(job="first", model=labels[0], label=labels[0], status="leading", sentence="")
    picks = Picks(picks=[pick], candidates=candidates, requests=306, seconds=1, margin=0.05)
    page = show(render_race(picks, [two_suites(label, "pf") for label in labels]))
    page.set_viewport_size({"width": 390, "height": 800})
    passes, standing = (page.get_by_role("cell", name=text).first for text in ("70/153", "leads"))
    box = passes.bounding_box()
    assert box["x"] + box["width"] <= standing.bounding_box()["x"] < 390
    assert standing.evaluate("cell => getComputedStyle(cell, '::before').borderRightWidth") == "1px"


def test_a_row_of_a_common_mistake_opens_though_another_suite_has_its_id(show):
    run = two_suites("model", "ppf" * 7)
    mistake = Mistake(expected="2", found="-1", count=1, rows=["answer-2"])
    figures = {"items": 42, "accuracy": 2 / 3, "interval": (0.5, 0.8)}
    run.summary.fields = [FieldSummary(name="sum", mistakes=[mistake], **figures)]
    page = show(render_runs([run]))
    page.get_by_role("button", name="answer-2").click()
    assert (listed(page), page.locator(".item[open]").count()) == (["answer-2"] * 2, 2)


def test_search_and_outcome_match_the_same_run_which_then_opens(show, rivals):
    page = show(rivals)
    page.get_by_label("Search").fill("sorry")
    expect(page.locator("#item-count")).to_have_text("30 of 40 items")
    choose(page, "outcome", "pass")
    assert listed(page) == []
    page.get_by_label("Search").fill("ZEBRA")
    expect(page.locator(".excerpt")).to_have_text(re.compile("^C: Reasoning.*a zebra", re.S))
    assert page.locator(".marks .pill:not(.unmatched)").all_text_contents() == ["C ✓"]
    mark = open_item(page).locator(".pane mark")
    assert runs_in_panes(page) == ["C", "A"]
    expect(mark).to_have_text("zebra")
    # The folded reasoning has opened, and has scrolled to its last line.
    box = page.locator(".fold pre").bounding_box()
    assert box["y"] < mark.bounding_box()["y"] < box["y"] + box["height"]


def test_search_takes_phrases_and_skips_the_graders_fields(show, rivals):
    page = show(rivals)
    choose(page, "run", "A good")
    for query, count in [
        ("red fox", 40),
        ('"red fox jumps"', 39),
        ("“fox is” sorry", 1),
        ('"fox is', 1),
        ('"0? the red"', 0),
        ('"another answer"', 1),
        ("answer-3", 11),
        ("id:answer-3", 1),
        ("marker", 0),
        (".* ( [ \\", 0),
        ('""', 40),
    ]:
        page.get_by_label("Search").fill(query)
        assert page.locator("#item-count").inner_text().split()[0] == str(count), query


def test_a_link_keeps_the_trial_and_a_cleared_default_filter(show):
    base, new = make_run(["pp", "pp"]), make_run(["pp", "pf"], day=1)
    page = show(render_comparison(base, new, compare(base, new)))
    page.get_by_text("Clear filters").click()
    open_item(page).get_by_label("Trial").first.select_option(index=1)
    page.reload()
    assert listed(page) == ["answer-0", "answer-1"]
    assert page.locator('[aria-label="Trial"] :checked').all_text_contents() == [
        "Trial 2: pass",
        "Trial 1: pass",
    ]


def test_on_a_phone_names_and_verdicts_stay_in_sight(show, rivals):
    page = show(rivals)
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_label("Heat map").select_option(index=1)
    name = page.locator(".view:visible").get_by_role("rowheader", name="answer-a")
    name.scroll_into_view_if_needed()
    covering = name.evaluate(
        """(name) => {
          const scroller = name.closest(".scroll");
          scroller.scrollLeft = 150;
          const box = name.getBoundingClientRect(), found = new Set();
          for (let x = box.left + 2; x < box.right - 2; x += 3)
            for (let y = box.top + 2; y < box.bottom - 2; y += 3)
              found.add(document.elementFromPoint(x, y).tagName);
          return [scroller.scrollLeft, ...found];
        }"""
    )
    assert covering == [150, "TH"]
    page.get_by_text("Every gap, tested").click()
    verdict = page.locator("details[open] tbody tr > :last-child").first
    box = verdict.bounding_box()
    assert box["x"] + box["width"] <= 390


@pytest.mark.parametrize("storage", ["allowed", "refused"])
def test_the_theme_survives_a_reload(show, rivals, storage):
    page = show(rivals)
    if storage == "refused":
        page.add_init_script(
            "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException() }})"
        )
        page.reload()
    for colour in ("rgb(16, 18, 22)", "rgb(247, 248, 250)"):
        page.locator("#theme").click()
        page.get_by_role("link", name="Items").click()
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", colour)


def test_filters_and_search(show):
    page = show(render_runs(two_runs()))
    assert draw_charts(page) == 3
    for choices, numbers in [
        ({"outcome": "fail"}, "135"),
        ({"outcome": "fail", "run": "A good"}, "3"),
        ({"outcome": "not passed", "topic": "a"}, "24"),
        ({"flipped": "between runs"}, "1235"),
        ({"flipped": "worse in A"}, "3"),
        ({"family": "answer-b"}, "14"),
        ({"kind": "answer", "level": "1"}, "0"),
    ]:
        for name, label in choices.items():
            choose(page, "metadata.topic" if name == "topic" else name, label)
        assert listed(page) == [f"answer-{number}" for number in numbers], choices
        page.get_by_text("Clear filters").click()
    for words, found in [("SERVER 503", ["answer-4"]), ("plus answer-2", ["answer-2"]), ("zz", [])]:
        page.get_by_label("Search").fill(words)
        assert listed(page) == found
    expect(page.locator("#item-count")).to_have_text("0 of 7 items")


def test_items_of_earlier_nights_can_be_found(show):
    page = show(render_runs([make_run("ppf"), make_run("pp", day=1), make_run("pf", day=2)]))
    choose(page, "outcome", "fail")
    assert listed(page) == ["answer-1"]
    choose(page, "run", "All")
    assert listed(page) == ["answer-1", "answer-2"]


def test_an_item_opens_side_by_side_with_its_trials(show):
    call = ToolCall(name="write_file", arguments={"seats": "3"})
    fields = {
        "messages": [Message(role="assistant", reasoning="Pondering.", tool_calls=[call])],
        "details": {"diff": "--- a/f\n+++ b/f\n-old\n+new\n"},
    }
    base, new = make_run(["pp", "pp"]), make_run(["pp", "pf"], day=1, result=fields)
    page = show(render_comparison(base, new, compare(base, new)))
    assert listed(page) == ["answer-1"]
    page.locator(".item > summary").click()
    left, right = page.locator(".pane").nth(0), page.locator(".pane").nth(1)
    expect(left).to_contain_text("ANSWER: 1")
    expect(right.locator(".reason")).to_have_text("✕ fail Expected another answer.")
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    expect(right.locator(".call dd")).to_have_text('"3"')
    expect(right.locator(".diff .added")).to_have_text("+new")
    expect(right.get_by_text("Pondering.")).to_be_hidden()
    right.get_by_text("Reasoning").click()
    expect(right.get_by_text("Pondering.")).to_be_visible()
    right.get_by_text("Requests (1)").click()
    expect(right.get_by_role("cell", name="900 ms")).to_be_visible()
    right.get_by_label("Trial").select_option(label="Trial 1: pass")
    expect(right.locator(".reason")).to_contain_text("The answer is right.")


def test_the_keyboard_reaches_every_item(show):
    page = show(render_runs([make_run("pf" * 30)]))
    assert len(listed(page)) == 25
    for _ in range(2):
        page.get_by_text("Show more").press("Enter")
    assert len(listed(page)) == 60
    page.locator('.matrix [tabindex="0"]').focus()
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert listed(page) == ["answer-1", "answer-31"]
    page.keyboard.press("/")
    page.keyboard.type("answer-31")
    for key in ("Tab",) * 5 + ("Enter",):
        page.keyboard.press(key)
    expect(page.locator(".pane")).to_contain_text("What is 31 plus 0?")


@pytest.mark.parametrize("kind", ["runs", "comparison", "history"])
def test_markup_stays_text_and_a_phone_needs_no_sideways_scroll(show, kind):
    call = ToolCall(name=MARKUP, arguments={MARKUP: MARKUP, "page.html": f"\n{MARKUP}"})
    fields = dict.fromkeys(["id", "suite", "family", "reason", "expected", "extracted"], MARKUP) | {
        "metadata": {MARKUP: MARKUP},
        "details": {"diff": MARKUP, MARKUP: MARKUP},
        "messages": [
            Message(role="user", content=f"{MARKUP}\x1b\u202e"),
            Message(role="assistant", content=MARKUP, reasoning=MARKUP, tool_calls=[call]),
        ],
    }
    shared = {"result": fields, "warnings": [MARKUP], "tag": MARKUP}
    runs = [
        make_run(
            own, label=MARKUP + end, day=day, server=ServerInfo(version=MARKUP * day), **shared
        )
        for own, end, day in [("pp", "", 0), ("pf", "", 1), ("ff", "x" * 90, 1)]
    ]
    page = show(
        {
            "runs": lambda: render_runs(runs),
            "comparison": lambda: render_comparison(*runs[:2], compare(*runs[:2])),
            "history": lambda: render_history(history(runs)),
        }[kind]()
    )
    page.set_viewport_size({"width": 375, "height": 700})
    assert draw_charts(page) >= 2
    page.evaluate("Plotly.Fx.hover(plots[0], [{curveNumber: 1, pointNumber: 0}])")
    assert "</script>" in page.locator(".plot").first.text_content()
    if kind != "history":
        page.locator(".item > summary").first.click()
        expect(page.locator(".user pre").first).to_have_text(f"{MARKUP}\\u001b\\u202e")
        page.get_by_label("Search").fill("<img %{y}$a$ \\u001b")
        open_item(page)
        page.reload()
        marks = page.locator(".user pre").first.locator("mark")
        expect(marks).to_have_text(["<img", "%{y}$a$", "\\u001b"])
        expect(page.locator(".user pre").first).to_have_text(f"{MARKUP}\\u001b\\u202e")
    assert page.evaluate("window.ran") is None
    assert page.locator("img, a[href='#x'], .plot a").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_policy_forbids_requests_and_other_scripts(browser):
    page = browser.new_page()
    page.set_content(render_runs([make_run("e")]))
    page.evaluate("document.body.append(el('script', 'window.ran = 1'))")
    assert page.evaluate("window.ran") is None
    assert page.evaluate("fetch('data:,x').then(() => 'sent', () => 'refused')") == "refused"
    page.close()


def test_the_theme_follows_the_system_and_the_button(show):
    page = show(render_runs([make_run("e")]))
    light, dark = "rgb(247, 248, 250)", "rgb(16, 18, 22)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.locator("#theme").click()
    expect(page.locator("body")).to_have_css("background-color", light)


@pytest.mark.parametrize("width", [390, 1280])
def test_the_letters_of_close_runs_do_not_cover_each_other(show, width):
    runs = [
        make_run("ppf" * 4, label=f"model-{n}", metrics={"tokens_per_second": 50 + n / 10})
        for n in range(8)
    ]
    page = show(render_runs(runs))
    page.set_viewport_size({"width": width, "height": 800})
    page.reload()
    draw_charts(page)
    labels = page.locator(".plot:has(.annotation)").first.locator(".annotation rect.bg")
    boxes = [label.bounding_box() for label in labels.all()]
    assert len(boxes) == 8
    expect(page.locator(".annotation-text").first).to_have_css("fill", "rgb(255, 255, 255)")
    for a, b in combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]


def test_each_letter_is_beside_its_dot_in_a_cluster(show):
    runs = [
        make_run(
            "p" * passes + "f" * (20 - passes),
            label=f"m{speed}",
            metrics={"tokens_per_second": speed},
        )
        for passes, speed in [(2, 626), (2, 139), (0, 85), (1, 110)]
    ]
    page = show(render_runs(runs))
    draw_charts(page)
    chart = page.locator(".plot:has(.annotation)").first
    dots, letters = (
        [middle(one.bounding_box()) for one in chart.locator(part).all()]
        for part in (".scatterlayer .point", ".annotation rect.bg")
    )
    assert len(dots) == len(letters) == 4
    assert max(map(math.dist, dots, letters)) < 32


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_on_a_phone_each_model_of_a_drift_chart_has_a_row_and_a_level_name(show):
    names = [f"ollama/smollm2:360m-instruct-q{bits}_K_M" for bits in (8, 6, 5, 4, 3)]
    runs = [
        make_run(
            "p" * (4 - n) + "f" * n,
            label=name,
            sequence=SequenceStep(name="drift", step="replies", curve="drift", id=f"one#{n}"),
        )
        for n, name in enumerate(names)
    ]
    page = show(render_runs(runs))
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    draw_charts(page)
    chart = page.locator(".plot").first
    expect(chart.locator(".xtick")).to_have_text(["0%", "25%", "50%", "75%", "100%"])
    labels, dots = chart.locator(".annotation-text"), chart.locator(".scatterlayer .point")
    assert sorted(labels.all_text_contents()) == sorted(names[1:])
    for label, dot in zip(labels.all(), dots.all(), strict=True):
        box = label.bounding_box()
        assert box["height"] < 20 and box["x"] + box["width"] < 390
        assert 0 < dot.bounding_box()["y"] - (box["y"] + box["height"]) < 10
    assert chart.evaluate("plot => plot.data[0].x") == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize("ending", ["", " Run `simplebench resume 3 more`."])
def test_a_headline_keeps_each_number_with_its_unit(show, ending):
    figures = ["2.01 s", "(850 ms)", "1,200 tokens/s", "3-5 points", "0.55 GB."]
    lead = f"It takes {' and '.join(figures)}{ending}"
    page = show(render_history(history([make_run("e")]).model_copy(update={"findings": [lead]})))
    assert page.locator("h1").inner_text().strip() == lead.replace("`", "")
    broken = page.locator("h1").evaluate(
        """(headline, figures) => figures.filter((figure) => {
          const span = [...headline.children].find((one) => one.textContent === figure);
          for (let width = 260; span && width < 600; width += 10) {
            headline.style.width = `${width}px`;
            if (span.offsetHeight > 50 || span.getClientRects().length > 1) return true;
          }
          return !span;
        })""",
        figures,
    )
    assert broken == []


def test_the_history_names_the_drop_and_marks_it_in_sight_of_a_phone(show):
    def night(day):
        server = ServerInfo(version="2" if day >= 3 else "1")
        return make_run("p" * 20 + ("f" if day >= 3 else "p") * 20, day=day, server=server)

    page = show(render_history(history(map(night, range(6)))))
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("h1")).to_contain_text("by 50.0 points on 2026-01-04, when the server")
    box = page.get_by_role("cell", name="fell, changed").bounding_box()
    assert box["x"] + box["width"] <= 390
