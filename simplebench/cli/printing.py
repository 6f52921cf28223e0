"""Prints finished runs on standard output."""

import gc
import io
import json
import shlex
import shutil
import sys
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from simplebench.analysis.compare.gate import Check
from simplebench.analysis.events import Observer, SavedRun
from simplebench.analysis.summary.recommendation import is_first_look
from simplebench.api.blocking import wait_for
from simplebench.api.commands import Finished
from simplebench.api.reporting import REPORT_NAME, write_text
from simplebench.cli.streams import stray_prints_to_stderr
from simplebench.errors import SimplebenchError, from_os_error
from simplebench.records.artifact import ARTIFACT_NAME
from simplebench.records.runs import RunInfo
from simplebench.report.formats import one_line, percent
from simplebench.report.notes import leading_notes

if TYPE_CHECKING:
    from rich.console import RenderableType

    from simplebench.analysis.curves.collect import Curve
    from simplebench.records.picks import Picks


_COLLECT_AFTER_OBJECTS = 2000
_SWITCH_THREADS_S = 0.0005
_FORMATS = {".json": "json", ".md": "md", ".xml": "junit", ".html": "html"}


def format_for(out: Path | None) -> str:
    return _FORMATS.get(out.suffix.lower(), "text") if out else "text"


def show(*parts: "RenderableType", file: IO[str] | None = None) -> None:
    from rich.console import Console

    console = Console(file=file, markup=False, highlight=False, emoji=False)
    for part in parts:
        console.print(part)


def show_or_save(part: "RenderableType", out: Path | None) -> None:
    if out is None:
        show(part)
    else:
        show(part, file=(text := io.StringIO()))
        deliver(text.getvalue(), out)


def say(label: str, value: object) -> None:
    """Print a line that is never wrapped, so that its path or command can be copied."""
    print(f"{label} {one_line(str(value))}", flush=True)


def deliver(text: str, out: Path | None) -> None:
    if out is None:
        print(text, end="" if text.endswith("\n") else "\n")
    else:
        write_text(out, text)
        say("Wrote", out)


class PauseReducer(Observer):
    """Keeps the interpreter's pauses out of the timings. It changes the whole process."""

    def run_started(self, run: RunInfo, folder: Path | None, done: int) -> None:
        # Searching all that is loaded would stop every stream for tens of milliseconds.
        gc.freeze()
        gc.set_threshold(_COLLECT_AFTER_OBJECTS)
        # A thread that drives a sandbox would otherwise keep the interpreter for 5 ms at a time.
        sys.setswitchinterval(_SWITCH_THREADS_S)


class SummaryPrinter(Observer):
    """Shows each run as it ends, so that a long command gives its first answer early."""

    def __init__(self, brief_variants: bool) -> None:
        """With `brief_variants`, print one line for each run of a grid."""
        self._brief_variants = brief_variants
        self._shown = False

    def run_finished(self, saved: SavedRun) -> None:
        if _is_step(saved) or saved.info.in_race:
            return  # The curve stands for all steps, and the picks for all candidates.
        run, summary = saved.info, saved.summary
        if run.variant and self._brief_variants:
            score = [f"{percent(summary.score)} of {summary.items:,} items."]
            if summary.score is None:
                score = [] if summary.counts.get("ungraded") else ["No item was scored."]
            say(one_line(run.label) + ":", " ".join([*score, *leading_notes(run, summary)]))
            _say_how_to_finish([saved])
        else:
            show(*[""] * self._shown)
            _print_summary(saved)
        self._shown = True


def _print_summary(saved: SavedRun) -> None:
    from simplebench.report.terminal.summary import run_summary

    if is_first_look(saved.info) and (saved.folder or saved.artifact):
        from simplebench.report.terminal.first_look import example_answers

        show("", *example_answers(saved.whole().results))
    show(run_summary(saved.info, saved.summary))
    print_files(saved)


def print_files(saved: SavedRun, *, with_report: bool = True) -> None:
    if saved.folder is None:
        return
    if with_report and (page := _report_of(saved)):
        say("Report:", page)
    say("Result:", saved.folder / ARTIFACT_NAME)
    _say_how_to_finish([saved])


