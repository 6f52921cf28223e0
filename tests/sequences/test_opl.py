"""The flags, config and saved results of opl-simplebench."""

import json
from pathlib import Path

import pytest

import simplebench
from simplebench import SimplebenchError
from simplebench.config.file import load_config
from simplebench.config.options import RunOptions
from simplebench.config.sequence_catalog import find_sequence
from tests.support import command
from tests.support.servers import serve

pytestmark = pytest.mark.usefixtures("workplace")


def config(*sequences, **block):
    listed = {"sequences": list(sequences)} if sequences else {}
    data = {"_comment": "x", "runSequence": {"enabled": True, **listed, **block}}
    Path("opl-simplebench.json").write_text(json.dumps(data))
    return Path("opl-simplebench.json")


def named(name, *iterations, **own):
    return {"name": name, "iterations": list(iterations), **own}


def find(name, path):
    return find_sequence(name, load_config(path))


def test_the_switches_stand_for_suites_and_thinking():
    parse = RunOptions.parse
    assert parse({"3ptest": True, "coding_lite": True}).suite == ["baseline", "coding-lite"]
    everything = parse({"test_all": True, "coding_lite": True, "thinking_max": True})
    assert sorted(everything.suite) == ["baseline", "coding-lite", "research"]
    assert (everything.test_all, everything.thinking) == (True, "max")
    assert parse({"coding_lite": False}).given() == {}
    with pytest.raises(SimplebenchError, match="sets thinking"):
        parse({"thinking_max": True, "thinking": "low"})


def test_a_bare_sequence_flag_runs_the_only_one_and_the_outer_tag_is_ignored():
    path = config(named("morning", "--3ptest --items 1 --tag=first", "--items=1 --clear-cache"))
    with serve("ollama") as server:
        options = ["--sequence", "--config", path, "--tag=outer", "--no-report"]
        done = command.simplebench("run", server.name, *options)
    assert done.returncode == 0, done.stderr
    runs = [(run.info.sequence.name, run.info.tag) for run in simplebench.load("results")]
    assert runs == [("morning", "first"), ("morning", None)]
    assert "2. iteration-2" in done.stdout


def test_clear_cache_says_so():
    done = command.simplebench("run", "--clear-cache")
    assert (done.returncode, "no cache" in done.stdout) == (0, True)


def test_a_sequence_overrides_the_block_and_a_users_warmup_wins():
    flags = "other --coding-lite --thinking-max --no-artifact --research-live"
    own = named("warmup", flags, pauseMs=0, llamaMetrics=False)
    path = config(own, named("b", "--test-all"), pauseMs=2000, llamaMetrics=True)
    warmup, other = find("warmup", path), find("b", path)
    assert (warmup.curve, warmup.pause, warmup.defaults.llama_server) == (None, 0, False)
    assert (other.pause, other.defaults.llama_server, other.defaults.llamagputop) == (2, True, True)
    assert warmup.steps[0].options.given() == {
        "model": ["other"],
        "suite": ["coding-lite"],
        "thinking": "max",
        "no_artifact": True,
        "research_live": True,
    }
    assert find("levels", path).curve == "levels"
    listed = command.simplebench("list", "sequences", "--config", path, "--format", "json")
    steps = {one["name"]: one["steps"] for one in json.loads(listed.stdout)["sequences"]}
    assert (steps["warmup"], steps["b"], steps["levels"]) == (1, 1, 10)


def test_the_older_flat_list():
    assert len(find("", config(sequence=["--3ptest", "--coding-lite"])).steps) == 2


@pytest.mark.parametrize(
    ("sequences", "block", "cause"),
    [
        ([named("a", "")], {"enabled": False}, "enabled"),
        ([named("a", "", "--all")], {}, "iteration 2: a step cannot have 'all'"),
        ([named("a", "--sequence")], {}, "cannot have 'sequence'"),
        ([named("a", "--sequence=b")], {}, "cannot have 'sequence'"),
        ([named("a", "--tag=a/b")], {}, "tag cannot be"),
        ([named("a", "--codng-lite")], {}, "Did you mean '--coding-lite'"),
        ([named("a", "--items")], {}, "expected one argument"),
        ([named("a")], {}, "at least 1"),
        ([], {"sequence": []}, "at least 1"),
        ([named("a", ""), named("a", "")], {}, "two sequences"),
        ([named("a", "", pauseMs=-1)], {}, "pauseMs"),
        ([named("a", "")], {"pauseMs": -1}, "pauseMs"),
        ([named("a", ""), named("b", "")], {}, "needs a name: a, b"),
    ],
)
def test_refusals(sequences, block, cause):
    with pytest.raises(SimplebenchError, match=cause):
        find("", config(*sequences, **block))


