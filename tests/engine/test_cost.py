import asyncio
import json
from pathlib import Path

import pytest

import simplebench
from tests.support import command
from tests.support.command import doubler, doubling_pack
from tests.support.servers import WIRES, Fault, Say, serve

pytestmark = pytest.mark.usefixtures("workplace")


def priced(server):
    """A dollar for a thousand output tokens, and a hundredth of that for input."""
    Path("simplebench.toml").write_text(
        f'[models.paid]\nmodel = "{server.model}"\nbase_url = "{server.base_url}"\n'
        "price = {input = 10, output = 1000}\n"
    )
    return "paid"


def run(model, count, **options):
    return simplebench.run(model, suite=doubling_pack(count), no_report=True, **options)


def costing_a_dime(asked):
    return Say(doubler()(asked), input_tokens=0, output_tokens=100, delay=0.02)


def test_cost_comes_from_the_configs_price():
    replies = [Say(f"ANSWER: {n}", input_tokens=1000, output_tokens=100) for n in (0, 9)]
    with serve("openai", [Fault(503), *replies]) as server:
        (ran,) = run(priced(server), 2)
    totals = ran.summary.totals
    assert (totals.cost_usd, totals.cost_per_pass_usd) == pytest.approx((0.22, 0.22))


def test_the_providers_own_figure_wins_and_no_price_is_null():
    with serve("openrouter", Say("ANSWER: 0", cost=0.5)) as server:
        assert run(priced(server), 1)[0].summary.totals.cost_usd == 0.5
    with serve("openai") as server:
        assert run(server.model, 1, base_url=server.base_url)[0].summary.totals.cost_usd is None


@pytest.mark.parametrize("concurrency", [1, 16])
def test_the_cap_holds_with_requests_in_flight_and_the_run_resumes(concurrency):
    with serve("openai", costing_a_dime) as server:
        (ran,) = run(priced(server), 20, max_cost=0.55, max_tokens=100, concurrency=concurrency)
        assert (ran.status, len(server.requests)) == ("incomplete", 5)
        assert "--max-cost" in ran.info.stop_reason
        assert command.simplebench("resume", ran.folder, "--no-report").returncode == 0
    assert len(server.requests) == 20
    assert simplebench.load(ran.folder)[0].summary.totals.cost_usd == pytest.approx(2)


def test_the_cap_learns_that_requests_cost_more_than_their_price():
    with serve("openrouter", Say("ANSWER: 0", cost=0.3)) as server:
        (ran,) = run(priced(server), 9, max_cost=0.75, max_tokens=100)
    assert ran.summary.totals.cost_usd == pytest.approx(0.6)


@pytest.mark.parametrize("wire", ["openai", "responses"])
def test_a_request_is_priced_in_the_service_tier_that_answered_it(wire):
    tiers = ("default", "flex", "priority")
    with serve(wire, [Say("OK", service_tier=tier) for tier in tiers], models=["gpt-5"]) as server:
        (ran,) = run(server.model, 3, base_url=server.base_url)
    standard, flex, priority = (result.metrics.cost_usd for result in ran.results)
    assert (flex, priority) == pytest.approx((standard / 2, standard * 2))


def test_the_cap_covers_all_models_of_a_command():
    with serve("openai", costing_a_dime) as server:
        priced(server)
        text = Path("simplebench.toml").read_text()
        Path("simplebench.toml").write_text(text + text.replace("paid", "again"))
        runs = run(["paid", "again"], 3, max_cost=0.45, max_tokens=100)
    assert [len(ran.results) for ran in runs] == [3, 1]


def test_a_broken_stream_counts_as_if_it_were_billed_in_full():
    with serve("openai", Fault("reset")) as server:
        (ran,) = run(priced(server), 5, max_cost=0.25, max_tokens=100, retries=9)
    assert len(server.requests) == 2
    assert "true cost is higher" in ran.info.warnings[-1]


@pytest.mark.parametrize("wire", WIRES)
def test_the_last_request_gets_what_is_left_and_a_reply_cut_by_it_is_not_scored(wire):
    with serve(wire, Say("ANSWER: 0", finish="length", output_tokens=490)) as server:
        (ran,) = run(priced(server), 1, max_cost=0.5, max_tokens=4000)
    body = server.requests[0].body
    sent = body | body.get("options", {}) | body.get("inferenceConfig", {})
    names = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict", "maxTokens")
    (limit,) = (sent[name] for name in names if name in sent)
    assert 480 < limit < 500
    assert ([result.outcome for result in ran.results], ran.score) == (["error"], None)


