"""The check of `--max-drift`."""

from collections.abc import Iterator, Sequence

from simplebench.analysis.compare.drift import Drift, ReplyPair, repeated_items
from simplebench.analysis.compare.gate import Check, Gate
from simplebench.records.runs import GateStatus
from simplebench.stats.drift import excess_p_value
from simplebench.wording import counted


def drift_checks(drift: Drift, pairs: Sequence[ReplyPair], gate: Gate) -> Iterator[Check]:
    if gate.max_drift is not None:
        status, message = _drift_status(drift, pairs, gate.max_drift, gate.alpha)
        prefix = "Drift was not judged. " * (status == "not judged")
        yield Check(name="drift", status=status, message=prefix + message)


def _drift_status(
    drift: Drift, pairs: Sequence[ReplyPair], limit: float, alpha: float
) -> tuple[GateStatus, str]:
    if drift.beyond_noise is None:
        return "not judged", drift.sentence
    noise = "" if drift.noise is None else f" beyond the base run's own noise of {drift.noise:.1%}"
    finding = (
        f"{drift.beyond_noise:.1%} of the replies changed{noise}; the limit is {limit * 100:g}%."
    )
    over = drift.beyond_noise > limit
    if over and drift.is_real(alpha):
        return "failed", finding
    # Subtracting noise could only lower the share, so one within the limit passes without it.
    if drift.caveat and (over or drift.noise is not None):
        return "not judged", drift.caveat
    if over:
        return "not judged", f"{finding} That may be chance, so run more items."
    if round(1 - (drift.noise or 0), 12) <= limit:
        return "not judged", "Even a change in every reply would pass. Lower --max-drift."
    all_changed = [item._replace(new=[None] * len(item.new)) for item in repeated_items(pairs)]
    if all_changed and excess_p_value(all_changed) > alpha:
        return "not judged", (
            f"With only {counted(len(all_changed), 'item')}, even a change in every reply could "
            "be noise. Run more items."
        )
    return "passed", finding
