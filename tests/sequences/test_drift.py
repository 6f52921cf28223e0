"""`--logprobs`, `--max-drift` and `--sequence drift`, from the command line."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pytest

import simplebench as api
from tests.support.command import doubling_pack, number_in, only_folder, saved, simplebench
from tests.support.servers import Fault, Say, serve

pytestmark = pytest.mark.usefixtures("workplace")

MODELS = ["full", "q4", "q8"]


def builds(asked):
    """The coarser a build, the less sure it is, and the more replies it words otherwise."""
    number = number_in(asked)
    chance, reworded = {"full": (0.9, 0), "q8": (0.89, 1), "q4": (0.7, 6)}[asked.model]
    word = "<i>so</i>" if number < reworded else "then"
    return Say(f"Well {word} ANSWER: {2 * number}", chance=chance)


def run_drift(server, *flags, models=MODELS):
    named = [flag for model in models for flag in ("--model", f"{server.provider}/{model}")]
    where = ("--base-url", server.base_url, "--suite", doubling_pack(10))
    return simplebench("run", "--sequence", "drift", *named, *where, *flags)


def words(done):
    return " ".join(done.stdout.split())


@pytest.mark.parametrize("wire", ["ollama", "openai", "responses", "llama-server", "litellm"])
def test_logprobs_are_saved_and_kept_short(wire):
    with serve(wire, Say("word " * 200, chance=0.9)) as server:
        done = simplebench("run", *server.args, "--suite", doubling_pack(1), "--logprobs")
    assert done.returncode == 0, done.stderr
    tokens = saved()["results"][0]["attempts"][-1]["logprobs"]
    assert len(tokens) == 64 and tokens[0] == ["word", {"word": -0.1054, "rival": -2.303}]


@pytest.mark.parametrize("wire", ["bedrock", "openrouter", "lmstudio"])
def test_logprobs_are_refused_before_the_first_request(wire):
    with serve(wire) as server:
        done = simplebench("run", *server.args, "--suite", doubling_pack(1), "--logprobs")
    assert (done.returncode, server.requests) == (2, [])
    assert "log-probabilities" in done.stderr


def test_a_server_that_ignores_logprobs_gets_a_warning():
    with serve("openai") as server:
        simplebench("run", *server.args, "--suite", doubling_pack(2), "--logprobs")
    assert "no log-probabilities with 2 of" in saved()["run"]["warnings"][0]


def test_tokens_do_not_spell_out_a_credential(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-dummy-0123456789abcdef")
    with serve("openai", Say([key[:12], key[12:]], chance=0.9)) as server:
        simplebench("run", *server.args, "--suite", doubling_pack(1), "--logprobs")
    assert key[12:] not in json.dumps(saved())


def test_the_sequence_orders_the_models_and_gates_each():
    with serve("ollama", builds, models=MODELS) as server:
        done = run_drift(server, "--max-drift", "0.2")
    assert [asked.model for asked in server.requests[::10]] == ["full", "full", "q4", "q8"]
    assert {asked.body["options"]["temperature"] for asked in server.requests} == {0}
    assert "drift ollama/q8 is closest to ollama/full, then ollama/q4." in words(done)
    assert done.returncode == 1 and words(done).count("Gate failed") == 1
    assert "Gate failed: ollama/q4: 60.0% of the replies changed" in words(done)
    page = api.report("results", out="page.html") and Path("page.html").read_text("utf-8")
    assert "<del>then</del>" in page and "<i>so" not in page

    full, again, coarse, _ = sorted(api.load("results"), key=lambda run: run.info.started_at)
    assert api.compare(full, again, max_drift=0).exit_status == 0
    sides = ("compare", full.folder, coarse.folder, "--rerun", again.folder, "--max-drift", "0.2")
    drift = json.loads(simplebench(*sides, "--format", "json").stdout)["drift"]
    counts = [drift[key] for key in ("pairs", "identical", "answers_changed", "noise", "tokens")]
    assert counts == [10, 4, 0, 0, 28]
    assert drift["top_token_agreement"] == pytest.approx(22 / 28)
    assert drift["kl"] > 0.9 * math.log(0.9 / 0.7) + 0.1 * math.log(0.1 / 0.3)
    for format in ("text", "md", "junit", "html"):
        done = simplebench(*sides, "--format", format)
        assert done.returncode == 1 and "6 of 10 replies changed" in words(done)
        assert "KL divergence (estimate)" in words(done)


def test_the_sequence_resumes_with_its_gate():
    def breaking(asked):
        return Fault(500) if asked.model == "q4" and number_in(asked) == 9 else builds(asked)

    with serve("ollama", breaking, models=MODELS) as server:
        assert run_drift(server, "--retries", "0", "--max-drift", "0.2").returncode == 3
        server.script = builds
        done = simplebench("resume", api.load("results")[0].folder, "--format", "json")
    assert (done.returncode, len(server.requests)) == (1, 41)
    figures = json.loads(done.stdout)["curves"][0]["lines"][0]["figures"]
    assert [model["name"] for model in figures["models"]] == ["ollama/q8", "ollama/q4"]


def test_the_sequence_does_without_logprobs_unless_they_are_asked_for():
    with serve("lmstudio", builds, models=MODELS) as server:
        assert run_drift(server, "--logprobs").returncode == 2
        assert "two or more models" in run_drift(server, models=["full"]).stderr
        assert not server.requests
        done = run_drift(server)
    assert done.returncode == 0 and "order is by the share of changed replies" in words(done)


def test_a_baseline_with_trials_gates_on_drift():
    with serve("ollama", builds, models=MODELS) as server:
        simplebench("run", *server.args, "--suite", doubling_pack(10), "--trials", "2")
        gated = ("run", *server.args, "--baseline", only_folder(), "--max-drift", "0.1")
        assert simplebench(*gated).returncode == 0
        server.script = lambda asked: f"Now, ANSWER: {2 * number_in(asked)}"
        done = simplebench(*gated)
    assert done.returncode == 1 and "100.0% of the replies changed beyond" in words(done)


def test_identical_replies_say_what_they_leave_open():
    with serve("ollama", "ANSWER: 2", models=MODELS) as server:
        done = run_drift(server)
    caution = "No change on 10 items does not rule out that 28% of other replies change. About 73"
    assert words(done).count(caution) == 1


def test_identical_replies_without_grades_say_why_they_have_no_verdict():
    Path("open.csv").write_text("prompt\nWrite a haiku.\n")
    with serve("ollama") as server:
        for out in ("before", "after"):
            simplebench("run", *server.args, "--suite", "open.csv", "--out", out, "--no-report")
    done = simplebench("compare", "before", "after", "--max-drift", "0")
    assert done.returncode == 0
    assert "no score to compare, because replies were not graded." in words(done)


def test_builds_at_the_same_distance_are_not_put_in_order():
    def twins(asked):
        return builds(replace(asked, model=asked.model.removesuffix("-twin")))

    models = [*MODELS, "q8-twin"]
    with serve("ollama", twins, models=models) as server:
        done = words(run_drift(server, models=models))
    assert "ollama/q8 and ollama/q8-twin are equally close to ollama/full, then ollama/q4." in done
    assert "order of ollama/q8 and" not in done
