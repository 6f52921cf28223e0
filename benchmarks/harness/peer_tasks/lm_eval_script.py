"""lm-eval without the index of its built-in tasks: python lm_eval_script.py TASK MODEL_ARGS"""

import json
import sys
from pathlib import Path

from lm_eval import simple_evaluate
from lm_eval.tasks import TaskManager

task, model_args = sys.argv[1:]
found = simple_evaluate(
    model="local-chat-completions",
    model_args=model_args,
    tasks=["parcels"],
    task_manager=TaskManager(include_path=str(Path(task).parent), include_defaults=False),
    apply_chat_template=True,
    log_samples=False,
)
Path("results.json").write_text(json.dumps(found, default=str), encoding="utf-8")
