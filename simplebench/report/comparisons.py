"""The wording and tables of a comparison, which every format shares."""

from collections.abc import Callable

from simplebench.analysis.compare.changes import Change
from simplebench.analysis.compare.comparison import Comparison
from simplebench.analysis.compare.verdicts import Difference
from simplebench.analysis.summary.scores import Timing
from simplebench.records.runs import GateStatus
from simplebench.report import formats
from simplebench.report.drift import drift_grid
from simplebench.report.formats import Grid

_GATE: dict[GateStatus, str] = {
    "passed": "Gate passed",
    "failed": "Gate failed",
    "incomplete": "Incomplete",
    "not judged": "Gate not judged",
}
_TIMINGS: dict[Timing, tuple[str, Callable[[float | None], str]]] = {
    "tokens_per_second": ("Tokens/s", formats.rate),
    "ttft_ms": ("First token", formats.duration),
    "latency_ms": ("Latency", formats.duration),
}


def gate_outcome(comparison: Comparison) -> str:
    return _GATE[comparison.gate_status]


def hides_drift(comparison: Comparison) -> bool:
    """Whether the verdict alone would suggest that nothing changed, although replies did."""
    drift = comparison.drift
    within_noise = drift.noise and not drift.caveat and not drift.is_real(comparison.gate.alpha)
    return comparison.verdict == "same" and bool(drift.changed) and not within_noise


def verdict_title(comparison: Comparison) -> str:
    return "same score, other replies" if hides_drift(comparison) else comparison.verdict


def drift_lead(comparison: Comparison) -> list[str]:
    """Return the sentence on drift, unless the comparison's own sentence holds it."""
    sentence = comparison.drift.sentence
    return [sentence] if comparison.drift.pairs and sentence not in comparison.sentence else []


def reply_grid(comparison: Comparison) -> Grid:
    return drift_grid(comparison.drift, _interval_title(comparison))


def describe_change(change: Change) -> str:
    unset = "not set" if change.aspect == "settings" else "unknown"
    base, new = (unset if value is None else value for value in (change.base, change.new))
    return f"{change.name}: {base} -> {new}"


def score_parts(comparison: Comparison) -> dict[str, Difference]:
    kinds = comparison.kinds if len(comparison.kinds) > 1 else {}
    return dict([("all", comparison), *kinds.items()])


def score_grid(comparison: Comparison) -> Grid:
    rows = [
        (
            name,
            formats.count(part.pairs),
            formats.percent(part.base_score),
            formats.percent(part.new_score),
            formats.points(part.difference),
            formats.points_interval(part.interval),
            formats.probability(part.adjusted_p_value),
            part.verdict,
        )
        for name, part in score_parts(comparison).items()
    ]
    header = ("Kind", "Items", "Base", "New", "Points", _interval_title(comparison), "p", "Verdict")
    return Grid(header, "<>>>>>><", rows)


def speed_grid(comparison: Comparison) -> Grid:
    rows = []
    for timing, (name, show) in _TIMINGS.items():
        if (speed := comparison.speed[timing]).pairs:
            ends = " to ".join(map(_relative, speed.interval or [None]))
            figures = (show(speed.base), show(speed.new), _relative(speed.ratio), ends)
            rows.append((name, formats.count(speed.pairs), *figures))
    for name, show, mean in (
        ("Output tokens", formats.count, comparison.output_tokens),
        ("Cost", formats.money, comparison.cost_usd),
    ):
        if mean.pairs:
            figures = (show(mean.base), show(mean.new), _relative(mean.ratio), "")
            rows.append((name, formats.count(mean.pairs), *figures))
    header = ("Per item", "Items", "Base", "New", "Paired change", _interval_title(comparison))
    return Grid(header, "<>>>>>", rows)


def flip_grid(comparison: Comparison, limit: int, reason_width: int) -> Grid:
    rows = [
        (
            formats.one_line(f"{flip.suite}/{flip.id}", 60),
            formats.percent(flip.base_score),
            formats.percent(flip.new_score),
            formats.one_line(flip.reason, reason_width),
        )
        for flip in comparison.flips[:limit]
    ]
    return Grid(("Flipped item", "Base", "New", "Why it did not pass"), "<>><", rows)


def notes(comparison: Comparison) -> list[str]:
    """Say which items were compared, and how small a change the comparison could detect."""
    unpaired = comparison.unpaired
    causes = {
        "missing from the new run": unpaired.missing_from_new,
        "missing from the base run": unpaired.missing_from_base,
        "lost to errors": unpaired.errors,
        "unsupported in both": unpaired.unsupported,
        "not graded": unpaired.ungraded,
    }
    left_out = ", ".join(f"{number:,} {cause}" for cause, number in causes.items() if number)
    lines = [f"The base run is {comparison.base.id}.", *regrading_notes(comparison)]
    if left_out:
        lines.append(f"Not paired: {left_out}.")
    if not comparison.pairs:
        return lines
    if comparison.verdict != "inconclusive":
        if any(part.verdict == "inconclusive" for part in score_parts(comparison).values()):
            lines.insert(0, "A kind is inconclusive where its own items are too few to tell.")
    elif not comparison.is_unchanged:  # otherwise the comparison's own sentence says this
        trials = comparison.trials_needed
        lines.insert(
            0,
            f"There are too few items to tell. Run about {comparison.items_needed:,} to measure "
            f"the change to within {comparison.gate.margin * 100:g} points"
            + (f", or {trials:,} trials of these if replies vary at random." if trials else "."),
        )
    lines.append(
        f"The new run did worse on {formats.counted(comparison.base_only, 'item')} "
        f"and better on {comparison.new_only:,}."
    )
    if any(speed.pairs for speed in comparison.speed.values()):
        lines.append("The paired change in speed is the median of the items' own changes.")
    if (drop := comparison.detectable_drop) is not None:
        lines.append(
            f"These items can detect a drop of {drop * 100:.1f} points or more, 80% of the time."
        )
    elif comparison.verdict != "worse":
        lines.append(
            "The base run passed too few items for a drop of any size to be detected reliably."
        )
    lines.append(
        "The p-value is from "
        + ("an exact McNemar test" if comparison.method == "mcnemar" else "a sign-flip test")
        + (", with Holm's correction for the kinds." if len(comparison.kinds) > 1 else ".")
    )
    low, high = comparison.interval or (0, 0)
    if comparison.verdict == "inconclusive" and (low > 0 or high < 0):
        lines.append("The interval leaves out zero, but it is approximate, so the p-value decides.")
    return lines


def regrading_notes(comparison: Comparison) -> list[str]:
    lines = []
    if regraded := comparison.regraded:
        lines.append(
            "The runs' grader versions differ, so the saved replies were graded again in memory: "
            f"{regraded.changed:,} of {regraded.results:,} outcomes changed. No file was changed."
        )
    if left_out := comparison.unpaired.not_replayed:
        lines.append(
            f"Left out: {formats.counted(left_out, 'item')} whose transcript no longer "
            "replays. A new baseline brings them back."
        )
    return lines


def _interval_title(comparison: Comparison) -> str:
    return f"{100 - comparison.gate.alpha * 100:g}% interval"


def _relative(ratio: float | None) -> str:
    return formats.UNKNOWN if ratio is None else f"{formats.points(round(ratio - 1, 3))}%"
