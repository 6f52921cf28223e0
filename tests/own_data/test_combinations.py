"""Templates, grids, judges and functions, used together."""

import json
from pathlib import Path

import pytest

from tests.support.command import simplebench
from tests.support.servers import serve

pytestmark = pytest.mark.usefixtures("workplace")

MODELS = ("--model", "a", "--model", "b")
ROWS = ("--suite", "rows.csv", "--prompt", "Answer: {{ text }}")


@pytest.fixture
def ollama():
    def reply(asked):
        return "VERDICT: PASS" if asked.model == "judge" else "billing"

    with serve("ollama", reply, models=["a", "b", "judge"]) as server:
        yield server


@pytest.mark.parametrize("command", ["run", "duel", "pick"])
def test_what_a_function_prints_stays_out_of_json(command):
    Path("rows.csv").write_text("text,label\nRefund me,billing\n")
    function = "def {}(messages):\n    print('called')\n    return 'billing'\n"
    Path("app.py").write_text("print('loaded')\n" + function.format("a") + function.format("b"))
    models = ["python/app.py:a", "python/app.py:b"][: 1 if command == "run" else 2]
    done = simplebench(
        command, *models, *ROWS, "--expected", "label", "--format", "json", "--no-report"
    )
    assert json.loads(done.stdout)
    assert "loaded" in done.stderr and "called" in done.stderr


def test_a_grid_is_not_resumed_with_an_edited_prompt(ollama):
    Path("rows.csv").write_text("text,label\nRefund me,billing\n")
    Path("short.txt").write_text("Label: {{ text }}")
    rows = ("--suite", "rows.csv", "--prompt", "short.txt", "--expected", "label")
    simplebench("run", *MODELS, *rows, "--minutes", 0.000001, "--no-report")
    [ledger] = Path("results").glob("*.runs.json")
    Path("short.txt").write_text("Another: {{ text }}")
    refused = simplebench("resume", ledger, "--no-report")
    assert refused.returncode == 2 and "has changed" in refused.stderr
    Path("short.txt").write_text("Label: {{ text }}")
    assert simplebench("resume", ledger, "--no-report").returncode == 0


def test_ungraded_runs_show_no_empty_scores(ollama):
    Path("rows.csv").write_text("text\nRefund me\n")
    done = simplebench("run", *MODELS, *ROWS)
    [page] = Path("results").glob("*.html")
    assert "Tokens/answer" in done.stdout and "Score" not in done.stdout
    assert "of 0 items" not in done.stdout and "--expected" not in done.stderr
    assert "Ungraded runs" in page.read_text("utf-8")
    assert "one seed" not in page.read_text("utf-8")


def test_a_judge_is_named_in_a_dry_run_and_marked_in_the_history(ollama):
    Path("rows.csv").write_text("text,rubric\nRefund me,It is polite.\n")
    estimate = simplebench("run", *MODELS, *ROWS, "--judge", "judge", "--dry-run").stdout
    assert "ollama/judge, as the judge of ollama/a: 1 item," in estimate
    assert estimate.count("billed") == 1
    simplebench("run", "a", *ROWS, "--judge", "judge", "--no-report")
    assert "judged" in simplebench("history").stdout
