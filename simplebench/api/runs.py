"""Runs and comparisons, as a program or a notebook sees them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, overload

from pydantic import PrivateAttr

from simplebench.analysis.compare import comparison as paired
from simplebench.analysis.events import SavedRun
from simplebench.analysis.loading import find_runs
from simplebench.analysis.stored import AnyRun, StoredRun
from simplebench.analysis.tables import frames, own_data
from simplebench.errors import SimplebenchError
from simplebench.records.artifact import Artifact
from simplebench.records.items import Item
from simplebench.records.picks import Picks
from simplebench.records.results import Result
from simplebench.records.runs import RunInfo
from simplebench.records.summary import Summary
from simplebench.report.formats import interval, percent

if TYPE_CHECKING:
    from pandas import DataFrame

Table = Literal[
    "results", "requests", "runs", "fields", "labels", "confusion", "mistakes", "columns"
]
RunSource: TypeAlias = "Run | str | PathLike[str] | Iterable[RunSource]"


class Comparison(paired.Comparison):
    """Its attributes are the keys of `compare --format json`."""

    _sides: tuple[Artifact, Artifact] = PrivateAttr()

    @classmethod
    def _of(cls, comparison: paired.Comparison, base: Artifact, new: Artifact) -> Self:
        whole = cls(**dict(comparison))
        whole._sides = base, new
        return whole

    def to_dataframe(self) -> "DataFrame":
        """Return a row for each paired item."""
        return frames.pairs_frame(*self._sides)

    def __repr__(self) -> str:
        return f"<Comparison {self.verdict}: {self.sentence}>"

    def __str__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        from simplebench.report.html.notebook import comparison_snippet

        return comparison_snippet(self)


class Run:
    """One model's run. `info` is the artifact's `run`; the other parts keep their names."""

    def __init__(self, saved: SavedRun) -> None:
        self._saved = saved

    @property
    def info(self) -> RunInfo:
        return self._saved.info

    @property
    def summary(self) -> Summary:
        return self._saved.summary

    @property
    def results(self) -> list[Result]:
        return self._artifact.results

    @property
    def items(self) -> dict[str, Item]:
        return self._artifact.items

    @property
    def model(self) -> str:
        return self.info.model

    @property
    def status(self) -> str:
        return self.info.status

    @property
    def score(self) -> float | None:
        return self.summary.score

    @property
    def folder(self) -> Path | None:
        return self._saved.folder

    @property
    def comparison(self) -> Comparison | None:
        """Return the comparison with the baseline, if `run` was given one."""

        verdict = self._saved.verdict
        if verdict.comparison is None or verdict.compared is None:
            return None
        return Comparison._of(verdict.comparison, *verdict.compared)

    @cached_property
    def _artifact(self) -> Artifact:
        # Read on first use: a large run never has to fit memory unless someone asks for it.
        return self._saved.whole()

    def to_dataframe(self, table: Table = "results") -> "DataFrame":
        return Runs([self]).to_dataframe(table)

    def __repr__(self) -> str:
        summary = self.summary
        return (
            f"<Run {self.info.label}: {percent(summary.score)} ({interval(summary.interval)}) "
            f"on {summary.items:,} items, {self.status}>"
        )

    def _repr_html_(self) -> str:
        return Runs([self])._repr_html_()


class Runs(Sequence[Run]):
    """One run for each model and step."""

    def __init__(self, runs: Iterable[Run] = (), picks: Picks | None = None) -> None:
        self.picks = picks
        self._runs = tuple(runs)

    @overload
    def __getitem__(self, index: int) -> Run: ...
    @overload
    def __getitem__(self, index: slice) -> "Runs": ...
    def __getitem__(self, index: int | slice) -> "Run | Runs":
        return Runs(self._runs[index]) if isinstance(index, slice) else self._runs[index]

    def __len__(self) -> int:
        return len(self._runs)

    @property
    def exit_status(self) -> int:
        """Return what the command would exit with: 0 done, 1 a gate failed, 3 incomplete."""
        return max((run._saved.exit_status for run in self), default=0)

    def to_dataframe(self, table: Table = "results") -> "DataFrame":
        """Return a row for each result, for each request or for each run."""
        builders: dict[str, Callable[[list[Artifact]], DataFrame]] = {
            "results": frames.results_frame,
            "requests": frames.requests_frame,
            "runs": frames.runs_frame,
            **{name: partial(frames.own_data_frame, name) for name in own_data.TABLES},
        }
        if table not in builders:
            raise SimplebenchError(f"There is no table {table!r}. Use {', '.join(builders)}.")
        return builders[table](artifacts_of(self))

    def __repr__(self) -> str:
        return "Runs([" + ",\n      ".join(map(repr, self)) + "])"

    def _repr_html_(self) -> str:
        from simplebench.report.html.notebook import runs_snippet

        return runs_snippet([(run.info, run.summary) for run in self])


def load(path: RunSource) -> Runs:
    """Open a run's folder or file, every run below a folder (oldest first), or a list of these."""
    return Runs(
        run if isinstance(run, Run) else Run(SavedRun.load(run.place)) for run in _each_once(path)
    )


def artifacts_of(runs: RunSource) -> list[Artifact]:
    return [run._artifact for run in load(runs)]


def stored_runs(runs: RunSource) -> list[AnyRun]:
    """Return the runs that `load` finds, but leave the results of those given by path on disk."""
    return [run._artifact if isinstance(run, Run) else run for run in _each_once(runs)]


def _each_once(runs: RunSource) -> list[Run | StoredRun]:
    """Keep the order given, with a folder's runs oldest first, and drop repeats."""
    seen: dict[object, Run | StoredRun] = {}
    for source in _each_source(runs):
        if isinstance(source, Run):
            seen.setdefault((source.info.id, source.info.started_at, source.folder), source)
            continue
        for one in sorted(map(StoredRun, find_runs(source)), key=lambda one: one.run.started_at):
            folder = one.place if one.place.is_dir() else one.place.parent
            seen.setdefault((one.run.id, one.run.started_at, folder), one)
    return list(seen.values())


def _each_source(source: RunSource) -> Iterator[Run | Path]:
    if isinstance(source, Run):
        yield source
    elif isinstance(source, str | PathLike):
        yield Path(os.path.expanduser(source))
    elif isinstance(source, Iterable):
        for part in source:
            yield from _each_source(part)
    else:
        raise SimplebenchError(f"Expected runs or their paths, not {type(source).__name__}.")
