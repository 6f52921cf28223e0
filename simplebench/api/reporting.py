"""`report`, and the files that `run` writes beside its artifacts."""

import os
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from simplebench.analysis.events import Observer, SavedRun
from simplebench.errors import SimplebenchError
from simplebench.records.artifact import ARTIFACT_NAME
from simplebench.records.atomic import replacing
from simplebench.records.journal import JOURNAL_NAME
from simplebench.records.runs import RunInfo

if TYPE_CHECKING:
    from simplebench.analysis.stored import AnyRun
    from simplebench.api.runs import RunSource
    from simplebench.records.picks import Picks


REPORT_NAME = "report.html"

_FORMATS = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md", ".csv": "csv"}


def report(
    runs: "RunSource", out: str | PathLike[str] = REPORT_NAME, *, format: str | None = None
) -> Path:
    """Write one page for any number of runs. The format, `html`, `md` or `csv`, follows `out`."""
    from simplebench.api.runs import stored_runs

    path = Path(os.path.expanduser(out))
    write_text(path, render_report(stored_runs(runs), format or format_of(path)))
    return path


def format_of(path: Path) -> str:
    return _FORMATS.get(path.suffix.lower(), "html")


def render_report(
    runs: Sequence["AnyRun"], format: str, tell: Callable[[str], None] | None = None
) -> str:
    """`tell` receives a note on what a page leaves out, if it leaves out anything."""
    if not runs:
        raise SimplebenchError("There is no run to report. Give at least one.")
    if format == "html":
        from simplebench.report.html.page import render_runs

        return render_runs(runs, tell)
    if format == "md":
        from simplebench.report.export.markdown import runs_markdown

        return runs_markdown(runs)
    if format == "csv":
        from simplebench.report.export.csv import results_csv

        return results_csv(runs)
    raise SimplebenchError(f"There is no report format {format!r}. Use html, md or csv.")


def write_text(path: Path, text: str) -> None:
    if path.name in (ARTIFACT_NAME, JOURNAL_NAME) and path.exists():
        raise SimplebenchError(f"{path} is a saved run, which would be lost. Choose another --out.")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(text.encode())  # a device or pipe cannot be replaced
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(text.encode())
    except OSError as error:
        raise SimplebenchError(
            f"Cannot write {path}: {error.strerror}. Name another file with --out."
        ) from None


class StaleReports(Observer):
    """Removes the page of a run that is resumed, whose figures no longer hold."""

    def run_started(self, run: RunInfo, folder: Path | None, done: int) -> None:
        if folder:
            (folder / REPORT_NAME).unlink(missing_ok=True)


class ReportWriter(Observer):
    """Writes each run's page as the run ends, which is when no stream is being timed."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def run_finished(self, saved: SavedRun) -> None:
        if saved.folder:
            self._write([saved], saved.folder / REPORT_NAME)

    def finish(self, runs: Sequence[SavedRun]) -> Path | None:
        """Add the gates' verdicts to the runs' pages. Write one page for all, beside them."""
        for saved in runs:
            # A run is compared with its baseline only after its page is written.
            if saved.folder and saved.verdict.baseline:
                self._write([saved], saved.folder / REPORT_NAME, again=True)
        first = runs[0].folder
        if len(runs) < 2 or first is None:
            return None
        return self._write(runs, first.with_name(f"{first.name}_and-{len(runs) - 1}-more.html"))

    def _write(self, runs: Sequence[SavedRun], path: Path, again: bool = False) -> Path | None:
        tell = None if again else self._observer.warning
        try:
            whole = [run.whole() for run in runs]
            write_text(path, render_report(whole, "html", tell))
        except SimplebenchError as error:
            self._observer.warning(f"The results are saved, but not their report. {error}")
            return None
        return path


class RaceReportWriter(Observer):
    """Writes one page for a whole race, beside its ledger, and notes the path in the picks."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._runs: list[SavedRun] = []

    def run_finished(self, saved: SavedRun) -> None:
        self._runs.append(saved)

    def race_ended(self, picks: "Picks") -> None:
        from simplebench.report.html.page import render_race

        if not (self._runs and (folder := self._runs[0].folder)):
            return
        path = folder.with_name(self._runs[0].info.ledger or folder.name).with_suffix(".html")
        try:
            whole = [run.whole() for run in self._runs]
            write_text(path, render_race(picks, whole, self._observer.warning))
        except SimplebenchError as error:
            self._observer.warning(f"The results are saved, but not their report. {error}")
        else:
            picks.report = path


class ResearchFiles(Observer):
    """Saves `research.md` and `page.html` from the research item that wrote the most of them."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def run_finished(self, saved: SavedRun) -> None:
        if saved.folder is None or "research" not in saved.summary.kinds:
            return
        from simplebench.compat.research_files import save_research

        try:
            results = (one for one in saved.whole().results if one.kind == "research")
            files = max((one.details.get("files", {}) for one in results), key=len)
            save_research(files, saved.folder)
        except (OSError, SimplebenchError) as error:
            self._observer.warning(f"The research files are only in result.json: {error}")
