"""`run --baseline` and `--fail-under`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from simplebench.analysis.comparison import compare
from simplebench.analysis.gate import Gate
from simplebench.analysis.identity import why_incomplete
from simplebench.analysis.loading import find_runs, load_artifact
from simplebench.config.options import RunOptions, as_flag
from simplebench.config.targets import Target
from simplebench.errors import IncompleteError, SimplebenchError
from simplebench.kinds.play import grader_version
from simplebench.kinds.plugins import load_plugins
from simplebench.providers.base import ModelSpec
from simplebench.providers.registry import parse_model
from simplebench.records.artifact import Artifact
from simplebench.runner.events import Observer, SavedRun, Verdict

_GATE_OPTIONS = ("alpha", "margin", "max_slowdown", "strict", "allow_unpaired")


class Baselines:
    """For each model, the latest whole run of that name under `path`."""

    def __init__(self, path: Path, targets: Sequence[Target], observer: Observer) -> None:
        places = find_runs(path)
        self._chosen: dict[str, tuple[Artifact, Path]] = {}
        names = set()
        for place in places:
            artifact = load_artifact(place)
            names.add(artifact.run.label)
            for target in targets:
                self._offer(target, artifact, place)
        if not self._chosen and places == [path] and len(targets) == 1:
            observer.warning(f"The baseline is a run of another model, {artifact.run.label}.")
            self._chosen[targets[0].label] = artifact, path
        for target in targets:
            if target.label not in self._chosen:
                raise SimplebenchError(
                    f"{path} has no run of {target.label}, only of {', '.join(sorted(names))}. "
                    "Run it once without --baseline to make one."
                )
            _refuse_unusable(*self._chosen[target.label])

    def _offer(self, target: Target, artifact: Artifact, place: Path) -> None:
        def merit(candidate: Artifact) -> tuple[object, ...]:
            run = candidate.run
            whole = why_incomplete(candidate) is None
            # A regrade keeps the time of the run that it corrects.
            recency = run.started_at, run.regraded_from is not None, run.id
            return run.label == target.label, whole, run.sequence is None, *recency

        if target.label == artifact.run.label or target.spec.model == artifact.run.model:
            best = self._chosen.get(target.label)
            if best is None or merit(artifact) > merit(best[0]):
                self._chosen[target.label] = artifact, place

    def of(self, label: str) -> tuple[Artifact, Path]:
        return self._chosen[label]


def _refuse_unusable(artifact: Artifact, place: Path) -> None:
    """Before the run, which could otherwise take all night and then not be compared."""
    if why := why_incomplete(artifact):
        raise IncompleteError(f"The baseline {place} {why}.")
    for result in artifact.results:
        if result.grader_version != grader_version(artifact.items[result.item_hash]):
            raise SimplebenchError(
                f"The baseline's {result.kind} items were judged by another grader. Make a new "
                f"baseline, by a fresh run or with: simplebench regrade {place}"
            )


def refuse_idle_gates(given: RunOptions, options: RunOptions) -> None:
    """Only flags are refused: a config may hold these for other commands."""
    if not options.baseline and (idle := given.model_fields_set.intersection(_GATE_OPTIONS)):
        raise SimplebenchError(f"{as_flag(min(idle))} sets a gate, so it needs --baseline.")


def gates_to_save(options: RunOptions) -> dict[str, Any]:
    names = ("fail_under", *(_GATE_OPTIONS if options.baseline else ()))
    saved = {name: value for name, value in options.given().items() if name in names}
    return saved | ({"baseline": str(options.baseline.resolve())} if options.baseline else {})


def judged_again(saved: SavedRun, observer: Observer) -> SavedRun:
    """Applies the gates that a run began with, so that an outage and a resume cannot pass it."""
    run = saved.info
    options = RunOptions.parse({**run.gates, "plugin": run.plugins})
    target = Target(run.label, ModelSpec(*parse_model(run.model)))
    return replace(saved, verdict=Gates(options, [target], observer).judge(saved))


class Gates:
    def __init__(self, options: RunOptions, targets: Sequence[Target], observer: Observer) -> None:
        self._options = options
        given = {name: value for name, value in options.given().items() if name in _GATE_OPTIONS}
        self._gate = Gate(**given)
        self.baselines = None
        if options.baseline:
            load_plugins(options.plugin)
            self.baselines = Baselines(options.baseline, targets, observer)
            if chosen := {"suite", "seed", "level", "items"} & options.model_fields_set:
                flags = ", ".join(sorted(map(as_flag, chosen)))
                observer.warning(f"--baseline runs the baseline's own items; ignoring {flags}.")

    def options_for(self, label: str) -> RunOptions:
        """A run records the very baseline that it met, and the seed of that one's items."""
        if self.baselines is None:
            return self._options
        baseline, place = self.baselines.of(label)
        return self._options.model_copy(update={"seed": baseline.run.seed, "baseline": place})

    def judge(self, saved: SavedRun) -> Verdict:
        messages = self._below_floor(saved)
        status = 1 if messages else 0
        if self.baselines is None:
            return Verdict(status, messages)
        baseline, _ = self.baselines.of(saved.info.label)
        try:
            comparison = compare(baseline, saved.whole(), self._gate)
        except SimplebenchError as error:
            return Verdict(3, (*messages, str(error)))
        return Verdict(max(status, comparison.exit_status), messages, comparison, baseline)

    def _below_floor(self, saved: SavedRun) -> tuple[str, ...]:
        floor, summary = self._options.fail_under, saved.summary
        if floor is None or summary.score is None:
            return ()
        unsupported = summary.counts["unsupported"] / saved.info.settings.trials
        score = summary.score * summary.items / (summary.items + unsupported)
        if round(score, 9) >= floor:
            return ()
        counting = ", counting unsupported items as not passed" if unsupported else ""
        return (
            f"{saved.info.label} scores {score:.1%}{counting}: below --fail-under {floor:.1%}.",
        )
