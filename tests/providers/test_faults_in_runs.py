"""Whole runs against servers that echo the key or never stop refusing."""

import asyncio

import pytest

import simplebench
from simplebench.providers import redact
from simplebench.records.messages import Message, ToolCall
from tests.support.command import doubling_pack
from tests.support.scripted import call
from tests.support.servers import WIRES, Fault, Say, serve

pytestmark = pytest.mark.usefixtures("workplace")
KEY = "sk-live-Ab1Cd2Ef3Gh4Ij5Kl6"


@pytest.fixture(autouse=True)
def no_earlier_secrets(monkeypatch):
    monkeypatch.setattr(redact, "_secrets", set())


def run(server, items, **options):
    options |= {"suite": doubling_pack(items), "no_report": True, "progress": "none"}
    (ran,) = simplebench.run(server.model, base_url=server.base_url, **options)
    return ran


@pytest.mark.parametrize("wire", WIRES)
def test_a_key_echoed_in_a_reply_is_not_saved(wire, workplace):
    redact.remember(KEY)
    halves = [f"Got {KEY[:12]}", f"{KEY[12:]}\n"]
    replies = [
        Say([*halves, "ANSWER: 0"], reasoning=halves, calls=[call("f", **{KEY: [KEY]})]),
        ToolCall(id="a", name="f", arguments=None, raw=f'{{"a": {KEY}'),
        Say(f"Cut off: {KEY[:20]}", finish="length"),
    ]
    with serve(wire, replies) as server:
        ran = run(server, 3, retries=0)
    assert ran.results[0].outcome == "pass"
    assert ran.results[0].messages[-1].content == "Got [redacted]\nANSWER: 0"
    saved = "".join(path.read_text() for path in workplace.rglob("*.json*"))
    assert "[redacted]" in saved and KEY[8:16] not in saved


@pytest.mark.parametrize(
    "key", ["test", "sk-1", "password", "EMPTY", "12345678", "not-needed", "application/json"]
)
def test_a_dummy_key_leaves_replies_alone(key):
    redact.remember(key)
    reply = Message(role="assistant", content=f"{key}, {key[:3]}... at ftp://me:pw@host")
    assert redact.redact_reply(reply, []) == reply


def test_a_value_that_the_prompt_holds_stays_in_the_reply():
    redact.remember("tenant-4711")
    reply = Message(role="assistant", content="tenant-4711")
    assert redact.redact_reply(reply, [Message(role="user", content="Copy tenant-4711")]) == reply
    assert redact.redact_reply(reply, []).content == redact.MARK


@pytest.mark.parametrize("status", [429, 503])
def test_endless_refusals_stop_the_run(status, monkeypatch):
    monkeypatch.setattr("simplebench.engine.pacing.GIVE_UP_AFTER_S", 0.05)
    monkeypatch.setattr("simplebench.engine.pacing.GIVE_UP_PER_TRY_S", 0)
    with serve("openai", Fault(status, retry_after=0.1)) as server:
        ran = run(server, 50, retries=1000)
    assert ran.status == "incomplete" and "kept refusing" in ran.info.stop_reason
    assert "in a row" not in ran.info.stop_reason
    assert len(server.requests) == 2


def test_refusals_during_a_long_reply_do_not_stop_the_run(monkeypatch):
    monkeypatch.setattr("simplebench.engine.pacing.GIVE_UP_AFTER_S", 0)
    monkeypatch.setattr("simplebench.engine.pacing.GIVE_UP_PER_TRY_S", 0)

    async def script(asked):
        while asked.number == 0 and len(server.requests) < 4:
            await asyncio.sleep(0.01)
        return Fault(429, retry_after=0.01) if asked.number in (1, 2) else "ANSWER: 0"

    with serve("openai", script) as server:
        assert run(server, 2, concurrency=2).status == "complete"
