"""The screens that a newcomer meets, and the JUnit file of a command that breaks off."""

import re
import shlex
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer

from simplebench.analysis.summary.tally import assess_run
from simplebench.cli import printing
from simplebench.cli.app import app_for
from simplebench.kinds.registry import built_in_family
from simplebench.records.runs import SuiteSource
from simplebench.suites.resolve import open_suite
from tests.support.artifacts import make_run
from tests.support.command import doubling_pack, only_folder, simplebench
from tests.support.needs import ROOT
from tests.support.servers import serve

pytestmark = pytest.mark.usefixtures("workplace")


def test_the_bare_command_shows_three_jobs_whose_flags_exist():
    done = simplebench()
    lines = re.findall(r"^  simplebench (.*)", done.stdout, re.M)
    assert (done.returncode, done.stdout.count("?"), len(lines)) == (2, 3, 4)
    for name, *arguments in (shlex.split(line, comments=True) for line in lines):
        command = typer.main.get_command(app_for(["--", name])).commands[name]
        command.make_context(name, arguments)


def test_the_starter_suite_has_four_kinds_at_the_lowest_level():
    items = list(open_suite("starter").items)
    assert Counter(item.kind for item in items).keys() == {
        "answer",
        "instruction",
        "tools",
        "coding",
    }
    assert {item.level for item in items} == {1}


def test_make_run_shows_two_answers_no_rating_and_the_next_command():
    recipe = re.search(r"/simplebench (run .*) \$\(ARGS\)", (ROOT / "Makefile").read_text())[1]
    known = next(item for item in open_suite("starter").items if item.kind == "answer")
    world = built_in_family(known.family).world(known)
    right = world.expected

    def reply(asked):
        return f"It is {right}." if world.prompt in asked.prompt else "[red]No\x1b[2J idea."

    with serve("ollama", reply) as server:
        done = simplebench(*recipe.split(), *server.args, "--sandbox", "subprocess")
    assert done.returncode == 0, done.stderr
    screen = " ".join(done.stdout.split())
    assert f"A right answer ({known.id})" in screen
    assert f"Reply It is {right}. Grade" in screen
    assert "Reply [red]No\\x1b[2J idea. Grade" in screen.partition("A wrong answer")[2]
    assert done.stdout.endswith("\n  simplebench pick --all --minutes 20\n")
    for text in (screen, (only_folder() / "report.html").read_text()):
        assert "These are the easiest tasks" in text
        assert not re.search(r"[> ](WEAK|LIMITED) at level", text)


def test_a_run_on_a_starter_baseline_gets_the_same_advice():
    with serve("ollama", "No idea.") as server:
        simplebench("run", *server.args, "--suite", "starter", "--items", 2, "--out", "base")
        again = simplebench("run", *server.args, "--baseline", "base")
    assert "These are the easiest tasks" in " ".join(again.stdout.split())


@pytest.mark.parametrize(
    ("model", "source", "word"),
    [
        ("ollama/any", "starter", None),
        ("ollama/any", "/data/starter.csv", "WEAK"),
        ("ollama/any", "baseline", "WEAK"),
    ],
)
def test_only_a_first_look_goes_without_a_rating(model, source, word):
    sources = [SuiteSource(name=Path(source).stem, source=source, items=30, fingerprint="")]
    run = make_run("f" * 30, model=model, provider=model.partition("/")[0], sources=sources)
    assert (assess_run(run).word, run.summary.recommendation) == (word, "WEAK")


def test_the_next_command_works_where_simplebench_is_not_on_the_path(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "argv", [".venv/bin/simplebench"])
    printing._print_next_command()
    assert capsys.readouterr().out.splitlines()[-1].startswith("  .venv/bin/simplebench pick")


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--baseline", "absent"], 2, "absent does not exist"),
        (["--config", "no.toml"], 2, "no.toml"),
    ],
)
def test_a_command_that_breaks_off_replaces_the_junit_file(flags, status, cause):
    Path("gates.xml").write_text("<testsuites errors='0'/>")
    with serve("ollama") as server:
        gates = ["--suite", doubling_pack(1), "--junit", "gates.xml", "--format", "junit"]
        done = simplebench("run", *server.args, *gates, *flags)
    assert (done.returncode, done.stdout) == (status, Path("gates.xml").read_text())
    assert cause in ElementTree.parse("gates.xml").find(".//error").get("message")
