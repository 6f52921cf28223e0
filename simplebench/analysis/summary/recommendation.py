"""Rates a run in one word, such as GOOD, by how many kinds of task the model passed."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from simplebench.records.base import Kind
from simplebench.records.results import SCORED
from simplebench.records.runs import RunInfo
from simplebench.records.summary import CodingSummary, Recommendation, Score, Summary
from simplebench.stats.intervals import Interval, critical_z, wilson
from simplebench.stats.levels import PASS_MARK
from simplebench.wording import counted, listed

STRONG_MARK = 0.8
# If this many more items would not settle the rating, a score counts as on the border.
MOST_ITEMS_ADVISED = 10_000
_FIRST_SUITE = "starter"


@dataclass(frozen=True)
class Assessment:
    """What a report shows. `word` is None unless the intervals support one."""

    word: Recommendation | None
    # Follows the word, as in "STRONG at levels 1-3".
    scope: str
    reason: str

    def __str__(self) -> str:
        return f"Recommendation: {self.word or 'none yet'}{self.scope}. {self.reason}"


def recommend(
    kinds: dict[Kind, Score], coding: CodingSummary | None
) -> tuple[Recommendation | None, str]:
    """Return the stored recommendation and its reason. Reports use `assess`, with intervals."""
    ungraded = [k for k, one in kinds.items() if one.score is None and "ungraded" in one.counts]
    kinds = {kind: score for kind, score in kinds.items() if kind not in ungraded}
    if ungraded and not kinds:
        return None, "No reply was graded."
    if all(score.score is None for score in kinds.values()):
        return None, "Nothing could be scored."
    lost = [kind for kind, score in kinds.items() if score.score is None and score.counts["error"]]
    if lost:
        return None, f"Errors left no {listed(lost, 'or')} item to score."
    marks = _kind_scores(kinds, coding)
    sentences = [_describe_one(*kinds.items())] if len(kinds) == 1 else _describe_all(kinds, marks)
    if coding and not coding.passes_only:
        sentences.append(f"Coding counts by its efficiency of {coding.efficiency:.0%}.")
    return _rating(marks.values()), " ".join(sentences)


def is_first_look(run: RunInfo) -> bool:
    return [suite.source for suite in run.sources] == [_FIRST_SUITE]


def assess_for(run: RunInfo, summary: Summary) -> Assessment:
    """Assess a run, unless its items were not meant to rate a model."""
    if run.in_race:
        return Assessment(None, "", "`pick` chose these items, so they give no rating.")
    # A run on a baseline's items names their suite in `drawn_from`.
    if [suite.drawn_from or suite.source for suite in run.sources] == [_FIRST_SUITE]:
        return Assessment(None, "", "These are the easiest tasks. For a rating, run --suite work.")
    return assess(summary)


def assess(summary: Summary) -> Assessment:
    """Give a rating only if it holds at both ends of every kind's 95% interval."""
    word, reason = recommend(summary.kinds, summary.coding)
    if word is None:
        return Assessment(None, "", reason)
    marks = _kind_scores(summary.kinds, summary.coding)

    def is_settled(more_items: int) -> bool:
        growth = 1 + more_items / summary.items
        ends = [_interval(mark, summary.kinds[kind], growth) for kind, mark in marks.items()]
        return _rating(low for low, _ in ends) == _rating(high for _, high in ends)

    needed = bisect_left(range(MOST_ITEMS_ADVISED), True, key=is_settled)
    if not needed:
        return Assessment(word, _scope(summary.levels), reason)
    if needed == MOST_ITEMS_ADVISED:
        advice = "A score is on the border between two ratings (50% or 80%), so none is given."
    else:
        step = 10 ** max(0, len(str(needed)) - 2)
        items = counted(math.ceil(needed / step) * step, "more item")
        advice = f"Run about {items} to get a recommendation, if the scores stay the same."
    return Assessment(None, "", f"{reason} {advice}")


def _kind_scores(kinds: Mapping[Kind, Score], coding: CodingSummary | None) -> dict[Kind, float]:
    marks = {
        kind: score.score or 0
        for kind, score in kinds.items()
        if score.items or "ungraded" not in score.counts
    }
    if coding and not coding.passes_only:
        marks["coding"] = coding.efficiency
    # Rounded, so that a mean that is exactly at a threshold does not miss it by a float error.
    return {kind: round(mark, 9) for kind, mark in marks.items()}


def _rating(marks: Iterable[float]) -> Recommendation:
    marks = list(marks)
    passed = sum(mark >= PASS_MARK for mark in marks)
    if not passed:
        return "WEAK"
    if passed == len(marks):
        return "STRONG" if min(marks) >= STRONG_MARK else "GOOD"
    if passed == 1:
        return "LIMITED"
    return "GOOD" if passed == len(marks) - 1 else "USABLE"


def _interval(mark: float, score: Score, growth: float) -> Interval:
    """Return the interval around `mark` if the kind had `growth` times its items."""
    if score.score is None or score.interval is None:
        return 0, 0
    # Repeated trials count as more than one item. Wilson's formula, solved for the size, gives the
    # effective sample size of the stored interval.
    end = score.interval[0 if score.score > 0.5 else 1]
    size = critical_z(0.05) ** 2 * end * (1 - end) / (score.score - end) ** 2
    return wilson(mark, size * growth)


def _describe_one(entry: tuple[Kind, Score]) -> str:
    kind, score = entry
    low, high = score.interval or (0, 1)
    scored = sum(score.counts[outcome] for outcome in SCORED)
    trials = f"{scored:,} trials of " * (scored > score.items)
    return (
        f"It passed {score.counts['pass']:,} of {trials}{counted(score.items, f'{kind} item')} "
        f"({score.score:.0%}, likely between {low:.0%} and {high:.0%})."
    )


def _describe_all(kinds: Mapping[Kind, Score], marks: Mapping[Kind, float]) -> list[str]:
    bands: dict[str, list[str]] = {
        "80% or more": [],
        "50% or more, but under 80%,": [],
        "under 50%": [],
    }
    unsupported = [kind for kind, score in kinds.items() if score.score is None]
    for kind, mark in marks.items():
        if kind not in unsupported:
            list(bands.values())[(mark < STRONG_MARK) + (mark < PASS_MARK)].append(kind)
    sentences = [f"It scored {band} on {listed(own)} items." for band, own in bands.items() if own]
    if unsupported:
        sentences.append(f"It does not support {listed(unsupported, 'or')} items.")
    return sentences


def _scope(levels: list[int]) -> str:
    if len(levels) < 2:
        return "".join(f" at level {level}" for level in levels)
    if len(levels) > 2 and levels[-1] - levels[0] + 1 == len(levels):
        return f" at levels {levels[0]} to {levels[-1]}"
    return f" at levels {listed(map(str, levels))}"
