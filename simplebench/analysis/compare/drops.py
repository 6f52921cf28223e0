"""Finds the runs of a history at which the score fell."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import AwareDatetime

from simplebench.analysis.compare.changes import Change, Facts, changes_between
from simplebench.analysis.compare.comparison import Comparison
from simplebench.analysis.compare.pairing import pair_runs
from simplebench.analysis.stored import AnyRun, opened
from simplebench.records.base import Kind, Record
from simplebench.stats.intervals import mean
from simplebench.stats.paired import Trials, paired_p_value

_ALPHA = 0.05
# A slow decline is looked for in every history, so it needs more evidence than one comparison.
_GRADUAL_ALPHA = 0.01

# "latest": the latest run fell. "gradual": it is below the first, though no single run fell.
# The others say how the latest run stands against the runs on both sides of an earlier drop.
Status = Literal["latest", "lasting", "recovered", "unclear", "gradual"]


class Drop(Record):
    """A run that scored clearly lower than an earlier one. Scores are on their shared items."""

    run_id: str
    started_at: AwareDatetime
    base_run_id: str
    base_started_at: AwareDatetime
    kind: Kind | None  # set where only the score of this kind fell clearly
    items: int
    base_score: float
    score: float
    changes: list[Change]
    status: Status

    @property
    def size(self) -> float:
        return self.base_score - self.score


class Gap(NamedTuple):
    """Two runs on their shared items. The p-value is 1 unless the new run scored lower."""

    items: int
    base_score: float
    score: float
    p_value: float


# For all items (None), and for each kind if there are several.
Gaps = dict[Kind | None, Gap]


@dataclass
class Night:
    """A complete run, and how it did against `base`, an earlier run with the same items."""

    source: AnyRun
    facts: Facts
    base: "Night | None"
    gaps: Gaps

    @property
    def follows_a_change(self) -> bool:
        return self.base is not None and self.facts != self.base.facts


def gaps_between(base: AnyRun, new: AnyRun) -> Gaps:
    parts: dict[Kind | None, list[Trials]] = defaultdict(list)
    for pair in pair_runs(opened(base), opened(new))[0]:
        if pair.graded_alike:
            parts[None].append(trials := pair.trials)
            parts[pair.new.first.kind].append(trials)
    kinds = len(parts) - 1
    return {
        kind: _gap(trials, tests=kinds if kind else 1)
        for kind, trials in parts.items()
        if kind is None or kinds > 1
    }


def _gap(trials: Sequence[Trials], tests: int) -> Gap:
    before = mean([item.base_score for item in trials])
    after = mean([item.new_score for item in trials])
    p_value = min(1.0, tests * paired_p_value(trials)) if after < before else 1.0
    return Gap(len(trials), before, after, p_value)


def find_drops(nights: Sequence[Night], latest: Comparison | None) -> list[Drop]:
    """Return the drops, the oldest first. `latest` compares the last night with its base."""
    # Of many nights some fall by chance, so each test is corrected for their number (Bonferroni).
    # The few nights on which something changed are counted apart, and so need less evidence.
    tests = Counter(night.follows_a_change for night in nights if night.gaps)
    falls: dict[int, Kind | None] = {}
    for position, night in enumerate(nights[:-1] if latest else nights):
        after = nights[position + 1] if position + 1 < len(nights) else None
        if night.base and night.gaps:
            limit = _ALPHA / tests[night.follows_a_change]
            if kinds := _fallen_parts(night, after, limit):
                falls[position] = kinds[0]
    latest_drops = _latest_drop(nights[-1], latest) if latest else []
    positions = [*falls, len(nights) - 1] if latest_drops else list(falls)
    drops = []
    for position, kind in falls.items():
        night = nights[position]
        assert night.base
        # A recovery counts even if a later drop undid it, so check the night before each one.
        checked = [nights[later - 1] for later in positions if later - 1 > position]
        if any(_status(night.base, night, one, kind) == "recovered" for one in checked):
            status: Status = "recovered"
        else:
            status = _status(night.base, night, nights[-1], kind)
        drops.append(_drop(night.base, night, kind, night.gaps[kind], status))
    drops += latest_drops
    if len(nights) > 2 and all(drop.status == "recovered" for drop in drops):
        gap = gaps_between(nights[0].source, nights[-1].source).get(None)
        if gap and gap.p_value <= _GRADUAL_ALPHA:
            drops.append(_drop(nights[0], nights[-1], None, gap, "gradual"))
    return drops


def _fallen_parts(night: Night, after: Night | None, limit: float) -> list[Kind | None]:
    """Return the parts whose drop is clear at `limit`: the whole first, then the clearest kind."""
    p_values = {kind: gap.p_value for kind, gap in night.gaps.items() if gap.p_value <= _ALPHA}
    before = night.base.base if night.base else None
    if p_values and before and after:
        # The runs on both sides of the pair are a second, independent sample (Fisher's method).
        limit /= 2  # either of two tests may now show the drop
        for kind, gap in gaps_between(before.source, after.source).items():
            if product := p_values.get(kind, 0) * gap.p_value:
                p_values[kind] = min(p_values[kind], product * (1 - math.log(product)))
    clear = [kind for kind, p_value in p_values.items() if p_value <= limit]
    return sorted(clear, key=lambda kind: (kind is not None, p_values[kind]))


def _status(base: Night, fallen: Night, latest: Night, kind: Kind | None) -> Status:
    def is_lower(one: Night, other: Night) -> bool:
        gap = gaps_between(other.source, one.source).get(kind)
        return gap is not None and gap.p_value <= _ALPHA

    if is_lower(latest, base):
        return "lasting"
    return "recovered" if is_lower(fallen, latest) else "unclear"


def _latest_drop(night: Night, comparison: Comparison) -> list[Drop]:
    """Follow `compare`, so that the history agrees with last night's gate."""
    assert night.base
    kinds = sorted(comparison.kinds.items(), key=lambda part: part[1].difference or 0)
    for kind, part in ((None, comparison), *kinds):
        if part.verdict == "worse":
            gap = Gap(part.pairs, part.base_score or 0, part.new_score or 0, part.p_value or 0)
            return [_drop(night.base, night, kind, gap, "latest")]
    return []


def _drop(base: Night, night: Night, kind: Kind | None, gap: Gap, status: Status) -> Drop:
    return Drop(
        run_id=night.source.run.id,
        started_at=night.source.run.started_at,
        base_run_id=base.source.run.id,
        base_started_at=base.source.run.started_at,
        kind=kind,
        items=gap.items,
        base_score=gap.base_score,
        score=gap.score,
        changes=changes_between(base.facts, night.facts),
        status=status,
    )
