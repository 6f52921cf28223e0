"""Compares the top tokens of two runs, up to the first token at which their replies differ."""

from collections.abc import Iterable, Iterator, Sequence

from simplebench.analysis.compare.replies import shared_length
from simplebench.records.base import Record
from simplebench.records.results import Attempt, Result, TokenChoice
from simplebench.stats.drift import Cluster, clustered_mean, clustered_share, top_token_kl
from simplebench.stats.intervals import Interval

# Models with one tokenizer seldom split the same text differently.
_MAX_SHARE_SPLIT_DIFFERENTLY = 0.25


class TokenDrift(Record):
    """The figures are None unless both runs have log-probabilities and share a tokenizer."""

    top_token_agreement: float | None = None
    top_token_agreement_interval: Interval | None = None
    kl: float | None = None  # nats a token, estimated from the top tokens
    kl_interval: Interval | None = None
    tokens: int = 0
    token_pairs: int = 0  # the items that those tokens are from
    tokenizers_differ: bool = False


def token_drift(pairs: Iterable[tuple[Result, Result]], alpha: float, greedy: bool) -> TokenDrift:
    attempts = [(_with_logprobs(base), _with_logprobs(new)) for base, new in pairs]
    recorded = [(base, new) for base, new in attempts if base and new]
    split = sum(_split_differently(base.logprobs, new.logprobs) for base, new in recorded)
    if split > len(recorded) * _MAX_SHARE_SPLIT_DIFFERENTLY:
        return TokenDrift(tokenizers_differ=True)
    agreements: list[Cluster] = []
    divergences: list[Cluster] = []
    for base, new in recorded:
        if tops := list(_common_prefix(base.logprobs, new.logprobs)):
            # Servers seldom list the token that ends a reply, but a greedy run ranked it first.
            places = len(tops) + (greedy and _only_one_stops(base, new))
            agreements.append((sum(bool(_top_tokens(p) & _top_tokens(q)) for p, q in tops), places))
            divergences.append((sum(top_token_kl(p, q) for p, q in tops), len(tops)))
    if not agreements:
        return TokenDrift()
    agreement, agreement_interval = clustered_share(agreements, alpha)
    kl, kl_interval = clustered_mean(divergences, alpha)
    return TokenDrift(
        top_token_agreement=agreement,
        top_token_agreement_interval=agreement_interval,
        kl=kl,
        kl_interval=kl_interval,
        tokens=sum(size for _, size in divergences),
        token_pairs=len(agreements),
    )


def _with_logprobs(result: Result) -> Attempt | None:
    return next((attempt for attempt in reversed(result.attempts) if attempt.logprobs), None)


def _only_one_stops(base: Attempt, new: Attempt) -> bool:
    """Whether the replies agree until one of them ends and the other goes on."""
    shorter, longer = sorted((base, new), key=lambda attempt: len(attempt.logprobs))
    shared = shared_length(*([token for token, _ in one.logprobs] for one in (base, new)))
    is_prefix = len(shorter.logprobs) == shared < len(longer.logprobs)
    return is_prefix and shorter.finish_reason == "stop"


def _common_prefix(
    base: Sequence[TokenChoice], new: Sequence[TokenChoice]
) -> Iterator[tuple[dict[str, float], dict[str, float]]]:
    """The first token that differs is included, because both runs chose it after the same text."""
    for (base_token, base_top), (new_token, new_top) in zip(base, new, strict=False):
        if base_top and new_top:
            yield base_top, new_top
        if base_token != new_token:
            return


def _top_tokens(top: dict[str, float]) -> set[str]:
    highest = max(top.values())
    return {token for token, logprob in top.items() if logprob == highest}


def _split_differently(base: Sequence[TokenChoice], new: Sequence[TokenChoice]) -> bool:
    """Whether the tokens differ at a place where the texts still agree."""
    sides = [[token for token, _ in choices] for choices in (base, new)]
    first_difference = shared_length(*sides)
    if first_difference == min(map(len, sides)):
        return False
    shared = shared_length(*("".join(tokens[first_difference:]) for tokens in sides))
    return shared >= max(len(tokens[first_difference]) for tokens in sides)
