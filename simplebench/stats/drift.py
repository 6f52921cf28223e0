"""How far replies and token distributions moved between two runs."""

import math
import random
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from simplebench.stats.intervals import Interval, wilson
from simplebench.stats.paired import simulated_p_value

_MAX_PERMUTATIONS = 500
# Saved log-probabilities are rounded, so a smaller remainder cannot be told from none.
_MIN_REMAINDER = 1e-4


class Replies(NamedTuple):
    """One item's replies in both runs. Equal values stand for identical replies."""

    base: Sequence[Hashable]
    new: Sequence[Hashable]

    @property
    def changed(self) -> float:
        """The chance that a base reply and a new reply differ."""
        base = Counter(self.base)
        return 1 - sum(base[reply] for reply in self.new) / (len(self.base) * len(self.new))

    @property
    def noise(self) -> float:
        """The chance that two base replies differ."""
        alike = sum(math.comb(count, 2) for count in Counter(self.base).values())
        return 1 - alike / math.comb(len(self.base), 2)

    @property
    def excess(self) -> float:
        return self.changed - self.noise


def excess_p_value(items: Sequence[Replies]) -> float:
    """Test the excess by permutation: shuffle each item's replies between the two runs."""
    shapes = Counter(
        (tuple(sorted(Counter([*item.base, *item.new]).values())), len(item.new)) for item in items
    )
    groups = [(count, *_null_distribution(*shape)) for shape, count in sorted(shapes.items())]
    return simulated_p_value(math.fsum(item.excess for item in items), groups)


@lru_cache(maxsize=1024)
def _null_distribution(repeats: tuple[int, ...], to_new: int) -> tuple[list[float], list[float]]:
    """Return each possible excess and its probability. `repeats` counts each distinct reply."""
    replies = [reply for reply, count in enumerate(repeats) for _ in range(count)]
    places, rng = range(len(replies)), random.Random(0)
    if math.comb(len(replies), to_new) <= _MAX_PERMUTATIONS:
        splits = list(map(set, combinations(places, to_new)))
    else:
        splits = [set(rng.sample(places, to_new)) for _ in range(_MAX_PERMUTATIONS)]
    excesses = Counter(
        Replies([replies[n] for n in places if n not in split], [replies[n] for n in split]).excess
        for split in splits
    )
    return list(excesses), [count / len(splits) for count in excesses.values()]


def top_token_kl(base: Mapping[str, float], new: Mapping[str, float]) -> float:
    """Estimate KL(base || new) in nats from each side's likeliest tokens and their logprobs.

    A token that one side does not list gets the chance nearest to the other side's that the list
    allows, and all unlisted tokens count as one. Both steps err towards a lower figure.
    """
    p, q = ({token: math.exp(value) for token, value in top.items()} for top in (base, new))
    p, q = _with_missing_tokens(p, q), _with_missing_tokens(q, p)
    chances = [(p[token], q[token]) for token in p]
    chances.append((_remainder(p), _remainder(q)))
    # The added terms sum to zero. They keep rounding from making the result negative.
    return max(0.0, math.fsum(a * math.log(a / b) - a + b for a, b in chances))


def _remainder(chances: Mapping[str, float]) -> float:
    return max(1 - math.fsum(chances.values()), _MIN_REMAINDER)


def _with_missing_tokens(own: dict[str, float], other: dict[str, float]) -> dict[str, float]:
    lowest = min(own.values())
    missing = {token: min(chance, lowest) for token, chance in other.items() if token not in own}
    scale = min(1, _remainder(own) / math.fsum(missing.values())) if missing else 1
    return own | {token: chance * scale for token, chance in missing.items()}


# The sum of a value over one item's tokens, and the number of those tokens.
Cluster = tuple[float, int]


def clustered_share(items: Sequence[Cluster], alpha: float) -> tuple[float, Interval | None]:
    """Return a share of tokens, with Wilson's interval at the effective sample size."""
    share, variance = _ratio_estimate(items)
    if len(items) < 2:
        return share, None
    tokens = sum(size for _, size in items)
    effective = share * (1 - share) / variance if variance else tokens
    return share, wilson(share, min(effective, tokens), alpha)


def clustered_mean(items: Sequence[Cluster], alpha: float) -> tuple[float, Interval | None]:
    """Return a mean over tokens. Its interval uses a log scale, as divergences are skewed."""
    from scipy.special import stdtrit

    centre, variance = _ratio_estimate(items)
    if len(items) < 2:
        return centre, None
    if not centre:
        return 0.0, (0.0, 0.0)
    half_width = float(stdtrit(len(items) - 1, 1 - alpha / 2)) * math.sqrt(variance) / centre
    factor = math.exp(min(half_width, 50))
    return centre, (centre / factor, centre * factor)


def _ratio_estimate(items: Sequence[Cluster]) -> tuple[float, float]:
    """Return the mean over all tokens, and its variance with each item as one cluster."""
    tokens = sum(size for _, size in items)
    centre = math.fsum(total for total, _ in items) / tokens
    squares = math.fsum((total - centre * size) ** 2 for total, size in items)
    return centre, squares / tokens**2 * len(items) / max(len(items) - 1, 1)
