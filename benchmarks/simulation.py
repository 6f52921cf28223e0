"""Checks the statistics on simulated models: `python -m benchmarks.simulation`.

Prints the tables of docs/method.md. Every figure goes through the product's own functions.
"""

import argparse
from collections.abc import Iterator
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray

from simplebench.analysis.compare.checks import score_checks
from simplebench.analysis.compare.gate import Gate
from simplebench.analysis.compare.verdicts import compare_scores
from simplebench.records.base import Kind
from simplebench.stats.intervals import score_interval
from simplebench.stats.paired import Trials, difference_interval, mcnemar
from simplebench.stats.power import detectable_drop
from simplebench.stats.sequential import SequentialTest

Rng = np.random.Generator
Row = tuple[str, str]

BASELINE: dict[Kind, int] = {"answer": 20, "instruction": 5, "tools": 5}
WIDE: dict[Kind, int] = {
    "answer": 160,
    "instruction": 60,
    "tools": 60,
    "coding": 40,
    "research": 40,
    "agent": 40,
}
TRUE_SCORES = [step / 20 for step in range(1, 20)]
BATCH, DUEL_ITEMS = 10, 400
GATE = Gate()


def chances(rng: Rng, score: float, *shape: int) -> NDArray[np.float64]:
    """Each item's chance of a pass. Items differ, so that an item's trials correlate by a third."""
    return rng.beta(2 * score, 2 * (1 - score), shape)


def false_alarms(
    rng: Rng, tries: int, kinds: dict[Kind, int], trials: tuple[int, int], score: float = 0.6
) -> float:
    """How often the gate exits 1 between equal models."""
    alarms = 0
    for _ in range(tries):
        items = {}
        for kind, count in kinds.items():
            chance = chances(rng, score, count)
            base, new = (rng.binomial(each, chance).tolist() for each in trials)
            items[kind] = [
                Trials(b, trials[0], n, trials[1]) for b, n in zip(base, new, strict=True)
            ]
        checks = score_checks(items, *compare_scores(items, GATE.alpha, GATE.margin), GATE)
        alarms += any(check.status == "failed" for check in checks)
    return alarms / tries


def equal_scores(rng: Rng, trials: int) -> NDArray[np.float64]:
    return (rng.binomial(trials, chances(rng, 0.6, DUEL_ITEMS), (2, DUEL_ITEMS)) / trials).T


def scores_apart(rng: Rng, items: int, a_alone: float, b_alone: float) -> NDArray[np.float64]:
    cells = np.array([(1.0, 0.0), (0.0, 1.0), (1.0, 1.0)])
    return cells[rng.choice(3, items, p=[a_alone, b_alone, 1 - a_alone - b_alone])]


def looks(scores: NDArray[np.float64]) -> Iterator[SequentialTest]:
    test = SequentialTest(GATE.alpha, GATE.margin)
    for a, b in scores.tolist():
        test.add(a, b)
        if test.pairs % BATCH == 0:
            yield test


def duel(scores: NDArray[np.float64]) -> SequentialTest:
    for test in looks(scores):
        if test.decision != "undecided":
            break
    return test


def false_winners(rng: Rng, tries: int, trials: int) -> float:
    return fmean(duel(equal_scores(rng, trials)).decision in ("a", "b") for _ in range(tries))


def false_winners_by_peeking(rng: Rng, tries: int) -> float:
    return fmean(
        any(mcnemar(t.a_only, t.b_only) <= GATE.alpha for t in looks(equal_scores(rng, 1)))
        for _ in range(tries)
    )


def median_duel_length(rng: Rng, tries: int) -> float:
    return median(duel(scores_apart(rng, DUEL_ITEMS, 0.25, 0.05)).pairs for _ in range(tries))


def score_coverage(rng: Rng, tries: int, items: int, trials: int) -> list[float]:
    """For each true score, how often the interval holds it."""
    coverage = []
    for score in TRUE_SCORES:
        runs = rng.binomial(trials, chances(rng, score, tries, items)) / trials
        intervals = (score_interval(run, items * trials) for run in runs.tolist())
        coverage.append(fmean(low <= score <= high for low, high in intervals))
    return coverage


def difference_coverage(rng: Rng, tries: int, items: int, trials: int) -> list[float]:
    """The same for a difference, where the new model passes a fifth less often."""
    coverage = []
    for score in TRUE_SCORES:
        chance = chances(rng, score, tries, items)
        runs = (rng.binomial(trials, 0.8 * chance) - rng.binomial(trials, chance)) / trials
        intervals = map(difference_interval, runs.tolist())
        coverage.append(fmean(low <= -0.2 * score <= high for low, high in intervals))
    return coverage


def power_at_stated_drop(rng: Rng, tries: int, items: int, noise: float) -> float:
    """How often a drop is found that an earlier comparison of equal models called detectable."""
    found = 0
    for _ in range(tries):
        equal = scores_apart(rng, items, noise / 2, noise / 2).astype(int).tolist()
        drop = detectable_drop([Trials(a, 1, b, 1) for a, b in equal], GATE.alpha)
        assert drop is not None
        lost, gained, _ = rng.multinomial(items, [noise / 2 + drop, noise / 2, 0]).tolist()
        found += lost > gained and mcnemar(lost, gained) <= GATE.alpha
    return found / tries


def rows(tries: int) -> Iterator[Row]:
    def rng() -> Rng:
        return np.random.default_rng(0)

    for kinds in (BASELINE, WIDE):
        for trials in (1, 5):
            size = f"{sum(kinds.values())} items in {len(kinds)} kinds, {_trials(trials)}"
            share = false_alarms(rng(), tries, kinds, (trials, trials))
            yield f"Equal models, `compare` exits 1: {size}", f"{share:.1%}"
    share = false_alarms(rng(), tries, BASELINE, (1, 5), score=0.95)
    yield "The same: 30 items, 1 trial against 5, true score 0.95", f"{share:.1%}"
    for trials in (1, 5):
        share = false_winners(rng(), tries, trials)
        yield f"Equal models, `duel` names a winner: {_trials(trials)}", f"{share:.1%}"
    share = false_winners_by_peeking(rng(), tries)
    yield "For contrast, an exact McNemar test after every batch", f"{share:.1%}"
    length = median_duel_length(rng(), tries)
    yield "Median duel where A alone passes 25% and B alone 5%", f"{length:.0f} items"
    for name, coverage_of in (("score", score_coverage), ("difference", difference_coverage)):
        for items in (30, 400):
            for trials in (1, 5):
                coverage = coverage_of(rng(), tries, items, trials)
                yield (
                    f"Interval holds the true {name}: {items} items, {_trials(trials)}",
                    f"{fmean(coverage):.1%} (lowest {min(coverage):.1%})",
                )
    for items in (30, 400):
        share = power_at_stated_drop(rng(), tries, items, noise=0.1)
        yield f"The detectable drop is found: {items} items, 10% flip by chance", f"{share:.1%}"


def _trials(count: int) -> str:
    return f"{count} trial{'s' * (count != 1)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=2000)
    tries = parser.parse_args().tries
    print(f"| In {tries:,} tries | Result |\n|---|---|")
    for case, result in rows(tries):
        print(f"| {case} | {result} |", flush=True)


if __name__ == "__main__":
    main()
