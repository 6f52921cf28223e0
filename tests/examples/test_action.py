"""The GitHub action. Most tests call its steps in process; one plays `action.yml` itself."""

import os
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import yaml

from simplebench.cli.action import __main__ as steps
from simplebench.cli.action import baselines, gate, summary
from simplebench.sandbox.container import DEFAULT_IMAGE
from tests.examples.actions import ACTION, OUR_ACTION, TOKEN, Actions
from tests.support import needs
from tests.support.command import doubler, doubling_pack, simplebench
from tests.support.servers import Fault, serve

pytestmark = pytest.mark.usefixtures("workplace")

EXAMPLES = [needs.ROOT / "examples" / f"{name}-gate.yml" for name in ("nightly", "pull-request")]
RIGHT, WRONG = doubler(), doubler(lambda number: False)
KEY = "dummy-key-0123456789"


def only_b_is_wrong(asked):
    return (WRONG if asked.model == "b" else RIGHT)(asked)


@pytest.fixture
def server():
    with serve("openai", RIGHT, models=["a", "b"]) as server:
        yield server


def git(*arguments):
    command = ["git", "-C", "owner/repo", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def commits():
    return git("log", "--all", "--format=%s").splitlines()


def outcomes(folder):
    root = ElementTree.parse(folder / "junit.xml").getroot()
    found = [
        (suite.get("name"), case.get("name"), case[0].tag)
        for suite in root
        for case in suite.iter("testcase")
        if case[0].tag in ("failure", "error")
    ]
    assert len(found) == int(root.get("failures")) + int(root.get("errors"))
    return found


@pytest.fixture
def job(server, workplace, monkeypatch):
    """Returns a function that runs the action's three steps, with `run` in this process."""
    subprocess.run([needs.program("git"), "init", "--quiet", "--bare", "owner/repo"], check=True)
    doubling_pack(8)

    def run_in_process(arguments):
        done = simplebench("run", *arguments, "--no-report")
        return done.returncode, done.stdout, done.stderr.partition("Error: ")[2].strip()

    monkeypatch.setattr(gate, "_run", run_in_process)
    monkeypatch.setattr(steps, "render_report", lambda runs, format: "")

    def job(event="schedule", ref="refs/heads/main", options="", **given):
        work = Path(tempfile.mkdtemp(dir=workplace))
        inputs = {
            name.replace("-", "_"): one.get("default") for name, one in ACTION["inputs"].items()
        }
        inputs |= {"models": "openai/a", "suite": "doubles.jsonl", "token": TOKEN}
        inputs |= {"sandbox": "subprocess"} | given
        inputs["options"] = f"--base-url {server.base_url} --retries 0 {options}"
        env = {f"INPUT_{name.upper()}": value for name, value in inputs.items()} | {
            "WORK_FOLDER": str(work),
            "DEFAULT_BRANCH": "main",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_REF": ref,
            "GITHUB_RUN_ID": "7",
            "GITHUB_SERVER_URL": workplace.as_uri(),
            "GITHUB_REPOSITORY": "owner/repo",
            "GITHUB_STEP_SUMMARY": str(work / "summary"),
        }
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        status = max(steps.main("fetch") or steps.main("gate"), steps.main("save"))
        text = (work / "summary").read_text()
        return SimpleNamespace(
            status=status, summary=text, junit=outcomes(work / "results"), work=work
        )

    return job


def test_only_a_promotion_replaces_a_baseline(job, server):
    first = job(options="--max-drift=0.5 --allow-unpaired --alpha 0.05 --temperature 0")
    assert (first.status, first.junit) == (0, [])
    assert "| openai/a | **new baseline** |" in first.summary
    assert "| openai/a | **passed** |" in job().summary
    server.script = WRONG
    for _ in range(2):
        worse = job()
        assert (worse.status, worse.junit) == (1, [("openai/a", "score", "failure")])
        assert "| openai/a | **failed** |" in worse.summary
    assert len(commits()) == 1

    server.script = doubler(lambda number: number > 0)
    assert job("workflow_dispatch", promote="true").status == 0
    assert len(commits()) == 2
    assert git("ls-tree", "-r", "simplebench-baselines").count("result.json") == 1
    assert "| 87.5% | 87.5% |" in job().summary.partition("against its baseline")[2]


def test_every_night_explains_a_baseline_that_passed_too_few_items(job, server):
    server.script = doubler(lambda number: number < 5)
    nights = [job(), job(), job(), job(options="--max-drift 0.5")]
    assert [night.status for night in nights] == [0, 3, 3, 0]
    first, *later = rows = [night.summary.partition("###")[0] for night in nights]
    assert "too few items for any drop in score to fail the gate" in first
    assert all("no drop could have failed the gate" in row for row in later)
    assert all("run the workflow with 'promote' ticked" in row for row in rows)
    server.script = doubler(lambda number: number < 6)
    for night in (job("workflow_dispatch", promote="true"), job()):
        assert (night.status, "'promote'" in night.summary) == (0, False)


def test_each_model_has_its_own_verdict(job, server):
    job(models="openai/b")
    server.script = only_b_is_wrong
    night = job(models="openai/b,\nopenai/missing openai/a")
    assert night.status == 3
    assert [case[::2] for case in night.junit] == [
        ("openai/b", "failure"),
        ("openai/missing", "error"),
    ]
    for row in ("openai/b | **failed**", "missing | **no verdict**", "a | **new baseline**"):
        assert row in night.summary
    assert len(commits()) == 2


@pytest.mark.parametrize(
    ("script", "options", "status"),
    [
        ([Fault(500), RIGHT], "", 3),
        (WRONG, "--fail-under 0.5", 1),
        (RIGHT, "--shard 1/2", 3),
        (RIGHT, "--no-such-flag", 2),
    ],
)
def test_a_flawed_run_is_no_baseline(job, server, script, options, status):
    server.script = script
    night = job(options=options, promote="true")
    assert (night.status, len(night.junit), commits()) == (status, 1, [])


@pytest.mark.parametrize(
    ("event", "ref"),
    [
        ("pull_request", "refs/pull/1/merge"),
        ("pull_request_target", "refs/heads/main"),
        ("push", "refs/heads/feature"),
    ],
)
def test_unmerged_code_sets_no_baseline_and_passes_only_a_real_gate(job, event, ref):
    assert job(event, ref).junit == [("openai/a", "baseline", "error")]
    assert job(event, ref, "--fail-under 0.5").status == 0
    assert job(event, ref, promote="true").status == 2
    assert commits() == []


def test_a_pull_request_is_asked_its_own_prompt(job, server):
    Path("prompt.txt").write_text("{{ prompt }}")
    assert job("push", options="--prompt prompt.txt").status == 0
    Path("prompt.txt").write_text("Quickly! {{ prompt }}")
    server.script = lambda asked: (WRONG if "Quickly" in asked.prompt else RIGHT)(asked)
    assert job("pull_request", "refs/pull/1/merge", "--prompt prompt.txt").status == 1


def test_an_unreachable_repository_is_not_a_first_night(job, server):
    Path("owner/repo").rename("moved")
    night = job()
    assert (night.status, night.junit) == (3, [("simplebench", "fetch", "error")])
    assert not server.requests
    assert job(baseline_branch="", options="--fail-under 0.5").status == 0


def test_a_refused_push_fails_the_job_and_names_the_permission(job):
    git("config", "receive.hideRefs", "refs/heads")
    night = job()
    assert (night.status, "contents: write" in night.summary) == (3, True)


def test_a_job_that_saves_later_keeps_the_first_baseline_and_adds_its_own(job):
    new = job().work / "new"
    (late,) = new.rglob("result.json")
    late.write_text("late")
    (new / "other").mkdir()
    (new / "other" / "result.json").write_text("other")
    baselines.save("simplebench-baselines", Path("clone"), new, replace=False)
    assert git("diff", "--name-only", "simplebench-baselines~", "simplebench-baselines") == (
        "other/result.json\n"
    )


@pytest.mark.parametrize(
    ("inputs", "named"),
    [
        ({"models": " "}, "'models' is empty"),
        ({"options": "--tag 'open"}, "'options' cannot be read"),
        ({"options": "--out=here"}, "cannot run with --out"),
        ({"options": "--baseline here"}, "baseline-branch"),
        ({"promote": "yes"}, "true or false"),
    ],
)
def test_a_bad_input_is_named_before_any_request(job, server, inputs, named):
    night = job(**inputs)
    assert (night.status, named in night.summary, server.requests) == (2, True, [])


def test_a_long_summary_keeps_the_verdicts(job, monkeypatch):
    monkeypatch.setattr(summary, "_LIMIT", 300)
    text = job().summary
    assert ("**new baseline**" in text, "left out for length" in text) == (True, True)


def test_inputs_reach_a_shell_only_as_variables_and_the_gate_gets_no_token():
    shells = [step for step in ACTION["runs"]["steps"] if "run" in step]
    assert not [step for step in shells if "${{" in step["run"] or step["shell"] != "bash"]
    with_token = [step["name"] for step in shells if "token" in str(step["env"])]
    assert with_token == ["Fetch the baselines", "Save new baselines"]
    assert f"docker pull --quiet {DEFAULT_IMAGE} " in shells[0]["run"]


def test_actionlint_accepts_the_examples_and_the_actions_steps(workplace):
    """It checks an action's inputs where they are used, but its steps only in a workflow."""
    subprocess.run([needs.program("git"), "init", "--quiet"], check=True)
    (folder := Path(".github/workflows")).mkdir(parents=True)
    Path("action.yml").write_text((needs.ROOT / "action.yml").read_text())
    for example in EXAMPLES:
        (folder / example.name).write_text(example.read_text().replace(OUR_ACTION, "./"))
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    as_workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    (folder / "steps.yml").write_text(yaml.safe_dump(as_workflow))
    linted = subprocess.run([needs.program("actionlint")], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout


def test_the_guide_shows_the_example_as_it_is():
    assert EXAMPLES[0].read_text() in (needs.ROOT / "docs" / "ci.md").read_text()


def played(example, server, workplace, **inputs):
    for program in ("bash", "git"):
        needs.program(program)
    actions = Actions(example, workplace)
    actions.secrets["OPENAI_API_KEY"] = server.key = KEY
    given = actions.workflow["jobs"]["gate"]["steps"][-1]["with"]
    given |= inputs | {"options": f"{given.get('options', '')} --base-url {server.base_url}"}
    given["sandbox"] = "subprocess"
    return actions


@pytest.mark.slow
def test_the_nightly_example_over_three_nights(server, workplace):
    pack = doubling_pack(8).resolve()
    actions = played(EXAMPLES[0], server, workplace, models="openai/a openai/b", suite=str(pack))
    first = actions.night()
    assert (first.failed, first.summary.count("**new baseline**")) == ({}, 2), first.log
    assert f"--constraint {needs.ROOT}/constraints.txt {needs.ROOT}\n" in first.log

    server.script = only_b_is_wrong
    worse = actions.night()
    assert worse.failed == {"Run the gate": 1}
    assert outcomes(worse.artifact) == [("openai/b", "score", "failure")]
    assert "::error::openai/b: failed." in worse.log
    assert len(list(worse.artifact.rglob("report.html"))) == 3

    server.key = "another"  # the server's refusal quotes the key that it got
    refused = actions.night(promote=True)
    assert (list(refused.failed), len(commits())) == (["Run the gate"], 1)
    assert "Incorrect API key" in refused.summary

    texts = [git("log", "--all", "--patch")]
    for night in (first, worse, refused):
        files = [file for file in night.artifact.rglob("*") if file.is_file()]
        texts += [night.log, night.summary, *(file.read_text() for file in files)]
    assert not [text for text in texts if KEY in text or TOKEN in text]


@pytest.mark.slow
def test_the_pull_request_example_runs_on_the_tickets(server, workplace):
    server.models, server.script = ["gpt-4.1-mini"], '{"category": "billing"}'
    actions = played(EXAMPLES[1], server, workplace)
    actions.event, actions.checkout = "pull_request", needs.ROOT / "examples" / "tickets"
    night = actions.night()
    assert night.failed == {"Run the gate": 1}, night.log
    assert outcomes(night.artifact) == [("openai/gpt-4.1-mini", "--fail-under", "failure")]
