"""What users stored in format 1 opens, whole, in every release. Never edit these fixtures."""

import json
import shutil
from pathlib import Path

import pytest

from simplebench import load
from simplebench.config.file import load_config
from simplebench.config.options import RunOptions
from simplebench.config.targets import resolve_targets
from simplebench.suites.resolve import open_suite
from tests.support.command import only_folder, saved, simplebench
from tests.support.servers import serve

OUTCOMES = ["pass", "fail", "truncated", "pass", "pass", "pass", "fail"]


@pytest.fixture(autouse=True)
def stored(workplace):
    shutil.copytree(Path(__file__).parent / "fixtures" / "format-1", workplace, dirs_exist_ok=True)


def holds(opened, written):
    """Whether every stored value is still there. A later release may add more."""
    if isinstance(written, dict):
        return all(key in opened and holds(opened[key], written[key]) for key in written)
    if isinstance(written, list):
        return len(opened) == len(written) and all(map(holds, opened, written))
    return opened == written


def test_the_artifact_opens_whole_and_makes_a_report():
    (run,) = load("finished")
    opened = {
        "schema_version": 1,
        "run": run.info.model_dump(mode="json"),
        "summary": run.summary.model_dump(mode="json"),
        "items": {key: item.as_data() for key, item in run.items.items()},
        "results": [result.model_dump(mode="json") for result in run.results],
    }
    assert holds(opened, saved("finished"))
    assert [result.outcome for result in run.results] == OUTCOMES
    assert simplebench("report", "finished").returncode == 0


def test_the_artifact_can_be_graded_again():
    simplebench("regrade", "finished", "--out", "results", "--no-report")
    results = saved(only_folder())["results"]
    assert [one["outcome"] for one in results] == OUTCOMES, [one["reason"] for one in results]


def test_the_journal_opens_and_resumes():
    lines = map(json.loads, Path("interrupted/journal.jsonl").read_text().splitlines())
    written = [line["result"] for line in lines if "result" in line]
    with serve("ollama") as server:
        done = simplebench("resume", "interrupted", "--base-url", server.base_url, "--no-report")
    assert (done.returncode, len(written), len(server.requests)) == (0, 3, 4)
    assert holds(saved("interrupted")["results"][:3], written)


def test_the_pack_gives_the_same_items():
    hashes = [item.content_hash() for item in open_suite("pack.yaml").items]
    assert hashes == list(saved("finished")["items"])


def test_the_config_gives_the_same_models():
    named = RunOptions.parse({"model": ["small", "hosted", "aws"]})
    small, hosted, aws = (target.spec for target in resolve_targets(named, load_config(None)))
    assert holds(small.settings.model_dump(mode="json"), saved("finished")["run"]["settings"])
    assert (hosted.api_key_env, hosted.headers) == ("TEAM_KEY", {"X-Team": "search"})
    assert (hosted.settings.thinking, hosted.settings.concurrency) == ("low", 8)
    assert (aws.region, aws.profile) == ("eu-west-1", "bench")


def test_histories_and_reports_leave_the_first_token_out_of_the_saved_speed():
    # The saved median is 100. Most replies have three tokens, of which two took the 30 ms.
    history = json.loads(simplebench("history", "finished", "--format", "json").stdout)
    assert history["lines"][0]["points"][0]["tokens_per_second"] == pytest.approx(2 / 0.030)
    assert "| Tokens/s | 66.7 |" in simplebench("report", "finished", "--format", "md").stdout
    assert load("finished")[0].summary.speed.tokens_per_second.median == 100
