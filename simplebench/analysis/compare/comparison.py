"""Compares two runs item by item."""

from collections.abc import Sequence

from simplebench.analysis.compare.changes import Change, Facts, changes_between, facts_of
from simplebench.analysis.compare.checks import (
    completeness_checks,
    score_checks,
    speed_checks,
    tools_checks,
)
from simplebench.analysis.compare.drift import Drift, measure_drift, reply_pairs
from simplebench.analysis.compare.drift_gate import drift_checks
from simplebench.analysis.compare.gate import Check, Gate, exit_status, gate_status, reasons
from simplebench.analysis.compare.identity import RunRef, judges_of, run_refs, why_incomplete
from simplebench.analysis.compare.pairing import ItemResults, Pair, Unpaired, edited_rows, pair_runs
from simplebench.analysis.compare.speed import (
    MeanChange,
    SpeedChange,
    mean_change,
    speed_changes,
    speed_ratios,
)
from simplebench.analysis.compare.verdicts import Difference, compare_scores
from simplebench.analysis.summary.scores import Timing
from simplebench.errors import IncompleteError, SimplebenchError
from simplebench.records.artifact import Artifact
from simplebench.records.base import KINDS, Kind, Record
from simplebench.records.runs import GateStatus
from simplebench.stats.paired import Trials
from simplebench.wording import counted

__all__ = ["Comparison", "Flip", "Gate", "Regraded", "compare", "is_imported"]

_DEFAULT_GATE = Gate()
_IMPORTED = 0  # the grader version of results that opl-simplebench graded
_IMPORT_ADVICE = (
    "A run from opl-simplebench has that tool's items and verdicts, so it compares only with "
    "another such run. Make a new baseline with `simplebench run`."
)


class Flip(Record):
    """An item on which the runs scored differently."""

    item_hash: str
    suite: str
    id: str
    kind: Kind
    family: str | None
    level: int | None
    base_score: float
    new_score: float
    reason: str  # why the run that scored lower did not pass


class Regraded(Record):
    """Saved results that were graded again in memory, because the runs' graders differed."""

    results: int
    changed: int  # how many of them have another outcome now


class Comparison(Difference):
    """Its JSON is what `compare --format json` prints."""

    sentence: str
    gate_status: GateStatus
    exit_status: int
    reasons: list[str]  # the messages of the checks that did not pass
    base: RunRef
    new: RunRef
    gate: Gate
    unpaired: Unpaired
    prompts_changed: int  # pairs whose prompt was edited between the runs
    regraded: Regraded | None
    kinds: dict[Kind, Difference]
    speed: dict[Timing, SpeedChange]
    output_tokens: MeanChange
    cost_usd: MeanChange
    drift: Drift
    changes: list[Change]
    checks: list[Check]
    flips: list[Flip]  # the largest drops first


def compare(
    base: Artifact,
    new: Artifact,
    gate: Gate = _DEFAULT_GATE,
    *,
    required: bool = False,
    regraded: Regraded | None = None,
    reruns: Sequence[Artifact] = (),
    with_replies: bool = True,
) -> Comparison:
    """Compare two runs. With `required`, a gate that could not fail has exit status 3.

    `regraded` says that the runs were graded again. Pairs whose graders still differ are then
    left out; otherwise they are refused. `reruns` repeat the base run, and so show its noise.
    Without `with_replies`, the texts of the replies are not read and no drift is measured.
    """
    if _hashes(base).isdisjoint(_hashes(new)) and not edited_rows(base, new):
        raise _no_shared_items_error(base, new)
    found, unpaired = pair_runs(base, new)
    if regraded is None:
        _require_same_graders(found)
    pairs = [pair for pair in found if pair.graded_alike]
    unpaired.not_replayed = len(found) - len(pairs)

    trials = _by_kind(pairs)
    overall, kinds = compare_scores(trials, gate.alpha, gate.margin)
    speed = speed_changes(pairs, gate.alpha)
    replies = reply_pairs(base, new, reruns) if with_replies else []
    drift = measure_drift(replies, (base.run, new.run), gate.alpha)
    checks = [
        *completeness_checks(base, new, len(pairs), unpaired, gate),
        *score_checks(trials, overall, kinds, gate),
        *tools_checks(base, new),
        *speed_checks(speed["tokens_per_second"], speed_ratios(pairs), gate),
        *drift_checks(drift, replies, gate),
    ]
    status = gate_status(checks)
    base_ref, new_ref = run_refs([base.run, new.run])
    sentence = _sentence(overall, unpaired, base_ref.name, new_ref.name, gate)
    if prompts_changed := sum(pair.prompt_changed for pair in pairs):
        sentence += f" The prompts changed in {prompts_changed:,} of them."
    if judges := judges_of([base, new]):
        sentence += f" Replies were judged by {' and '.join(judges)}."
    if overall.verdict == "same" and drift.changed:
        sentence += f" {drift.sentence}"
    if overall.verdict == "inconclusive" and overall.is_unchanged and overall.interval:
        sentence += (
            f" The items are too few to rule out a drop of {-overall.interval[0] * 100:.1f} points "
            f"on others. About {overall.items_needed:,} would measure it to within "
            f"{gate.margin * 100:g} points."
        )
    return Comparison(
        **dict(overall),
        sentence=sentence,
        gate_status=status,
        exit_status=exit_status(status, required or gate.must_give_a_verdict),
        reasons=reasons(checks),
        base=base_ref,
        new=new_ref,
        gate=gate,
        unpaired=unpaired,
        prompts_changed=prompts_changed,
        regraded=regraded,
        kinds=kinds,
        speed=speed,
        output_tokens=mean_change(pairs, "output_tokens"),
        cost_usd=mean_change(pairs, "cost_usd"),
        drift=drift,
        changes=changes_between(
            facts_of(base.run) | _truncation([pair.base for pair in pairs]),
            facts_of(new.run) | _truncation([pair.new for pair in pairs]),
        ),
        checks=checks,
        flips=_flips(pairs),
    )


