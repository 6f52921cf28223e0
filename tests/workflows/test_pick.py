"""`pick` against scripted models whose ability is known."""

import json
import re
import signal
from pathlib import Path

import pytest

import simplebench as api
from tests.support.command import doubler, doubling_pack, simplebench, started, wait_until
from tests.support.servers import Fault, Say, serve

pytestmark = pytest.mark.usefixtures("workplace")

FAMILIES = """
import simplebench

def make(name):
    def draw(rng, level):
        number = rng.between(1, 10**9)
        return {"prompt": f"{name} at level {level}: repeat {number}.", "expected": number}
    draw.__name__ = name
    return simplebench.family(draw)

quick, slow = make("quick"), make("slow")
"""


def level_of(asked):
    return int(re.search(r"level (\d+)", asked.prompt)[1])


def reaching(**say):
    """A model named `m7` passes every item up to level 7, and none above."""

    def script(asked):
        number = re.search(r"repeat (\d+)", asked.prompt)[1]
        passes = level_of(asked) <= int(re.search(r"\d+", asked.model)[0])
        return Say(f"ANSWER: {number if passes else 0}", **{k: f(asked) for k, f in say.items()})

    return script


def pick(server, **options):
    Path("families.py").write_text(FAMILIES)
    options = {"suite": "families.py", "no_report": True, "progress": "none"} | options
    return api.pick(server.models, base_url=server.base_url, **options)


def test_the_best_wins_on_shared_items_at_the_level_where_they_differ():
    with serve("ollama", reaching(), models=["m2", "m8", "m7", "m4"]) as server:
        picks = pick(server, max_requests=600)
    [best] = picks.picks
    assert (best.label, best.status, picks.resume) == ("ollama/m8", "clear", None)
    assert best.sentence == "For families, use ollama/m8. It is clearly ahead of the rest."
    assert picks.requests == len(server.requests) < 300
    asked = {
        name: [one.prompt for one in server.requests if one.model == name] for name in server.models
    }
    assert all(own == asked["m8"][: len(own)] for own in asked.values())
    assert len(asked["m2"]) < len(asked["m7"])
    assert all(re.search("-L8-", item) for item in best.deciding_items)
    by_label = {candidate.label: candidate for candidate in picks.candidates}
    # Level 9 may never have been asked, and then it cannot be ruled out.
    assert by_label["ollama/m8"].jobs["families"].level_reached.interval in (
        (8, 8),
        (8, 9),
        (8, 10),
    )
    assert by_label["ollama/m8"].jobs["families"].score is None
    for name in server.models:
        levels = [level_of(one) for one in server.requests if one.model == name]
        figures = by_label[f"ollama/{name}"].jobs["families"]
        passes = sum(level <= int(name[1]) for level in levels)
        assert (figures.passed, figures.items) == (passes, len(levels))
    assert by_label["ollama/m7"].left == "It is clearly behind ollama/m8."
    assert [run.status for run in api.load("results")] == ["complete"] * 4


def test_of_equal_models_the_quicker_is_named():
    script = reaching(delay=lambda asked: 0.05 * (asked.model == "slow5"))
    with serve("ollama", script, models=["slow5", "quick5"]) as server:
        [best] = pick(server, max_requests=600, margin=0.3, concurrency=4).picks
    assert (best.label, best.status, best.tied_with) == ("ollama/quick5", "tied", ["ollama/slow5"])
    assert re.search(r"as good as ollama/slow5, answers .+ as fast and takes 2.0 GB", best.sentence)


def test_a_race_that_runs_out_leads_and_a_resume_settles_it_without_repeats():
    with serve("ollama", reaching(), models=["m3", "m6", "m5"]) as server:
        first = pick(server, max_requests=20)
        assert (first.picks[0].status, first.requests, len(server.requests)) == ("leading", 20, 20)
        assert "not settled" in first.picks[0].sentence
        folder = first.candidates[0].folder
        done = simplebench(
            "resume", folder, "--max-requests", 400, "--format", "json", "--no-report"
        )
    second = json.loads(done.stdout)
    assert (second["picks"][0]["model"], second["picks"][0]["status"]) == ("ollama/m6", "clear")
    assert second["requests"] == len({(one.model, one.prompt) for one in server.requests})
    assert len(api.load("results")) == 3


