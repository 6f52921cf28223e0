"""The speed benchmark's parts, at tiny sizes and without the peers. No figure is judged."""

import os
import sys

import pytest

from benchmarks.harness import bench
from benchmarks.harness.rows import Measurements, Sizes, ratio_row
from benchmarks.harness.server import FIRST_TOKEN_MS, serving
from benchmarks.harness.stopwatch import InvalidRun, measure
from benchmarks.harness.table import table
from benchmarks.harness.tools import BARE_LOOP, SIMPLEBENCH, BareLoop, Scores
from benchmarks.harness.workload import Workload


@pytest.fixture(scope="module")
def server():
    with serving() as address:
        yield address


@pytest.mark.parametrize("tool", [SIMPLEBENCH, BARE_LOOP], ids=lambda tool: tool.name)
def test_a_tool_grades_every_item_and_times_the_first_token(server, tool):
    scores = bench.run(tool, server, Workload(10, with_coding=True), 4, "timed").scores
    # Items 0 and 8 are coding items, and item 5 is answered wrongly.
    assert (scores.scored, scores.passes, len(scores.ttft_ms)) == (10, 9, 10)
    assert min(scores.ttft_ms) >= FIRST_TOKEN_MS


class Skipping(BareLoop):
    def command(self, job):
        return [sys.executable, "-c", ""]

    def scores(self, job):
        return Scores(job.workload.size, job.workload.passes)


class Lenient(BareLoop):
    def scores(self, job):
        return Scores(job.workload.size, job.workload.size)


@pytest.mark.parametrize(
    ("tool", "found"), [(Skipping(), "'requests': 0"), (Lenient(), "'passes': 10")]
)
def test_a_tool_that_leaves_work_out_is_refused(server, tool, found):
    with pytest.raises(InvalidRun, match=f"but came to .*{found}"):
        bench.run(tool, server, Workload(10), 4)


def test_a_failed_command_is_refused_with_its_output(tmp_path):
    with pytest.raises(InvalidRun, match="ZeroDivisionError"):
        measure([sys.executable, "-c", "1 / 0"], tmp_path, os.environ)


def test_memory_is_that_of_the_whole_tree_and_none_of_the_callers(tmp_path):
    child = "import time; held = b'x' * 60_000_000; time.sleep(1.5)"
    parent = (
        "import subprocess, sys; held = b'x' * 60_000_000; "
        f"subprocess.run([sys.executable, '-c', {child!r}])"
    )
    ballast = b"x" * 300_000_000
    cost = measure([sys.executable, "-c", parent], tmp_path, os.environ)
    assert 120 < cost.peak_mb < len(ballast) / 1e6


def test_a_row_gives_the_ratio_to_the_bare_loop_or_to_the_best_rival():
    figures = {"simplebench": 2.0, "bare loop": 1.6, "slow": 50.0, "quick": 10.0}
    rows = [ratio_row("Wall time", "s", figures, *rivals) for rivals in ([], [["slow", "quick"]])]
    assert table(rows, []).splitlines()[:4] == [
        "| Measure | simplebench | bare loop | simplebench compared |",
        "| --- | --- | --- | --- |",
        "| Wall time | 2 s | 1.6 s | 1.25 × bare loop |",
        "| Wall time | 2 s | 1.6 s | 0.2 × quick |",
    ]


@pytest.mark.slow
def test_without_peers_a_row_is_compared_only_with_what_was_measured(server):
    measured = Measurements(server, (), Sizes(small=5, medium=10, large=20, repeats=1))
    assert [row.comparison for row in measured.help()] == [""]
    for row in (*measured.wall(), *measured.cpu(), *measured.memory()):
        ratio = row.figures["simplebench"] / row.figures["bare loop"]
        assert row.comparison == f"{ratio:.3g} × bare loop"
    assert ["× that at 10 (" in row.comparison for row in measured.scale()] == [True] * 2
