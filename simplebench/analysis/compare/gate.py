"""A gate's limits, the check of `--fail-under`, and how checks become an exit status."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from simplebench.errors import SimplebenchError
from simplebench.records.base import Record
from simplebench.records.runs import GateStatus, RunInfo
from simplebench.records.summary import Summary

# Of several checks' statuses, the first in this order is the gate's.
WORST_FIRST: tuple[GateStatus, ...] = ("incomplete", "failed", "not judged", "passed")


@dataclass(frozen=True, kw_only=True)
class Gate:
    alpha: float = 0.05
    margin: float = 0.05
    max_slowdown: float | None = None  # of tokens per second: 0.2 allows 20% fewer
    max_drift: float | None = None  # the share of replies that may change beyond the noise
    strict: bool = False
    allow_unpaired: bool = False

    def __post_init__(self) -> None:
        _check_fraction("--alpha", self.alpha)
        _check_fraction("--margin", self.margin)
        if self.max_slowdown not in (None, 0):
            _check_fraction("--max-slowdown", self.max_slowdown)
        if self.max_drift not in (None, 0, 1):
            _check_fraction("--max-drift", self.max_drift)

    @property
    def must_give_a_verdict(self) -> bool:
        return self.strict or self.max_slowdown is not None or self.max_drift is not None


GATE_OPTIONS = tuple(field.name for field in fields(Gate))


class Check(Record):
    name: str
    status: GateStatus
    message: str


def gate_status(checks: Sequence[Check]) -> GateStatus:
    """Combine the checks. A gate passes only if its deciding checks could have failed."""
    statuses = {check.name: check.status for check in checks}
    if "incomplete" in statuses.values():
        return "incomplete"
    if "failed" in statuses.values():
        return "failed"
    # These checks exist only on request, so each of them must reach a verdict.
    requested = [statuses[name] for name in ("speed", "drift") if name in statuses]
    return "not judged" if "not judged" in (requested or [statuses["score"]]) else "passed"


def exit_status(status: GateStatus, required: bool) -> int:
    """Return the exit status. A gate that the user asked for is `required` to give a verdict."""
    return {"passed": 0, "failed": 1, "incomplete": 3, "not judged": 3 if required else 0}[status]


def reasons(checks: Sequence[Check]) -> list[str]:
    """Return the messages of checks that did not pass, except for kinds too small to judge."""
    return [
        check.message
        for check in checks
        if check.status in ("failed", "incomplete")
        or (check.status == "not judged" and check.name in ("score", "speed", "drift"))
    ]


def floor_check(run: RunInfo, summary: Summary, floor: float) -> Check:
    """Return the check of `--fail-under`."""

    def check(status: GateStatus, message: str) -> Check:
        return Check(name="--fail-under", status=status, message=message)

    if run.sequence and run.sequence.speed_only:
        return check(
            "not judged",
            f"--fail-under needs a score, and the steps of {run.sequence.name} measured only the "
            f"speed of {run.label}. Leave it out, or run a suite.",
        )
    if summary.score is None:
        return check("not judged", f"--fail-under needs a score, and {run.label} has none.")
    if floor == 0:
        return check("not judged", "No score is below --fail-under 0. Raise it, or leave it out.")
    unsupported = summary.counts["unsupported"] / run.settings.trials
    score = summary.score * summary.items / (summary.items + unsupported)
    counting = ", counting unsupported items as not passed" if unsupported else ""
    scores = f"{run.label} scores {score:.1%}{counting}"
    if round(score, 9) >= floor:
        return check("passed", f"{scores}: at or above --fail-under {floor:.1%}.")
    return check("failed", f"{scores}: below --fail-under {floor:.1%}.")


def _check_fraction(option: str, value: object) -> None:
    # Smaller values would overflow a float in later arithmetic.
    if not (isinstance(value, int | float) and 1e-9 <= value < 1):
        raise SimplebenchError(
            f"{option} is a fraction between 0 and 1, such as 0.05 for 5%; got {value!r}."
        )
