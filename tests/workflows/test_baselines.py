"""Which run `--baseline` chooses, which items it asks, and when it gives no verdict."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import simplebench
from simplebench.cli.mcp_server.replies import comparison_reply, runs_reply
from tests.engine.test_outcomes import ADD, FIX
from tests.support import command
from tests.support.command import doubler, doubling_pack, write_pack
from tests.support.servers import serve
from tests.workflows.test_gates import run

WRONG = "ANSWER: -1"


@pytest.fixture
def server(workplace):
    with serve("openai", doubler(), models=["a", "b"]) as server:
        yield server


@pytest.fixture
def good(server):
    return run(server, suite=doubling_pack(10))[0]


def gate(server, *options):
    return command.simplebench("run", *server.args, "--no-report", "--retries", 0, *options)


def rewrite(ran, change):
    saved = command.saved(ran.folder)
    change(saved)
    (ran.folder / "result.json").write_text(json.dumps(saved))


def as_format_1(ran):
    def change(saved):
        saved["run"].pop("gate_status", None)
        for source in saved["run"]["sources"]:
            source.pop("drawn_from", None)

    rewrite(ran, change)


def reword(count=10):
    rows = (
        {"id": f"d{n}", "prompt": f"Double {n}, please.", "expected": 2 * n} for n in range(count)
    )
    write_pack("doubles.jsonl", rows)


def test_a_failed_run_never_becomes_the_baseline(server, good):
    server.script = WRONG
    for _ in range(2):
        done = gate(server, "--baseline", "results")
        assert done.returncode == 1
        assert f"Baseline: {good.folder}" in done.stdout
    shutil.rmtree(good.folder)
    refused = gate(server, "--baseline", "results")
    assert (refused.returncode, "did not pass its gate" in refused.stderr) == (2, True)


def test_a_run_that_passed_becomes_the_baseline(server, good):
    (passed,) = run(server, baseline="results")
    assert run(server, baseline="results")[0].comparison.base.id == passed.info.id


def test_the_gates_of_format_1_are_worked_out_again_after_a_move(server, good):
    (passed,) = run(server, baseline="results")
    server.script = doubler(lambda number: number < 1)
    (failed,) = run(server, baseline="results")
    (against_the_failed,) = run(server, baseline=failed.folder)
    for ran in (passed, failed, against_the_failed):
        as_format_1(ran)
    Path("results").rename("moved")
    (tonight,) = run(server, baseline="moved")
    assert (tonight.comparison.base.id, tonight.comparison.exit_status) == (passed.info.id, 1)


def test_no_lesser_run_displaces_the_baseline(server, good):
    Path("simplebench.toml").write_text(f'[models.other]\nmodel = "{server.model}"')
    server.script = WRONG
    run(server, "other", suite="doubles.jsonl")
    run(server, sequence="warmup")
    run(server, suite="doubles.jsonl", fail_under=0.5)
    run(server, suite="doubles.jsonl", items=3)
    reword()
    run(server, suite="doubles.jsonl", items=7)
    Path("results/zz").mkdir()
    Path("results/zz/result.json").write_text("{")
    done = gate(server, "--baseline", "results", "--format", "json")
    (ran,) = json.loads(done.stdout)["runs"]
    assert (done.returncode, ran["baseline"]) == (1, str(good.folder))
    assert "Warning: Skipped as a baseline: results/zz" in done.stderr


def test_another_label_or_a_speed_only_step_is_no_baseline(server):
    Path("simplebench.toml").write_text(f'[models.other]\nmodel = "{server.model}"')
    run(server, "other", suite=doubling_pack(6))
    with pytest.raises(simplebench.SimplebenchError, match="only of other"):
        run(server, baseline="results")
    server.script = WRONG
    steps = run(server, sequence="warmup")
    for place in ("results", steps[0].folder):
        with pytest.raises(simplebench.SimplebenchError, match="measures only speed"):
            run(server, baseline=place)


def test_five_pairs_are_not_judged_in_any_format(server):
    (base,) = run(server, suite=doubling_pack(5), out="base")
    server.script = WRONG
    done = gate(server, "--baseline", "base")
    assert (done.returncode, "Gate not judged" in done.stdout) == (3, True)
    for name in ("gate.txt", "gate.md", "gate.json", "gate.html", "gate.xml"):
        assert command.simplebench("compare", "base", "results", "--out", name).returncode == 0
        text = Path(name).read_text()
        assert ("not judged" in text, "Gate passed" in text) == (True, False)
    assert ElementTree.parse("gate.xml").find(".//skipped") is not None
    assert "Gate not judged" in comparison_reply(json.loads(Path("gate.json").read_text()))
    asked = command.simplebench("compare", base.folder, "results", "--gate", "--out", "gate.xml")
    assert (asked.returncode, ElementTree.parse("gate.xml").getroot().get("errors")) == (3, "1")
    assert run(server, baseline="base", fail_under=0.5).exit_status == 1


def test_a_floor_that_cannot_fail_is_not_judged(server):
    assert run(server, suite=doubling_pack(2), fail_under=0).exit_status == 3
    server.script = WRONG
    by_flag = gate(server, "--sequence", "warmup", "--fail-under", 0.5)
    Path("simplebench.toml").write_text("fail_under = 0.5")
    by_config = gate(server, "--sequence", "warmup")
    assert (by_flag.returncode, by_config.returncode) == (3, 0)
    assert by_flag.stdout.count("Gate not judged") == by_config.stdout.count("Gate not judged") == 1


def test_edited_prompts_are_asked_with_suite_and_pair(server, good):
    assert "has changed" not in gate(server, "--baseline", "results").stderr
    shutil.rmtree(good.folder)
    reword()
    server.script = lambda asked: WRONG if "please" in asked.prompt else doubler()(asked)
    old = gate(server, "--baseline", "results")
    assert (old.returncode, "doubles.jsonl has changed" in old.stderr) == (0, True)
    (new,) = runs = run(server, baseline="results", suite="doubles.jsonl")
    assert (runs.exit_status, new.comparison.prompts_changed) == (1, 10)
    compared = simplebench.compare(simplebench.load("results")[0], new)
    assert "The prompts changed in 10 of them" in compared.sentence
    assert len(compared.to_dataframe()) == 10
    assert command.simplebench("history").stdout.startswith("The latest score fell")


def test_a_row_with_another_answer_does_not_pair(server, good):
    rows = [{"id": f"d{n}", "prompt": f"Double {n}!", "expected": 2 * n or 1} for n in range(10)]
    (new,) = runs = run(server, baseline="results", suite=write_pack("doubles.jsonl", rows))
    assert (new.comparison.pairs, new.comparison.unpaired.missing_from_new) == (9, 1)
    assert runs.exit_status == 3


def test_a_named_suite_is_drawn_as_the_baselines_was(server):
    server.script = WRONG
    (base,) = run(server, suite="arithmetic", seed=3, level=2, items=7)
    (new,) = run(server, baseline="results", suite="arithmetic")
    assert list(new.items) == list(base.items)
    assert (new.info.settings.items, new.info.settings.level) == (7, 2)
    asked = len(server.requests)
    with pytest.raises(simplebench.SimplebenchError, match="has none of these items"):
        run(server, baseline="results", suite=doubling_pack(3))
    assert len(server.requests) == asked


def test_the_mcp_reply_leads_with_a_failed_gate(server, good):
    server.script = WRONG
    output = json.loads(gate(server, "--baseline", "results", "--format", "json").stdout)
    reply = runs_reply(output, [])
    assert reply.startswith("Gate failed: The score is worse")
    assert good.info.id in reply


def test_a_baseline_of_another_grader_is_graded_again_in_memory(server, good):
    def by_an_older_grader(saved):
        for result in saved["results"]:
            result.update(grader_version=result["grader_version"] + 100, outcome="fail")
        del saved["results"][0]["messages"][-1]

    rewrite(good, by_an_older_grader)
    before = (good.folder / "result.json").read_bytes()
    assert run(server, baseline=good.folder, out="same").exit_status == 0
    server.script = WRONG
    done = gate(server, "--baseline", good.folder, "--out", "worse")
    said = " ".join(done.stdout.split())
    assert done.returncode == 1
    assert "graded again in memory: 9 of 9 outcomes changed" in said
    assert "Left out: 1 item whose transcript no longer replays" in said
    compared = simplebench.compare(good.folder, "worse")
    assert (compared.base_score, compared.unpaired.not_replayed) == (1, 1)
    assert len(compared.to_dataframe()) == compared.pairs == 9
    assert (good.folder / "result.json").read_bytes() == before
    shutil.rmtree("same")
    assert command.simplebench("history", ".").stdout.startswith("The latest score fell")


def test_saved_code_is_run_again_to_grade_it(server):
    server.script = lambda asked: "Done." if asked.turn else FIX
    pack = write_pack("code.jsonl", [ADD])
    (base,), (new,) = (run(server, suite=pack, sandbox="subprocess") for _ in range(2))
    rewrite(base, lambda saved: saved["results"][0].update(grader_version=100, outcome="fail"))
    arguments = base.folder, new.folder, "--sandbox", "subprocess", "--format", "json"
    compared = json.loads(command.simplebench("compare", *arguments).stdout)
    assert (compared["base_score"], compared["regraded"]) == (1, {"results": 1, "changed": 1})


def test_a_regraded_run_is_a_baseline_only_if_its_new_grades_pass(server, good):
    server.script = lambda asked: doubler()(asked) + " apples"
    passed = run(server, baseline="results")[0]
    rows = [{"id": f"d{n}", "prompt": f"Double {n}.", "expected": 2 * n} for n in range(10)]
    stricter = write_pack("strict.jsonl", [row | {"match": "text"} for row in rows])
    worse = simplebench.regrade(passed, suite=stricter)
    assert (worse.score, worse.info.gate_status) == (0, None)
    assert f"{worse.folder.name} did not pass" in gate(server, "--baseline", "results").stderr

    server.script = lambda asked: doubler()(asked) + "\nANSWER: unsure"
    failed = run(server, baseline="results")[0]
    assert simplebench.regrade(failed).info.gate_status == "failed"
    looser = write_pack("loose.jsonl", [row | {"match": "contains"} for row in rows])
    better = simplebench.regrade(failed, suite=looser)
    assert f"is {better.folder}" in gate(server, "--baseline", better.folder.parent).stderr


def test_a_report_ranks_runs_whose_prompts_were_edited(server, good):
    reword()
    server.script = WRONG
    other = run(server, "openai/b", suite="doubles.jsonl")[0]
    page = simplebench.report([good, other], "both.md").read_text()
    assert "openai/a is best" in page
    assert "edited between the runs (10)" in page.replace("\\", "")


def test_the_page_that_a_run_writes_has_its_verdict(server, good):
    server.script = WRONG
    ran = command.simplebench("run", *server.args, "--baseline", good.folder, "--out", "gated")
    [page] = Path("gated").glob("*/report.html")
    assert ran.returncode == 1
    assert f"Gate failed</span> The baseline was {good.folder.name}." in page.read_text("utf-8")
