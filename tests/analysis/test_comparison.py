import json
import random

import pytest

from simplebench.analysis.compare.comparison import Comparison, compare
from simplebench.analysis.compare.gate import Gate
from simplebench.errors import IncompleteError, SimplebenchError
from simplebench.records.results import ServerTimings
from simplebench.records.runs import Environment, Machine, ServerInfo
from simplebench.records.settings import Settings, Shard
from simplebench.report.comparisons import notes
from tests.support import needs
from tests.support.artifacts import make_run


@pytest.mark.parametrize(
    ("a", "b", "counts", "p_value", "verdict"),
    [
        ("6b_finetuning", "175b_verification", (145, 16, 244), 1.50254e-53, "better"),
        ("6b_verification", "175b_finetuning", (257, 109, 63), 5.61453e-4, "worse"),
    ],
)
def test_the_gsm8k_tables(a, b, counts, p_value, verdict):
    path = needs.shared("data/gsm8k/example_model_solutions.jsonl")
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    found = compare(*(make_run(["fp"[r[name]["is_correct"]] for r in records]) for name in (a, b)))
    assert (round(found.base_score * 660), found.base_only, found.new_only) == counts
    assert (found.pairs, found.verdict, found.method) == (660, verdict, "mcnemar")
    assert found.p_value == pytest.approx(p_value, rel=1e-5, abs=0)
    assert found.difference == pytest.approx((counts[2] - counts[1]) / 660)


@pytest.mark.parametrize(
    ("base", "new", "gate", "verdict", "status"),
    [
        ("p" * 30, "f" * 6 + "p" * 24, {}, "worse", 1),
        ("p" * 30, "f" * 5 + "p" * 25, {}, "inconclusive", 0),
        ("p" * 30, "f" * 5 + "p" * 25, {"alpha": 0.1}, "worse", 1),
        ("f" * 6, "p" * 6, {}, "better", 0),
        ("p" * 30, "p" * 30, {"strict": True}, "inconclusive", 1),
        ("p" * 30, "p" * 30, {"strict": True, "margin": 0.1}, "same", 0),
        ("p" * 60, "p" * 60, {}, "same", 0),
        ("p" * 6, "u" * 6, {}, "worse", 1),
        ("p" * 7, "f" * 6 + "e", {}, "worse", 3),
        ("ppp", "eee", {"allow_unpaired": True}, "inconclusive", 3),
        ("uuu", "uuu", {}, "inconclusive", 3),
        ("ppp", "pp", {}, "inconclusive", 3),
        ("ppp", "pp", {"allow_unpaired": True}, "inconclusive", 0),
        ("pp", "ppp", {}, "inconclusive", 0),
    ],
)
def test_verdict_and_exit_status(base, new, gate, verdict, status):
    found = compare(make_run(base), make_run(new), Gate(**gate))
    assert (found.verdict, found.exit_status) == (verdict, status)
    assert bool(found.reasons) == (found.gate_status != "passed")
    assert Comparison.model_validate_json(found.model_dump_json()) == found


def test_a_worse_kind_fails_the_gate_though_the_whole_is_level():
    found = compare(
        make_run({"answer": "f" * 8, "tools": "p" * 8}),
        make_run({"answer": "p" * 8, "tools": "f" * 8}),
    )
    assert (found.difference, found.kinds["tools"].verdict, found.exit_status) == (0, "worse", 1)


def test_kinds_are_corrected():
    steady = {"answer": "p" * 6, "agent": "f"}
    found = compare(
        make_run({**steady, "tools": "p" * 6}), make_run({**steady, "agent": "p", "tools": "f" * 6})
    )
    tools = found.kinds["tools"]
    assert (tools.p_value, tools.adjusted_p_value) == pytest.approx((1 / 32, 3 / 32))
    assert found.exit_status == 0


def test_repeats_are_not_extra_items():
    found = compare(make_run(["p" * 9] * 3), make_run(["f" * 9] * 3))
    assert (found.pairs, found.p_value, found.method) == (3, 0.25, "sign-flip")


def test_what_did_not_pair_and_what_flipped():
    found = compare(make_run("fpuepp"), make_run("ptupp"))
    assert dict(found.unpaired) == {
        "missing_from_new": 1,
        "missing_from_base": 0,
        "errors": 1,
        "unsupported": 1,
        "ungraded": 0,
        "not_replayed": 0,
    }
    assert [(flip.id, flip.new_score, flip.reason) for flip in found.flips] == [
        ("answer-1", 0, "The reply hit the token limit."),
        ("answer-0", 1, "Expected another answer."),
    ]


