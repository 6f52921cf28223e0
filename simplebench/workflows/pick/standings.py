"""Turns the state of a race into its standing: who is in, who left and why, and who to use."""

import math
from collections.abc import Sequence

from simplebench.analysis.compare.choices import cost_per_answer
from simplebench.analysis.compare.pairing import by_item
from simplebench.analysis.compare.picking import pick_sentence
from simplebench.records.picks import Candidate, JobFigures, LevelReached, Pick
from simplebench.stats.intervals import mean, wilson
from simplebench.stats.levels import estimate_level
from simplebench.stats.race import Standing
from simplebench.workflows.pick.entrants import Entrant
from simplebench.workflows.pick.jobs import Job

# While the race goes on, one slow answer must not rule a candidate out.
_ANSWERS_FOR_LATENCY = 4
# In a tie, a figure within this ratio of the best counts as equal, and the next figure decides.
_NO_REAL_GAP = 1.15
_DECIDING_ITEMS = 10
# Losers leave early, and a few failures already rule the high levels out.
_ITEMS_FOR_A_LEVEL = 4


class Standings:
    def __init__(
        self,
        jobs: Sequence[Job],
        entrants: Sequence[Entrant],
        max_latency: float | None,
        *,
        final: bool = False,
    ) -> None:
        self._jobs, self._entrants = jobs, entrants
        self._max_latency, self._final = max_latency, final
        # None for a job that no candidate can run.
        self.of: dict[Job, Standing | None] = {}
        for job in jobs:
            eligible = [one for one in entrants if not self._ruled_out(job, one)]
            preferred = _in_order_of_preference(job, eligible)
            self.of[job] = job.race.standing(preferred) if preferred else None

    def _ruled_out(self, job: Job, entrant: Entrant) -> str | None:
        return entrant.set_aside or self._unsuited(job, entrant)

    def _unsuited(self, job: Job, entrant: Entrant) -> str | None:
        results = list(job.results[entrant.number].values())
        seconds = job.answer_seconds(entrant.number)
        answers = max(len(seconds), 1 if self._final else _ANSWERS_FOR_LATENCY)
        if {result.outcome for result in results} == {"unsupported"} and len(results) >= answers:
            return f"It cannot take these items. {results[0].reason}"
        if self._max_latency and sum(seconds) / answers > self._max_latency:
            limit = f"--max-latency {self._max_latency:g}"
            return f"An answer takes {mean(seconds):.3g} s, more than {limit}."
        return None

    def dropped_out(self, job: Job) -> list[int]:
        """Return the candidates that a fault stopped before they were shown to be worse."""
        faulted = [one for one in self._entrants if one.had_a_fault]
        stopped = [one.number for one in faulted if not self._unsuited(job, one)]
        if not stopped:
            return []
        still_in = [one.number for one in self._entrants if not self._ruled_out(job, one)]
        beaten = job.race.standing([*still_in, *stopped]).beaten_by
        return [one for one in stopped if one not in beaten]

    def is_out(self, entrant: Entrant) -> bool:
        standings = self.of.values()
        return not any(one and entrant.number in one.survivors for one in standings)

    def candidates(self) -> list[Candidate]:
        candidates = []
        for entrant in self._entrants:
            figures = {job.name: self._figures(job, entrant) for job in self._jobs}
            results = [one for job in self._jobs for one in job.results[entrant.number].values()]
            costs = [one.metrics.cost_usd for one in results if one.metrics.cost_usd is not None]
            reasons = [own.left for own in figures.values()]
            left = " ".join(dict.fromkeys(filter(None, reasons))) if all(reasons) else None
            candidates.append(
                Candidate(
                    model=entrant.target.spec.model,
                    label=entrant.target.label,
                    folder=entrant.recorder and entrant.recorder.folder,
                    left=left,
                    memory_bytes=entrant.server.memory_bytes,
                    gpu_fraction=entrant.server.gpu_fraction,
                    requests=sum(one.metrics.requests for one in results),
                    cost_usd=math.fsum(costs) if costs else None,
                    jobs=figures,
                )
            )
        return candidates

    def _figures(self, job: Job, entrant: Entrant) -> JobFigures:
        results = [one for one in job.results[entrant.number].values() if one.outcome != "error"]
        scores = [(result.level or 0, float(result.outcome == "pass")) for result in results]
        cost = cost_per_answer(by_item(results).values())
        figures = JobFigures(
            items=len(results),
            passed=sum(result.outcome == "pass" for result in results),
            truncated=sum(result.outcome == "truncated" for result in results),
            per_answer=cost,
            left=self._ruled_out(job, entrant),
        )
        if job.is_levelled and (found := estimate_level(scores, _ITEMS_FOR_A_LEVEL)):
            figures.level_reached = LevelReached(
                level=found.level, interval=found.interval, tested=found.tested
            )
        elif scores and not job.generators:
            figures.score = mean([score for _, score in scores])
            figures.score_interval = wilson(figures.score, len(scores))
        standing = self.of[job]
        if standing and (rival := standing.beaten_by.get(entrant.number)) is not None:
            figures.left = f"It is clearly behind {self._entrants[rival].target.label}."
        figures.left_after_items = len(results) if figures.left else None
        return figures

    def picks(self, candidates: Sequence[Candidate]) -> list[Pick]:
        return [self._pick(job, candidates) for job in self._jobs]

    def _pick(self, job: Job, candidates: Sequence[Candidate]) -> Pick:
        standing = self.of[job]
        if standing is None or not candidates[standing.winner].jobs[job.name].items:
            why = "no candidate can take part" if standing is None else "nothing was answered yet"
            sentence = f"For {job.name}, there is no pick: {why}."
            return Pick(job=job.name, model=None, label=None, status=None, sentence=sentence)
        winner = candidates[standing.winner]
        others = [one for one in standing.survivors if one != standing.winner]
        dropped_out = self.dropped_out(job)
        others += dropped_out
        status = "leading" if dropped_out else standing.status
        labels = [candidates[one].label for one in others]
        pick = Pick(
            job=job.name,
            model=winner.model,
            label=winner.label,
            status=status,
            tied_with=labels if status == "tied" else [],
            not_settled_with=labels if status == "leading" else [],
            sentence="",
        )
        if rivals := others or list(standing.beaten_by):
            pick.closest_rival = candidates[rivals[0]].label
            won, lost = (job.race.outcomes[one] for one in (standing.winner, rivals[0]))
            ids = [
                one.item.id
                for one in job.items
                if won.get(one.position) == 1 and lost.get(one.position) == 0
            ]
            pick.deciding_items = ids[-_DECIDING_ITEMS:]
        pick.sentence = pick_sentence(pick, candidates)
        results = job.results[standing.winner].values()
        if judged := next((one for one in results if one.judgements), None):
            pick.sentence += f" Judged by {judged.judgements[-1].judge}."
        return pick


def _in_order_of_preference(job: Job, entrants: Sequence[Entrant]) -> list[int]:
    """Prefer the quickest, then the smallest, then the cheapest."""

    def figures(entrant: Entrant) -> list[float | None]:
        results = list(job.results[entrant.number].values())
        cost = cost_per_answer(by_item(results).values())
        return [cost.seconds, entrant.server.memory_bytes, cost.usd]

    left = {entrant.number: figures(entrant) for entrant in entrants}
    order = []
    while left:
        best = list(left)
        for column in range(3):
            if known := {one: value for one in best if (value := left[one][column]) is not None}:
                best = [one for one in known if known[one] <= min(known.values()) * _NO_REAL_GAP]
        order.append(min(best, key=lambda one: left[one][0] or 0))
        del left[order[-1]]
    return order
