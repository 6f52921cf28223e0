"""`--vary` and several `--prompt`s: the grid, its labels, and which choice matters."""

import json
import re
import shlex
from pathlib import Path

import pytest

import simplebench as api
from tests.support.command import doubling_pack, number_in, simplebench
from tests.support.servers import Fault, Say, serve

pytestmark = pytest.mark.usefixtures("workplace")
QUIET = ("--no-report", "--progress", "none")


def hot_is_wrong(asked):
    """Right at temperature 0. At 1, wrong on every second item and seven times as long."""
    number, hot = number_in(asked), asked.body["options"].get("temperature") == 1
    answer = 2 * number + (hot and number % 2)
    return Say(f"ANSWER: {answer}", output_tokens=70 if hot else 10)


def run(server, *flags, items=4):
    pack = doubling_pack(items)
    return simplebench("run", "--base-url", server.base_url, "--suite", pack, *flags, *QUIET)


def test_models_and_settings_multiply_and_each_request_carries_its_values():
    Path("strict.txt").write_text("Be strict.")
    grid = ("--vary", "system=strict.txt,none", "--vary", 'stop=["a","b"],["c"]')
    with serve("ollama", hot_is_wrong, models=["a", "b"]) as server:
        done = run(server, "--model", "a", "--model", "b", *grid, "--format", "json", items=1)
    runs = json.loads(done.stdout)["runs"]
    assert [one["label"] for one in runs[:3]] == [
        'ollama/a, system strict.txt, stop ["a", "b"]',
        'ollama/a, system strict.txt, stop ["c"]',
        'ollama/a, system default, stop ["a", "b"]',
    ]
    sent = [
        (one.model, one.messages[0].role, one.body["options"]["stop"]) for one in server.requests
    ]
    assert sent == [
        (model, role, stop)
        for model in "ab"
        for role in ("system", "user")
        for stop in (["a", "b"], ["c"])
    ]


def test_the_summary_says_which_choice_matters_and_what_it_costs():
    with serve("ollama", hot_is_wrong, models=["a", "b"]) as server:
        done = run(server, "--model", "a", "--model", "b", "--vary", "temperature=0,1", items=20)
    text = " ".join(done.stdout.split())
    assert "The temperature setting matters: temperature 0 scores 50.0 points more" in text
    assert "An answer with temperature 1 takes 7.0 times the tokens" in text
    assert "The model makes no clear difference" in text
    assert text.index("temperature setting matters") < text.index("The model makes no")
    for ending in ("html", "md"):
        page = api.report("results", f"all.{ending}").read_text("utf-8")
        assert "temperature 0 scores 50.0 points more" in page


def test_a_run_that_broke_off_does_not_tilt_the_average_of_its_value():
    def script(asked):
        hot = asked.body["options"]["temperature"] == 1
        if asked.model == "weak":
            return Fault(401, "No") if hot else "ANSWER: -1"
        return f"ANSWER: {2 * number_in(asked)}"

    with serve("ollama", script, models=["weak", "strong"]) as server:
        grid = ("--vary", "temperature=0,1", "--format", "json")
        done = run(server, "--model", "weak", "--model", "strong", *grid, items=10)
    choices = {one["name"]: one for one in json.loads(done.stdout)["ranking"]["choices"]}
    assert [one["score"] for one in choices["temperature"]["alternatives"]] == [1, 1]


def test_a_dry_run_shows_the_grid():
    done = simplebench("run", "a", "--vary", "thinking=on,off", "--vary", "top_k=1,2", "--dry-run")
    assert (
        "The grid has 4 runs: model (ollama/a) x thinking (on, off) x top_k (1, 2)." in done.stdout
    )
    assert "nothing is billed" in done.stdout


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ("thinkng=on,off", "Did you mean 'thinking'"),
        ("thinking=on,maybe", "--vary thinking cannot be 'maybe'"),
        ("temperature", "KEY=A,B"),
        ("temperature=0,,1", "KEY=A,B"),
        ("temperature=0,0.0", "given twice"),
        ("seed=1,2", "option.seed"),
        ("model=a,b", "--model"),
        ("api_key=a,b", "looks like a credential"),
        ("system=gone.txt,none", "Cannot read gone.txt"),
    ],
)
def test_a_bad_grid_is_refused_before_any_request(vary, words):
    with serve("ollama") as server:
        done = simplebench("run", *server.args, "--vary", vary)
    assert (done.returncode, words in done.stderr, server.requests) == (2, True, [])


