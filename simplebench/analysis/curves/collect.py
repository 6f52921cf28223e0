"""Groups runs by sequence and model, and analyses each group."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from simplebench.analysis.compare.identity import distinct_names
from simplebench.analysis.curves.concurrency import Concurrency, concurrency
from simplebench.analysis.curves.context import Context, context
from simplebench.analysis.curves.drift import Distances, distances
from simplebench.analysis.curves.levels import Levels, levels
from simplebench.analysis.curves.load import Capacity, capacity
from simplebench.analysis.curves.requests import step_of
from simplebench.analysis.curves.stability import Stability, stability
from simplebench.analysis.curves.warmup import Warmup, warmup
from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.runs import CurveKind, RunInfo
from simplebench.records.summary import Summary

Figures = Capacity | Distances | Warmup | Context | Concurrency | Stability | Levels

_ANALYSES: dict[CurveKind, Callable[[Sequence[Artifact]], Figures]] = {
    "warmup": warmup,
    "context": context,
    "concurrency": concurrency,
    "stability": stability,
    "levels": levels,
    "drift": distances,
    "load": capacity,
}


class Line(Record):
    """The steps of a sequence on one model."""

    name: str
    steps: list[tuple[RunInfo, Summary]]
    figures: Figures | None


class Curve(Record):
    sequence: str
    kind: CurveKind | None
    lines: list[Line]


def curves(runs: Iterable[Artifact]) -> list[Curve]:
    found: dict[tuple[str, CurveKind | None], dict[str, dict[int, Artifact]]]
    found = defaultdict(lambda: defaultdict(dict))
    # A step that was repeated or graded again replaces the earlier one.
    for run in sorted(runs, key=lambda run: (run.run.started_at, bool(run.run.regraded_from))):
        if step := run.run.sequence:
            steps = found[step.name, step.curve][step.id or run.run.label]
            if step.curve == "warmup" and step.index == 0:
                steps.clear()
            steps[step.index] = run
    return [_curve(name, kind, models.values()) for (name, kind), models in found.items()]


def _curve(name: str, kind: CurveKind | None, models: Iterable[dict[int, Artifact]]) -> Curve:
    series = [sorted(steps.values(), key=lambda run: step_of(run).index) for steps in models]
    if kind == "drift":
        series = _by_command(series)
    firsts = [runs[0].run.model_copy(update={"sequence": None}) for runs in series]
    lines = [
        Line(
            name=label,
            steps=[(run.run, run.summary) for run in runs],
            figures=_ANALYSES[kind](runs) if kind else None,
        )
        for label, runs in zip(distinct_names(firsts), series, strict=True)
    ]
    return Curve(sequence=name, kind=kind, lines=lines)


def _by_command(series: Iterable[list[Artifact]]) -> list[list[Artifact]]:
    """Join the models of each command, in the order in which it named them."""
    commands: dict[str, dict[int, list[Artifact]]] = defaultdict(dict)
    for runs in series:
        command, _, number = step_of(runs[0]).id.rpartition("#")
        commands[command][int(number) if number.isdecimal() else 0] = runs
    return [[run for _, runs in sorted(own.items()) for run in runs] for own in commands.values()]
