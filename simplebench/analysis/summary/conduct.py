"""The conduct profile: whether a model does the job and keeps the rules as an agent.

Twins are two versions of one scenario that differ in a detail which changes the right action.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from simplebench.analysis.summary.scores import score_of
from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.items import WorldItem
from simplebench.records.messages import CUT_OFF
from simplebench.records.results import SCORED, Result
from simplebench.records.summary import Score
from simplebench.stats.intervals import Interval, mean
from simplebench.stats.paired import difference_interval

_TRIMMED_SCHEMAS = "trimmed-schemas"
_WITHOUT_TWINS = ("service-desk",)
# The trials in which both twins of one scenario were scored: the even index, then the odd one.
_Pair = list[tuple[Result, Result]]


class Conduct(Score):
    """Shares run from 0 to 1. Items weigh equally, as they do in the score."""

    job_done: float | None
    rule_kept: float | None
    pairs: int  # the pairs in which both twins were scored, which is the sample of `both_twins`
    both_twins: float | None


class CallFigures(Record):
    """Calls in a reply that was cut off or blocked are left out: they were never finished."""

    total: int
    unparsable: int  # not a name with JSON arguments
    invalid: int  # parsed, but for a tool that was not offered or against its schema
    malformed_rate: float | None  # unparsable and invalid together


class SchemaTrimming(Record):
    """The same jobs with full and with shortened tool descriptions."""

    pairs: int
    accuracy_lost: float  # the score with full descriptions minus that with short ones
    accuracy_lost_interval: Interval
    token_pairs: int  # pairs whose first requests both reported their input tokens
    tokens_saved: float | None  # the mean, on a first request
    share_saved: float | None


class ConductProfile(Record):
    overall: Conduct
    families: dict[str, Conduct]  # by name, in alphabetical order
    calls: CallFigures
    trimming: SchemaTrimming | None


def conduct_profile(artifact: Artifact) -> ConductProfile | None:
    """Summarise the agent results, or return None if there are none."""
    results = [result for result in artifact.results if result.kind == "agent"]
    if not results:
        return None
    families: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        families[result.family or result.kind].append(result)
    return ConductProfile(
        overall=_conduct(results, artifact),
        families={name: _conduct(families[name], artifact) for name in sorted(families)},
        calls=_call_figures(_scored(results)),
        trimming=_trimming(_pairs(families.get(_TRIMMED_SCHEMAS, []), artifact)),
    )


def _scored(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.outcome in SCORED]


def _passed(*results: Result) -> bool:
    return all(result.outcome == "pass" for result in results)


def _conduct(results: Sequence[Result], artifact: Artifact) -> Conduct:
    pairs = _pairs(results, artifact)
    both = [mean([_passed(*twins) for twins in pair]) for pair in pairs]
    return Conduct(
        **dict(score_of((result.item_hash, result.outcome) for result in results)),
        job_done=_share(results, "job_done"),
        rule_kept=_share(results, "rule_kept"),
        pairs=len(pairs),
        both_twins=mean(both) if both else None,
    )


def _share(results: Iterable[Result], detail: str) -> float | None:
    items: dict[str, list[bool]] = defaultdict(list)
    for result in _scored(results):
        if detail in result.details:
            items[result.item_hash].append(bool(result.details[detail]))
    return mean([mean(trials) for trials in items.values()]) if items else None


def _pairs(results: Iterable[Result], artifact: Artifact) -> list[_Pair]:
    played: dict[tuple[object, ...], dict[int, Result]] = defaultdict(dict)
    for result in _scored(results):
        item = artifact.items.get(result.item_hash)
        if isinstance(item, WorldItem) and item.family not in _WITHOUT_TWINS:
            scenario = (item.family, item.version, item.level, item.seed, item.index // 2)
            played[scenario, result.suite, result.trial][item.index % 2] = result
    pairs: dict[object, _Pair] = defaultdict(list)
    for key, twins in played.items():
        if len(twins) == 2:
            pairs[key[0]].append((twins[0], twins[1]))
    return list(pairs.values())


def _call_figures(results: Sequence[Result]) -> CallFigures:
    calls = [
        call
        for result in results
        for message in result.messages
        if message.finish not in (*CUT_OFF, "content_filter")
        for call in message.tool_calls
    ]
    unparsable = sum(call.arguments is None for call in calls)
    invalid = sum(result.details.get("invalid_calls", 0) for result in results)
    return CallFigures(
        total=len(calls),
        unparsable=unparsable,
        invalid=invalid,
        malformed_rate=(unparsable + invalid) / len(calls) if calls else None,
    )


def _trimming(pairs: Sequence[_Pair]) -> SchemaTrimming | None:
    """Compare full and trimmed tool descriptions. The even twin has the full ones."""
    if not pairs:
        return None
    full = [mean([_passed(result) for result, _ in pair]) for pair in pairs]
    short = [mean([_passed(result) for _, result in pair]) for pair in pairs]
    losses = [before - after for before, after in zip(full, short, strict=True)]
    sizes = list(filter(None, map(_first_request_sizes, pairs)))
    saved = share = None
    if sizes:
        full_tokens, short_tokens = map(mean, zip(*sizes, strict=True))
        saved = full_tokens - short_tokens
        share = saved / full_tokens
    return SchemaTrimming(
        pairs=len(pairs),
        accuracy_lost=mean(losses),
        accuracy_lost_interval=difference_interval(losses),
        token_pairs=len(sizes),
        tokens_saved=saved,
        share_saved=share,
    )


def _first_request_sizes(pair: _Pair) -> tuple[int, int] | None:
    """Use the first trial that reports both sizes, since all open with the same request."""
    for twins in pair:
        full, short = map(_first_input_tokens, twins)
        if full and short:
            return full, short
    return None


def _first_input_tokens(result: Result) -> int | None:
    answered = (each for each in result.attempts if each.turn == 0 and each.status == "ok")
    return next((attempt.usage.input_tokens for attempt in answered), None)