def _hashes(artifact: Artifact) -> set[str]:
    return {result.item_hash for result in artifact.results} | artifact.items.keys()


def _by_kind(pairs: Sequence[Pair]) -> dict[Kind, list[Trials]]:
    kinds: dict[Kind, list[Trials]] = {kind: [] for kind in KINDS}
    for pair in pairs:
        kinds[pair.new.first.kind].append(pair.trials)
    return {kind: items for kind, items in kinds.items() if items}


def _sentence(overall: Difference, unpaired: Unpaired, base: str, new: str, gate: Gate) -> str:
    if overall.difference is None and unpaired.ungraded:
        return f"{new} and {base} have no score to compare, because replies were not graded."
    if overall.difference is None:
        return f"{new} and {base} have no scored item in common."
    items = counted(overall.pairs, "paired item")
    if overall.verdict == "same":
        return f"{new} scores the same as {base}, within {gate.margin * 100:g} points, on {items}."
    if overall.is_unchanged:
        return f"On {items}, no score changed from {base} to {new}."
    if overall.verdict == "inconclusive":
        return f"On {items}, it is not clear whether {new} differs from {base}."
    gap = abs(overall.difference) * 100
    return f"{new} is {overall.verdict} than {base} by {gap:.1f} points on {items}."


def _truncation(items: Sequence[ItemResults]) -> Facts:
    results = [result for item in items for result in item.results]
    cut = sum(result.outcome == "truncated" for result in results)
    return {("truncation", "truncated"): f"{cut:,} of {len(results):,}" if cut else "none"}


def _flips(pairs: Sequence[Pair]) -> list[Flip]:
    flipped = [pair for pair in pairs if pair.trials.difference]
    flipped.sort(key=lambda pair: pair.trials.difference)
    return [_flip(pair) for pair in flipped]


def _flip(pair: Pair) -> Flip:
    trials, item = pair.trials, pair.new.first
    lower = pair.new if trials.difference < 0 else pair.base
    return Flip(
        item_hash=item.item_hash,
        suite=item.suite,
        id=item.id,
        kind=item.kind,
        family=item.family,
        level=item.level,
        base_score=trials.base_score,
        new_score=trials.new_score,
        reason=next(r.reason for r in lower.results if r.outcome not in ("pass", "error")),
    )


def _no_shared_items_error(base: Artifact, new: Artifact) -> SimplebenchError:
    for side, artifact in (("base", base), ("new", new)):
        why = why_incomplete(artifact)
        if why and (not artifact.results or _selection(base) == _selection(new)):
            return IncompleteError(f"The runs share no item. The {side} run {why}.")
    if is_imported(base) != is_imported(new):
        return SimplebenchError(f"The runs share no item. {_IMPORT_ADVICE}")
    return SimplebenchError(
        f"The runs share no item (base: {_selection(base)}; new: {_selection(new)}). "
        "Ask the baseline's own items with `simplebench run --baseline BASE`."
    )


def _selection(artifact: Artifact) -> str:
    run = artifact.run
    level = f", level {run.settings.level}" if run.settings.level else ""
    return f"{' + '.join(run.suites)}, seed {run.seed}{level}"


def is_imported(artifact: Artifact) -> bool:
    return any(result.grader_version == _IMPORTED for result in artifact.results)


def _require_same_graders(pairs: Sequence[Pair]) -> None:
    for pair in pairs:
        if pair.graded_alike:
            continue
        base, new = max(pair.base.grader_versions), max(pair.new.grader_versions)
        older = "base" if base <= new else "new"
        advice = f"Run `simplebench regrade` on the {older} run and compare the result."
        raise SimplebenchError(
            f"The runs' {pair.new.first.kind} items have different grader versions "
            f"(base {base}, new {new}). {_IMPORT_ADVICE if _IMPORTED in (base, new) else advice}"
        )
