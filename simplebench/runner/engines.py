"""What `--engine ray` cannot do. It is refused here, before Ray is imported."""

from collections.abc import Iterable
from importlib.util import find_spec

from simplebench.config.options import RunOptions
from simplebench.errors import SimplebenchError, missing_extra
from simplebench.records.settings import Settings


def refuse_unfit(
    engine: str, options: RunOptions, sequence: object, settings: Iterable[Settings]
) -> None:
    if engine != "ray":
        if options.shards:
            raise SimplebenchError(
                "--shards needs --engine ray. To run one part of the items here, use --shard I/N."
            )
        return
    probed = any(each.llama_server or each.llamagputop for each in settings)
    for given, flag, why in (
        (sequence is not None, "--sequence", "its steps measure one server in one order"),
        (options.max_cost, "--max-cost", "workers share no budget"),
        (options.no_artifact, "--no-artifact", "Ray keeps logs and data on disk"),
        (options.research_live, "--research-live", "it asks the model from this machine"),
        (probed, "--llama-server or --llamagputop", "they read one server"),
    ):
        if given:
            raise SimplebenchError(
                f"--engine ray cannot honour {flag}: {why}. Leave that out, or use --engine local."
            )
    if find_spec("ray") is None:
        raise missing_extra("ray", "--engine ray")
