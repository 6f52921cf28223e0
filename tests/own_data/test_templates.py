"""--prompt and --expected on a user's own table, through every workflow."""

import json
from pathlib import Path

import pandas as pd
import pytest

import simplebench
from simplebench.errors import SimplebenchError
from tests.support.command import simplebench as command
from tests.support.servers import Fault, serve

pytestmark = pytest.mark.usefixtures("workplace")

ROWS = [
    {"text": "Charged twice {{ category }}", "category": "billing", "priority": 2},
    {"text": "The app crashes", "category": "technical", "priority": 1},
    {"text": "Wrong invoice", "category": "billing", "priority": 3},
]
PROMPT = "Label: {{ text }}"


def labeller(asked):
    return "This is technical." if "crash" in asked.prompt else "Billing"


@pytest.fixture
def tickets():
    pd.DataFrame(ROWS).to_csv("tickets.csv", index=False)
    return "tickets.csv"


@pytest.fixture
def run(tickets):
    with serve("ollama", lambda asked: run.script(asked), models=["m"]) as server:

        def run(**options):
            fixed = {"base_url": server.base_url, "no_report": True, "progress": "none"}
            usual = {"suite": tickets, "expected": "category", "prompt": PROMPT}
            return simplebench.run("ollama/m", **fixed, **usual | options)

        run.script, run.server = labeller, server
        yield run


def prompts(run):
    return [result.messages[0].content for result in run.results]


def test_a_template_is_sent_as_rendered_and_a_cell_is_no_template(run):
    [done] = run()
    assert prompts(done) == [f"Label: {row['text']}" for row in ROWS]
    assert (done.score, done.info.warnings) == (1, [])
    assert done.results[0].expected == "billing"


def test_runs_with_other_templates_pair_and_compare_names_the_change(run):
    Path("careful.txt").write_text("Think.\n{{ row['text'] | upper }}\n")
    first, second = run(prompt=[PROMPT, "careful.txt"])
    assert prompts(second)[1] == "Think.\nTHE APP CRASHES"
    comparison = simplebench.compare(first, second)
    assert comparison.pairs == 3
    [change] = [change for change in comparison.changes if change.name == "prompt"]
    assert change.new.startswith("careful.txt")


def test_several_columns_make_an_object(run):
    run.script = lambda asked: '{"category": "Billing", "priority": 2}'
    [done] = run(expected=["category", "priority"], prompt="As JSON: {{ text }}")
    assert [result.outcome for result in done.results] == ["pass", "fail", "fail"]
    assert done.results[2].reason == "The JSON is wrong: priority is '2', not '3'."
    [done] = run(expected=["category", "priority"], ignore="priority")
    assert [result.outcome for result in done.results] == ["pass", "fail", "pass"]
    assert "does not ask for JSON" in done.info.warnings[0]


def test_expected_works_without_a_template(run):
    pd.DataFrame(ROWS).rename(columns={"text": "Question"}).to_csv("asked.csv", index=False)
    run.script = lambda asked: "ANSWER: billing"
    assert run(suite="asked.csv", prompt=None)[0].summary.counts["pass"] == 2
    [done] = run(suite="asked.csv", prompt=None, expected=["category", "priority"])
    assert prompts(done)[1].endswith('JSON object that has the keys "category", "priority".')


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": [PROMPT, "{{ txt }}"]}, "Did you mean 'text'.*'text', 'category', 'priority'"),
        ({"prompt": "{{ text }}{% if false %}{{ nope }}{% endif %}"}, "'nope', which is not a"),
        ({"prompt": "{{ row['nope'] }}"}, "fails on row 1"),
        ({"prompt": "Label {text} now"}, "single braces"),
        ({"prompt": "{{ text "}, "not a valid template on line 1"),
        ({"prompt": "shrot.txt"}, "Cannot read shrot.txt"),
        ({"prompt": "shrot.txt"}, "--prompt takes a file, or text"),
        ({"prompt": None}, "Give a template"),
        ({"expected": "categry"}, "has the columns 'text', 'category', 'priority'"),
        ({"suite": "dates", "expected": None}, "have their own prompts"),
        ({"ignore": "category"}, "fields of a JSON answer"),
    ],
)
def test_a_fault_is_refused_before_any_request(run, options, message):
    run.script = lambda asked: pytest.fail("a request was sent")
    with pytest.raises(SimplebenchError, match=message):
        run(**options)


