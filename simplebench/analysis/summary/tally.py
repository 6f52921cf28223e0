"""Sums a run up, one result at a time."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain

from simplebench.analysis.summary.kind_figures import (
    CodingTally,
    FractionTally,
    IFEvalTally,
    JudgeTally,
)
from simplebench.analysis.summary.load import LoadTally
from simplebench.analysis.summary.own_data import OwnDataTally
from simplebench.analysis.summary.recommendation import Assessment, assess_for, recommend
from simplebench.analysis.summary.scores import (
    TIMINGS,
    Total,
    is_unmetered,
    score_of,
    spread_of,
    timing_sample,
)
from simplebench.records.artifact import Artifact
from simplebench.records.base import KINDS, Kind
from simplebench.records.results import ANSWERED, OUTCOMES, SCORED, UNPARSED_CALL, Outcome, Result
from simplebench.records.settings import Settings
from simplebench.records.summary import ErrorCause, LevelReached, Speed, Summary, Totals
from simplebench.stats.levels import estimate_level

_SUMMED = ("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens", "cost_usd")
# Request ids, times and counts, which differ between errors of one cause. A status code is kept.
_VARYING = re.compile(r"\b(?!\d{3}\b)[\w-]*\d[\w-]*")
_CAUSE_CHARACTERS = 400
# A kind, a level and an outcome.
_Group = tuple[Kind, int | None, Outcome]


class Tally:
    """Keeps about 50 bytes for each result. The summary does not depend on their order."""

    def __init__(self, settings: Settings | None = None) -> None:
        """The run's `settings` say whether it needs throughput and percentiles."""
        self._load = None
        if settings and (settings.rate or settings.slo or settings.has_fixed_lengths):
            self._load = LoadTally(settings)
        self.counts: dict[Outcome, int] = dict.fromkeys(OUTCOMES, 0)
        self._items: dict[_Group, array[int]] = defaultdict(lambda: array("q"))
        self._timings = {timing: array("d") for timing in TIMINGS}
        self._totals = {metric: Total(metric) for metric in _SUMMED}
        self._requests = self._retries = self._repeated_prompts = self._unmetered = 0
        self._truncated_by: Counter[str] = Counter()
        self._unparsed_calls = self._format_failures = 0
        self._levels: set[int | None] = set()
        self._errors: dict[str, ErrorCause] = {}
        self._coding = CodingTally()
        self._ifeval = IFEvalTally()
        self._judge, self._fractions = JudgeTally(), FractionTally()
        self._own_data = OwnDataTally()

    def add(self, result: Result) -> None:
        self.counts[result.outcome] = self.counts.get(result.outcome, 0) + 1
        if self._load:
            self._load.add(result)
        self._judge.add(result)
        self._fractions.add(result)
        # A 64-bit hash is enough to tell a run's items apart. It is never saved.
        self._items[result.kind, result.level, result.outcome].append(hash(result.item_hash))
        self._requests += result.metrics.requests
        self._retries += result.metrics.retries
        self._unmetered += is_unmetered(result)
        for total in self._totals.values():
            total.add(result)
        if result.outcome == "error":
            reason = result.reason[:_CAUSE_CHARACTERS]
            first = ErrorCause(reason=reason, count=0)
            cause = self._errors.setdefault(_VARYING.sub("", reason), first)
            cause.reason, cause.count = min(cause.reason, reason), cause.count + 1
        if result.outcome not in ANSWERED:
            return
        self._own_data.add(result)
        for timing, samples in self._timings.items():
            if (sample := timing_sample(result, timing)) is not None:
                samples.append(sample)
        self._repeated_prompts += result.metrics.prompt_repeated
        if result.outcome not in SCORED:
            return
        self._levels.add(result.level)
        self._unparsed_calls += result.details.get("fault") == UNPARSED_CALL
        if result.outcome == "fail" and result.details.get("format_failure"):
            self._format_failures += 1
        if result.outcome == "truncated":
            self._truncated_by[result.details.get("limit", "length")] += 1
        if result.kind == "coding":
            self._coding.add(result)
        elif result.kind == "instruction":
            self._ifeval.add(result)

    @property
    def score(self) -> float | None:
        """Return passes over scored results, for a progress bar. Items are not weighted equally."""
        scored = sum(self.counts[outcome] for outcome in SCORED)
        return self.counts["pass"] / scored if scored else None

    def summary(self) -> Summary:
        seen = {kind for kind, _, _ in self._items}
        kinds = {kind: score_of(self._outcomes(kind)) for kind in KINDS if kind in seen}
        coding = self._coding.summary()
        recommendation, reason = recommend(kinds, coding)
        errors = sorted(self._errors.values(), key=lambda cause: (-cause.count, cause.reason))
        spreads = {timing: spread_of(samples) for timing, samples in self._timings.items()}
        return Summary(
            **dict(score_of(chain.from_iterable(map(self._outcomes, kinds)))),
            kinds=kinds,
            speed=Speed.model_validate({**spreads, "repeated_prompts": self._repeated_prompts}),
            totals=self._summed(),
            load=self._load.summary() if self._load else None,
            coding=coding,
            ifeval=self._ifeval.summary(),
            judge=self._judge.summary(),
            partial_credit=self._fractions.summary(chain.from_iterable(map(self._outcomes, kinds))),
            fields=self._own_data.fields(),
            columns=self._own_data.columns(),
            truncated_by=dict(sorted(self._truncated_by.items())),
            unparsed_calls=self._unparsed_calls,
            levels=sorted(filter(None, self._levels)),
            level_reached={kind: found for kind in kinds if (found := self._level_reached(kind))},
            format_failures=self._format_failures,
            commonest_error=errors[0].model_copy() if errors else None,
            recommendation=recommendation,
            recommendation_reason=reason,
        )

    def _outcomes(self, kind: Kind) -> Iterator[tuple[int, Outcome]]:
        for (own_kind, _, outcome), items in self._items.items():
            if own_kind == kind:
                yield from ((item, outcome) for item in items)

    def _level_reached(self, kind: Kind) -> LevelReached | None:
        estimate = estimate_level(self._scores_by_level(kind))
        return LevelReached(**asdict(estimate)) if estimate else None

    def _scores_by_level(self, kind: Kind) -> Iterator[tuple[int, float]]:
        """Yield the level and score of each item, which counts once however many trials it had."""
        for level in filter(None, self._levels):
            groups = {outcome: self._items.get((kind, level, outcome), ()) for outcome in SCORED}
            passes = Counter(groups["pass"])
            for item, trials in Counter(chain.from_iterable(groups.values())).items():
                yield level, passes[item] / trials

    def _summed(self) -> Totals:
        sums = {metric: total.value for metric, total in self._totals.items()}
        cost, passes = sums["cost_usd"], self.counts["pass"]
        sums["cost_per_pass_usd"] = cost / passes if cost is not None and passes else None
        counts = {"requests": self._requests, "retries": self._retries}
        return Totals.model_validate({**sums, **counts, "unmetered": self._unmetered})


def summarize(results: Iterable[Result], settings: Settings | None = None) -> Summary:
    tally = Tally(settings)
    for result in results:
        tally.add(result)
    return tally.summary()


def assess_run(artifact: Artifact) -> Assessment:
    """Summarise the results again, because an older release stored no levels."""
    return assess_for(artifact.run, summarize(artifact.results))