def test_a_lone_shard_is_incomplete():
    shard = make_run("pp", settings=Settings(shard=Shard(number=1, of=2)))
    found = compare(shard, shard, Gate(allow_unpaired=True))
    assert found.exit_status == 3
    assert "simplebench merge" in found.reasons[0]


@pytest.mark.parametrize(
    ("outcome", "mode", "status"), [("p", "native", 0), ("p", "prompt", 1), ("u", "native", 1)]
)
def test_losing_native_tools_fails_the_gate(outcome, mode, status):
    base = make_run({"tools": "p"}, tool_mode="native")
    new = make_run({"tools": outcome}, tool_mode=mode)
    assert (compare(base, new).exit_status, compare(new, base).exit_status) == (status, 0)


def at_speeds(speeds):
    return make_run("p" * len(speeds), metrics=lambda n: {"tokens_per_second": speeds[n]})


@pytest.mark.parametrize(
    ("speeds", "status"),
    [
        ([79] * 10, 1),
        ([80] * 10, 0),
        ([200] * 10, 0),
        ([10] * 7 + [101] * 3, 1),
        ([70] * 6 + [130] * 4, 3),
        ([10] * 2 + [100] * 8, 0),
        ([None] * 10, 3),
        ([10] * 5 + [None] * 5, 3),
    ],
)
def test_the_speed_gate(speeds, status):
    base, new = at_speeds([100] * 10), at_speeds(speeds)
    assert compare(base, new, Gate(max_slowdown=0.2)).exit_status == status
    assert compare(base, new).exit_status == 0


@pytest.mark.parametrize(("new_speed", "status"), [(100, 0), (70, 1)])
def test_a_baseline_whose_speed_counts_the_first_token_is_corrected(new_speed, status):
    def of_two_tokens(saved, true):
        run = make_run("p" * 10, metrics={"tokens_per_second": saved, "output_tokens": 2})
        for result in run.results:
            result.attempts[0].server = ServerTimings(decode_tokens=2, decode_ms=1000 / true)
        return run

    old, new = of_two_tokens(200, 100), of_two_tokens(new_speed, new_speed)
    found = compare(old, new, Gate(max_slowdown=0.2))
    speed = found.speed["tokens_per_second"]
    assert (speed.base, speed.new) == pytest.approx((100, new_speed))
    assert found.exit_status == status


def test_noise_seldom_trips_the_speed_gate():
    rng = random.Random(0)
    runs = [at_speeds([rng.lognormvariate(4, 0.5) for _ in range(12)]) for _ in range(200)]
    gate = Gate(max_slowdown=0.05)
    found = [compare(*runs[n : n + 2], gate) for n in range(0, 200, 2)]
    assert sum(one.exit_status == 1 for one in found) <= 5
    for one in found:
        assert (one.exit_status == 0) == (one.speed["tokens_per_second"].ratio >= 0.95)


@pytest.mark.parametrize("slow", [21, 26])
def test_a_slowdown_of_most_items_fails_though_the_others_are_as_fast(slow):
    new = at_speeds([10] * slow + [100 + n % 5 for n in range(40 - slow)])
    found = compare(at_speeds([100] * 40), new, Gate(max_slowdown=0.2))
    assert (found.speed["tokens_per_second"].ratio, found.exit_status) == (0.1, 1)
    assert f"{slow} of 40 items fell by more" in found.reasons[0]


@pytest.mark.parametrize(
    ("base", "new", "gate", "status"),
    [
        ("p" * 5, "f" * 5, {}, "not judged"),
        ("p" * 6, "p" * 6, {}, "passed"),
        ("p" * 7, "p" * 7, {"alpha": 0.01}, "not judged"),
        ("p" * 5 + "f" * 55, "f" * 60, {}, "not judged"),
        (["ppp"] * 5, ["fff"] * 5, {}, "not judged"),
        ("p" * 5 + "u" * 9, "f" * 5 + "u" * 9, {}, "not judged"),
    ],
)
def test_a_gate_passes_only_if_it_could_have_failed(base, new, gate, status):
    runs = make_run(base), make_run(new), Gate(**gate)
    asked, unasked = compare(*runs, required=True), compare(*runs)
    assert (asked.gate_status, asked.checks[-1].status) == (status, status)
    assert (asked.exit_status, unasked.exit_status) == (0 if status == "passed" else 3, 0)


