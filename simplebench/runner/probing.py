"""`--llama-server` and `--llamagputop`, around the requests of a run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from simplebench.providers.probes.reading import Probes
from simplebench.runner.execution import Execution


@asynccontextmanager
async def probing(execution: Execution) -> AsyncIterator[None]:
    model, target = execution.model, execution.model.target
    probes = Probes(target.spec, model.server, target.llama_server_url, target.llamagputop_url)
    model.drafts.clear()
    await probes.begin()
    for error in probes.errors:
        execution.warn(error)
    yield
    found = await probes.end()
    # A build whose /metrics do not count drafts still tells them in each reply.
    if found.stats["draft-accepted-p"] is None:
        found.stats["draft-accepted-p"] = model.drafts.accepted_percent()
    # /props gives a request's default, which says "none" even while the server drafts.
    if found.stats["draft-accepted-p"] is not None and found.config["spec-type"] == "none":
        found.config["spec-type"] = None
    execution.run.server = execution.run.server.model_copy(update={"probes": found})
    for error in found.errors:
        execution.warn(error)
