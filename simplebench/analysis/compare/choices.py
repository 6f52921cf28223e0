"""Which choice in a grid of runs matters: the model, the prompt or a varied setting."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from simplebench.analysis.compare.pairing import ItemResults
from simplebench.records.base import Record
from simplebench.records.results import ANSWERED
from simplebench.records.summary import AnswerCost
from simplebench.records.variants import describe_choice, setting_name
from simplebench.stats.intervals import mean
from simplebench.stats.paired import difference_interval, holm, sign_flip

Items = Mapping[str, ItemResults]
# A difference in cost is mentioned only if the ratio is at least this.
_NOTABLE_RATIO = 1.3
# A smaller gap in seconds may be the machine's own noise.
_NOTABLE_GAP = 0.05


class Alternative(Record):
    """One value of a varied setting, averaged over the values of all the other settings."""

    value: str
    score: float
    per_answer: AnswerCost
    # The paired difference from the best value. It is None for the best value itself.
    difference: float | None = None
    interval: tuple[float, float] | None = None
    # Whether the gap is significant after Holm's correction for all gaps in the grid.
    real: bool = False


class Choice(Record):
    name: str
    sentence: str = ""
    items: int
    alternatives: list[Alternative]  # the highest score first

    @property
    def leaders(self) -> list[Alternative]:
        """Return the values with the highest score. There are several in an exact tie."""
        highest = self.alternatives[0].score
        return [one for one in self.alternatives if math.isclose(one.score, highest)]


def cost_per_answer(items: Iterable[ItemResults]) -> AnswerCost:
    metrics = [one.metrics for item in items for one in item.results if one.outcome in ANSWERED]

    def mean_of(name: str, scale: float = 1) -> float | None:
        values = [getattr(one, name) for one in metrics]
        return mean(values) * scale if values and None not in values else None

    return AnswerCost(
        seconds=mean_of("latency_ms", 0.001),
        output_tokens=mean_of("output_tokens"),
        usd=mean_of("cost_usd"),
    )


def compare_choices(runs: Sequence[tuple[Mapping[str, str], Items]], alpha: float) -> list[Choice]:
    """Measure the effect of each varied setting on the score, and list the largest first."""
    names = dict.fromkeys(name for variant, _ in runs for name in variant)
    choices, gaps, p_values = [], [], []
    for name in names:
        if len(by_value := _balanced(name, runs)) < 2:
            continue
        keys = list(next(iter(by_value.values()))[0])
        scores = {
            value: [mean([run[key].passes / run[key].trials for run in own]) for key in keys]
            for value, own in by_value.items()
        }
        alternatives = [
            Alternative(
                value=value,
                score=mean(scores[value]),
                per_answer=cost_per_answer(item for run in own for item in run.values()),
            )
            for value, own in by_value.items()
        ]
        alternatives.sort(key=lambda one: (-one.score, one.per_answer.seconds or 0))
        # The best value is only known afterwards, so the correction covers every pair.
        for ahead, behind in combinations(alternatives, 2):
            pairs = zip(scores[ahead.value], scores[behind.value], strict=True)
            differences = [round(lower - higher, 12) for higher, lower in pairs]
            p_values.append(sign_flip(differences))
            gaps.append(behind if ahead is alternatives[0] else None)
            if ahead is alternatives[0]:
                behind.difference = mean(differences)
                behind.interval = difference_interval(differences, alpha)
        choices.append(Choice(name=name, items=len(keys), alternatives=alternatives))
    for behind_best, adjusted in zip(gaps, holm(p_values), strict=True):
        if behind_best:
            behind_best.real = adjusted <= alpha
    choices.sort(key=lambda one: (not _matters(one), one.alternatives[-1].difference))
    for choice in choices:
        choice.sentence = _sentence(choice) + _cost_sentence(choice)
    return choices


def _balanced(name: str, runs: Sequence[tuple[Mapping[str, str], Items]]) -> dict[str, list[Items]]:
    """Group the runs by their value of `name`, keeping only grid cells that every value has.

    Otherwise a run that stopped early would bias the average of its value.
    """
    cells: dict[str, dict[object, Items]] = defaultdict(dict)
    for variant, items in runs:
        if name in variant and items:
            others = frozenset(entry for entry in variant.items() if entry[0] != name)
            cells[variant[name]][others] = items
    shared = set.intersection(*map(set, cells.values())) if cells else set()
    return {value: [own[key] for key in shared] for value, own in cells.items()} if shared else {}


def _matters(choice: Choice) -> bool:
    return any(one.real for one in choice.alternatives)


def _sentence(choice: Choice) -> str:
    best, *others = choice.alternatives
    subject = setting_name(choice.name)
    subject = f"The {subject}" if choice.name in ("model", "prompt") else f"The {subject} setting"
    rival = next((one for one in others if one.real), others[-1])
    assert rival.difference is not None and rival.interval is not None
    low, high = (-100 * end for end in reversed(rival.interval))
    ahead, behind = (describe_choice(choice.name, one.value) for one in (best, rival))
    gap = f"{ahead} scores {-100 * rival.difference:.1f} points more than {behind}"
    if rival in choice.leaders:
        gap = f"{ahead} and {behind} score the same"
    gap += f" (likely between {low:+.1f} and {high:+.1f})."
    if not rival.real:
        return f"{subject} makes no clear difference: {gap}"
    close = [one.value for one in others if not one.real]
    caveat = f" It is not clearly ahead of {' or '.join(close)}." if close else ""
    return f"{subject} matters: {gap}{caveat}"


def _cost_sentence(choice: Choice) -> str:
    """Compare the costliest value with the cheapest, by tokens or else by time."""
    for figure in ("output_tokens", "seconds"):
        known = [one for one in choice.alternatives if getattr(one.per_answer, figure)]
        known.sort(key=lambda one: getattr(one.per_answer, figure))
        if len(known) < 2:
            continue
        cheap, costliest = known[0], known[-1]
        ratios = [
            f"{more / less:.1f} times the {word}"
            for word, more, less in (
                ("tokens", costliest.per_answer.output_tokens, cheap.per_answer.output_tokens),
                ("time", costliest.per_answer.seconds, cheap.per_answer.seconds),
            )
            if more and less and more >= max(less * _NOTABLE_RATIO, less + _NOTABLE_GAP)
        ]
        if ratios:
            costly, frugal = (describe_choice(choice.name, one.value) for one in (costliest, cheap))
            return f" An answer with {costly} takes {' and '.join(ratios)} of one with {frugal}."
    return ""
