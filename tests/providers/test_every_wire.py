"""What must hold on every wire format."""

import asyncio
from dataclasses import replace

import pytest

from simplebench.providers import faults, limits
from simplebench.records.messages import Message, Request, ToolCall
from tests.support.scripted import call
from tests.support.servers import STREAM_FAULTS, WIRES, Fault, Say, serve
from tests.support.servers.asking import LAMP, asking


@pytest.fixture(params=WIRES)
def server(request):
    with serve(request.param) as running:
        yield running


async def test_reasoning_text_usage_and_times(server, opened):
    server.script = Say("one two three four five", "hm", output_tokens=20, input_tokens=7)
    server.script.delay, server.script.answer_delay = 0.05, 0.05
    provider = opened(server.spec(max_tokens=50))
    assert "50" in str((await provider.describe()).sent)
    reply = await provider.chat(asking())
    message, attempt = reply.message, reply.attempt
    assert (message.content, message.reasoning) == ("one two three four five", "hm")
    assert (message.finish, attempt.finish_reason) == ("stop", "stop")
    assert (attempt.usage.input_tokens, attempt.usage.output_tokens) == (7, 20)
    assert 50 <= attempt.ttft_ms <= attempt.time_to_answer_ms <= attempt.latency_ms
    assert attempt.time_to_answer_ms >= 100


@pytest.mark.parametrize("wire", ["ollama", "llama-server"])
@pytest.mark.parametrize("tokens", [2, 5, 200])
async def test_the_servers_speed_does_not_depend_on_the_replys_length(wire, tokens, opened):
    with serve(wire, Say("a b", output_tokens=tokens)) as server:
        attempt = (await opened(server.spec()).chat(asking())).attempt
    assert attempt.tokens_per_second == pytest.approx(100)
    assert (attempt.speed_method, attempt.server.decode_tokens) == ("server", tokens)


async def test_missing_counts_stay_unknown(server, opened):
    server.script = Say("a b c", usage=False, gap=0.002, finish="length")
    attempt = (await opened(server.spec()).chat(asking())).attempt
    assert attempt.usage.input_tokens is attempt.usage.output_tokens is None
    assert (attempt.tokens_per_second, attempt.finish_reason) == (None, "length")


async def test_bytes_split_anywhere(server, opened):
    server.script = Say("red fox 🦊", split=3)
    assert (await opened(server.spec()).chat(asking())).message.content == "red fox 🦊"


async def test_parallel_calls_and_their_results(server, opened):
    server.script = [[call("lamp", id=2), call("lamp", id="1")], "Done"]
    provider, request = opened(server.spec()), asking(tools=[LAMP])
    message = (await provider.chat(request)).message
    assert [one.arguments for one in message.tool_calls] == [{"id": 2}, {"id": "1"}]
    assert message.finish == "tool_calls" and len({one.id for one in message.tool_calls}) == 2
    results = [
        Message(role="tool", content="on", tool_call_id=one.id, tool_name=one.name)
        for one in message.tool_calls
    ]
    await provider.chat(Request([*request.messages, message, *results], [LAMP]))
    asked = server.requests[1]
    assert asked.tools == [LAMP] and asked.messages[1].tool_calls == message.tool_calls
    assert [one.tool_call_id for one in asked.messages[2:]] == [r.tool_call_id for r in results]


async def test_a_broken_call_is_the_models(server, opened):
    server.script = ToolCall(id="a", name="lamp", arguments=None, raw='{"id": oops')
    (broken,) = (await opened(server.spec()).chat(asking(tools=[LAMP]))).message.tool_calls
    assert broken.arguments is None and "oops" in broken.raw


@pytest.mark.parametrize("kind", STREAM_FAULTS)
async def test_a_broken_stream_is_transient(server, opened, kind):
    server.script = Fault(kind)
    with pytest.raises(faults.Transient):
        await opened(server.spec(timeout=0.3 if kind == "stall" else 60)).chat(asking())
    assert len(server.requests) <= 1


async def test_refusals_are_sorted_and_never_retried(server, opened):
    provider = opened(server.spec())
    sorted_as = {
        400: faults.Rejected,
        401: faults.Fatal,
        404: faults.Fatal,
        500: faults.Transient,
        503: faults.Transient,
        "context": faults.ContextExceeded,
        429: faults.RateLimited,
    }
    for kind, fault in sorted_as.items():
        server.script = Fault(kind, retry_after=7)
        with pytest.raises(fault) as raised:
            await provider.chat(asking())
    assert raised.value.retry_after == 7
    assert len(server.requests) == len(sorted_as)
    server.tools = False
    with pytest.raises(faults.ToolsUnsupported):
        await provider.chat(asking(tools=[LAMP]))


async def test_a_server_that_is_down_is_named(server, opened):
    server.stop()
    with pytest.raises(faults.Unreachable, match=str(server.port)):
        await opened(server.spec()).chat(asking())


async def test_an_endless_reply_is_cut_off(server, opened, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REPLY_DELTAS", 80)
    server.script = Say("again and", endless=True, gap=0.001)
    assert (await opened(server.spec()).chat(asking())).message.finish == "repetition"


async def test_requests_do_not_queue_in_the_client(server, opened):
    async def when_all_arrived(_):
        while len(server.requests) < 16:
            await asyncio.sleep(0.01)
        return "OK"

    server.script = when_all_arrived
    provider = opened(server.spec(concurrency=16, timeout=30))
    await asyncio.gather(*(provider.chat(asking()) for _ in range(16)))
    assert server.most_at_once == 16


async def test_an_echoed_header_is_not_shown(server, opened):
    server.script = Fault(400, "bad tenant-secret-1234")
    provider = opened(replace(server.spec(), headers={"X-Tenant": "tenant-secret-1234"}))
    with pytest.raises(faults.Rejected) as raised:
        await provider.chat(asking())
    assert server.requests[0].headers["x-tenant"] == "tenant-secret-1234"
    assert "tenant-secret" not in str(raised.value)
