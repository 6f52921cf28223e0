"""Runs as flat rows with typed columns, for DataFrames and CSV."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

from simplebench.analysis.compare.pairing import pair_runs
from simplebench.analysis.compare.speed import item_timing
from simplebench.analysis.stored import AnyRun, opened
from simplebench.analysis.summary.breakdown import METADATA, metadata_keys
from simplebench.analysis.summary.scores import TIMINGS
from simplebench.records.artifact import Artifact
from simplebench.records.messages import Message
from simplebench.records.results import OUTCOMES, SCORED, ServerTimings
from simplebench.records.runs import RunInfo
from simplebench.records.settings import Settings

Row = dict[str, Any]
Columns = dict[str, str]  # names and pandas dtypes


def _typed(dtype: str, *names: str) -> Columns:
    return dict.fromkeys(names, dtype)


def _dtype(annotation: object) -> str:
    dtypes = {bool: "boolean", int: "Int64", float: "float64"}
    return next((dtypes[t] for t in dtypes if annotation in (t, t | None)), "string")


TIME = "datetime64[us, UTC]"
_TOKENS = _typed("Int64", "input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens")
_MEASURES = _typed("float64", *TIMINGS) | _TOKENS | {"cost_usd": "float64"}
_RUN = _typed("string", "run_id", "model", "label", "tag", "step") | {"started_at": TIME}
_ITEM = _typed("string", "suite", "id", "item_hash", "kind", "family") | {"level": "Int64"}

_RESULT_COLUMNS = (
    _RUN
    | _ITEM
    | {"trial": "Int64", "outcome": "string", "passed": "boolean"}
    | _typed("string", "reason", "expected", "extracted")
    | _MEASURES
    | _typed("Int64", "requests", "retries")
    | {"prompt_repeated": "boolean", "machine": "string"}
    | _typed("string", "prompt", "reply")
    | {"judged_by": "string", "fraction": "float64"}
)
REQUEST_COLUMNS = (
    _RUN
    | _ITEM
    | _typed("Int64", "trial", "turn")
    | _typed("string", "status", "error", "finish_reason")
    | {"sent_at": TIME}
    | _MEASURES
    | {"speed_method": "string", "prompt_repeated": "boolean", "machine": "string"}
    | {
        f"server_{name}": "float64" if name.endswith("_ms") else "Int64"
        for name in ServerTimings.model_fields
    }
)
RUN_COLUMNS = (
    _RUN
    | {"finished_at": TIME}
    | _typed("string", "provider", "suites", "status", "quantization", "digest", "tool_mode")
    | _typed("Int64", "seed", "trials", "concurrency", "items")
    | _typed("float64", "score", "score_low", "score_high")
    | _typed("Int64", *(f"n_{outcome}" for outcome in OUTCOMES), "n_ungraded")
    | {"judged_by": "string", "judge_cost_usd": "float64", "partial_credit": "float64"}
    | _MEASURES
    | _typed("float64", "ttft_p95_ms", "latency_p95_ms")
    | _typed("Int64", "requests", "retries")
    | {"recommendation": "string"}
    | {
        f"settings.{name}": _dtype(field.annotation)
        for name, field in Settings.model_fields.items()
    }
)
PAIR_COLUMNS = (
    _ITEM
    | _typed("float64", "base_score", "new_score", "difference")
    | _typed("Int64", "base_trials", "new_trials")
    | _typed("float64", *(f"{side}_{timing}" for timing in TIMINGS for side in ("base", "new")))
)


def result_columns(runs: Sequence[AnyRun]) -> Columns:
    """Return the fixed columns, then one for each metadata key."""
    keys = metadata_keys(result for run in runs for result in opened(run).results)
    return _RESULT_COLUMNS | _typed("string", *(METADATA + key for key in keys))


# A row may have more keys than its table has columns.
def result_rows(artifact: Artifact) -> Iterator[Row]:
    run = _run_row(artifact.run)
    for result in artifact.results:
        yield {
            **vars(result),
            **vars(result.metrics),
            **run,
            "passed": result.outcome == "pass" if result.outcome in SCORED else None,
            "judged_by": result.details.get("judged_by"),
            "fraction": result.details.get("fraction", float(result.outcome == "pass"))
            if result.outcome in SCORED
            else None,
            "expected": _text(result.expected),
            "extracted": _text(result.extracted),
            "prompt": _prompt(result.messages),
            "reply": next((one.content for one in result.messages[::-1] if _is_reply(one)), None),
            **{METADATA + key: _text(value) for key, value in result.metadata.items()},
        }


def request_rows(artifact: Artifact) -> Iterator[Row]:
    run = _run_row(artifact.run)
    for result in artifact.results:
        for attempt in result.attempts:
            sent_at = attempt.sent_at
            yield {
                **vars(result),
                **vars(attempt),
                **vars(attempt.usage),
                **{f"server_{name}": value for name, value in attempt.server or ()},
                **run,
                "sent_at": None if sent_at is None else datetime.fromtimestamp(sent_at, UTC),
            }


def run_row(artifact: Artifact) -> Row:
    run, summary = artifact.run, artifact.summary
    low, high = summary.interval or (None, None)
    return {
        **vars(run),
        **vars(summary),
        **vars(summary.totals),
        **_run_row(run),
        **{f"n_{outcome}": summary.counts.get(outcome, 0) for outcome in OUTCOMES},
        **{timing: getattr(summary.speed, timing).median for timing in TIMINGS},
        **{
            f"settings.{name}": _text(value) if isinstance(value, dict | list) else value
            for name, value in run.settings.model_dump().items()
        },
        "suites": ", ".join(run.suites),
        "quantization": run.server.quantization,
        "digest": run.server.digest,
        "trials": run.settings.trials,
        "concurrency": run.settings.concurrency,
        "n_ungraded": summary.counts.get("ungraded", 0),
        "judged_by": summary.judge and summary.judge.name,
        "judge_cost_usd": summary.judge and summary.judge.cost_usd,
        "partial_credit": summary.partial_credit and summary.partial_credit.mean,
        "score_low": low,
        "score_high": high,
        "ttft_p95_ms": summary.speed.ttft_ms.p95,
        "latency_p95_ms": summary.speed.latency_ms.p95,
    }


def pair_rows(base: Artifact, new: Artifact) -> Iterator[Row]:
    pairs, _ = pair_runs(base, new)
    for pair in (pair for pair in pairs if pair.graded_alike):
        trials = pair.trials
        yield {
            **vars(pair.new.first),
            **trials._asdict(),
            "base_score": trials.base_score,
            "new_score": trials.new_score,
            "difference": trials.difference,
            **{f"base_{timing}": item_timing(pair.base, timing) for timing in TIMINGS},
            **{f"new_{timing}": item_timing(pair.new, timing) for timing in TIMINGS},
        }


def _is_reply(message: Message) -> bool:
    return message.finish is not None


def _prompt(messages: Sequence[Message]) -> str | None:
    """Return the last user turn before the model's first reply."""
    first_request = list(takewhile(lambda message: not _is_reply(message), messages))
    return next((one.content for one in first_request[::-1] if one.role == "user"), None)


def _run_row(run: RunInfo) -> Row:
    return {
        "run_id": run.id,
        "model": run.model,
        "label": run.label,
        "tag": run.tag,
        "step": run.sequence and run.sequence.step,
        "started_at": run.started_at,
    }


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)