def test_both_kinds_of_config_hold_the_other_servers():
    values = {
        "llama_server_url": ("llamaServerUrl", "http://127.0.0.1:1/v1"),
        "llamagputop_url": ("llamagputopUrl", "http://127.0.0.1:2"),
        "research_search_provider": ("researchSearchProvider", "searxng"),
        "research_search_url": ("researchSearchUrl", "http://127.0.0.1:3"),
        "research_max_results": ("researchMaxResults", 4),
    }
    Path("a.json").write_text(json.dumps(dict(values.values())))
    Path("a.toml").write_text("\n".join(f"{key} = {value!r}" for key, (_, value) in values.items()))
    for loaded in map(load_config, (Path("a.json"), Path("a.toml"))):
        assert [getattr(loaded, key) for key in values] == [value for _, value in values.values()]
    Path("a.json").write_text('{"llamaServerURL": ""}')
    with pytest.raises(SimplebenchError, match="Did you mean 'llamaServerUrl'"):
        load_config(Path("a.json"))


def saved_result(day):
    metrics = {
        "requestCount": 2,
        "retryCount": 1,
        "wallTimeMs": 800,
        "timeToFirstTokenMs": None,
        "inputTokens": 30,
        "outputTokens": 10,
        "totalTokens": 40,
        "outputTokensPerSecond": 12.5,
        "toolCalls": [],
    }

    def test(kind, passed, **own):
        shared = {"response": "Four.", "score": "STRONG" if passed else "FAIL", "error": None}
        asked = {"id": kind, "kind": kind, "prompt": f"A {kind} task.", "passed": passed}
        return shared | asked | {"metrics": metrics} | own

    calls = metrics | {"toolCalls": [{"name": "weather", "arguments": {"city": "Oslo"}}]}
    coding = {"hiddenPassed": True, "verifiedAfterEdit": True, "turns": 3, "efficiency": "MODERATE"}
    return {
        "schemaVersion": 1,
        "benchmark": {
            "name": "opl-simplebench",
            "suite": "test-all",
            "model": "tiny",
            "provider": "ollama",
            "thinking": {"requested": "default", "effective": "default", "level": None},
            "startedAt": f"2026-03-0{day}T10:00:00.000Z",
            "finishedAt": f"2026-03-0{day}T10:01:00.000Z",
            "tag": "old",
        },
        "tests": [
            test("reasoning", True, expectedAnswer=["four", "4"], category="sums"),
            test("instructions", False),
            test("tools", True, metrics=calls),
            test("coding", True, coding=coding),
            test("research", False, response=None, error="HTTP 503", research={"sources": 0}),
        ],
        "summary": {"own": 1, "serverStats": {"modelConfig": {"ctx": 8}, "modelStats": {}}},
    }


def test_saved_results_open_as_files_and_in_folders():
    Path("old/bundle").mkdir(parents=True)
    Path("old/single.json").write_text(json.dumps(data := saved_result(1)))
    Path("old/bundle/result.json").write_text(json.dumps(saved_result(2)))
    Path("old/other.json").write_text("{}")
    first, second = simplebench.load("old")
    assert (first.info.id, second.info.id) == ("single", "bundle")
    assert (first.model, first.info.tag, first.score) == ("ollama/tiny", "old", 0.75)
    assert [result.outcome for result in first.results] == ["pass", "fail", "pass", "pass", "error"]
    assert {result.grader_version for result in first.results} == {0}
    assert first.summary.coding.efficiency == 0.7
    assert first.summary.speed.ttft_ms.median is None
    assert first.info.server.probes.config == {"ctx": 8}

    def as_written(result):
        prompt, response = [*(message.content for message in result.messages), None][:2]
        return result.details["imported"] | {"prompt": prompt, "response": response}

    assert first.info.imported | {"tests": list(map(as_written, first.results))} == data
    assert "ollama/tiny" in simplebench.report("old/single.json").read_text(encoding="utf-8")
    history = json.loads(command.simplebench("history", "old", "--format", "json").stdout)
    assert len(history["lines"][0]["points"]) == 2
    for refused in ("regrade", "resume"):
        assert command.simplebench(refused, "old/bundle").returncode == 2
