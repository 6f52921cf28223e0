"""Runs a tool against the server, and accepts its figures only if it did all the work."""

import json
import os
import sys
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness.stopwatch import Cost, InvalidRun, measure
from benchmarks.harness.tools import Job, Scores, Tool
from benchmarks.harness.workload import Workload

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_OFFLINE_AND_QUIET = {
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
    "DO_NOT_TRACK": "1",
    "TQDM_DISABLE": "1",
    "LMEVAL_LOG_LEVEL": "ERROR",
    "OPENAI_API_KEY": "no-key-needed",
    "LOOPBACK_API_KEY": "no-key-needed",
}


@dataclass(frozen=True)
class Reading:
    cost: Cost
    scores: Scores


def run(
    tool: Tool, server: str, workload: Workload, at_once: int, pace: str = "instant"
) -> Reading:
    with TemporaryDirectory(prefix="harness-") as name:
        folder = Path(name)
        address = f"{server}/{folder.name}"
        job = Job(workload, at_once, f"{address}/{pace}/v1", folder)
        cost = measure(tool.command(job), folder, _environment(folder))
        scores = tool.scores(job)
    with _DIRECT.open(f"{address}/asked") as response:
        done = {**json.load(response), "scored": scores.scored, "passes": scores.passes}
    due = dict.fromkeys(("requests", "items", "scored"), workload.size) | {
        "passes": workload.passes
    }
    if done != due:
        raise InvalidRun(f"{tool.name} had to come to {due}, but came to {done}.")
    print(
        f"{tool.name}, {workload.size:,} items, {at_once} at once, {pace}: {cost.wall_s:.2f} s, "
        f"{cost.cpu_s:.2f} s of CPU, {cost.peak_mb:.0f} MB",
        file=sys.stderr,
    )
    return Reading(cost, scores)


def run_help(program: Path) -> Cost:
    with TemporaryDirectory(prefix="harness-") as name:
        return measure([program, "--help"], Path(name), _environment(Path(name)))


def _environment(home: Path) -> dict[str, str]:
    """None of the user's keys, proxies, settings or caches."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", **_OFFLINE_AND_QUIET}
