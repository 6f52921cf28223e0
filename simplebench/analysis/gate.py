"""The checks that turn a comparison into an exit status."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from simplebench.analysis.identity import why_incomplete
from simplebench.analysis.paired_speed import SpeedChange
from simplebench.analysis.pairing import Unpaired
from simplebench.analysis.verdicts import Difference
from simplebench.errors import SimplebenchError
from simplebench.records.artifact import Artifact
from simplebench.records.base import Kind, Record

Status = Literal["passed", "failed", "incomplete"]


@dataclass(frozen=True, kw_only=True)
class Gate:
    alpha: float = 0.05
    margin: float = 0.05
    max_slowdown: float | None = None  # of tokens per second: 0.2 allows 20% fewer
    strict: bool = False
    allow_unpaired: bool = False

    def __post_init__(self) -> None:
        _check_fraction("--alpha", self.alpha)
        _check_fraction("--margin", self.margin)
        if self.max_slowdown not in (None, 0):
            _check_fraction("--max-slowdown", self.max_slowdown)


class Check(Record):
    name: str
    status: Status
    message: str


def exit_status(checks: Iterable[Check]) -> int:
    statuses = {check.status for check in checks}
    return 3 if "incomplete" in statuses else 1 if "failed" in statuses else 0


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
    status: Status = "passed"
    message = f"Items paired: {pairs:,}."
    if unpaired.missing_from_new and not gate.allow_unpaired:
        status = "incomplete"
        message = (
            f"The new run lacks {unpaired.missing_from_new:,} of the baseline's items; ask for "
            "them with `simplebench run --baseline`, or pass --allow-unpaired."
        )
    elif not pairs:
        status, message = "incomplete", "No item has a score to compare."
    yield Check(name="paired items", status=status, message=message)


def score_checks(whole: Difference, kinds: dict[Kind, Difference], gate: Gate) -> Iterator[Check]:
    if not whole.pairs:
        return
    unsettled = gate.strict and whole.verdict == "inconclusive"
    yield Check(
        name="score",
        status="failed" if unsettled or whole.verdict == "worse" else "passed",
        message=f"The score is {_finding(whole)}{', which --strict fails' if unsettled else ''}.",
    )
    for kind, part in kinds.items() if len(kinds) > 1 else ():
        yield Check(
            name=f"{kind} score",
            status="failed" if part.verdict == "worse" else "passed",
            message=f"The {kind} score is {_finding(part)}.",
        )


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


def speed_checks(speed: SpeedChange, gate: Gate) -> Iterator[Check]:
    if gate.max_slowdown is None:
        return
    if speed.ratio is None or speed.interval is None:
        message = (
            f"Speed could not be measured: too few items ({speed.pairs}) have tokens/s in both "
            "runs. Use more items or longer replies, or drop --max-slowdown."
        )
        yield Check(name="speed", status="incomplete", message=message)
        return
    past_limit = round(1 - speed.ratio, 9) > gate.max_slowdown
    failed = past_limit and speed.interval[1] < 1
    message = (
        f"Tokens/s changed by {speed.ratio - 1:+.1%} on {speed.pairs:,} items; "
        f"the limit is a fall of {gate.max_slowdown * 100:g}%"
        f"{', but this one may be noise' if past_limit and not failed else ''}."
    )
    yield Check(name="speed", status="failed" if failed else "passed", message=message)


def _finding(part: Difference) -> str:
    verdict = "the same" if part.verdict == "same" else part.verdict
    return (
        f"{verdict} ({part.base_score:.1%} to {part.new_score:.1%}, "
        f"n = {part.pairs:,}, p = {part.adjusted_p_value:.2g})"
    )


def _has_native_tools(artifact: Artifact) -> bool:
    # `--tool-mode native` stays the mode of a run whose model refuses every tools item.
    tools = artifact.summary.kinds.get("tools")
    refused = tools is not None and not tools.items and tools.counts.get("unsupported", 0) > 0
    run = artifact.run
    return run.tool_mode == "native" and run.server.tools is not False and not refused


def _check_fraction(option: str, value: object) -> None:
    # The floor keeps the arithmetic on the value within what a float can hold.
    if not (isinstance(value, int | float) and 1e-9 <= value < 1):
        raise SimplebenchError(
            f"{option} is a fraction between 0 and 1, such as 0.05 for 5%; got {value!r}."
        )