def test_a_cap_without_a_price_is_refused_with_the_line_to_add():
    with serve("openai") as server, pytest.raises(simplebench.SimplebenchError, match="price = "):
        run(server.model, 1, base_url=server.base_url, max_cost=1)
    assert not server.requests


def test_a_dry_run_sends_nothing_and_its_range_holds_the_real_figures():
    with serve("openai", doubler()) as server:
        options = ["--model", priced(server), "--suite", doubling_pack(4), "--trials", 2]
        options += ["--max-tokens", 50, "--format", "json", "--no-report"]
        dry = command.simplebench("run", *options, "--suite", "coding-lite", "--dry-run")
        assert json.loads(dry.stdout)["estimates"][0]["requests"] == [20, 68]
        (estimate,) = json.loads(command.simplebench("run", *options, "--dry-run").stdout)[
            "estimates"
        ]
        assert not server.paths
        assert not Path("results").exists()
        (ran,) = json.loads(command.simplebench("run", *options).stdout)["runs"]
    low, high = estimate["cost_usd"]
    assert low < ran["summary"]["totals"]["cost_usd"] < high
    assert estimate["requests"] == [8, 8]


def test_resume_keeps_the_configs_cap():
    with serve("openai", costing_a_dime) as server:
        priced(server)
        config = Path("simplebench.toml")
        config.write_text("max_cost = 0.25\nmax_tokens = 100\n" + config.read_text())
        (ran,) = run("paid", 20)
        assert command.simplebench("resume", ran.folder, "--no-report").returncode == 3
    assert len(server.requests) == 4


def test_a_reply_limit_among_the_options_is_bounded_too():
    with serve("openai", doubler()) as server:
        run(priced(server), 1, max_cost=0.2, option={"max_completion_tokens": 60_000})
    body = server.requests[0].body
    assert (body["max_completion_tokens"] < 200, "max_tokens" in body) == (True, False)


def test_a_request_that_met_only_silence_is_neither_free_nor_uncached():
    async def script(asked):
        await asyncio.sleep(60 * (asked.number == 0))
        return "ANSWER: 0"

    with serve("ollama", script) as server:
        (ran,) = run(priced(server), 1, timeout=2)
    (result,) = ran.results
    assert (result.attempts[0].cost_usd, result.metrics.prompt_repeated) == (None, True)


def test_a_cap_that_lowers_the_concurrency_says_so():
    with serve("openai", costing_a_dime) as server:
        (ran,) = run(priced(server), 3, max_cost=1, max_tokens=900, concurrency=3)
    assert "fewer requests run at once" in ran.info.warnings[-1]


def test_one_blocked_reply_does_not_erase_the_totals():
    replies = [Say("ANSWER: 0", input_tokens=0, output_tokens=100), Fault(400, "content_filter")]
    with serve("openai", replies) as server:
        summary = run(priced(server), 2)[0].summary
    assert (summary.totals.cost_usd, summary.totals.unmetered) == (pytest.approx(0.1), 1)
    assert summary.speed.latency_ms.samples == 1


def test_a_dry_run_goes_by_a_models_price_and_role_and_not_by_its_name():
    with serve("openai") as server:
        model = f'model = "{server.model}"\nbase_url = "{server.base_url}"\n'
        Path("simplebench.toml").write_text(
            f"[models.gift]\n{model}price = {{input = 0, output = 0}}\n"
            f"[models.paid]\n{model}price = {{input = 1, output = 1}}\n"
        )
        Path("as the judge of.txt").write_text("{{ prompt }}")
        Path("plain.txt").write_text("Now: {{ prompt }}")
        dry = ("--suite", doubling_pack(2), "--dry-run")
        gift = command.simplebench("run", "gift", *dry).stdout
        prompts = ("--prompt", "as the judge of.txt", "--prompt", "plain.txt")
        paid = command.simplebench("run", "paid", *prompts, *dry).stdout
    assert "Its price is zero, so nothing is billed." in gift and "$" not in gift
    assert "paid, as the judge of.txt: 2 items" in paid and paid.count("(--max-tokens)") == 2
