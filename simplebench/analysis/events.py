"""The events of a run, and the finished run that observers receive."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from simplebench.analysis.compare.gate import Check
from simplebench.analysis.loading import load_artifact
from simplebench.analysis.summary.load import measured_its_errors
from simplebench.analysis.summary.tally import Tally
from simplebench.records.artifact import Artifact
from simplebench.records.journal import JOURNAL_NAME
from simplebench.records.results import Result
from simplebench.records.runs import GateStatus, RunInfo
from simplebench.records.summary import Summary

if TYPE_CHECKING:
    from simplebench.analysis.compare.comparison import Comparison
    from simplebench.records.picks import Picks
    from simplebench.stats.sequential import SequentialTest


@dataclass(frozen=True)
class Verdict:
    """The result of a run's gates: `--baseline`, `--fail-under` and `--slo`."""

    exit_status: int = 0
    status: GateStatus | None = None  # None where the run had no gate
    # The checks that did not pass, other than the comparison's own.
    checks: tuple[Check, ...] = ()
    baseline: Path | None = None
    comparison: "Comparison | None" = None
    # The baseline and the run, with the grades that were compared.
    compared: tuple[Artifact, Artifact] | None = field(default=None, repr=False)
    passed: tuple[Check, ...] = ()


@dataclass(frozen=True)
class SavedRun:
    """A run that has ended. Its results are in `folder`, or else in `artifact`."""

    info: RunInfo
    summary: Summary
    folder: Path | None
    artifact: Artifact | None = field(default=None, repr=False)
    verdict: Verdict = field(default_factory=Verdict)

    @classmethod
    def load(cls, place: Path) -> "SavedRun":
        artifact = load_artifact(place)
        return cls(
            artifact.run, artifact.summary, place if place.is_dir() else place.parent, artifact
        )

    def whole(self) -> Artifact:
        return self.artifact or load_artifact(self.folder or Path())

    @property
    def measured_its_errors(self) -> bool:
        return measured_its_errors(self.info, self.summary)

    @property
    def needs_resume(self) -> bool:
        counts = self.summary.counts
        asked = sum(counts.values()) - (0 if self.measured_its_errors else counts["error"])
        # A disk can fill up between the last result and the artifact.
        unsaved = self.folder is not None and (self.folder / JOURNAL_NAME).exists()
        return self.info.finished_at is None or asked != self.info.planned or unsaved

    @property
    def exit_status(self) -> int:
        has_ended = self.info.status == "complete" or self.measured_its_errors
        return self.verdict.exit_status if has_ended else 3


@dataclass(frozen=True)
class Duel:
    """A duel that has ended."""

    test: "SequentialTest"
    runs: tuple[SavedRun, SavedRun]
    # Why it ended before a decision and before its items ran out.
    stop_reason: str | None

    @property
    def exit_status(self) -> int:
        return max(saved.exit_status for saved in self.runs)


class Observer:
    """Ignores every event. `result` is called while streams are timed, so it must be quick."""

    def warning(self, text: str) -> None: ...

    def status(self, text: str) -> None:
        """Report work that comes before or between the items, such as loading a model."""

    def run_started(self, run: RunInfo, folder: Path | None, done: int) -> None: ...

    def result(self, run: RunInfo, result: Result, tally: Tally) -> None: ...

    def run_finished(self, saved: SavedRun) -> None: ...

    def run_abandoned(self, run: RunInfo, folder: Path | None) -> None:
        """Handle an interrupted run. `folder` is given if the run can be resumed."""

    def race_changed(self, picks: "Picks") -> None:
        """A candidate of `pick` has had its turn."""

    def race_ended(self, picks: "Picks") -> None:
        """`pick` is over or was interrupted, and its runs are saved."""


class Observers(Observer):
    """Passes each event to several observers."""

    def __init__(self, *observers: Observer) -> None:
        self._all = observers

    def warning(self, text: str) -> None:
        for observer in self._all:
            observer.warning(text)

    def status(self, text: str) -> None:
        for observer in self._all:
            observer.status(text)

    def run_started(self, run: RunInfo, folder: Path | None, done: int) -> None:
        for observer in self._all:
            observer.run_started(run, folder, done)

    def result(self, run: RunInfo, result: Result, tally: Tally) -> None:
        for observer in self._all:
            observer.result(run, result, tally)

    def run_finished(self, saved: SavedRun) -> None:
        for observer in self._all:
            observer.run_finished(saved)

    def run_abandoned(self, run: RunInfo, folder: Path | None) -> None:
        for observer in self._all:
            observer.run_abandoned(run, folder)

    def race_changed(self, picks: "Picks") -> None:
        for observer in self._all:
            observer.race_changed(picks)

    def race_ended(self, picks: "Picks") -> None:
        for observer in self._all:
            observer.race_ended(picks)
