"""How often the same item passes when it is asked again."""

from collections import defaultdict
from collections.abc import Sequence
from math import comb

from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.results import SCORED, Result
from simplebench.stats.intervals import Interval, mean, score_interval


class PassAtK(Record):
    k: int
    items: int  # those with at least k scored trials
    pass_at_k: float  # at least one of k tries passes
    pass_at_k_interval: Interval
    pass_all_k: float  # all k pass
    pass_all_k_interval: Interval


class Flip(Record):
    suite: str
    id: str
    passes: int
    trials: int


class Stability(Record):
    tries: list[PassAtK]
    repeated_items: int
    flips: list[Flip]


def stability(runs: Sequence[Artifact]) -> Stability:
    trials: dict[str, list[Result]] = defaultdict(list)
    for result in (result for run in runs for result in run.results):
        if result.outcome in SCORED:
            trials[result.item_hash].append(result)
    items = [
        Flip(
            suite=own[0].suite,
            id=own[0].id,
            passes=sum(result.outcome == "pass" for result in own),
            trials=len(own),
        )
        for own in trials.values()
    ]
    # Duplicate items share a hash, so their trials add up. Cap k at the trials that were asked for.
    most = min(max(map(len, trials.values()), default=0), sum(r.run.settings.trials for r in runs))
    return Stability(
        tries=[
            _pass_at_k(k, [item for item in items if item.trials >= k]) for k in range(1, most + 1)
        ],
        repeated_items=sum(item.trials > 1 for item in items),
        flips=[item for item in items if 0 < item.passes < item.trials],
    )


def _pass_at_k(k: int, items: Sequence[Flip]) -> PassAtK:
    """Average over every way to choose k of an item's trials, which is the unbiased estimator."""
    some = [1 - comb(item.trials - item.passes, k) / comb(item.trials, k) for item in items]
    every = [comb(item.passes, k) / comb(item.trials, k) for item in items]
    sets_of_k = sum(item.trials // k for item in items)
    return PassAtK(
        k=k,
        items=len(items),
        pass_at_k=mean(some),
        pass_at_k_interval=score_interval(some, sets_of_k),
        pass_all_k=mean(every),
        pass_all_k_interval=score_interval(every, sets_of_k),
    )
