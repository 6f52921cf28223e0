"""Where a model's name and a request go, and the advice when they arrive nowhere."""

import errno
from dataclasses import replace

import pytest

import simplebench
from simplebench.providers import faults
from simplebench.providers.base import ModelSpec
from simplebench.providers.http import connection_fault
from simplebench.providers.registry import parse_model
from simplebench.providers.routing import SHARED_PREFIXES, prefer_ollama
from tests.support.command import doubler, doubling_pack
from tests.support.servers import WIRES, serve
from tests.support.servers.asking import asking


@pytest.mark.parametrize("prefix", SHARED_PREFIXES)
def test_a_hosted_prefix_yields_only_to_that_very_name_on_ollama(prefix):
    def routed(name):
        return prefer_ollama(ModelSpec(*parse_model(name))).model

    with serve("ollama", models=[f"{prefix}/mine:latest", "other:latest"]) as ollama:
        assert routed(f"{prefix}/mine") == f"ollama/{prefix}/mine"
        assert routed(f"{prefix}/other") == f"{prefix}/other"
        ollama.stop()
        assert routed(f"{prefix}/mine") == f"{prefix}/mine"


def test_a_hosted_models_key_never_goes_to_ollama(monkeypatch):
    monkeypatch.setenv("MY_KEY", "key-of-the-service")
    spec = ModelSpec("groq", "mine", api_key_env="MY_KEY")
    # This Ollama would list the model if it were sent the key.
    with serve("ollama", models=["groq/mine"], key="key-of-the-service"):
        assert prefer_ollama(spec) == spec


def test_a_run_uses_ollamas_model_of_that_name(workplace):
    with serve("ollama", doubler(), models=["deepseek/mine"]):
        (ran,) = simplebench.run("deepseek/mine", suite=doubling_pack(1), no_report=True)
    assert (ran.info.model, ran.score) == ("ollama/deepseek/mine", 1)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("gpt-4o", "--model openai/gpt-4o"),
        ("o3-mini", "--model openai/o3-mini"),
        ("claude-sonnet-5", "--model anthropic/claude-sonnet-5"),
        ("gemini-2.5-pro", "--model gemini/gemini-2.5-pro"),
        ("us.amazon.nova-pro-v1:0", "--model bedrock/us.amazon"),
        ("xai/grok-4", "--model litellm/xai/grok-4"),
        ("opnai/gpt-4o", "--model openai/gpt-4o"),
        ("llamacpp/x", "--model llama-server/x"),
        ("llama.cpp/x", "--model llama-server/x"),
        ("weights/small.gguf", "llama-server"),
        ("gpt-oss:20b", "ollama pull gpt-oss:20b"),
        ("olmo2", "ollama pull olmo2"),
    ],
)
async def test_advice_for_a_missing_model_fits_its_name(opened, name, advice):
    with serve("ollama") as server, pytest.raises(faults.Fatal, match=advice) as raised:
        await opened(replace(server.spec(), name=name)).describe()
    assert ("ollama pull" in str(raised.value)) == ("ollama pull" in advice)


async def test_a_hosted_name_gets_its_advice_when_ollama_is_down(opened):
    with serve("ollama") as server:
        server.stop()
        with pytest.raises(faults.Unreachable, match="--model openai/gpt-4o"):
            await opened(replace(server.spec(), name="gpt-4o")).describe()


def test_too_many_open_files_is_not_blamed_on_the_server():
    advice = str(connection_fault(OSError(errno.EMFILE, "Too many"), "here", "Start the server."))
    assert "ulimit" in advice and "Start the server" not in advice


@pytest.mark.parametrize("wire", [*WIRES, "llama-server"])
async def test_loopback_requests_bypass_the_proxy(opened, monkeypatch, wire):
    with serve("openai") as proxy, serve(wire) as target:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "")
        await opened(target.spec()).chat(asking())
    assert (proxy.paths, len(target.requests)) == ([], 1)
