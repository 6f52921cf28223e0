"""Figures that only some runs have: those of coding, IFEval, a judge and partial credit."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from simplebench.analysis.summary.scores import score_of
from simplebench.records.items.coding import LITE_SUITE
from simplebench.records.results import SCORED, Outcome, Result
from simplebench.records.summary import (
    Agreement,
    CodingProgress,
    CodingSummary,
    IFEvalSummary,
    JudgeSummary,
    PartialCredit,
)
from simplebench.stats.intervals import wilson

# Weights are in tenths, so that the sum is exact. A single-shot pass has no efficiency grade.
_WEIGHTS = {"STRONG": 10, "MODERATE": 7, "WEAK": 4}
_UNGRADED_PASS = 10
# Shares are summed as whole numbers, so that the order of results does not matter.
_SHARE_UNITS = 10**9


class CodingTally:
    def __init__(self) -> None:
        self._grades = dict.fromkeys(_WEIGHTS, 0)
        self._results = self._tenths = self._edited = self._verified = 0
        self._played_in_turns = self._passes_only = False
        self._progress: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        details = result.details
        self._results += 1
        # Results imported from opl-simplebench have grader version 0, and five turns in any suite.
        self._passes_only |= result.suite != LITE_SUITE and result.grader_version > 0
        if result.outcome == "pass":
            grade = details.get("efficiency") or ""
            self._tenths += _WEIGHTS.get(grade, _UNGRADED_PASS)
            if grade in _WEIGHTS:
                self._grades[grade] += 1
                self._played_in_turns = True
        self._played_in_turns |= "verified_after_edit" in details
        # A model that edits in one reply, without tools, has no tests to run.
        if "verified_after_edit" in details and details.get("tool_calls") != 0:
            self._edited += bool(details.get("edited") or details["verified_after_edit"])
            self._verified += bool(details["verified_after_edit"])
        if "hidden_share" in details:
            share = details["hidden_share"]
            self._progress.update(
                results=1,
                shares=int(share is not None),
                share_units=round((share or 0) * _SHARE_UNITS),
                edits=details.get("edits", 0),
                failed_edits=details.get("failed_edits", 0),
            )

    def _progress_summary(self) -> CodingProgress | None:
        sums = self._progress
        if not sums["results"]:
            return None
        whole = sums["shares"] * _SHARE_UNITS
        return CodingProgress(
            results=sums["results"],
            hidden_share=sums["share_units"] / whole if whole else None,
            edits=sums["edits"],
            failed_edits=sums["failed_edits"],
        )

    def summary(self) -> CodingSummary | None:
        if not self._played_in_turns:
            return None
        return CodingSummary(
            efficiency=self._tenths / (10 * self._results),
            grades=self._grades,
            edited=self._edited,
            verified_after_edit=self._verified,
            passes_only=self._passes_only,
            progress=self._progress_summary(),
        )


class IFEvalTally:
    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        if not (result.details.get("strict") and result.details.get("loose")):
            return
        self._sums["prompts"] += 1
        self._sums["instructions"] += len(result.details["strict"])
        for mode in ("strict", "loose"):
            self._sums[f"prompt_{mode}"] += all(result.details[mode])
            self._sums[f"instruction_{mode}"] += sum(result.details[mode])

    def summary(self) -> IFEvalSummary | None:
        prompts, instructions = self._sums["prompts"], self._sums["instructions"]
        if not prompts:
            return None
        return IFEvalSummary(
            prompts=prompts,
            instructions=instructions,
            prompt_strict=self._sums["prompt_strict"] / prompts,
            instruction_strict=self._sums["instruction_strict"] / instructions,
            prompt_loose=self._sums["prompt_loose"] / prompts,
            instruction_loose=self._sums["instruction_loose"] / instructions,
        )


class JudgeTally:
    def __init__(self) -> None:
        self._judges: set[str] = set()
        self._results = self._requests = 0
        # For each billed request. None stands for a figure that the provider did not give.
        self._spent: dict[str, list[float | None]] = defaultdict(list)
        self._reviews: list[tuple[str, Outcome]] = []
        self._disagreements: Counter[str] = Counter()
        self._assumed = 0

    def add(self, result: Result) -> None:
        self._results += "judged_by" in result.details
        for judgement in result.judgements:
            self._judges.add(judgement.judge)
            self._requests += len(judgement.attempts)
            for attempt in judgement.attempts:
                figures = {"cost_usd": attempt.cost_usd, **vars(attempt.usage)}
                for name in ("input_tokens", "output_tokens", "cost_usd"):
                    if attempt.status == "ok" or figures[name]:
                        self._spent[name].append(figures[name])
        if review := result.details.get("review"):
            agrees = review["yours"] == review["judge"]
            self._reviews.append((result.item_hash, "pass" if agrees else "fail"))
            self._disagreements[review["judge"]] += not agrees
            self._assumed += not review["reply_given"]

    def summary(self) -> JudgeSummary | None:
        if not self._judges:
            return None
        totals = {
            name: math.fsum(filter(None, figures))
            for name, figures in self._spent.items()
            if None not in figures
        }
        agreement = Agreement(
            **dict(score_of(self._reviews)),
            too_lenient=self._disagreements["pass"],
            too_strict=self._disagreements["fail"],
            without_reply=self._assumed,
        )
        return JudgeSummary.model_validate(
            {
                "name": ", ".join(sorted(self._judges)),
                "results": self._results,
                "requests": self._requests,
                "agreement": agreement if self._reviews else None,
                **totals,
            }
        )


class FractionTally:
    def __init__(self) -> None:
        self._partial: dict[int, list[float]] = defaultdict(list)

    def add(self, result: Result) -> None:
        if result.outcome == "fail" and result.details.get("fraction"):
            self._partial[hash(result.item_hash)].append(result.details["fraction"])

    def summary(self, outcomes: Iterable[tuple[int, Outcome]]) -> PartialCredit | None:
        """Average the same items as the score, but count partial credit instead of 0."""
        if not self._partial:
            return None
        trials: Counter[int] = Counter()
        passes: Counter[int] = Counter()
        for item, outcome in outcomes:
            if outcome in SCORED:
                trials[item] += 1
                passes[item] += outcome == "pass"
        credits = (
            (passes[item] + math.fsum(self._partial.get(item, ()))) / trials[item]
            for item in trials
        )
        mean = math.fsum(credits) / len(trials)
        # Fractions vary no more than passes and fails do, so Wilson's interval is conservative.
        return PartialCredit(mean=mean, interval=wilson(mean, len(trials)))
