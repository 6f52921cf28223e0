"""The adapters against real Ollama, llama-server and mistralrs, with a tiny model."""

import subprocess
import sys
import time

import psutil
import pytest

from simplebench.providers import faults
from simplebench.providers.base import ModelSpec
from simplebench.records.settings import Settings
from tests.support import needs
from tests.support.servers.asking import LAMP, asking

pytestmark = pytest.mark.real
STORY = "Tell a long story about a fox."


def spec(provider, name=None, **settings):
    settings = Settings(**{"max_tokens": 6, "temperature": 0, **settings})
    if provider == "local":
        return ModelSpec(provider, needs.setting("SIMPLEBENCH_TEST_LOCAL"), settings)
    if provider == "ollama":
        url = needs.setting("SIMPLEBENCH_TEST_OLLAMA")
        return ModelSpec(provider, name or "smollm2:135m-notools", settings, url)
    return ModelSpec(provider, "smollm2", settings, needs.setting("SIMPLEBENCH_TEST_LLAMA_SERVER"))


@pytest.mark.parametrize("name", ["ollama", "llama-server", "openai", "local"])
async def test_a_reply_with_the_servers_own_figures_and_its_refusals(opened, name):
    provider = opened(spec(name))
    assert (await provider.describe()).tools is False
    await provider.load()
    info = await provider.describe()
    assert info.loaded and info.version and info.context >= 2048

    reply = await provider.chat(asking(STORY, fresh=True))
    attempt = reply.attempt
    assert reply.message.content and reply.message.finish == "length"
    assert attempt.usage.output_tokens == 6 and attempt.usage.input_tokens > 8
    assert 0 < attempt.ttft_ms < attempt.latency_ms
    assert attempt.speed_method == "server" and attempt.server.prompt_ms > 0
    if info.cache_control:
        assert (await provider.chat(asking(STORY, fresh=True))).attempt.usage.cached_tokens == 0

    with pytest.raises(faults.ContextExceeded):
        await provider.chat(asking("word " * 9000))
    with pytest.raises(faults.ToolsUnsupported):
        await provider.chat(asking(tools=[LAMP]))
    with pytest.raises(faults.BadSetting):
        await opened(spec(name, thinking="on")).describe()


async def test_ollama_sees_its_weights_in_memory_under_another_name(opened):
    one, other = opened(spec("ollama", "smollm2:135m")), opened(spec("ollama"))
    assert await other.unload()
    await one.load()
    assert (await other.describe()).loaded
    assert await other.unload()
    assert not (await one.describe()).loaded


async def test_ollama_loads_unloads_and_takes_tools(opened):
    provider = opened(spec("ollama", "smollm2:135m", context=1024))
    assert await provider.unload()
    info = await provider.describe()
    assert (info.loaded, info.tools) == (False, True)
    assert await provider.load() > 0
    assert await provider.load() is None
    plain, with_tools = await provider.chat(asking()), await provider.chat(asking(tools=[LAMP]))
    assert with_tools.attempt.usage.input_tokens > plain.attempt.usage.input_tokens + 20
    info = await provider.describe()
    assert (info.context, info.gpu_fraction) == (1024, 0)
    assert "smollm2:135m" in await provider.list_models()
    with pytest.raises(faults.Fatal, match="ollama pull absent"):
        await opened(spec("ollama", "absent")).describe()


async def test_a_crashed_engine_is_restarted(opened):
    provider = opened(spec("local"))
    await provider.load()
    provider._child.kill()
    with pytest.raises(faults.Transient):
        await provider.chat(asking())
    assert (await provider.chat(asking())).message.content


def test_the_engine_is_silent_and_dies_with_its_parent():
    program = f"""
import asyncio
from simplebench.providers.base import ModelSpec
from simplebench.providers.registry import open_provider
async def main():
    provider = open_provider(ModelSpec("local", {spec("local").name!r}))
    await provider.load()
    print("loaded", flush=True)
    await asyncio.sleep(600)
asyncio.run(main())
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, "-c", program], text=True, **pipes) as parent:
        try:
            assert parent.stdout.readline() == "loaded\n"
            (engine,) = psutil.Process(parent.pid).children()
        finally:
            parent.kill()
    with pytest.raises((psutil.NoSuchProcess, ProcessLookupError)):
        for _ in range(600):
            if engine.status() == psutil.STATUS_ZOMBIE:
                raise ProcessLookupError
            time.sleep(0.05)


async def test_llama_server_takes_requests_back_to_back(opened):
    provider = opened(spec("llama-server", max_tokens=1))
    for _ in range(5):
        assert (await provider.chat(asking())).message.finish == "length"


async def test_ollama_tells_a_full_context_from_the_token_limit(opened):
    provider = opened(spec("ollama", "smollm2:135m", context=32, max_tokens=200))
    await provider.load()
    assert (await provider.chat(asking(STORY))).message.finish == "context"
