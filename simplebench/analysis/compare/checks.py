"""The checks that a gate makes on a comparison of two runs."""

import math
from collections.abc import Iterator, Mapping, Sequence

from simplebench.analysis.compare.gate import Check, Gate
from simplebench.analysis.compare.identity import why_incomplete
from simplebench.analysis.compare.pairing import Unpaired
from simplebench.analysis.compare.speed import SpeedChange
from simplebench.analysis.compare.verdicts import Difference, compare_scores
from simplebench.records.artifact import Artifact
from simplebench.records.base import Kind
from simplebench.records.runs import GateStatus
from simplebench.stats.paired import Trials
from simplebench.wording import counted


def completeness_checks(
    base: Artifact, new: Artifact, pairs: int, unpaired: Unpaired, gate: Gate
) -> Iterator[Check]:
    for side, artifact in (("base", base), ("new", new)):
        why = why_incomplete(artifact)
        yield Check(
            name=f"{side} run",
            status="incomplete" if why else "passed",
            message=f"The {side} run {why or 'is complete'}.",
        )
    before, now = (run.judge and run.judge.model for run in (base.run, new.run))
    if base.summary.judge and before != now:
        message = f"The base run was judged by {before}, and the new run was not. Use that --judge."
        yield Check(name="judge", status="incomplete", message=message)
    status: GateStatus = "passed"
    message = f"Items paired: {pairs:,}."
    if unpaired.missing_from_new and not gate.allow_unpaired:
        status = "incomplete"
        message = (
            f"The new run lacks {unpaired.missing_from_new:,} of the baseline's items, or "
            "expects other answers to them. Ask for them with `simplebench run --baseline` and no "
            "--suite, or pass --allow-unpaired."
        )
    elif not pairs and not (unpaired.ungraded and gate.max_drift is not None):
        status, message = "incomplete", "No item has a score to compare."
    yield Check(name="paired items", status=status, message=message)


def score_checks(
    trials: Mapping[Kind, Sequence[Trials]],
    overall: Difference,
    kinds: Mapping[Kind, Difference],
    gate: Gate,
) -> Iterator[Check]:
    if not overall.pairs:
        return
    # A check counts only if it could fail, so test a new run that passed nothing as well.
    lost = {kind: [item._replace(new_passes=0) for item in items] for kind, items in trials.items()}
    worst, worst_kinds = compare_scores(lost, gate.alpha, gate.margin)
    yield _score_check("score", overall, worst, gate.strict, gate.alpha)
    for kind, part in kinds.items() if len(kinds) > 1 else ():
        yield _score_check(f"{kind} score", part, worst_kinds[kind], False, gate.alpha / len(kinds))


def _score_check(
    name: str, part: Difference, worst: Difference, strict: bool, alpha: float
) -> Check:
    failing = ("worse", "inconclusive") if strict else ("worse",)
    finding = f"The {name} is {_finding(part)}"
    if part.verdict in failing:
        why = f", which --strict fails. The items are too few; run about {part.items_needed:,}"
        why = "" if part.verdict == "worse" else why
        return Check(name=name, status="failed", message=f"{finding}{why}.")
    if worst.verdict in failing:
        return Check(name=name, status="passed", message=f"{finding}.")
    fewest = math.ceil(math.log2(2 / alpha))
    advice = "Run more items"
    if part.pairs >= fewest:
        advice = "Make a baseline with more items that pass"
    message = (
        f"The {name} was not judged: the base run passed {worst.base_only:,} of "
        f"{counted(part.pairs, 'paired item')}, so no drop could have failed the gate. "
        f"{advice}; it takes at least {max(fewest, worst.base_only + 1)}."
    )
    return Check(name=name, status="not judged", message=message)


def tools_checks(base: Artifact, new: Artifact) -> Iterator[Check]:
    offered_tools = new.run.tool_mode is not None or "tools" in new.summary.kinds
    if not (_has_native_tools(base) and offered_tools):
        return
    kept = _has_native_tools(new)
    yield Check(
        name="native tools",
        status="passed" if kept else "failed",
        message="Both runs used native tool calls."
        if kept
        else "Native tools were lost: the base run used them and the new run did not.",
    )


def speed_checks(speed: SpeedChange, ratios: Sequence[float], gate: Gate) -> Iterator[Check]:
    """Check that the change in speed that the table shows is within the limit."""
    if (limit := gate.max_slowdown) is None:
        return
    if speed.ratio is None or speed.interval is None:
        message = (
            f"Speed was not judged: too few items ({speed.pairs}) have tokens/s in both "
            "runs. Use more items or longer replies, or drop --max-slowdown."
        )
        yield Check(name="speed", status="incomplete", message=message)
        return
    slower = sum(round(1 - ratio, 9) > limit for ratio in ratios)
    message = (
        f"Tokens/s changed by {speed.ratio - 1:+.1%} on the median item; the limit is a fall of "
        f"{limit * 100:g}%, and {slower:,} of {speed.pairs:,} items fell by more."
    )
    status: GateStatus
    if round(1 - speed.ratio, 9) <= limit:
        status = "passed"
    elif speed.interval[1] < 1 or _slowdown_p_value(ratios) <= gate.alpha / 2:
        status = "failed"
    else:
        status = "not judged"
        message = f"Speed was not judged. {message} That may be noise, so run more items."
    yield Check(name="speed", status=status, message=message)


def _slowdown_p_value(ratios: Sequence[float]) -> float:
    """Test the size of the slowdowns, which the median's interval ignores."""
    from scipy.stats import wilcoxon

    return float(wilcoxon([math.log(ratio) for ratio in ratios], alternative="less").pvalue)


def _finding(part: Difference) -> str:
    verdict = "the same" if part.verdict == "same" else part.verdict
    return (
        f"{verdict} ({part.base_score:.1%} to {part.new_score:.1%}, "
        f"n = {part.pairs:,}, p = {part.adjusted_p_value:.2g})"
    )


def _has_native_tools(artifact: Artifact) -> bool:
    # With `--tool-mode native`, the saved mode is native even if the model refused every tool.
    tools = artifact.summary.kinds.get("tools")
    refused = tools is not None and not tools.items and tools.counts.get("unsupported", 0) > 0
    run = artifact.run
    return run.tool_mode == "native" and run.server.tools is not False and not refused
