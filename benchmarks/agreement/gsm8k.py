"""Replays GSM8K's recorded model solutions, unchanged, against OpenAI's labels."""

import json
from pathlib import Path

from benchmarks.agreement.replay import Agreement, replay
from simplebench.records.items import AnswerItem
from simplebench.suites.public import gsm8k

MODELS = ("6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification")
TARGET = 0.995


def measure(folder: Path) -> list[Agreement]:
    items = {item.prompt: item for item in gsm8k.read(folder) if isinstance(item, AnswerItem)}
    with (folder / "example_model_solutions.jsonl").open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    disagreements = []
    for record in records:
        item = items[record["question"]]
        for model in MODELS:
            grade = replay(item, record[model]["solution"])
            if grade.passed != record[model]["is_correct"]:
                disagreements.append(f"{item.id}, {model}: {grade.reason}")
    total = len(records) * len(MODELS)
    return [Agreement("GSM8K labels", total - len(disagreements), total, TARGET, disagreements)]