def test_a_kind_that_is_too_small_to_judge_does_not_stop_the_gate():
    run = make_run({"answer": "p" * 9, "tools": "pp"})
    found = compare(run, run, required=True)
    assert (found.exit_status, found.reasons, found.checks[-1].status) == (0, [], "not judged")


def test_speed_and_cost_rest_on_the_paired_items():
    base = make_run("ppp", metrics=lambda n: {"latency_ms": 10**n, "cost_usd": n + 1})
    found = compare(
        base, make_run("pp", metrics=lambda n: {"latency_ms": 2 * 10**n, "cost_usd": 3})
    )
    assert (found.speed["latency_ms"].pairs, found.speed["latency_ms"].ratio) == (2, 2)
    assert dict(found.cost_usd) == {"pairs": 2, "base": 1.5, "new": 3, "ratio": 2}


def test_what_else_differs():
    server = ServerInfo(digest="b" * 64, context=4096, sent={"options": {"temperature": 0.5}})
    machines = {
        gpu: Machine(environment=Environment(gpus=[gpu]), server=server) for gpu in ("A10", "T4")
    }
    base = make_run(
        "pp", server=ServerInfo(digest="a" * 64, context=4096), environment=Environment(gpus=["T4"])
    )
    new = make_run("pt", server=server, machines=machines, settings=Settings(temperature=0.5))
    assert {change.name: (change.base, change.new) for change in compare(base, new).changes} == {
        "digest": ("a" * 12, "b" * 12),
        "machine": ("T4", "A10 + T4"),
        "temperature": (None, "0.5"),
        "truncated": ("none", "1 of 2"),
    }


@pytest.mark.parametrize(
    ("other", "way_out"),
    [
        ({"seed": 1}, "seed 1.*run --baseline"),
        ({"result": {"grader_version": 2}}, "regrade` on the base run"),
        ({"result": {"grader_version": 0}}, "opl-simplebench"),
        ({"seed": 1, "result": {"grader_version": 0}}, "opl-simplebench"),
    ],
)
def test_runs_that_cannot_be_compared_are_refused(other, way_out):
    with pytest.raises(SimplebenchError, match=way_out) as refused:
        compare(make_run("pp"), make_run("pp", **other))
    assert refused.value.exit_status == 2


def test_a_run_that_never_began_is_an_outage():
    with pytest.raises(IncompleteError, match="server is down"):
        compare(
            make_run("pp"), make_run("", status="incomplete", stop_reason="The server is down.")
        )


@pytest.mark.parametrize(
    "bad", [{"alpha": 0}, {"alpha": float("nan")}, {"margin": 5}, {"max_slowdown": 20}]
)
def test_a_gate_takes_fractions(bad):
    with pytest.raises(SimplebenchError, match="is a fraction"):
        Gate(**bad)


def test_unchanged_results_say_why_they_are_inconclusive_and_how_many_items_would_do():
    found = compare(make_run("p" * 20, label="a"), make_run("p" * 20, label="b"), Gate(strict=True))
    assert (found.verdict, found.exit_status, found.items_needed) == ("inconclusive", 1, 109)
    assert found.sentence == (
        "On 20 paired items, no score changed from a to b. The items are too few to rule out a "
        "drop of 12.6 points on others. About 109 would measure it to within 5 points."
    )
    assert found.reasons[0].endswith("The items are too few; run about 109.")
    assert not any("too few items to tell" in note for note in notes(found))
    assert compare(make_run("p" * 109), make_run("p" * 109)).verdict == "same"


def test_flips_that_cancel_are_not_called_unchanged():
    found = compare(make_run("pf" * 10), make_run("fp" * 10))
    assert "it is not clear whether" in found.sentence
    assert notes(found)[0].startswith("There are too few items to tell.")


def test_an_inconclusive_kind_beside_a_clear_verdict_is_explained():
    found = compare(*[make_run({"answer": "p" * 60, "tools": "p" * 10})] * 2)
    assert (found.verdict, found.kinds["tools"].verdict) == ("same", "inconclusive")
    assert notes(found)[0] == "A kind is inconclusive where its own items are too few to tell."


def test_a_drop_that_was_found_is_not_called_impossible_to_detect():
    base = make_run("p" * 11 + "f" * 13)
    found = compare(base, make_run("f" * 24))
    assert (found.verdict, found.detectable_drop) == ("worse", None)
    assert not any("too few items for a drop" in note for note in notes(found))
    weak = make_run("pfff")
    assert any("too few items for a drop" in note for note in notes(compare(weak, weak)))
