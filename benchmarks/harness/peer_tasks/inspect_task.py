"""The benchmark's items as an inspect-ai task. It runs beside `prompts.jsonl`."""

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import pattern
from inspect_ai.solver import generate


@task
def parcels() -> Task:
    return Task(json_dataset("prompts.jsonl"), solver=generate(), scorer=pattern(r"ANSWER: (\d+)"))