def _say_how_to_finish(runs: Sequence[SavedRun]) -> None:
    if folders := [saved.folder for saved in runs if saved.folder and saved.needs_resume]:
        say("To finish: simplebench resume", shlex.quote(str(folders[0])))


def _is_step(saved: SavedRun) -> bool:
    return saved.info.sequence is not None and not saved.info.regraded_from


def _print_sequence(finished: Finished, found: "list[Curve]") -> None:
    from simplebench.report.terminal.curves import render_curves

    show(render_curves(found))
    if page := finished.report or _report_of(finished.runs[0]):
        say("Report:", page)
    if folders := [saved.folder for saved in finished.runs if saved.folder]:
        say(
            "Results:",
            folders[0] if len(folders) == 1 else f"{len(folders)} runs in {folders[0].parent}",
        )
    _say_how_to_finish(finished.runs)


def _curves_of(runs: Sequence[SavedRun]) -> "list[Curve]":
    if not any(map(_is_step, runs)):
        return []
    from simplebench.analysis.curves.collect import curves

    return curves(saved.whole() for saved in runs)


def listeners_for(format: str, runs: int = 1) -> list[Observer]:
    return [PauseReducer(), *([SummaryPrinter(runs > 1)] if format == "text" else [])]


def run_and_print(
    command: Callable[..., Coroutine[Any, Any, Finished]],
    format: str,
    runs: int = 1,
    junit: Path | None = None,
) -> int:
    """Run a command with its listeners, and return the exit status.

    After an interrupt it ranks the runs as far as they have got.
    """
    so_far = RunsSoFar()
    try:
        with junit_on_error(format, junit), stray_prints_to_stderr(format):
            finished = wait_for(command(*listeners_for(format, runs), so_far))
    except KeyboardInterrupt:
        if so_far.picks:
            _print_picks(so_far.picks, format)
        elif format == "text" and len(so_far.runs) > 1:
            _print_ranking(so_far.loaded())
        raise
    if format != "junit" and junit is None:
        return print_finished(finished, format)
    from simplebench.report.export.junit import runs_junit

    if format == "junit":
        deliver(runs_junit(finished.runs), None)
        status = (finished.picks or max(finished.runs, key=lambda run: run.exit_status)).exit_status
    else:
        status = print_finished(finished, format)
    if junit:
        write_text(junit, runs_junit(finished.runs))
    return status


@contextmanager
def junit_on_error(format: str, junit: Path | None) -> Iterator[None]:
    """Report a command that breaks off, so that CI finds neither no file nor an earlier one."""
    try:
        yield
    except (SimplebenchError, OSError, KeyboardInterrupt) as caught:
        if format == "junit" or junit:
            from simplebench.report.export.junit import check_junit

            cause = from_os_error(caught) if isinstance(caught, OSError) else caught
            message = str(cause) or "The run was interrupted."
            text = check_junit(
                "simplebench", Check(name="run", status="incomplete", message=message)
            )
            if format == "junit":
                deliver(text, None)
            if junit:
                with suppress(SimplebenchError):
                    write_text(junit, text)
        raise


class RunsSoFar(Observer):
    def __init__(self) -> None:
        self.runs: dict[str, SavedRun | Path] = {}
        self.picks: Picks | None = None

    def race_ended(self, picks: "Picks") -> None:
        self.picks = picks

    def run_finished(self, saved: SavedRun) -> None:
        if not saved.info.sequence:
            self.runs[saved.info.id] = saved

    def run_abandoned(self, run: RunInfo, folder: Path | None) -> None:
        if folder and not run.sequence:
            self.runs.setdefault(run.id, folder)

    def loaded(self) -> list[SavedRun]:
        return [SavedRun.load(one) if isinstance(one, Path) else one for one in self.runs.values()]


