"""Which side an error falls on: the server's, outside the score, or the model's, inside it."""

import json

import pytest

from simplebench.providers import faults
from simplebench.providers.prompt_tools import plain_turns
from simplebench.providers.refusals import ModelCaused, classify, unknown_model
from simplebench.records.messages import Request
from tests.support.servers import WIRES, Fault, Say, serve
from tests.support.servers.asking import LAMP, asking

WITH_TOOLS = asking(tools=[LAMP])
PARSER_ERRORS = [
    "EOF",
    "failed to parse JSON: unexpected end of JSON input",
    "invalid character ']' after object key:value pair",
    "unexpected end of JSON input",
    "json: cannot unmarshal string into Go struct field .arguments",
    "tool 'x' not found",
    "incomplete GLM tool call: empty argument name",
    "failed to parse XML: XML syntax error on line 1: unexpected EOF",
    "expected element type <function> but have <parameter>",
    "mismatched arg_key and arg_value counts: 2 keys, 1 values",
    "empty function name",
    "empty Laguna tool call name",
    'undeclared Glimmer function "x"',
    "parse Glimmer call to lamp: missing ATEM invoke wrapper",
    'llama-server returned invalid tool call arguments for "lamp": unexpected end of JSON input',
    'error parsing tool call: raw=\'{"note": "out of memory, insufficient_quota"\', err=EOF',
    "The model produced output that does not match the expected peg-native format",
    "Invalid diff: now finding less tool calls!",
]
SERVER_ERRORS = [
    "an error was encountered while running the model: unexpected EOF",
    'Post "http://127.0.0.1:40123/completion": EOF',
    "error unmarshalling llama-server response: invalid character 'x' looking for a value",
    "model runner has unexpectedly stopped, this may be due to resource limitations",
    "llama-server process has terminated: exit status 2",
    "template: :12: unexpected EOF",
    "Failed to parse tools: Missing tool type",
    "CUDA error: out of memory",
    "Internal Server Error",
]
MOONSHOT_FULL = "Invalid request: Your request exceeded model token limit: 8192 (requested: 9030)"
TGI_TOTAL = (
    "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 2048. "
    "Given: {} `inputs` tokens and {} `max_new_tokens`"
)
TRAP = "Say what\n'content_filter', 'XML syntax error' and 'maximum context length' mean."


def sort(status, body, request=WITH_TOOLS):
    return classify(faults.ErrorResponse(status, body, {}, ""), request)


@pytest.fixture(params=WIRES)
def server(request):
    with serve(request.param) as running:
        yield running


@pytest.mark.parametrize("words", PARSER_ERRORS)
def test_a_parsers_error_needs_tools_and_a_fitting_status(words):
    prompted = Request(plain_turns(WITH_TOOLS.messages, [LAMP]))
    for body in (words, {"error": words}, {"error": {"message": words, "code": 500}}):
        assert sort(500, body).finish == sort(None, body).finish == "tool_calls"
        assert sort(500, body, prompted).finish == "tool_calls"
        assert type(sort(500, body, asking())) is faults.Transient
        for status in (401, 403, 404, 408, 429, 502, 503, 504):
            assert not isinstance(sort(status, body), ModelCaused)


@pytest.mark.parametrize("words", SERVER_ERRORS)
def test_a_crash_is_the_servers_even_with_tools(words):
    assert type(sort(500, words)) is type(sort(None, words)) is faults.Transient


@pytest.mark.parametrize(
    ("status", "body", "kind", "advice"),
    [
        (400, "Your API key was flagged as leaked", faults.Fatal, "Check the key"),
        (400, "invalid character '}' looking for beginning of value", faults.Rejected, ""),
        (400, "Invalid tool call id", faults.Rejected, ""),
        (400, {"code": "content_filter"}, ModelCaused, ""),
        (400, "Content Exists Risk", ModelCaused, ""),
        (
            400,
            "The input token count is 9 but model only supports up to 8",
            faults.ContextExceeded,
            "",
        ),
        (400, "Input tokens exceed the configured limit of 8", faults.ContextExceeded, ""),
        (400, "Range of input length should be [1, 8]", faults.ContextExceeded, ""),
        (400, MOONSHOT_FULL, faults.ContextExceeded, ""),
        (400, "model max length exceeded, max length:8192", faults.ContextExceeded, ""),
        (422, "`inputs` must have less than 1024 tokens. Given: 1168", faults.ContextExceeded, ""),
        (422, TGI_TOTAL.format(3474, 60), faults.ContextExceeded, ""),
        (None, TGI_TOTAL.format(3474, 60), faults.ContextExceeded, ""),
        (422, TGI_TOTAL.format(1244, 1000), faults.Rejected, "lower --max-tokens"),
        (422, "`max_new_tokens` must be <= 1024. Given: 4096", faults.BadSetting, ""),
        (400, "The input is longer than the model's context length", faults.ContextExceeded, ""),
        (400, {"code": "tool_use_failed"}, ModelCaused, ""),
        (403, {"message": "flagged", "metadata": {"flagged_input": "a"}}, ModelCaused, ""),
        (None, {"code": "content_filter_error"}, faults.Transient, ""),
        (None, {"code": 401, "message": "the request was flagged"}, faults.Fatal, ""),
        (None, {"code": 503, "message": "content_filter"}, faults.Transient, ""),
        (None, {"code": 502, "message": "Failed to parse tool call arguments"}, ModelCaused, ""),
        (500, "content_filter service failed", faults.Transient, ""),
        (503, "maximum context length", faults.Transient, ""),
        (502, "does not support tools", faults.Transient, ""),
        (407, "Proxy Authentication Required", faults.Fatal, "proxy"),
        (500, "model requires more system memory (9 GiB)", faults.ModelTooLarge, "smaller model"),
        (500, "cudaMalloc failed: out of memory", faults.Transient, "smaller model"),
        (429, "Request too large for gpt-4o on tokens per min", faults.Rejected, "cannot help"),
        (
            400,
            [{"error": {"message": "The input token count (9) exceeds the maximum number of"}}],
            faults.ContextExceeded,
            "",
        ),
        (
            400,
            "This model's maximum context length is 4096 tokens. However, you requested 100 "
            "output tokens and your prompt contains at least 3997 input tokens.",
            faults.ContextExceeded,
            "",
        ),
    ],
)
def test_each_error_gets_its_kind_and_fitting_advice(status, body, kind, advice):
    fault = sort(status, body)
    assert type(fault) is kind and advice in str(fault)
    assert "model's name" not in str(fault)


