"""Writes a run's results to its journal as they arrive, and to `result.json` at the end."""

import io
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from simplebench.analysis.events import Observer, SavedRun
from simplebench.analysis.summary.tally import Tally
from simplebench.engine.source import PlannedItem, Trial
from simplebench.errors import IncompleteError, advice_for
from simplebench.records.artifact import ARTIFACT_NAME, Artifact, images_of, write_artifact
from simplebench.records.atomic import replacing
from simplebench.records.items import Item
from simplebench.records.journal import JOURNAL_NAME, JournalWriter
from simplebench.records.results import Result, TrialKey
from simplebench.records.runs import RunInfo

# The results from before a resume, each with its item.
Earlier = Iterable[tuple[Result, Item]]


class Recorder:
    """Results are keyed by suite, id and trial. Without a folder, everything stays in memory."""

    def __init__(
        self, run: RunInfo, folder: Path | None, observer: Observer, earlier: Earlier = ()
    ) -> None:
        self.run = run
        self.folder = folder
        self.tally = Tally(run.settings)
        # In a run that several machines made, the key in `run.machines` that new results get.
        self.machine: str | None = None
        # Results from before a resume. Those that ended in `error` count unless asked again.
        self.earlier: dict[TrialKey, Result] = {}
        self._journal_entries: dict[TrialKey, int] = {}
        self._observer = observer
        self._journal = JournalWriter(io.BytesIO())
        if folder is None:
            self._begin(earlier)
            return
        with self._writing():
            with replacing(folder / JOURNAL_NAME) as self._journal.file:
                self._begin(earlier)
            self._journal.file = (folder / JOURNAL_NAME).open("a+b")

    def _begin(self, earlier: Earlier) -> None:
        self._journal.write_run(self.run)
        for position, (result, item) in enumerate(earlier):
            self._save_images(result, item)
            entry = self._journal.write_result(position, result, item.as_json())
            self.earlier[result.key], self._journal_entries[result.key] = result, entry
            if result.outcome != "error":
                self.tally.add(result)

    def _save_images(self, result: Result, item: Item) -> None:
        if self.folder:
            self._journal.write_images(images_of(result, item))

    def report_start(self) -> None:
        self._observer.run_started(self.run, self.folder, sum(self.tally.counts.values()))

    def earlier_result(self, trial: Trial) -> Result | None:
        """Return the trial's result from before a resume, and give it its place in the artifact."""
        if result := self.earlier.get(trial.key):
            self._journal.move(self._journal_entries[trial.key], trial.planned.position)
        return result

    def add(self, planned: PlannedItem, result: Result) -> None:
        self._write(planned, result)
        self.earlier.pop(result.key, None)
        self.tally.add(result)
        self._observer.result(self.run, result, self.tally)

    def hold(self, planned: PlannedItem, result: Result) -> None:
        """Save an `error` that `add` is about to replace, so that a crash cannot lose its reply."""
        entry = self._write(planned, result)
        self.earlier[result.key], self._journal_entries[result.key] = result, entry

    def _write(self, planned: PlannedItem, result: Result) -> int:
        result.machine = result.machine or self.machine
        replaced = self._journal_entries.get(result.key)
        with self._writing():
            self._save_images(result, planned.item)
            return self._journal.write_result(planned.position, result, planned.json, replaced)

    def warn(self, *warnings: str) -> None:
        """Save and show each warning that the run does not have yet."""
        for text in warnings:
            if text not in self.run.warnings:
                self.run.warnings.append(text)
                self._observer.warning(text)

    def save_run_info(self) -> None:
        """Save a change to `run`, so that a resume knows of it."""
        with self._writing():
            self._journal.write_run(self.run)

    def finish(self, at: datetime | None = None) -> SavedRun:
        for result in self.earlier.values():
            if result.outcome == "error":
                self.tally.add(result)
        summary = self.tally.summary()
        graded = sum(summary.counts.values()) - summary.counts["error"]
        # An empty shard has nothing to score, and is complete all the same.
        has_replies = summary.score is not None or "ungraded" in summary.counts
        whole = graded == self.run.planned and (has_replies or not graded)
        self.run.status = "complete" if whole else "incomplete"
        self.run.stop_reason = None if whole else self.run.stop_reason
        self.run.finished_at = at or datetime.now(UTC)
        self.save_run_info()
        artifact, entries = None, self._journal.entries()
        if self.folder is None:
            write_artifact(memory := io.BytesIO(), self.run, summary, *entries)
            artifact = Artifact.model_validate_json(memory.getvalue())
        else:
            with self._writing():
                with replacing(self.folder / ARTIFACT_NAME) as file:
                    images = list(self._journal.images.values())
                    write_artifact(file, self.run, summary, *entries, images)
                self.remove_journal()
        saved = SavedRun(self.run, summary, self.folder, artifact)
        self._observer.run_finished(saved)
        return saved

    def remove_journal(self) -> None:
        self.close()
        if self.folder:
            (self.folder / JOURNAL_NAME).unlink()

    def close(self) -> None:
        # On a full disk, closing tries the failed write again.
        with suppress(OSError):
            self._journal.file.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.close()
            advice, files = advice_for(error), (JOURNAL_NAME, ARTIFACT_NAME)
            if self.folder and any((self.folder / name).exists() for name in files):
                advice += f", then run: simplebench resume {shlex.quote(str(self.folder))}"
            raise IncompleteError(
                f"Cannot write to {self.folder}: {error.strerror}. {advice}"
            ) from None
