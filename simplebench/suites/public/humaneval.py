"""Reads HumanEval (Chen et al., OpenAI) from the user's copy."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from simplebench.errors import SimplebenchError
from simplebench.kinds.coding.prompts import fenced
from simplebench.records.base import explain
from simplebench.records.items import CodingItem, Item
from simplebench.records.items.coding import ScriptCheck
from simplebench.suites.files.source import (
    MAX_DOCUMENT_BYTES,
    check_size,
    fault_at,
    quoted,
    read_lines,
)

FILE_PATTERNS = ("HumanEval.jsonl", "HumanEval.jsonl.gz", "data/HumanEval.jsonl*")
MODULE = "solution"
REQUEST = (
    "Complete this Python function, using only the standard library. "
    "Reply with the whole function in one fenced code block."
)


class Problem(BaseModel):
    task_id: str
    prompt: str
    entry_point: str
    canonical_solution: str
    test: str


def read(path: Path) -> Iterator[Item]:
    return map(as_item, problems(path))


def problems(path: Path) -> Iterator[Problem]:
    file = _file_in(path) if path.is_dir() else path
    for number, line in enumerate(_lines(file), 1):
        if not line.strip():
            continue
        try:
            problem = Problem.model_validate_json(line)
        except ValidationError as error:
            raise fault_at(file, number, f"not a HumanEval problem: {explain(error)}") from None
        if cause := _fault(problem):
            raise fault_at(file, number, cause)
        yield problem


def as_item(problem: Problem) -> CodingItem:
    file = f"{MODULE}.py"
    check = ScriptCheck(
        call=f"{MODULE}.{problem.entry_point}",
        script=problem.test,
        reference=problem.prompt + problem.canonical_solution,
        hidden=True,
    )
    return CodingItem(
        id=problem.task_id,
        family="humaneval",
        prompt=f"{REQUEST}\n\n{fenced(file, problem.prompt.strip())}",
        files={file: problem.prompt},
        editable=[file],
        checks=[check],
        completes=problem.entry_point,
    )


def _fault(problem: Problem) -> str | None:
    if f"def {problem.entry_point}(" not in problem.prompt:
        return f"'prompt' does not define the entry point {quoted(problem.entry_point)}"
    if "def check(" not in problem.test:
        return "'test' does not define check(candidate)"
    if not problem.canonical_solution.strip():
        return "'canonical_solution' is empty; it is needed to find the calls that the test makes"
    return None


def _file_in(folder: Path) -> Path:
    for pattern in FILE_PATTERNS:
        if found := sorted(folder.glob(pattern)):
            return found[0]
    raise SimplebenchError(f"{folder} holds no HumanEval.jsonl or .jsonl.gz. Name the file itself.")


def _lines(file: Path) -> Iterator[str]:
    if file.suffix.lower() != ".gz":
        return read_lines(file)
    try:
        with gzip.open(file, "rt", encoding="utf-8-sig") as packed:
            text = packed.read(MAX_DOCUMENT_BYTES + 1)
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise SimplebenchError(f"Cannot unpack {file}: {error}. Get a fresh copy.") from None
    check_size(file, len(text), MAX_DOCUMENT_BYTES)
    return iter(text.split("\n"))
