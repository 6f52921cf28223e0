"""Puts several runs in order, and says which gaps between them are significant."""

import math
from collections.abc import Sequence
from itertools import combinations

from pydantic import Field

from simplebench.analysis.compare.choices import Choice, compare_choices, cost_per_answer
from simplebench.analysis.compare.identity import RunRef, judges_of, run_refs, why_incomplete
from simplebench.analysis.compare.pairing import ItemResults, by_item, edited_rows, pair_up
from simplebench.records.artifact import Artifact
from simplebench.records.base import Record, is_empty
from simplebench.records.summary import AnswerCost
from simplebench.stats.intervals import mean, score_interval
from simplebench.stats.paired import difference_interval, holm, paired_p_value
from simplebench.wording import counted, listed

_Items = dict[str, ItemResults]
_PICK_CAVEAT = (
    "`simplebench pick` chose these items and when to stop, so this is not the score of a suite, "
    "and a lead can look surer than it is. To choose a model, use the report that `pick` wrote."
)


class Standing(Record):
    index: int  # the run's place in the list that was ranked
    run: RunRef
    complete: bool
    items: int
    score: float | None
    interval: tuple[float, float] | None
    per_answer: AnswerCost
    memory_bytes: int | None = None
    gpu_fraction: float | None = None
    # One more than the number of runs that are shown to be better, so runs can share a rank.
    # None where the run could be tested against no other.
    rank: int | None = None


class Gap(Record):
    """A paired test of two runs, named by their `index`. `ahead` stands higher in the order."""

    ahead: int
    behind: int
    pairs: int
    difference: float  # ahead minus behind
    interval: tuple[float, float]
    p_value: float
    adjusted_p_value: float = 1.0  # by Holm's method, over all gaps
    real: bool = False


class Ranking(Record):
    sentence: str
    # Why the sentence may mislead. It is shown right below it.
    caveat: str | None = Field(default=None, exclude_if=is_empty)
    # Whether all scores are over the same items. If not, the order says little.
    same_items: bool
    standings: list[Standing]  # the highest score first; runs that broke off early come last
    gaps: list[Gap]  # runs that share no item, or were graded differently, have none
    # In a grid of variants: how much each choice matters, the largest effect first.
    choices: list[Choice]
    notes: list[str]


def rank(runs: Sequence[Artifact], alpha: float = 0.05) -> Ranking:
    edits = [edited_rows(runs[0], run) for run in runs]
    own = [
        {edited.get(key, key): item for key, item in by_item(run.results).items()}
        for run, edited in zip(runs, edits, strict=True)
    ]
    if any(map(_is_mostly_answered, runs)):
        # A run that broke off early must not shrink the items on which the others are ranked.
        own = [
            items if _is_mostly_answered(run) else {} for run, items in zip(runs, own, strict=True)
        ]
    common = _common_items(own)
    items = [_items_to_rank(run, common) for run in own]
    refs = run_refs([run.run for run in runs])
    standings = [
        _standing(index, refs[index], runs[index], items[index], bool(common))
        for index in range(len(runs))
    ]
    standings.sort(key=lambda standing: (not items[standing.index], -(standing.score or 0)))
    scored = [standing for standing in standings if items[standing.index]]
    gaps = _gaps(scored, items, alpha) if len(judges_of(runs)) < 2 else []
    for standing in scored:
        if len(scored) == 1 or any(standing.index in (gap.ahead, gap.behind) for gap in gaps):
            standing.rank = 1 + sum(_loser(gap) == standing.index for gap in gaps if gap.real)
    variants = [run.run.variant for run in runs]
    return Ranking(
        sentence=_with_grading(_sentence(scored, gaps, bool(common)), runs, bool(scored)),
        caveat=_PICK_CAVEAT if any(one.run.in_race for one in runs) else None,
        same_items=bool(common),
        standings=standings,
        gaps=gaps,
        choices=compare_choices(list(zip(variants, items, strict=True)), alpha) if common else [],
        notes=_notes(runs, refs, own, common) + _edit_notes(edits, common),
    )


def _is_mostly_answered(run: Artifact) -> bool:
    answered = len(run.results) - run.summary.counts.get("error", 0)
    return run.summary.score is not None and 2 * answered >= run.run.planned


def _common_items(runs: Sequence[_Items]) -> set[str]:
    """Return the items to rank on, or none if they are under half of the smallest run."""
    usable = [run for run in runs if any(item.supported for item in run.values())]
    if not usable:
        return set()
    answered = [{key for key, item in run.items() if item.trials} for run in usable]
    shared = set.intersection(*answered)
    if 2 * len(shared) < min(map(len, answered)):
        return set()
    return {key for key in shared if any(run[key].supported for run in usable)}


def _items_to_rank(run: _Items, common: set[str]) -> _Items:
    if not any(item.supported for item in run.values()):
        return {}
    return {key: item for key, item in run.items() if not common or key in common}


