"""Drift: whether two runs wrote the same replies, regardless of their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from pydantic import Field

from simplebench.analysis.compare.changes import changes_between, facts_of
from simplebench.analysis.compare.pairing import ItemResults, by_item, edited_rows
from simplebench.analysis.compare.replies import answer_of, answered, reply_text, shared_length
from simplebench.analysis.compare.tokens import TokenDrift, token_drift
from simplebench.errors import SimplebenchError
from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.results import Result
from simplebench.records.runs import RunInfo
from simplebench.stats.drift import Replies, excess_p_value
from simplebench.stats.intervals import mean

# Above this noise, most real changes would fall on replies that differ anyway.
_MAX_NOISE = 0.5
_EXCERPT_BEFORE, _EXCERPT_AFTER = 16, 60
_MAY_DIFFER_IN_A_RERUN = {"trials", "concurrency", "logprobs", "top_logprobs", "price", "sandbox"}


class ChangedReply(Record):
    item_hash: str
    suite: str
    id: str
    answer_changed: bool
    shared_characters: int
    # An excerpt of each reply, around the first character that differs.
    base: str
    new: str


class Drift(TokenDrift):
    """Counts are of items, by their first trial. Shares are means over all trials."""

    sentence: str = ""
    pairs: int = 0
    identical: int = 0
    answers_changed: int = 0  # answers or calls, also from one wrong answer to another
    changed: float | None = None
    # The share of replies that differ between the base run's own trials or reruns.
    noise: float | None = None
    # The share that changed, minus the noise if that is known, and its p-value.
    beyond_noise: float | None = None
    p_value: float | None = None
    # Why the share that changed says little about the model, or None.
    caveat: str | None = None
    median_shared_characters: int | None = None
    # Changed answers come first, then the replies that diverge earliest.
    changed_replies: list[ChangedReply] = Field(default_factory=list)

    def is_real(self, alpha: float) -> bool:
        """Whether the replies changed by more than sampling or the measured noise explains."""
        if self.p_value is None:
            return bool(self.changed) and not self.caveat
        return bool(self.beyond_noise) and self.p_value <= alpha


@dataclass(frozen=True)
class ReplyPair:
    """An item's first reply in each run, and the texts of all its replies."""

    base: Result
    new: Result
    texts: Replies


def reply_pairs(base: Artifact, new: Artifact, reruns: Sequence[Artifact] = ()) -> list[ReplyPair]:
    """Pair the items that have a reply in both runs, graded or not."""
    edited = edited_rows(base, new)
    new_items = {edited.get(key, key): item for key, item in by_item(new.results).items()}
    again = by_item(result for rerun in reruns for result in rerun.results)
    found = []
    for key, item in by_item(base.results).items():
        before, after = answered(item.results), answered(new_items.get(key, ItemResults()).results)
        if before and after:
            before += answered(again.get(key, ItemResults()).results)
            texts = Replies(list(map(reply_text, before)), list(map(reply_text, after)))
            found.append(ReplyPair(before[0], after[0], texts))
    return found


def measure_drift(pairs: Sequence[ReplyPair], runs: tuple[RunInfo, RunInfo], alpha: float) -> Drift:
    if not pairs:
        return Drift(sentence="No item has a reply in both runs.")
    changes = [change for pair in pairs if (change := _changed_reply(pair))]
    changes.sort(key=lambda change: (not change.answer_changed, change.shared_characters))
    greedy = all(map(_is_greedy, runs))
    drift = Drift(
        **dict(token_drift(((pair.base, pair.new) for pair in pairs), alpha, greedy)),
        pairs=len(pairs),
        identical=len(pairs) - len(changes),
        answers_changed=sum(change.answer_changed for change in changes),
        changed=round(mean([pair.texts.changed for pair in pairs]), 12),
        changed_replies=changes,
    )
    if changes:
        drift.median_shared_characters = median_low(one.shared_characters for one in changes)
    drift.beyond_noise = drift.changed
    if repeated := repeated_items(pairs):
        drift.noise = round(mean([item.noise for item in repeated]), 12)
        drift.beyond_noise = max(0.0, round(mean([item.excess for item in repeated]), 12))
        drift.p_value = excess_p_value(repeated) if drift.beyond_noise else 1.0
    drift.caveat = _caveat(drift, sampled=not greedy)
    graded = any(pair.base.outcome != "ungraded" for pair in pairs)
    drift.sentence = _sentence(drift, alpha, graded)
    return drift