def test_geminis_delay_is_read_from_the_body():
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]
    body = [{"error": {"code": 429, "message": "Quota exceeded", "details": details}}]
    assert sort(429, body).retry_after == sort(429, json.dumps(body)).retry_after == 37


@pytest.mark.parametrize("prompt", [TRAP, "content_filter", "insufficient_quota: why?"])
def test_a_quoted_prompt_decides_nothing(prompt):
    request = asking(prompt, tools=[LAMP])
    for echo in (prompt, f"cannot handle {json.dumps(prompt)}", {"input": prompt[:45]}):
        assert type(sort(None, echo, request)) is faults.Transient
        assert type(sort(400, echo, request)) is faults.Rejected
    assert sort(500, f"XML syntax error on line 1: {prompt}", request).finish == "tool_calls"


async def test_a_malformed_call_is_a_reply_that_keeps_the_servers_words(server, opened):
    provider = opened(server.spec())
    for words in PARSER_ERRORS:
        for kind in (500, "error_event"):
            server.script = Fault(kind, words)
            reply = await provider.chat(WITH_TOOLS)
            assert reply.message.tool_calls[-1].arguments is None
            assert reply.attempt.status == "ok" and words in reply.attempt.error


async def test_the_status_outranks_the_words_on_every_wire(server, opened):
    provider = opened(server.spec())
    for fault, request, kind in [
        (Fault(401, "this key was flagged as leaked"), WITH_TOOLS, faults.Fatal),
        (Fault(403, "content_policy_violation"), WITH_TOOLS, faults.Fatal),
        (Fault(503, "content_filter_error"), WITH_TOOLS, faults.Transient),
        (Fault(503, "content_policy_violation"), WITH_TOOLS, faults.Transient),
        (Fault(503, "This model's maximum context length is"), WITH_TOOLS, faults.Transient),
        (Fault(502, "XML syntax error"), asking(), faults.Transient),
        (Fault("error_event", "XML syntax error"), asking(), faults.Transient),
        (Fault(500, f"cannot handle: {TRAP}"), asking(TRAP, tools=[LAMP]), faults.Transient),
        (Fault("error_event", TRAP), asking(TRAP, tools=[LAMP]), faults.Transient),
        *((Fault(500, words), WITH_TOOLS, faults.Transient) for words in SERVER_ERRORS),
    ]:
        server.script = fault
        with pytest.raises(kind, match=fault.message[-9:-1]):
            await provider.chat(request)


async def test_a_content_filters_block_keeps_the_servers_words(server, opened):
    server.script = Fault(400, "Your prompt was flagged by our usage policy")
    reply = await opened(server.spec()).chat(asking())
    assert reply.message.finish == "content_filter" and "usage policy" in reply.attempt.error


async def test_a_reply_that_ignores_the_token_limit_is_cut_off(server, opened):
    provider = opened(server.spec(max_tokens=8))
    for field in ("text", "reasoning"):
        server.script = Say(**{field: " ".join(f"w{n}" for n in range(200))})
        message = (await provider.chat(asking())).message
        assert message.finish == "length"
    server.script = Say(" one two three", endless=True, gap=0.001)
    assert (await provider.chat(asking())).message.finish in ("length", "repetition")


async def test_a_reply_streamed_by_the_letter_is_not_cut_off(server, opened):
    server.script = Say(list("The answer is certainly twelve."), output_tokens=6)
    assert (await opened(server.spec(max_tokens=8)).chat(asking())).message.finish == "stop"


@pytest.mark.parametrize(("typed", "meant"), [("s:360m", "s:360m-q8_0"), ("s:153m", "s:135m")])
def test_an_unknown_model_gets_the_name_that_it_begins_or_else_the_closest(typed, meant):
    fault = unknown_model(typed, "here", ["s:135m", "s:360m-q8_0"])
    assert str(fault).endswith(f"Did you mean '{meant}'?")
