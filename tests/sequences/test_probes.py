"""`--llama-server` and `--llamagputop`."""

import json
from pathlib import Path

import pytest
from aiohttp import web

import simplebench
from simplebench.report.notes import closing_notes
from tests.support.command import doubler, doubling_pack
from tests.support.servers import serve
from tests.support.servers.openai import OpenAIServer

pytestmark = pytest.mark.usefixtures("workplace")

PARAMS = {"temperature": 0.800000011920929, "top_k": 40, "speculative.types": "none"}
PROPS = {
    "default_generation_settings": {"n_ctx": 4096, "params": PARAMS},
    "total_slots": 2,
    "model_path": "/home/someone/tiny-Q4.gguf",
    "chat_template": "{{ private template }}",
}
FOR_EACH_REQUEST = {
    "prompt_tokens": 300,
    "prompt_seconds": 0.5,
    "tokens_predicted": 60,
    "tokens_predicted_seconds": 1.5,
    "spec_decode_num_draft_tokens": 40,
    "spec_decode_num_accepted_tokens": 30,
    "spec_decode_num_drafts": 10,
}
MONITOR = {
    "model": "served",
    "modelConfig": {"ctx": 1, "ngl": 99, "spec-type": "draft-mtp", "other": "private"},
    "modelStats": {"gen": 1, "reasoning": "deepseek", "draft-accepted-p": 0.72},
}


class Probed(OpenAIServer):
    """A llama-server with a monitor beside it. Its counters follow the requests to `watched`."""

    step = FOR_EACH_REQUEST

    def __init__(self, watched=None):
        super().__init__("llama-server", doubler())
        self.watched, self.keys = watched or self, set()

    async def answer(self, request, content):
        self.keys.add(request.headers.get("authorization"))
        if request.path == "/metrics" and self.step:
            asked = len(self.watched.requests)
            lines = (f"llamacpp:{name}_total {1000 + asked * n}" for name, n in self.step.items())
            return web.Response(text="# HELP\n" + "\n".join(lines))
        if reply := {"/props": PROPS, "/stats": MONITOR}.get(request.path):
            return web.json_response(reply)
        return await super().answer(request, content)

    def closing(self, asked, say):
        drafts = b'"draft_n": 8, "draft_n_accepted": 2, "cache_n"'
        return super().closing(asked, say).replace(b'"cache_n"', drafts)


def run(server, **options):
    options = {"model": server.model, "base_url": server.base_url, "no_report": True} | options
    (ran,) = simplebench.run(suite=doubling_pack(2), **options)
    assert ran.status == "complete"
    return ran


def test_the_models_own_llama_server_gives_the_change_over_the_run():
    with Probed() as server:
        ran = run(server, llama_server=True)
    probes = ran.info.server.probes
    assert probes.stats == {
        "prefill": 600,
        "gen": 40,
        "session-avg": 180,
        "reasoning": None,
        "draft-accepted-p": 75,
        "draft-accepted-tok": 3,
    }
    assert [probes.config[key] for key in ("model", "temp", "ngl")] == ["tiny-Q4", 0.8, None]
    assert probes.config["spec-type"] is None
    written = (ran.folder / "result.json").read_text()
    assert "someone" not in written
    assert "private" not in written
    assert "75.0% of drafted tokens accepted" in " ".join(closing_notes(ran.info, ran.summary))


def test_behind_a_proxy_both_probes_join_and_get_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-proxys-own-key")
    with serve("openai", doubler()) as proxy, Probed(proxy) as server:
        monitor = server.base_url.replace("/v1", "/stats")
        config = {"llamaServerUrl": server.base_url, "llamagputopUrl": monitor}
        Path("opl.json").write_text(json.dumps(config))
        both = run(proxy, config="opl.json", llama_server=True, llamagputop=True)
        alone = run(proxy, config="opl.json", llamagputop=True)
    config, stats = both.info.server.probes.config, both.info.server.probes.stats
    assert [config[key] for key in ("model", "spec-type")] == ["served", "draft-mtp"]
    assert (config["ctx"], config["ngl"]) == (4096, 99)
    assert (stats["gen"], stats["reasoning"], stats["draft-accepted-p"]) == (40, "deepseek", 75)
    assert "other" not in config
    assert alone.info.server.probes.stats["draft-accepted-p"] == 72
    assert server.keys == {None}


@pytest.mark.parametrize(
    ("step", "warning"), [({}, "--metrics"), ({"prompt_tokens": -9}, "restarted")]
)
def test_without_usable_counters_drafts_come_from_the_replies(step, warning):
    with Probed() as server:
        server.step = step
        ran = run(server, llama_server=True)
    probes = ran.info.server.probes
    assert (probes.config["ctx"], probes.stats["gen"]) == (4096, None)
    assert probes.stats["draft-accepted-p"] == 25
    assert ran.info.warnings == probes.errors
    assert warning in probes.errors[0]


def test_no_address_is_guessed():
    with serve("ollama", doubler()) as server:
        ran = run(server, llama_server=True, llamagputop=True)
    assert ["no address" in warning for warning in ran.info.warnings] == [True, True]
    assert "GET /props" not in server.paths
