"""Whether a saved run passed its gates, for the top of its page."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

from simplebench.analysis.compare.gate import WORST_FIRST, floor_check
from simplebench.records.artifact import ARTIFACT_NAME, Artifact
from simplebench.records.runs import GateStatus
from simplebench.report.lineup import Entry


class GateResult(NamedTuple):
    status: GateStatus
    text: str


def gate_results(entries: Sequence[Entry]) -> list[tuple[GateResult, list[Entry]]]:
    """Return each result once, with the runs that had it, those that did not pass first."""
    found: dict[GateResult, list[Entry]] = {}
    for entry in entries:
        if result := _gate_result(entry.artifact):
            found.setdefault(result, []).append(entry)
    return sorted(found.items(), key=lambda pair: WORST_FIRST.index(pair[0].status))


def _gate_result(artifact: Artifact) -> GateResult | None:
    run, summary = artifact.run, artifact.summary
    parts: list[GateResult] = []
    floor = run.gates.get("fail_under")
    if isinstance(floor, int | float) and not (run.sequence and run.sequence.speed_only):
        check = floor_check(run, summary, floor)
        parts.append(GateResult(check.status, check.message))
    if baseline := run.gates.get("baseline"):
        # Only the folder's name, whichever system wrote the path.
        place = PureWindowsPath(str(baseline))
        name = place.parent.name if place.name == ARTIFACT_NAME else place.name
        text = f"The baseline was {name}."
        if run.gate_status is None:
            text += " The run held no verdict when this page was written."
        if run.gate_status != "passed":
            text += " To see what changed, run `simplebench compare BASELINE RUN`."
        parts.append(GateResult(run.gate_status or "not judged", text))
    if not parts:
        return None
    objectives = summary.load.objectives if summary.load else []
    parts += [GateResult(one.status, one.message) for one in objectives if one.status != "passed"]
    if run.status != "complete":
        parts.insert(0, GateResult("incomplete", "The run is incomplete."))
    status = min((part.status for part in parts), key=WORST_FIRST.index)
    return GateResult(status, " ".join(part.text for part in parts))
