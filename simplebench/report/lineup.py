"""Sorts runs into rivals, earlier runs of the same model, and steps of a sequence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from string import ascii_uppercase

from simplebench.analysis.compare.history import History, history, run_key
from simplebench.analysis.compare.identity import distinct_names, suites_title
from simplebench.analysis.compare.ranking import Ranking, Standing, rank
from simplebench.analysis.stored import AnyRun, opened
from simplebench.analysis.summary.recommendation import Assessment
from simplebench.analysis.summary.tally import assess_run
from simplebench.records.artifact import Artifact
from simplebench.records.results import Result
from simplebench.records.runs import RunInfo, SequenceStep
from simplebench.records.settings import Sampling
from simplebench.report.chart_style import colour, colours

# Variants of one model are an experiment within this time, and nights beyond it.
_ONE_SITTING = timedelta(hours=12)
# Curves show this many of a model's latest executions of a sequence. Earlier ones are history.
_LATEST_SEQUENCES = 8
_TUNING = {*Sampling.model_fields, "concurrency", "rate", "input_tokens", "output_tokens"}


@dataclass(frozen=True, eq=False)
class Entry:
    """A run as a report shows it."""

    source: AnyRun
    name: str
    number: int
    colour: str

    @cached_property
    def artifact(self) -> Artifact:
        return opened(self.source)

    @property
    def letter(self) -> str:
        return _letters(self.number)

    @property
    def is_speed_run(self) -> bool:
        return self.artifact.run.settings.has_fixed_lengths and not self.artifact.summary.items

    @cached_property
    def assessment(self) -> Assessment:
        return assess_run(self.artifact)

    def by_machine(self) -> dict[str, list[Result]]:
        """Return the results of each machine of a merged run, or nothing if there was only one."""
        machines = defaultdict(list)
        for result in self.artifact.results:
            machines[result.machine or "unknown"].append(result)
        return dict(sorted(machines.items())) if len(machines) > 1 else {}


@dataclass(frozen=True)
class Contest:
    """Rivals on one choice of suites."""

    scope: str
    title: str  # the scope, short enough for a heading
    ranking: Ranking
    by_index: dict[int, Entry]  # by the ranking's own numbers, the highest score first

    @property
    def entries(self) -> list[Entry]:
        return list(self.by_index.values())

    @property
    def places(self) -> list[tuple[Entry, Standing]]:
        return [(self.by_index[standing.index], standing) for standing in self.ranking.standings]

    def beaten_by(self, standing: Standing) -> list[Entry]:
        wins = [
            (gap.ahead, gap.behind) if gap.difference > 0 else (gap.behind, gap.ahead)
            for gap in self.ranking.gaps
            if gap.real
        ]
        return [self.by_index[loser] for winner, loser in wins if winner == standing.index]


@dataclass(frozen=True)
class Lineup:
    contests: list[Contest]
    steps: list[Entry]
    others: list[Entry]  # runs for which another of the same model stands; the latest first
    history: History  # of the models that have such runs

    @property
    def key_others(self) -> list[Entry]:
        """Return those of `others` that are a model's latest run, or on either side of a drop."""
        keys = set()
        for line in self.history.lines:
            keys.add((line.points[-1].run_id, line.points[-1].started_at))
            if drop := line.main_drop:
                keys |= {(drop.run_id, drop.started_at), (drop.base_run_id, drop.base_started_at)}
        return [entry for entry in self.others if run_key(entry.source.run) in keys]

    @property
    def curve_notes(self) -> list[str]:
        if not any(entry.source.run.sequence for entry in self.others):
            return []
        return [
            f"The curves show each model's latest {_LATEST_SEQUENCES} executions of a sequence. "
            "Earlier ones appear only in the history."
        ]

    @property
    def scores_come_first(self) -> bool:
        """Whether plain runs have scores, which a report then gives before any sequence."""
        first = self.contests[0].entries if self.contests else []
        return any(entry.artifact.summary.score is not None for entry in first)

    @property
    def rivals(self) -> list[Entry]:
        return [entry for contest in self.contests for entry in contest.entries]

    @property
    def entries(self) -> list[Entry]:
        return [*self.rivals, *self.steps, *self.others]