def print_finished(finished: Finished, format: str) -> int:
    """Print the ranking and the gates after the last run, and return the exit status."""
    if finished.picks:
        _print_picks(finished.picks, format)
        return finished.picks.exit_status
    status = max(saved.exit_status for saved in finished.runs)
    found = _curves_of(finished.runs)
    if format == "json":
        runs = [run_as_json(saved) for saved in finished.runs]
        data: dict[str, Any] = {"runs": runs, "report": finished.report, "exit_status": status}
        if len(runs) > 1 and not found:
            from simplebench.analysis.compare.ranking import rank

            ranking = rank([saved.whole() for saved in finished.runs])
            data["ranking"] = ranking.model_dump(mode="json")
        if found:
            without = {"lines": {"__all__": {"steps"}}}
            data["curves"] = [curve.model_dump(mode="json", exclude=without) for curve in found]
        print(json.dumps(data, indent=2, default=str))
        return status
    if found:
        _print_sequence(finished, found)
    elif len(finished.runs) > 1:
        _print_ranking(finished.runs)
    if finished.report and not found:
        say("Report:", finished.report)
    for saved in finished.runs:
        _print_verdict(saved)
    if not status and all(is_first_look(saved.info) for saved in finished.runs):
        _print_next_command()
    return status


def _print_next_command() -> None:
    # After `make run`, the command is not on the PATH.
    typed = Path(sys.argv[0])
    is_off_path = typed.stem == "simplebench" and not shutil.which("simplebench")
    program = shlex.quote(str(typed)) if is_off_path else "simplebench"
    print(f"\nFor other servers, your own data or a nightly gate, type {program}")
    print(f"Next, find the best of your Ollama models:\n  {program} pick --all --minutes 20")


def _print_picks(picks: "Picks", format: str) -> None:
    from simplebench.report.terminal.picks import render_picks

    if format == "json":
        print(
            json.dumps(picks.model_dump(mode="json") | {"exit_status": picks.exit_status}, indent=2)
        )
        return
    show(render_picks(picks))
    if picks.report:
        say("Report:", picks.report)
    if picks.resume:
        say("To go on: simplebench resume", shlex.quote(str(picks.resume)))


def _print_ranking(runs: Sequence[SavedRun]) -> None:
    from simplebench.analysis.compare.ranking import rank
    from simplebench.report.terminal.comparison import ranking_summary

    ranking = rank([saved.whole() for saved in runs])
    if (first := runs[ranking.standings[0].index]).info.variant:
        show("")
        _print_summary(first)
        if first.folder:
            say(
                "These tables are of one run. For a page with every run's: simplebench report",
                shlex.quote(str(first.folder.parent)),
            )
    show("", ranking_summary(ranking))


def _print_verdict(saved: SavedRun) -> None:
    verdict = saved.verdict
    if verdict.comparison:
        from simplebench.report.terminal.comparison import render_comparison

        # The headline speaks for all of the run's gates, --fail-under too.
        overall = {"gate_status": verdict.status, "exit_status": saved.exit_status}
        show("", render_comparison(verdict.comparison.model_copy(update=overall)))
    if verdict.baseline:
        say("Baseline:", verdict.baseline)
    for check in verdict.checks:
        say("Gate failed:" if check.status == "failed" else "Gate not judged:", check.message)


def run_as_json(saved: SavedRun) -> dict[str, Any]:
    run, verdict = saved.info, saved.verdict
    return {
        "id": run.id,
        "model": run.model,
        "label": run.label,
        "variant": run.variant,
        "status": run.status,
        "stop_reason": run.stop_reason,
        "tool_mode": run.tool_mode,
        "sequence": run.sequence and run.sequence.model_dump(mode="json"),
        "folder": saved.folder,
        "report": _report_of(saved),
        "summary": saved.summary.model_dump(mode="json"),
        "warnings": [*leading_notes(run, saved.summary), *run.warnings],
        "comparison": verdict.comparison and verdict.comparison.model_dump(mode="json"),
        "baseline": verdict.baseline,
        "gate_status": verdict.status,
        "gate_messages": [check.message for check in verdict.checks],
    }


def _report_of(saved: SavedRun) -> Path | None:
    page = saved.folder and saved.folder / REPORT_NAME
    return page if page and page.is_file() else None