def test_candidates_that_cannot_run_or_are_too_slow_are_set_aside():
    def script(asked):
        if asked.model == "broken9":
            return Fault(401, "No such key")
        return reaching(delay=lambda _: 2.1 * (asked.model == "slow9"))(asked)

    with serve("ollama", script, models=["broken9", "slow9", "m2", "m5"]) as server:
        server.models.append("absent9")
        names, server.models = server.models, server.models[:-1]
        Path("families.py").write_text(FAMILIES)
        options = {"suite": "families.py", "max_latency": "1s", "no_report": True}
        picks = api.pick(names, base_url=server.base_url, max_requests=300, **options)
    assert (picks.picks[0].label, picks.picks[0].status) == ("ollama/m5", "leading")
    assert picks.picks[0].not_settled_with == ["ollama/broken9", "ollama/absent9"]
    left = {one.label.removeprefix("ollama/"): one.left for one in picks.candidates}
    assert "No such key" in left["broken9"] and "absent9" in left["absent9"]
    assert "more than --max-latency 1" in left["slow9"]


@pytest.mark.parametrize(("failing", "status"), [({"m6"}, "leading"), ({"m3", "m6"}, None)])
def test_a_passing_fault_settles_nothing_and_a_resume_does(failing, status):
    def script(asked):
        return Fault(503) if asked.model in failing and asked.number > 4 else reaching()(asked)

    with serve("ollama", script, models=["m3", "m6"]) as server:
        first = pick(server, max_requests=300, retries=0)
        assert (first.picks[0].status, "A fault stopped" in first.stop_reason) == (status, True)
        assert ("A fault stopped ollama/m6" in first.picks[0].sentence) == bool(status)
        server.script = reaching()
        done = simplebench("resume", first.resume, "--format", "json", "--no-report")
    [best] = json.loads(done.stdout)["picks"]
    assert (best["model"], best["status"]) == ("ollama/m6", "clear")


def test_a_rival_that_faults_before_its_first_answer_leaves_the_race_open():
    def script(asked):
        return Fault(503) if asked.model == "m9" else reaching()(asked)

    with serve("ollama", script, models=["m2", "m6", "m9"]) as server:
        first = pick(server, max_requests=300, retries=0)
        assert (first.picks[0].label, first.picks[0].status) == ("ollama/m6", "leading")
        assert "A fault stopped ollama/m9" in first.picks[0].sentence
        with pytest.raises(api.SimplebenchError, match="Leave --engine out"):
            api.resume(first, engine="ray")
        server.script = reaching()
        [best] = api.resume(first, no_report=True, progress="none").picks.picks
    assert (best.label, best.status) == ("ollama/m9", "clear")


@pytest.mark.parametrize(
    "fault",
    [Fault(500, "model requires more system memory (40 GiB)"), Fault(400, "invalid think value")],
)
def test_a_rival_that_cannot_run_here_does_not_keep_the_race_open(fault):
    def script(asked):
        return fault if asked.model == "m9" else reaching()(asked)

    with serve("ollama", script, models=["m2", "m6", "m9"]) as server:
        [best] = pick(server, max_requests=300, retries=0).picks
    assert (best.label, best.status) == ("ollama/m6", "clear")


def test_trials_and_engine_are_never_overridden_in_silence(capsys):
    Path("simplebench.toml").write_text('trials = 3\nengine = "ray"\nshards = 2\n')
    with serve("ollama", reaching(), models=["m2", "m6"]) as server:
        for option in ({"trials": 3}, {"engine": "ray"}):
            with pytest.raises(api.SimplebenchError, match="not of this function"):
                pick(server, **option)
        assert server.requests == []
        pick(server, max_requests=4, progress="plain")
    printed = capsys.readouterr().err
    assert "ignores trials = 3" in printed and "ignores engine = ray" in printed


def test_the_users_own_rows_are_asked_once_each_and_give_a_score():
    def script(asked):
        return doubler(lambda number: asked.model == "a" or number > 0)(asked)

    with serve("ollama", script, models=["a", "b"]) as server:
        picks = pick(server, suite=doubling_pack(12))
    assert (picks.picks[0].label, picks.picks[0].status) == ("ollama/a", "leading")
    assert (picks.requests, picks.stop_reason, picks.resume) == (
        24,
        "Every item has been asked.",
        None,
    )
    assert [one.jobs["doubles"].score for one in picks.candidates] == [1, 11 / 12]


@pytest.mark.slow
def test_a_model_that_never_answers_does_not_use_up_the_others_time():
    script = reaching(delay=lambda asked: 60 * (asked.model == "hangs9"))
    with serve("ollama", script, models=["hangs9", "m2", "m8"]) as server:
        picks = pick(server, minutes=0.15)
    assert picks.candidates[0].left == "It gave no answer within its share of the time."
    assert picks.candidates[2].jobs["families"].items


