"""Accuracy by field, confusion matrices and scores by column, on the example's tickets."""

import csv
import json
import random
from pathlib import Path

import pytest

import simplebench
from simplebench.analysis.summary.tally import summarize
from tests.support.artifacts import make_run
from tests.support.command import simplebench as command
from tests.support.servers import Fault, Say, serve

EXAMPLE = Path(__file__).parents[2] / "examples" / "tickets"
TICKETS = list(csv.DictReader((EXAMPLE / "tickets.csv").read_text("utf-8").splitlines()))
# By row number. Rows 1 to 8 are billing, 9 to 16 technical and 17 to 24 account.
WRONG = {1: "Account", 3: "account", 14: "billing", 18: "<b>[red]profile"}


def sorter(asked):
    number, ticket = next((n, t) for n, t in enumerate(TICKETS, 1) if t["text"] in asked.prompt)
    if number > 22:
        return Say("{", finish="length") if number == 23 else Fault(500)
    answer = {"category": WRONG.get(number, ticket["category"]), "priority": ticket["priority"]}
    return f"```json\n{json.dumps(answer)}\n```"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    with serve("ollama", sorter, models=["m"]) as server:
        done = command(
            *("run", "ollama/m", "--base-url", server.base_url, "--out", out, "--retries", 0),
            *("--suite", EXAMPLE / "tickets.csv", "--prompt", EXAMPLE / "careful.txt"),
            *("--expected", "category", "--expected", "priority"),
        )
    return simplebench.load(out)[0], " ".join(done.stdout.split())


def test_the_figures_count_a_truncated_reply_and_not_an_error(finished):
    category, priority = finished[0].summary.fields
    assert (category.accuracy, priority.accuracy) == pytest.approx((18 / 23, 22 / 23))
    assert [(one.label, one.given, one.unknown) for one in category.labels] == [
        ("account", {"account": 5}, 2),
        ("billing", {"account": 2, "billing": 6}, 0),
        ("technical", {"billing": 1, "technical": 7}, 0),
    ]
    assert [one.precision for one in category.labels] == [5 / 7, 6 / 7, 1]
    assert [one.recall for one in category.labels] == [5 / 7, 6 / 8, 7 / 8]
    first = category.mistakes[0]
    assert (first.expected, first.found, first.rows) == ("billing", "account", ["1", "3"])


def test_the_summary_does_not_depend_on_the_order(finished):
    results = finished[0].results
    assert summarize(random.Random(0).sample(results, len(results))) == finished[0].summary


def test_the_terminal_and_the_page_show_them(finished):
    run, screen = finished
    for line in ("billing 2 6 0 0 8 85.7% 75.0%", "category billing account 2 1, 3", "By channel"):
        assert line in screen
    assert "<b>[red]profile" in screen
    page = (run.folder / "report.html").read_text("utf-8")
    assert "Confusion matrix for priority" in page
    assert "<b>[red]" not in page
    assert "technical 87.5%" in " ".join(
        command("report", run.folder, "--by", "category").stdout.split()
    )


def test_frames(finished):
    table = finished[0].to_dataframe
    assert list(table("fields").field) == ["category", "priority"]
    assert table("labels").query("expected == 'billing'").recall.item() == 0.75
    assert table("confusion").groupby("field")["count"].sum().tolist() == [23, 23]
    assert list(table("mistakes").id) == ["1", "3", "14", "18", "23", "23"]
    assert table("columns").query("column == 'channel'")["items"].sum() == 23


def test_by_leaves_out_the_runs_without_the_column(finished, tmp_path):
    (tmp_path / "result.json").write_text(make_run("pf", label="other").model_dump_json())
    by = ("report", tmp_path, finished[0].folder, "--by")
    screen = " ".join(command(*by, "category").stdout.split())
    assert "technical 87.5%" in screen
    assert screen.endswith("Left out: 1 run without the column 'category'.")
    typo = command(*by, "chanel")
    assert (typo.returncode, "Did you mean 'channel'?" in typo.stderr) == (2, True)