def test_variants_duel_gate_and_resume():
    with serve("ollama", hot_is_wrong, models=["a"]) as server:
        shared = {"base_url": server.base_url, "suite": doubling_pack(60), "no_report": True}
        duel = api.duel("a", vary={"temperature": [0, 1]}, out="duels", **shared)
        assert duel.winner == "ollama/a, temperature 0"
        assert api.run("a", items=20, **shared).exit_status == 0
        gated = api.run("a", vary="temperature=0,1", baseline="results", **shared)
        assert [run.comparison.verdict == "worse" for run in gated] == [False, True]


def test_a_named_model_in_a_grid_resumes_with_its_own_settings():
    down = [True]

    def script(asked):
        return Fault(500, "Down") if down[0] and number_in(asked) else hot_is_wrong(asked)

    with serve("ollama", script, models=["a"]) as server:
        config = f'[models.mine]\nmodel = "ollama/a"\nbase_url = "{server.base_url}"\n'
        Path("simplebench.toml").write_text(config)
        runs = api.run("mine", suite=doubling_pack(2), vary="temperature=0,1", retries=0)
        down[0] = False
        resumed = api.resume(runs[1])[-1]
    assert (resumed.info.label, resumed.score) == ("mine, temperature 1", 0.5)


def test_runs_of_separate_commands_are_named_by_the_setting_that_differs():
    with serve("ollama", hot_is_wrong, models=["a"]) as server:
        shared = {"base_url": server.base_url, "suite": doubling_pack(2), "no_report": True}
        comparison = api.compare(*(api.run("a", temperature=value, **shared) for value in (0, 1)))
    names = comparison.base.name, comparison.new.name
    assert names == ("ollama/a, temperature 0", "ollama/a, temperature 1")


def test_each_variant_goes_through_a_sequence():
    Path("two.yaml").write_text("steps:\n- name: first\n- name: second\n  seed: 1\n")
    with serve("ollama", hot_is_wrong, models=["a"]) as server:
        options = {"base_url": server.base_url, "suite": doubling_pack(2), "no_report": True}
        runs = api.run("a", sequence="two.yaml", vary="temperature=0,1", **options)
    assert [(run.info.label, run.score) for run in runs] == [
        *[("ollama/a, temperature 0", 1)] * 2,
        *[("ollama/a, temperature 1", 0.5)] * 2,
    ]


def test_no_format_calls_a_value_best_in_an_exact_tie():
    with serve("ollama", hot_is_wrong, models=["a"]) as server:
        done = run(server, "--model", "a", "--vary", "temperature=0,0.5,1")
    pages = [api.report("results", f"all.{ending}").read_text("utf-8") for ending in ("html", "md")]
    for text in (done.stdout, *pages):
        words = " ".join(re.sub(r"<[^>]*>|\|", " ", text).split())
        assert "temperature 0 and ollama/a, temperature 0.5 tie at 100.0% on 4 items." in words
        assert words.count("100% tied") == 2 and "% best" not in words


def test_a_grid_gives_the_command_that_shows_every_runs_tables():
    Path("rows.csv").write_text("prompt,label\n" + "One,bug\nTwo,bill\nThree,bug\nFour,bill\n")
    with serve("ollama", "bug") as server:
        flags = ("--suite", "rows.csv", "--expected", "label", "--vary", "temperature=0,1")
        done = simplebench("run", *server.args, *flags, "--out", "my runs", *QUIET)
    assert done.stdout.count("Rows are the expected labels") == 1
    command = re.search(r"every run's: simplebench (.*)", done.stdout)[1]
    assert simplebench(*shlex.split(command)).returncode == 0
    assert Path("report.html").read_text("utf-8").count('<table class="confusion">') == 2
