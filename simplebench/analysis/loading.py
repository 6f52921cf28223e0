"""Finds saved runs and opens them."""

from pathlib import Path

from pydantic import ValidationError

from simplebench.analysis.summary.tally import summarize
from simplebench.errors import SimplebenchError
from simplebench.records.artifact import (
    ARTIFACT_NAME,
    Artifact,
    read_artifact_json,
    refuse_newer_format,
)
from simplebench.records.base import explain
from simplebench.records.journal import JOURNAL_NAME, read_journal


def is_run_folder(path: Path) -> bool:
    return (path / ARTIFACT_NAME).is_file() or (path / JOURNAL_NAME).is_file()


def find_runs(path: Path) -> list[Path]:
    """Return the run at `path`, or every run in the folders below it, by name."""
    if path.is_file() or is_run_folder(path):
        return [path]
    if not path.is_dir():
        raise SimplebenchError(f"{path} does not exist. Give a run's folder or its result.json.")
    found = {file.parent for name in (ARTIFACT_NAME, JOURNAL_NAME) for file in path.rglob(name)}
    found |= {file for file in path.rglob("*.json") if _is_opl_result(file)}
    if not found:
        raise SimplebenchError(f"{path} holds no run. Give a folder that `simplebench run` wrote.")
    return sorted(found)


def _is_opl_result(file: Path) -> bool:
    """opl-simplebench saves most runs as single files, under any name."""
    if file.name == ARTIFACT_NAME or not file.is_file():
        return False
    try:
        with file.open("rb") as opened:
            start = opened.read(4096)
    except OSError:
        return False
    return b'"benchmark"' in start and b'"opl-simplebench"' in start


def load_one(path: Path) -> Artifact:
    """Return the one run that `path` names."""
    first, *others = find_runs(path)
    if others:
        raise SimplebenchError(
            f"{path} holds {len(others) + 1} runs. Name one of them, such as {others[-1]}."
        )
    return load_artifact(first)


def run_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    # If both exist, a resume is running or was interrupted, so the journal is newer.
    return path / (JOURNAL_NAME if (path / JOURNAL_NAME).is_file() else ARTIFACT_NAME)


def load_artifact(path: Path) -> Artifact:
    """Open a run's folder or file. A run that has not ended opens as an incomplete one."""
    path = run_file(path)
    try:
        return _from_journal(path) if path.suffix == ".jsonl" else _from_json(path)
    except OSError as error:
        raise SimplebenchError(f"Cannot read {path}: {error.strerror}.") from None


def _from_journal(path: Path) -> Artifact:
    journal = read_journal(path)
    summary = summarize(journal.results, journal.run.settings)
    return Artifact(run=journal.run, items=journal.items, results=journal.results, summary=summary)


def _from_json(path: Path) -> Artifact:
    advice = "Give a run's folder or its result.json."
    try:
        data = read_artifact_json(path)
    except (ValueError, RecursionError) as error:
        raise SimplebenchError(f"{path} is not JSON ({error}). {advice}") from None
    if isinstance(data, dict) and {"schemaVersion", "benchmark"} <= data.keys():
        from simplebench.compat.results import from_opl

        run, items, results = from_opl(path, data)
        return Artifact(run=run, items=items, results=results, summary=summarize(results))
    if not isinstance(data, dict) or "schema_version" not in data:
        raise SimplebenchError(f"{path} is not a saved run. {advice}")
    refuse_newer_format(path, data)
    try:
        return Artifact.model_validate(data)
    except ValidationError as error:
        raise SimplebenchError(
            f"{path} is damaged: {explain(error)}. Restore it from a copy, or run it again."
        ) from None