def line_up(runs: Sequence[AnyRun]) -> Lineup:
    """Sort the runs. Of earlier runs, only the history reads the results, one run at a time."""
    steps, others = _latest_steps(runs)
    repeated = [*steps, *others] if others else []
    models: dict[tuple[str, str, str], list[AnyRun]] = defaultdict(list)
    for run in runs:
        if not run.run.sequence:
            models[_scope(run.run), run.run.label, str(run.run.settings.shard)].append(run)

    rivals: dict[str, list[AnyRun]] = defaultdict(list)
    for (scope, *_), own in models.items():
        chosen = _representatives(own)
        rivals[scope] += chosen
        if len(chosen) < len(own):
            others += [run for run in own if all(run is not kept for kept in chosen)]
            repeated += own
    others.sort(key=lambda run: run.run.started_at, reverse=True)

    entries: list[Entry] = []

    def enter(run: AnyRun, name: str, shade: str | None = None) -> Entry:
        entries.append(Entry(run, name, len(entries), shade or colour(len(entries))))
        return entries[-1]

    names = _names(runs) | _names([*steps, *(run for own in rivals.values() for run in own)])
    contests = []
    for scope, own in sorted(rivals.items(), key=lambda contest: -len(contest[1])):
        artifacts = list(map(opened, own))
        ranking = rank(artifacts)
        order = [standing.index for standing in ranking.standings]
        by_index = {index: enter(artifacts[index], names[id(own[index])]) for index in order}
        contests.append(Contest(scope, _scope(own[0].run, short=True), ranking, by_index))
    step_shades = colours(run.run.label for run in steps)
    shades = step_shades | {entry.source.run.label: entry.colour for entry in reversed(entries)}
    return Lineup(
        contests=contests,
        steps=[enter(run, names[id(run)], step_shades[run.run.label]) for run in steps],
        others=[enter(run, names[id(run)], shades.get(run.run.label)) for run in others],
        history=history(repeated),
    )


def _latest_steps(runs: Sequence[AnyRun]) -> tuple[list[AnyRun], list[AnyRun]]:
    """Split the steps of sequences into those of the latest executions and the earlier ones."""
    steps = [(run, step) for run in runs if (step := run.run.sequence)]
    commands: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for run, step in sorted(steps, key=lambda pair: pair[0].run.started_at, reverse=True):
        commands[step.name, run.run.label].setdefault(_command(step))
    latest = {one for own in commands.values() for one in list(own)[:_LATEST_SEQUENCES]}
    return (
        [run for run, step in steps if _command(step) in latest],
        [run for run, step in steps if _command(step) not in latest],
    )


def _command(step: SequenceStep) -> str:
    """Identify the command that ran a step, perhaps for several models."""
    return step.id.rpartition("#")[0]


def _scope(run: RunInfo, short: bool = False) -> str:
    level = f", level {run.settings.level}" if run.settings.level else ""
    return (suites_title(run.suites) if short else " + ".join(sorted(run.suites))) + level


def _representatives(runs: Sequence[AnyRun]) -> list[AnyRun]:
    """Pick the latest complete run, and the latest of each other variant run with it."""
    ordered = sorted(runs, key=lambda run: _precedence(run.run))
    latest = ordered[-1].run.started_at
    sitting = (run for run in ordered if abs(latest - run.run.started_at) <= _ONE_SITTING)
    return list({_variant(run.run): run for run in sitting}.values())


def _precedence(run: RunInfo) -> tuple[bool, datetime, bool]:
    return run.status == "complete", run.started_at, run.regraded_from is not None


def _variant(run: RunInfo) -> tuple[str | None, ...]:
    return run.tag, run.model, run.base_url, run.settings.model_dump_json(include=_TUNING)


def _names(runs: Iterable[AnyRun]) -> dict[int, str]:
    runs = list(runs)
    return dict(zip(map(id, runs), distinct_names([run.run for run in runs]), strict=True))


def _letters(number: int) -> str:
    more, last = divmod(number, len(ascii_uppercase))
    return (_letters(more - 1) if more else "") + ascii_uppercase[last]
