"""GPT-4's recorded IFEval replies, against the reference checker's strict verdicts."""

import json
from pathlib import Path
from typing import Any

from benchmarks.agreement.replay import Agreement, replay
from simplebench.records.items import InstructionItem
from simplebench.suites.public.ifeval import read

REPLIES = "input_response_data_gpt4_20231107_145030.jsonl"


def measure(folder: Path) -> list[Agreement]:
    replies = {row["prompt"]: row["response"] for row in _rows(folder / REPLIES)}
    items = {item.id: item for item in read(folder)}
    total, disagreements = 0, []
    for row in _rows(folder / "verdicts.jsonl"):
        item = items[f"ifeval-{row['key']}"]
        assert isinstance(item, InstructionItem)
        ours = replay(item, replies[item.prompt]).details["constraints"]
        for verdict, theirs in zip(ours, row["follow_instruction_list"], strict=True):
            total += 1
            if verdict["kept"] != theirs:
                found = verdict.get("found", "kept, but the reference says broken")
                disagreements.append(f"{item.id}, {verdict['name']}: {found}")
    agreed = total - len(disagreements)
    return [Agreement("IFEval strict verdicts", agreed, total, 0.99, disagreements)]


def _rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