def repeated_items(pairs: Sequence[ReplyPair]) -> list[Replies]:
    """Return the repeated items that measure noise. A few chance duplicates are not enough."""
    repeated = [pair.texts for pair in pairs if len(pair.texts.base) > 1]
    return repeated if 2 * len(repeated) > len(pairs) else []


def check_rerun(base: Artifact, new: Artifact, rerun: Artifact) -> None:
    """Refuse a rerun that is not a true repeat of the base run, as it would misstate the noise."""
    advice = "Run the base run's command again, and give that run as --rerun."
    for side, other in (("base", base), ("new", new)):
        if rerun.run.started_at == other.run.started_at and rerun.run.label == other.run.label:
            raise SimplebenchError(f"The rerun is the {side} run itself. {advice}")
    differences = [
        change.name
        for change in changes_between(facts_of(base.run), facts_of(rerun.run))
        if (change.aspect in ("model", "settings") or change.name == "server version")
        and change.name not in _MAY_DIFFER_IN_A_RERUN
    ]
    if differences:
        raise SimplebenchError(
            f"The rerun differs from the base run in: {', '.join(differences)}. {advice}"
        )
    first, again = ({one.item_hash for one in answered(run.results)} for run in (base, rerun))
    if 2 * len(first & again) <= len(first):
        raise SimplebenchError(
            f"The rerun has replies to only {len(first & again):,} of the base run's "
            f"{len(first):,} items. {advice}"
        )


def _changed_reply(pair: ReplyPair) -> ChangedReply | None:
    base, new = str(pair.texts.base[0]), str(pair.texts.new[0])
    if base == new:
        return None
    shared = shared_length(base, new)
    return ChangedReply(
        item_hash=pair.new.item_hash,
        suite=pair.new.suite,
        id=pair.new.id,
        answer_changed=answer_of(pair.base) != answer_of(pair.new),
        shared_characters=shared,
        base=_excerpt(base, shared),
        new=_excerpt(new, shared),
    )


def _excerpt(text: str, place: int) -> str:
    start, end = max(0, place - _EXCERPT_BEFORE), place + _EXCERPT_AFTER
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _is_greedy(run: RunInfo) -> bool:
    """An unset temperature means the provider's default, which is above zero."""
    layers = (run.server.sampling_defaults, run.settings.options)
    sampling = {name: value for layer in layers for name, value in layer.items()}
    if run.settings.temperature is not None:
        sampling["temperature"] = run.settings.temperature
    return sampling.get("temperature") == 0 or sampling.get("top_k") == 1


def _caveat(drift: Drift, sampled: bool) -> str | None:
    if drift.noise is None and drift.changed and sampled:
        return (
            "The runs were not both at temperature 0, so sampling alone can change any reply. "
            "Use --temperature 0, or measure the noise with --trials 2 in the base run."
        )
    if drift.noise is not None and drift.noise > _MAX_NOISE:
        advice = "Use --temperature 0" if sampled else "Try --concurrency 1 or a lower --max-tokens"
        return (
            f"The base run differs from itself in {drift.noise:.0%} of its replies, which hides "
            f"most real changes. {advice}, or compare top tokens with --logprobs."
        )
    return None


def _sentence(drift: Drift, alpha: float, graded: bool) -> str:
    if not drift.changed:
        return f"The replies are identical, {drift.pairs:,} of {drift.pairs:,}."
    found = f"{drift.pairs - drift.identical:,} of {drift.pairs:,} replies changed"
    if graded or drift.answers_changed:
        found += f", {drift.answers_changed or 'none'} of them in the answer or the calls"
    if drift.identical == drift.pairs:
        found = f"The first trials are identical, but {drift.changed:.1%} of all replies differ"
    if drift.noise is None:
        return f"{found}, but sampling alone may explain that." if drift.caveat else f"{found}."
    if not drift.noise:
        return f"{found}. The base run repeats itself exactly."
    verdict = "is more than" if drift.is_real(alpha) else "may be only"
    return f"{found}. That {verdict} the base run's own noise of {drift.noise:.1%}."
