"""`simplebench run --dry-run`."""

import json
from dataclasses import asdict, replace

from simplebench.api.blocking import wait_for
from simplebench.api.commands import progress_for
from simplebench.records.variants import setting_name
from simplebench.report.formats import money, one_line
from simplebench.wording import counted
from simplebench.workflows.command import Command
from simplebench.workflows.estimate import Estimate, estimate_models
from simplebench.workflows.sequences.command import estimate_steps

_NONE_BILLED = "Each runs on your own hardware or has a price of zero, so nothing is billed."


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
    all_free = len(parts) > 1 and all(part.is_free for part in parts)
    for part in parts:
        print(_size(part) if all_free else _describe(part))
    if all_free:
        print(_NONE_BILLED)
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
    return [estimate, replace(judge, label=f"{judge.label}, as the judge of {estimate.label}")]


def _total(estimates: list[Estimate]) -> str:
    fewest, most = (sum(estimate.requests[end] for estimate in estimates) for end in (0, 1))
    billed = [estimate for estimate in estimates if not estimate.is_free]
    costs = [estimate.cost_usd for estimate in billed if estimate.cost_usd]
    cost = ""
    if costs and len(costs) == len(billed):
        cost = ", " + " to ".join(money(sum(ends)) for ends in zip(*costs, strict=True))
    return f"{_requests(fewest, most)}{cost}"


def _requests(fewest: int, most: int) -> str:
    requests = counted(most, "request")
    return requests if fewest == most else f"{fewest:,} to about {requests}"


def _size(estimate: Estimate) -> str:
    items, requests = counted(estimate.items, "item"), _requests(*estimate.requests)
    trials = f" x {estimate.trials} trials" if estimate.trials > 1 else ""
    return f"{one_line(estimate.label)}: {items}{trials}, {requests}."


def _describe(estimate: Estimate) -> str:
    limit = "its max_tokens in simplebench.toml" if estimate.is_judge else "--max-tokens"
    cost = "Cost unknown: give the model a price in simplebench.toml."
    if estimate.is_free:
        why = "Its price is zero" if estimate.cost_usd else "It runs on your own machine or server"
        cost = f"{why}, so nothing is billed."
    elif estimate.cost_usd:
        low, high = map(money, estimate.cost_usd)
        cost = (
            f"Cost {low} to {high}, from the shortest replies to every reply at "
            f"{estimate.max_tokens:,} tokens ({limit})."
        )
    return f"{_size(estimate)}\n  {cost}"
