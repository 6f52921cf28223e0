"""`simplebench run --dry-run`."""

import json
from dataclasses import asdict, replace

from simplebench.api.blocking import wait_for
from simplebench.api.commands import progress_for
from simplebench.records.variants import setting_name
from simplebench.report.formats import money, one_line
from simplebench.workflows.command import Command
from simplebench.workflows.estimate import Estimate, estimate_models
from simplebench.workflows.sequences.command import estimate_steps

_NOT_BILLED = "It runs on your own machine or server, so nothing is billed."
_AS_JUDGE = "as the judge of"
_NONE_BILLED = "They run on your own machines or servers, so nothing is billed."


def print_estimates(command: Command, format: str) -> None:
    progress = progress_for(command.options.progress)
    if command.options.sequence is not None:
        _print_steps(wait_for(estimate_steps(command, progress)), format)
        return
    estimates = wait_for(estimate_models(command, progress))
    if format == "json":
        print(json.dumps({"estimates": [asdict(estimate) for estimate in estimates]}, indent=2))
        return
    if choices := [target.choices for target in command.targets if target.choices]:
        values = {key: dict.fromkeys(each[key] for each in choices) for key in choices[0]}
        axes = (f"{setting_name(key)} ({', '.join(shown)})" for key, shown in values.items())
        print(one_line(f"The grid has {len(choices):,} runs: {' x '.join(axes)}."))
    parts = [part for estimate in estimates for part in _with_judge(estimate)]
    all_free = all(map(_is_free, parts))
    for part in parts:
        print(_size(part) if all_free else _describe(part))
    if all_free:
        print(f"  {_NOT_BILLED}" if len(parts) == 1 else _NONE_BILLED)
    if len(parts) > 1:
        print(f"In all: {_total(parts)}.")
    print("Nothing was sent. Retries would add to these figures.")


def _print_steps(steps: list[tuple[str, Estimate]], format: str) -> None:
    if format == "json":
        estimates = [asdict(estimate) | {"step": step} for step, estimate in steps]
        print(json.dumps({"estimates": estimates}, indent=2))
        return
    labelled = (replace(estimate, label=f"{estimate.label} ({step})") for step, estimate in steps)
    parts = [part for estimate in labelled for part in _with_judge(estimate)]
    for part in parts:
        print(_describe(part))
    print(f"If every step runs: {_total(parts)}.")
    print("Nothing was sent, unloaded or restarted. Retries would add to these figures.")


def _with_judge(estimate: Estimate) -> list[Estimate]:
    if (judge := estimate.judge) is None:
        return [estimate]
    return [estimate, replace(judge, label=f"{judge.label}, {_AS_JUDGE} {estimate.label}")]


def _is_free(estimate: Estimate) -> bool:
    return estimate.self_hosted and not estimate.cost_usd


def _total(estimates: list[Estimate]) -> str:
    fewest, most = (sum(estimate.requests[end] for estimate in estimates) for end in (0, 1))
    costs = [estimate.cost_usd for estimate in estimates if estimate.cost_usd]
    cost = ""
    if costs and all(estimate.cost_usd or _is_free(estimate) for estimate in estimates):
        cost = ", " + " to ".join(money(sum(ends)) for ends in zip(*costs, strict=True))
    return f"{_span(fewest, most)} requests{cost}"


def _span(fewest: int, most: int) -> str:
    return f"{fewest:,}" if fewest == most else f"{fewest:,} to about {most:,}"


def _size(estimate: Estimate) -> str:
    requests = _span(*estimate.requests)
    trials = f" x {estimate.trials} trials" if estimate.trials > 1 else ""
    return f"{one_line(estimate.label)}: {estimate.items:,} items{trials}, {requests} requests."


def _describe(estimate: Estimate) -> str:
    limit = "its max_tokens in simplebench.toml" if _AS_JUDGE in estimate.label else "--max-tokens"
    cost = "Cost unknown: give the model a price in simplebench.toml."
    if estimate.self_hosted:
        cost = _NOT_BILLED
    if estimate.cost_usd:
        low, high = map(money, estimate.cost_usd)
        cost = (
            f"Cost {low} to {high}, from the shortest replies to every reply at "
            f"{estimate.max_tokens:,} tokens ({limit})."
        )
    return f"{_size(estimate)}\n  {cost}"