@pytest.mark.slow
def test_an_interrupt_prints_the_standing_and_how_to_go_on():
    Path("families.py").write_text(FAMILIES)
    script = reaching(delay=lambda asked: 60 * (asked.number == 10))
    with serve("ollama", script, models=["m3", "m6"]) as server:
        flags = ("--base-url", server.base_url, "--suite", "families.py", "--no-report")
        process = started("pick", "--all", *flags)
        wait_until(lambda: len(server.requests) == 11)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
        assert (process.returncode, "is not settled" in " ".join(output.split())) == (130, True), (
            errors
        )
        done = simplebench(*output.rpartition("simplebench ")[2].split(), "--no-report")
    assert "use ollama/m6" in done.stdout


@pytest.mark.slow
def test_the_default_jobs_run_on_the_built_in_families():
    with serve("ollama", "I do not know.", models=["a", "b"]) as server:
        picks = pick(server, suite=None, max_requests=14)
    assert [one.job for one in picks.picks] == ["tools", "coding", "documents"]
    assert all("none of these may be good enough" in one.sentence for one in picks.picks)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["a"], "at least two candidates"),
        (["a", "b", "--for", "codeing"], "Did you mean 'coding'"),
        (["a", "b", "--max-memory", "lots"], "12GB or 800MB"),
        (["a", "b", "--margin", "5"], "--margin"),
        (["a", "b", "--minutes", "0"], "--minutes cannot be 0"),
    ],
)
def test_bad_options_are_refused_before_any_request(flags, words):
    with serve("ollama", models=["a", "b"]) as server:
        done = simplebench("pick", *flags, "--base-url", server.base_url)
    assert (done.returncode, words in done.stderr, server.requests) == (2, True, [])


def test_memory_is_measured_shown_and_can_rule_a_candidate_out():
    with serve("ollama", reaching(), models=["m3", "m6"], gpu_fraction=0.5) as server:
        Path("families.py").write_text(FAMILIES)
        flags = ("--all", "--base-url", server.base_url, "--suite", "families.py")
        shown = " ".join(simplebench("pick", *flags, "--max-requests", 200).stdout.split())
        listed = simplebench("list", "models", "--base-url", server.base_url).stdout
        too_big = simplebench("pick", *flags, "--max-memory", "1500MB", "--format", "json")
    assert "2.0 GB, spills" in shown and "does not fit in the GPU" in shown
    assert "1.0 GB" in listed and "Quant" in listed and "Vision" in listed
    assert {run.info.server.memory_bytes for run in api.load("results")} == {2 * 10**9}
    ruled_out = json.loads(too_big.stdout)
    assert (too_big.returncode, ruled_out["picks"][0]["model"], ruled_out["requests"]) == (
        3,
        None,
        0,
    )
    assert "more than --max-memory 1.5 GB" in ruled_out["candidates"][0]["left"]
    [page] = Path("results").glob("*.html")
    assert "The items that decided it" in page.read_text("utf-8")


def test_the_runs_of_a_race_never_pass_for_suite_scores():
    with serve("ollama", reaching(), models=["m3", "m6"]) as server:
        pick(server, max_requests=40)
        gated = simplebench("run", "m3", "--base-url", server.base_url, "--baseline", "results")
    assert (gated.returncode, "is part of a race" in gated.stderr) == (2, True)
    assert "not the score of a suite" in simplebench("report", "results", "--format", "md").stdout
    history = json.loads(simplebench("history", "--format", "json").stdout)
    assert {point["score"] for line in history["lines"] for point in line["points"]} == {None}


def test_replies_that_ran_out_of_tokens_are_named():
    script = reaching(finish=lambda asked: "length" if asked.model == "m9" else "stop")
    Path("families.py").write_text(FAMILIES)
    with serve("ollama", script, models=["m9", "m5"]) as server:
        flags = ("--base-url", server.base_url, "--suite", "families.py", "--max-requests", 20)
        screen = " ".join(simplebench("pick", "m9", "m5", *flags, "--no-report").stdout.split())
    assert (
        re.findall(r"(\S+) ran out of tokens or looped in (\d+) of \2 ", screen)[0][0]
        == "ollama/m9"
    )
    assert screen.count("ran out of tokens") == 1


@pytest.mark.parametrize("suite", ["doubles.jsonl", "families.py"])
def test_nobody_leads_in_an_exact_tie(suite):
    doubling_pack(10), Path("families.py").write_text(FAMILIES)
    script = reaching() if suite == "families.py" else doubler(lambda number: number % 2)
    with serve("ollama", script, models=["a5", "b5"]) as server:
        flags = ("--base-url", server.base_url, "--suite", suite, "--max-requests", 20)
        done = simplebench("pick", "--model", "a5", "--model", "b5", *flags, "--no-report")
    text = " ".join(done.stdout.split())
    assert re.search(r"ollama/.5 and ollama/.5 are even so far, so nothing is settled", text)
    assert (text.count("GB even"), "leads" in text) == (2, False)