@pytest.mark.parametrize(
    "prompt",
    [
        "{{ text.__class__.__mro__ }}",
        "{% include 'tickets.csv' %}",
        "{{ text * 10000000000 }}",
        "{{ 9 ** 9 ** 9 }}",
        "{{ text.ljust(10000000000) }}",
        "{{ text | center(10000000000) }}",
        "{{ 'a\nb' | indent(10000000000) }}",
        "{{ '%9999999999s' % text }}",
        "{{ '{:9999999999}'.format(text) }}",
        "{% set s = text * 9999 %}{{ s | replace('', s) }}",
        "{% set s = text %}" + "{% set s = s ~ s %}" * 60,
        "{% set s = [text] %}" + "{% set s = [s, s] %}" * 60 + "{{ s }}",
        "{% set n = 99 %}" + "{% set n = n * n %}" * 60,
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}",
    ],
    ids=lambda prompt: prompt[:40],
)
def test_a_template_cannot_run_code_hang_or_fill_the_memory(tickets, prompt):
    with pytest.raises(SimplebenchError, match="The prompt"):
        simplebench.items(tickets, prompt=prompt, expected="category")


def test_the_usual_parts_of_jinja_work():
    rows = [{"Ticket text": " a b ", "tags": ["x", "y"], "n": 1.5, "answer": "z"}]
    prompt = (
        "{{ ticket_text.strip() }}|{% for t in tags %}{{ loop.index }}{{ t }}{% endfor %}|"
        "{{ tags | map('upper') | join(',') }}|{{ '%.2f' | format(n) }}|{{ '-' * 3 }}|"
        "{{ tags | tojson }}|{% for k, v in {'a': 1}.items() %}{{ k }}{{ v }}{% endfor %}|"
        "{% if note %}{{ note }}{% endif %}{{ note | default('none') }}"
    )
    first, _ = simplebench.items([*rows, rows[0] | {"note": "hi"}], prompt=prompt)
    assert first["prompt"] == 'a b|1x2y|X,Y|1.50|---|["x", "y"]|a1|none'


@pytest.mark.parametrize("leak", ["{{ category }}", "{{ row }}", "{{ row['cate' ~ 'gory'] }}"])
def test_a_template_that_shows_the_answer_is_warned_of(run, leak):
    assert "expected column 'category'" in run(prompt=leak)[0].info.warnings[0]


def test_a_column_that_is_always_empty_is_warned_of(run):
    [done] = run(suite=pd.DataFrame(ROWS).assign(text=""))
    assert "uses 'text', which is empty in every row" in done.info.warnings[-1]


def test_items_prints_a_pack_that_pairs_with_the_table(run, tickets):
    printed = command("items", "--suite", tickets, "--expected", "category", "--prompt", PROMPT)
    assert json.loads(printed.stdout.splitlines()[1])["prompt"] == "Label: The app crashes"
    Path("pack.jsonl").write_text(printed.stdout)
    assert run(suite="pack.jsonl", expected=None, prompt=None)[0].score == 1
    assert run(suite="pack.jsonl", expected=None)[0].items.keys() == run()[0].items.keys()


def test_a_suite_file_holds_the_prompts_and_the_columns(run):
    Path("short.txt").write_text(PROMPT)
    suite = "prompt: [short.txt, 'Or {{ text }}']\nexpected: category\nparts: [{include: %s}]"
    Path("suite.yaml").write_text(suite % "tickets.csv")
    first, second = run(suite="suite.yaml", prompt=None, expected=None)
    assert (first.score, prompts(second)[1]) == (1, "Or The app crashes")
    Path("inner").mkdir()
    Path("inner/suite.yaml").write_text("prompt: ../short.txt\nparts: [{include: ../tickets.csv}]")
    with pytest.raises(SimplebenchError, match="nor a file in this folder"):
        run(suite="inner/suite.yaml", prompt=None)


@pytest.mark.parametrize("suite", ["tickets.csv", ROWS, pd.DataFrame(ROWS)], ids=type)
def test_a_run_is_resumed_used_as_a_baseline_and_regraded(run, suite):
    run.script = lambda asked: Fault(500) if "crash" in asked.prompt else "billing"
    [broken] = run(suite=suite, retries=0)
    run.script = labeller
    [done] = simplebench.resume(broken, no_report=True, progress="none")
    assert (broken.status, done.status, done.score) == ("incomplete", "complete", 1)
    for items in (None, suite):
        [gated] = run(baseline=done.folder, suite=items, prompt=None, expected=None)
        assert (gated.comparison.pairs, prompts(gated)) == (3, prompts(done))
    quiet = {"no_report": True, "progress": "none"}
    corrected = pd.DataFrame([ROWS[0] | {"category": "technical"}, *ROWS[1:]])
    assert simplebench.regrade(done, suite=corrected, **quiet).summary.counts["fail"] == 1
    with pytest.raises(SimplebenchError, match="another 'prompt'"):
        simplebench.regrade(done, suite=corrected.assign(text="new"), **quiet)


def test_rows_in_memory_leave_nothing_without_an_artifact(run):
    frame = pd.DataFrame({"text": ["a", "b"], "n": [1, None], "category": ["billing", "x"]})
    [done] = run(suite=frame, prompt="{{ text }}{{ n }}", no_artifact=True)
    assert (prompts(done), done.info.suites) == (["a1", "b"], ["rows"])
    assert not Path("results").exists()
