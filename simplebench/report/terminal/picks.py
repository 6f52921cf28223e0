"""A race in the terminal: a live table while it runs, and the picks at its end."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from simplebench.analysis.summary.tally import Tally
from simplebench.records.picks import Picks
from simplebench.records.results import Result
from simplebench.records.runs import RunInfo
from simplebench.report.formats import counted, duration, one_line
from simplebench.report.picks import LEVEL_METHOD, effort, job_grid, job_notes, set_aside
from simplebench.report.terminal.progress import Quiet
from simplebench.report.terminal.tables import bullets, terminal_table

_PLAIN_INTERVAL_S = 5.0


def render_picks(picks: Picks) -> RenderableType:
    parts: list[RenderableType] = [Text(one_line(pick.sentence), "bold") for pick in picks.picks]
    parts += [Text(one_line(note), "yellow") for note in set_aside(picks)]
    parts += _tables(picks, with_reasons=True)
    scored = any(own.score is not None for one in picks.candidates for own in one.jobs.values())
    method = (
        "" if scored or not any(one.requests for one in picks.candidates) else f" {LEVEL_METHOD}"
    )
    return Group(*parts, "", Text(one_line(effort(picks) + method), "dim"))


def _tables(picks: Picks, *, with_reasons: bool) -> Iterator[RenderableType]:
    for pick in picks.picks:
        if (grid := job_grid(picks, pick)).rows:
            yield from ("", Text(one_line(pick.job), "bold"), terminal_table(grid))
            if with_reasons and (reasons := job_notes(picks, pick)):
                yield bullets(reasons)


class RaceLines(Quiet):
    """Progress for a log: one line every few seconds."""

    _printed_at = 0.0

    def status(self, text: str) -> None:
        self.say(one_line(text))

    def race_changed(self, picks: Picks) -> None:
        if time.monotonic() - self._printed_at > _PLAIN_INTERVAL_S:
            self._printed_at = time.monotonic()
            self.say(progress_line(picks))

    def run_abandoned(self, run: RunInfo, folder: Path | None) -> None:
        """Print nothing here, because the race's result says how to resume."""


def progress_line(picks: Picks) -> str:
    leaders = (f"{pick.job}: {pick.label} ({pick.status})" for pick in picks.picks if pick.label)
    when = f"{duration(picks.seconds * 1000)}, {counted(picks.requests, 'request')}"
    return one_line(f"[{when}] {'; '.join(leaders)}")


class RaceTable(RaceLines):
    """Redraws only on events, since a timer would take the interpreter from the timed streams."""

    def __init__(self) -> None:
        super().__init__()
        console = Console(file=sys.stderr)
        self._live = Live(
            console=console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._standing: list[RenderableType] = []
        self._drawn_at = 0.0

    def say(self, text: str) -> None:
        self._live.console.out(text, highlight=False)

    def status(self, text: str) -> None:
        self._draw(text)

    def result(self, run: RunInfo, result: Result, tally: Tally) -> None:
        if run.settings.concurrency == 1 and time.monotonic() - self._drawn_at > 1:
            self._draw(f"{run.label}: {result.outcome} on {result.id}")

    def race_changed(self, picks: Picks) -> None:
        self._standing = [Text(effort(picks)), *_tables(picks, with_reasons=False), ""]
        self._draw("Press Ctrl-C to stop and see the standing.")

    def _draw(self, line: str) -> None:
        self._live.start()
        self._live.update(Group(*self._standing, Text(one_line(line), "dim")), refresh=True)
        self._drawn_at = time.monotonic()

    def close(self) -> None:
        self._live.stop()
