"""Saved runs whose results stay on disk until they are needed, so that many runs fit in memory."""

import weakref
from contextlib import suppress
from pathlib import Path

from simplebench.analysis.loading import load_artifact, run_file
from simplebench.analysis.summary.scores import spread_of, timing_sample
from simplebench.records.artifact import Artifact


class StoredRun:
    """A run's description and summary. Its results are held only while a caller uses them."""

    def __init__(self, place: Path) -> None:
        self.place = place
        self._in_use: weakref.ref[Artifact] | None = None
        # Any other file is read whole, which also explains what is wrong with a damaged one.
        head = _read_head(run_file(place)) or self.open()
        self.run, self.summary = head.run, head.summary

    def open(self) -> Artifact:
        artifact = self._in_use() if self._in_use else None
        if artifact is None:
            artifact = _with_corrected_speed(load_artifact(self.place))
            self._in_use = weakref.ref(artifact)
        return artifact


AnyRun = Artifact | StoredRun


def opened(run: AnyRun) -> Artifact:
    return run.open() if isinstance(run, StoredRun) else _with_corrected_speed(run)


def _with_corrected_speed(artifact: Artifact) -> Artifact:
    """Sum up the speed of a run in format 1 again, so that it can stand beside later runs."""
    if artifact.schema_version > 1:
        return artifact
    samples = (timing_sample(result, "tokens_per_second") for result in artifact.results)
    spread = spread_of(sample for sample in samples if sample is not None)
    speed = artifact.summary.speed.model_copy(update={"tokens_per_second": spread})
    summary = artifact.summary.model_copy(update={"speed": speed})
    return artifact.model_copy(update={"summary": summary})


def _read_head(path: Path) -> Artifact | None:
    """Read a file from `write_artifact` up to its items. Return None for any other file."""
    head: list[bytes] = []
    with suppress(OSError, ValueError), path.open("rb") as file:
        for line in file:
            if line == b'"items": {\n':
                return Artifact.model_validate_json(b"".join(head) + b'"items":{},"results":[]}')
            head.append(line)
    return None
