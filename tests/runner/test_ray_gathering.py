"""What the driver makes of events that a small real cluster does not produce on demand."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from simplebench.errors import IncompleteError
from simplebench.records.results import Result
from simplebench.records.runs import Environment, Machine, RunInfo, ServerInfo
from simplebench.records.settings import Settings
from simplebench.runner.events import Observer
from simplebench.runner.plan import Plan
from simplebench.runner.ray_engine.gathering import Gathering
from simplebench.runner.ray_engine.inbox import Answered, Began, Ended
from simplebench.runner.recording import Recording
from simplebench.suites.resolve import open_suite
from tests.support.command import doubling_pack


@pytest.fixture
def plan(tmp_path):
    with Plan([open_suite(str(doubling_pack(2, tmp_path / "doubles.jsonl")))]) as plan:
        yield plan


@pytest.fixture
def gathering(plan):
    names = dict.fromkeys(("id", "model", "label", "provider"), "tiny")
    now, settings = datetime.now(UTC), Settings(concurrency=4)
    run = RunInfo(**names, suites=["doubles"], started_at=now, planned=2, settings=settings)
    with closing(Recording(run, None)) as recording:
        yield Gathering(plan, recording, Observer())


def began(shard, host="a", address="http://127.0.0.1:11434"):
    server = ServerInfo(address=address)
    return Began(shard, Machine(environment=Environment(hostname=host), server=server))


def answered(plan, shard, tool_mode=None):
    planned = plan[shard]
    item = {"suite": planned.suite, "id": planned.item.id, "item_hash": planned.hash}
    result = Result(**item, kind="answer", outcome="pass", reason="Right.", grader_version=1)
    return Answered(shard, result.model_dump_json(), tool_mode)


def test_a_result_that_is_told_twice_counts_once(gathering, plan):
    gathering.hear([began(0), answered(plan, 0), began(0, "b"), answered(plan, 0)])
    saved = gathering.finish()
    assert (saved.summary.counts["pass"], saved.info.status) == (1, "incomplete")


def test_native_and_prompted_tools_are_never_mixed(gathering, plan):
    gathering.hear([began(0), began(1), answered(plan, 0, "native"), answered(plan, 1, "prompt")])
    saved = gathering.finish()
    assert (saved.exit_status, saved.summary.items) == (3, 1)
    assert "--tool-mode prompt" in saved.info.stop_reason


@pytest.mark.parametrize(
    ("events", "crowded"),
    [
        ([began(0), began(1)], True),
        ([began(0), Ended(0), began(1)], False),
        ([began(0), began(1, "b")], False),
        ([began(0, "a", "http://gpu:8000/v1"), began(1, "b", "http://gpu:8000/v1")], True),
    ],
)
def test_shards_that_share_a_server_are_warned_of(gathering, events, crowded):
    gathering.hear(events)
    assert ("up to 8 requests" in " ".join(gathering.finish().info.warnings)) == crowded


def test_a_run_is_refused_only_if_no_shard_could_begin(gathering, plan):
    refusal = IncompleteError("The key is wrong.")
    gathering.hear([Ended(0, str(refusal), refusal)])
    assert gathering.refusal() is refusal
    gathering.hear([began(1), answered(plan, 1), Ended(1)])
    assert gathering.refusal() is None
    assert gathering.finish().info.stop_reason == "The key is wrong."
