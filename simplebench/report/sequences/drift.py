"""Describes which models' replies are closest to those of the first."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from simplebench.analysis.compare.gate import Gate
from simplebench.analysis.curves.drift import Distance, Distances
from simplebench.records.runs import RunInfo
from simplebench.records.summary import Summary
from simplebench.report.drift import KL_METHOD, nats, nats_interval, token_sample
from simplebench.report.formats import count, counted, interval, percent
from simplebench.report.notes import leading_notes
from simplebench.report.sequences.parts import Account, Plot, Point
from simplebench.stats.intervals import Interval, critical_z, wilson
from simplebench.wording import listed


def drift_account(found: Distances) -> Account:
    runs = [*found.reruns, *found.models]
    with_kl = any(run.drift.kl is not None for run in runs)
    graded = found.reference_score is not None
    header = ["Run", "Changed", *["Top token", "KL"] * with_kl, *["New answers", "Score"] * graded]
    rows = []
    for run in runs:
        drift = run.drift
        changed = f"{drift.pairs - drift.identical:,} of {drift.pairs:,}"
        tokens = [percent(drift.top_token_agreement), nats(drift.kl)] * with_kl
        grades = [count(drift.answers_changed), percent(run.score)] * graded
        cells = [run.name, changed, *tokens, *grades]
        rows.append((cells, drift.kl if found.by_kl else drift.changed))
    points = [Point(run.name, run.drift.changed, run.drift.sentence) for run in runs]
    method = f"Each row is set against {found.reference}." + graded * (
        f" That run scores {percent(found.reference_score)}. New answers are replies whose "
        "answer or calls changed."
    )
    return Account(
        lead=_lead(found),
        header=header,
        rows=rows,
        bar="KL" if found.by_kl else "Changed",
        plots=[
            Plot(
                "Replies that differ from the reference",
                "",
                "Share",
                points,
                x_scale="category",
                is_score=True,
            )
        ],
        findings=list(dict.fromkeys(_findings(found))),
        method=method + f" {KL_METHOD}" * with_kl,
        lead_first=True,
    )


def drift_cautions(steps: Sequence[tuple[RunInfo, Summary]]) -> Iterator[str]:
    """Say what went wrong in each run. A note that holds for all of them is given once."""
    notes = [list(leading_notes(run, summary)) for run, summary in steps]
    shared = [note for note in notes[0] if all(note in own for own in notes)]
    yield from (f"Each run: {note}" for note in shared)
    for (run, _), own in zip(steps, notes, strict=True):
        name = run.label + " again" * bool(run.sequence and run.sequence.rerun)
        yield from (f"{name}: {note}" for note in own if note not in shared)


def _lead(found: Distances) -> str:
    models = [model for model in found.models if model.drift.pairs]
    if not models:
        return f"No other model has replies to compare with those of {found.reference} yet."
    if len(models) == 1:
        return f"{models[0].name} against {found.reference}: {models[0].drift.sentence}"
    if not any(model.drift.changed for model in models):
        return f"Every model wrote exactly the same replies as {found.reference}."

    def distance(model: Distance) -> tuple[float | None, float | None]:
        return model.drift.kl if found.by_kl else None, model.drift.changed

    closest, *further = ([model.name for model in tied] for _, tied in groupby(models, distance))
    order = f"{listed(closest)} {'are equally close' if closest[1:] else 'is closest'} to "
    order += ", then ".join([found.reference, *map(listed, further)]) + "."
    unclear = [
        f"{nearer.name} and {farther.name}"
        for nearer, farther in pairwise(models)
        if distance(nearer) != distance(farther)
        and _spread(nearer, found.by_kl)[1] >= _spread(farther, found.by_kl)[0]
    ]
    return order + f" The order of {', and of '.join(unclear)} may be chance." * bool(unclear)


def _spread(run: Distance, by_kl: bool) -> Interval:
    if by_kl:
        return run.drift.kl_interval or (0, float("inf"))
    return wilson(run.drift.changed or 0, run.drift.pairs)


def _what_no_change_leaves_open(pairs: int) -> Iterator[str]:
    gate, most = Gate(), wilson(0, pairs)[1]
    if most > gate.margin:
        # The size at which the upper end of Wilson's interval for no change is the margin.
        needed = math.ceil(critical_z(gate.alpha) ** 2 * (1 / gate.margin - 1))
        yield (
            f"No change on {counted(pairs, 'item')} does not rule out that {most:.0%} of other "
            f"replies change. About {needed:,} items would bring that under {gate.margin:.0%}."
        )


def _findings(found: Distances) -> Iterator[str]:
    for run in found.reruns:
        if pairs := run.drift.pairs:
            yield (
                f"A rerun of {found.reference} changed {pairs - run.drift.identical:,} of "
                f"{pairs:,} replies. That is the noise."
            )
    for run in found.models:
        drift = run.drift
        if drift.pairs and not drift.changed:
            yield from _what_no_change_leaves_open(drift.pairs)
        if drift.changed and drift.noise is not None and not drift.is_real(Gate().alpha):
            yield f"{run.name}: Its count of changed replies may be only noise."
        if drift.kl is not None:
            yield (
                f"{run.name}: KL is likely {nats_interval(drift.kl_interval)}, and top-token "
                f"agreement {interval(drift.top_token_agreement_interval)}. {token_sample(drift)}"
            )
        if drift.tokenizers_differ:
            yield f"{run.name} splits text into other tokens, so it has no KL."
        if drift.caveat:
            yield drift.caveat
    if len(found.models) > 1:
        yield f"The order is by {'KL' if found.by_kl else 'the share of changed replies'}."
