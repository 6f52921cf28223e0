"""Runs one model, and decides whether it passed and whether it sets a baseline."""

import json
import shutil
import subprocess
import sys
from argparse import ArgumentError, ArgumentParser
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

from simplebench.analysis.compare.comparison import Comparison, compare
from simplebench.analysis.compare.gate import GATE_OPTIONS, Check
from simplebench.analysis.compare.identity import why_incomplete
from simplebench.analysis.loading import load_artifact
from simplebench.cli.action.inputs import Inputs
from simplebench.config.options import RunOptions, as_flag
from simplebench.errors import IncompleteError, SimplebenchError
from simplebench.records.artifact import ARTIFACT_NAME, Artifact
from simplebench.records.runs import GateStatus

_NO_GATE = (
    "Nothing could have failed: this model has no baseline and no other gate. To set a baseline, "
    "run a whole suite on the default branch. Or add --fail-under or --slo to 'options'."
)
_TOO_FEW_PASSES = (
    "It passed too few items for any drop in score to fail the gate, at the default --alpha."
)


@dataclass
class Outcome:
    model: str
    exit_status: int
    # What `run --junit` wrote, unless the command could not start.
    junit: str | None = None
    runs: list[Artifact] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    # The action's own finding, which the runs do not hold.
    note: Check | None = None
    is_new_baseline: bool = False
    # Whether the baseline, new or old, passed too few items for its score to be a gate.
    has_weak_baseline: bool = False

    def add_note(self, name: str, status: GateStatus, message: str) -> None:
        self.note = Check(name=name, status=status, message=message)


def gate_model(model: str, inputs: Inputs, work: Path) -> Outcome:
    name = inputs.baseline_name(model)
    baseline, junit = work / "baselines" / name, work / f"{name}.xml"
    has_baseline = baseline.is_dir() and not inputs.promote
    options = inputs.options
    if has_baseline:
        options = [*options, f"--baseline={baseline}"]
    elif inputs.branch:
        options = _without_comparison_flags(options)
    outputs = [f"--out={work / 'results'}", f"--junit={junit}", "--format=json"]
    status, printed, error = _run([f"--model={model}", *outputs, *options])
    outcome = Outcome(model, status)
    if not printed:
        outcome.exit_status = max(status, SimplebenchError.exit_status)
        outcome.add_note("run", "incomplete", error or "The run broke off. See the job's log.")
        return outcome

    runs = json.loads(printed)["runs"]
    folders = [Path(run["folder"]) for run in runs if run["folder"]]
    outcome.junit = junit.read_text()
    outcome.runs = [load_artifact(folder) for folder in folders]
    outcome.comparisons = [Comparison(**run["comparison"]) for run in runs if run["comparison"]]
    outcome.has_weak_baseline = any(map(_score_cannot_fail, outcome.comparisons))
    if has_baseline or status:
        return outcome
    are_whole = not any(why_incomplete(one) or one.run.sequence for one in outcome.runs)
    if inputs.may_set_baseline and folders and are_whole:
        for folder in folders:
            (staged := work / "new" / name / folder.name).mkdir(parents=True)
            shutil.copy(folder / ARTIFACT_NAME, staged)
        outcome.is_new_baseline = True
        outcome.has_weak_baseline = any(
            _score_cannot_fail(compare(run, run, with_replies=False)) for run in outcome.runs
        )
        warning = f" {_TOO_FEW_PASSES}" * outcome.has_weak_baseline
        outcome.add_note(
            "baseline", "not judged", f"Later runs are compared with this one.{warning}"
        )
    elif not any(run["gate_status"] for run in runs):
        outcome.exit_status = IncompleteError.exit_status
        outcome.add_note("baseline", "incomplete", _NO_GATE)
    elif inputs.branch:
        outcome.add_note(
            "baseline", "not judged", "There is no baseline, so only its own gates ran."
        )
    return outcome


def _score_cannot_fail(comparison: Comparison) -> bool:
    return any((check.name, check.status) == ("score", "not judged") for check in comparison.checks)


def _without_comparison_flags(options: list[str]) -> list[str]:
    """Drop flags such as --max-slowdown, which `run` refuses without a baseline."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for name in GATE_OPTIONS:
        is_switch = RunOptions.model_fields[name].annotation is bool
        parser.add_argument(as_flag(name), action="store_true" if is_switch else "store")
    try:
        return parser.parse_known_args(options)[1]
    except ArgumentError:
        return options  # `run` explains what is wrong with them


def _run(arguments: list[str]) -> tuple[int, str, str]:
    """Return the exit status, standard output and error message. Progress goes to the log."""
    command = [sys.executable, "-P", "-m", "simplebench", "run", *arguments]
    error = ""
    with (
        TemporaryFile("w+", encoding="utf-8") as output,
        subprocess.Popen(
            command, stdout=output, stderr=subprocess.PIPE, text=True, errors="replace"
        ) as child,
    ):
        for line in child.stderr or ():
            print(line, end="", flush=True)
            if line.startswith("Error: "):
                error = line.removeprefix("Error: ").strip()
        child.wait()
        output.seek(0)
        return child.returncode, output.read(), error
