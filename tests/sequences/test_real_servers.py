"""A real cold start, and real figures from llama-server."""

import pytest

import simplebench
from simplebench.analysis.curves.collect import curves
from simplebench.api.runs import artifacts_of
from tests.support.needs import setting

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("workplace")]


def warmup(model, **options):
    runs = simplebench.run(model, sequence="warmup", level=1, max_tokens=6, **options)
    assert runs.exit_status == 0
    assert len({result.metrics.input_tokens for run in runs for result in run.results}) == 1
    return runs, curves(artifacts_of(runs))[0].lines[0].figures


def test_warmup_shows_a_cold_start_on_ollama():
    address = setting("SIMPLEBENCH_TEST_OLLAMA")
    runs, found = warmup("ollama/smollm2:135m", base_url=address, option={"num_thread": 1})
    assert found.verified_cold
    warm_loads = sorted(result.attempts[0].server.load_ms for result in runs[2].results)
    assert found.cold_ttft_ms > found.load_ms > warm_loads[0]
    assert found.cached_ttft_ms.median < found.warm_ttft_ms.median
    assert "after a cold start" in simplebench.report("results").read_text(encoding="utf-8")


def test_warmup_loads_the_embedded_model_once(monkeypatch):
    # Several threads crawl while other tests use a core.
    monkeypatch.setenv("RAYON_NUM_THREADS", "1")
    runs, found = warmup(f"local/{setting('SIMPLEBENCH_TEST_LOCAL')}", no_report=True)
    loads = [result.attempts[0].server.load_ms for run in runs for result in run.results]
    assert found.verified_cold
    assert found.cold_ttft_ms > loads[0] > 0
    assert not any(loads[1:])


def test_llama_server_gives_its_figures():
    (run,) = simplebench.run(
        "llama-server/smollm2",
        base_url=setting("SIMPLEBENCH_TEST_LLAMA_SERVER"),
        suite="arithmetic",
        level=1,
        items=1,
        max_tokens=8,
        llama_server=True,
        no_report=True,
    )
    probes = run.info.server.probes
    assert probes.errors == []
    assert (probes.config["model"], probes.config["ctx"]) == ("smollm2", run.info.server.context)
    assert probes.config["top-k"] == 40
    assert min(probes.stats[rate] for rate in ("prefill", "gen", "session-avg")) > 0