def _standing(index: int, ref: RunRef, run: Artifact, items: _Items, shared: bool) -> Standing:
    count, score, interval = run.summary.items, run.summary.score, run.summary.interval
    if shared and items:
        scores = [item.passes / item.trials for item in items.values()]
        trials = sum(item.trials for item in items.values())
        count, score, interval = len(scores), mean(scores), score_interval(scores, trials)
    complete = why_incomplete(run) is None
    return Standing(
        index=index,
        run=ref,
        complete=complete,
        items=count,
        score=score,
        interval=interval,
        per_answer=cost_per_answer((items or _ungraded(run)).values()),
        memory_bytes=run.run.server.memory_bytes,
        gpu_fraction=run.run.server.gpu_fraction,
    )


def _ungraded(run: Artifact) -> _Items:
    return by_item(result for result in run.results if result.outcome == "ungraded")


def _gaps(standings: Sequence[Standing], items: Sequence[_Items], alpha: float) -> list[Gap]:
    gaps = []
    for ahead, behind in combinations(standings, 2):
        pairs, _ = pair_up(items[behind.index], items[ahead.index])
        if not pairs or not all(pair.graded_alike for pair in pairs):
            continue
        trials = [pair.trials for pair in pairs]
        differences = [item.difference for item in trials]
        gaps.append(
            Gap(
                ahead=ahead.index,
                behind=behind.index,
                pairs=len(pairs),
                difference=mean(differences),
                interval=difference_interval(differences, alpha),
                p_value=paired_p_value(trials),
            )
        )
    for gap, adjusted in zip(gaps, holm([gap.p_value for gap in gaps]), strict=True):
        gap.adjusted_p_value, gap.real = adjusted, adjusted <= alpha
    return gaps


def _loser(gap: Gap) -> int:
    # The run with the lower overall score may still win on the items that the two share.
    return gap.behind if gap.difference > 0 else gap.ahead


def _sentence(scored: Sequence[Standing], gaps: Sequence[Gap], same_items: bool) -> str:
    if not scored:
        return "Nothing could be scored."
    top, *others = scored
    score = f"{top.score:.1%} on {counted(top.items, 'item')}"
    if not others:
        return f"{top.run.name} scores {score}."
    if not same_items:
        return "These runs had different items, so their scores cannot be ranked."
    tested = [gap for gap in gaps if gap.ahead == top.index]
    if len(tested) < len(others):
        return "These runs were graded by different grader versions; regrade them to rank them."
    beaten = {gap.behind for gap in tested if gap.real}
    close = [other for other in others if other.index not in beaten]
    if not close:
        rest = others[0].run.name if len(others) == 1 else "every other run"
        return f"{top.run.name} is best, with {score}: clearly ahead of {rest}."
    tied = [other for other in close if math.isclose(other.score or 0, top.score or 0)]
    lower = " or ".join(_names(close[len(tied) :]))
    if not tied:
        return f"{top.run.name} scores highest, {score}, but is not clearly ahead of {lower}."
    tie = f"{listed([top.run.name, *_names(tied)])} tie at {score}."
    return f"{tie} That is not clearly ahead of {lower}." if lower else tie


def _names(runs: Sequence[Standing]) -> list[str]:
    return [one.run.name for one in runs] if len(runs) <= 2 else [f"{len(runs)} other runs"]


def _with_grading(sentence: str, runs: Sequence[Artifact], has_scores: bool) -> str:
    if not has_scores and any("ungraded" in run.summary.counts for run in runs):
        how = "side by side " * (len(runs) > 1)
        return f"The replies are not graded. Read them {how}in the report's list of items."
    judges = judges_of(runs)
    if len(judges) > 1:
        return f"These runs had different judges ({', '.join(judges)}), so they cannot be ranked."
    return f"{sentence} Judged by {judges[0]}." if judges else sentence


def _edit_notes(edits: Sequence[dict[str, str]], common: set[str]) -> list[str]:
    count = len(common & {key for edited in edits for key in edited.values()})
    note = f"Rows that were edited between the runs ({count:,}) are paired by their id."
    return [note] if count else []


def _notes(
    runs: Sequence[Artifact], refs: Sequence[RunRef], own: Sequence[_Items], common: set[str]
) -> list[str]:
    notes = [
        f"{ref.name} {why}."
        for run, ref in zip(runs, refs, strict=True)
        if (why := why_incomplete(run))
    ]
    if common and any(item.supported and k not in common for r in own for k, item in r.items()):
        notes.append(f"Scores are over the items that all runs have ({len(common):,}).")
    for ref, run in zip(refs, own, strict=True):
        chosen = _items_to_rank(run, common).values() if common else ()
        if refused := sum(not item.supported for item in chosen):
            notes.append(f"Items that {ref.name} does not support ({refused:,}) count as failed.")
    return notes
