"""HumanEval: every reference solution must pass, and no empty body may."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.agreement.replay import Agreement, replay
from simplebench.sandbox.base import Sandbox
from simplebench.sandbox.registry import open_sandbox
from simplebench.suites.public.humaneval import Problem, as_item, problems

EMPTY_BODY = "    pass\n"


def measure(folder: Path) -> list[Agreement]:
    rows = list(problems(folder))
    references = [(row, row.canonical_solution) for row in rows]
    empty = [(row, EMPTY_BODY) for row in rows]
    with closing(open_sandbox("auto")) as sandbox:
        return [
            _agreement("HumanEval: reference solutions pass", references, True, sandbox),
            _agreement("HumanEval: empty bodies fail", empty, False, sandbox),
        ]


def _agreement(
    name: str, replies: list[tuple[Problem, str]], should_pass: bool, sandbox: Sandbox
) -> Agreement:
    with ThreadPoolExecutor() as pool:
        grades = pool.map(lambda pair: replay(as_item(pair[0]), pair[1], sandbox), replies)
        wrong = [
            f"{problem.task_id}: {grade.reason}"
            for (problem, _), grade in zip(replies, grades, strict=True)
            if grade.passed != should_pass
        ]
    return Agreement(name, len(replies) - len(wrong), len(replies), 1.0, wrong)
