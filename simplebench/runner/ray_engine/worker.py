"""The two Ray tasks. They use the worker's own keys, server address and sandbox."""

import asyncio
import os
import tempfile
from collections.abc import Coroutine, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from simplebench.analysis.summary import Tally
from simplebench.errors import IncompleteError, SimplebenchError
from simplebench.kinds.plugins import load_plugins
from simplebench.providers.redact import redact
from simplebench.records.items import Item
from simplebench.records.results import Result
from simplebench.records.runs import Machine, RunInfo, ServerInfo
from simplebench.runner.command import conclude, play_pending
from simplebench.runner.environment import this_machine
from simplebench.runner.events import Observer
from simplebench.runner.model import Model, as_user_error, faults_as_user_errors
from simplebench.runner.plan import Plan
from simplebench.runner.ray_engine.inbox import Answered, Began, Ended
from simplebench.runner.ray_engine.jobs import Job
from simplebench.runner.resume import placed, refuse_other_weights, with_sandbox_of
from simplebench.runner.session import Session
from simplebench.sandbox.base import Sandbox
from simplebench.suites.resolve import Suite
from simplebench.version import __version__

T = TypeVar("T")

_ITEM: TypeAdapter[Item] = TypeAdapter(Item)


@dataclass(frozen=True)
class Checked:
    server: ServerInfo
    sandbox: str | None
    price_source: Literal["config", "list"] | None


def check_job(job: Job) -> Checked | SimplebenchError:
    """Finds whatever would be refused, and asks for no item."""
    return _outcome_of(_check(job))


def play_shard(job: Job, shard: int, inbox: Any) -> None:
    answered = list(map(Result.model_validate_json, _reply(inbox.answered.remote(shard))))
    ended = _outcome_of(_play(job, answered, _Teller(shard, inbox)))
    if isinstance(ended, SimplebenchError):
        ended = Ended(shard, str(ended), ended)
    # Calls arrive in order, so this also waits for every result.
    _reply(inbox.tell.remote(ended))


def _reply(call: Any) -> Any:
    """Not `ray.get`, during which Ray would lend this machine to a second shard."""
    return call.future().result()


def _outcome_of(work: Coroutine[Any, Any, T]) -> T | SimplebenchError:
    """An error is returned, since Ray would log a raised one, and only this side knows the keys."""
    try:
        return asyncio.run(work)
    except SimplebenchError as error:
        return _here(error)
    except Exception as error:
        return _here(IncompleteError(f"{type(error).__name__}: {error}"))


def _here(error: SimplebenchError) -> SimplebenchError:
    return type(error)(f"On the worker {this_machine().hostname}: {redact(str(error))}")


class _Teller(Observer):
    def __init__(self, shard: int, inbox: Any) -> None:
        self.shard = shard
        self._inbox = inbox

    def run_started(self, run: RunInfo, folder: Path | None, done: int) -> None:
        machine = Machine(environment=this_machine(), server=run.server)
        self._inbox.tell.remote(Began(self.shard, machine))

    def result(self, run: RunInfo, result: Result, tally: Tally) -> None:
        self._inbox.tell.remote(Answered(self.shard, result.model_dump_json(), run.tool_mode))


async def _check(job: Job) -> Checked:
    async with Session(Observer()) as session:
        model, _, sandbox = await _prepare(session, job)
        price_source = model.rates.source if model.rates else None
        return Checked(model.server, sandbox.name if sandbox else None, price_source)


async def _play(job: Job, answered: list[Result], teller: _Teller) -> Ended:
    """`answered` is what the shard's earlier workers told before they died."""
    async with Session(teller) as session:
        model, plan, sandbox = await _prepare(session, job)
        with faults_as_user_errors():
            await session.load(model)
        for result in (*job.earlier, *answered):
            model.sent_prompts.note(result.messages)
        trials = model.settings.trials
        own = {
            "planned": len(plan) * trials,
            "server": model.server,
            "warnings": [],
            "machines": {},
        }
        run, earlier = job.run.model_copy(update=own), placed(job.earlier, plan, trials)
        with session.executing(model, plan, sandbox, run, None, earlier) as execution:
            for slot, _, _ in placed(answered, plan, trials):
                execution.recording.finished[slot] = True
                execution.recording.earlier_errors.pop(slot, None)
            await play_pending(execution)
            await conclude(execution)
            stop = execution.stop
    reason = stop.reason and str(_here(IncompleteError(stop.reason)))
    refusal = _here(as_user_error(stop.hopeless)) if stop.hopeless else None
    return Ended(teller.shard, reason, refusal, run.warnings)


async def _prepare(session: Session, job: Job) -> tuple[Model, Plan, Sandbox | None]:
    if job.version != __version__:
        raise SimplebenchError(
            f"simplebench is {__version__} here. Install {job.version} on each node."
        )
    load_plugins(_grader_files(session, job))
    suites = (
        Suite(name, name, (_ITEM.validate_json(data) for _, data in items), [])
        for name, items in groupby(job.items, itemgetter(0))
    )
    plan = session.enter_context(Plan(suites))
    model = session.model(job.target)
    await model.check()
    refuse_other_weights(job.run.server, model.server)
    return model, plan, await session.sandbox(plan, with_sandbox_of(job.run, model))


def _grader_files(session: Session, job: Job) -> Iterator[Path]:
    """Where the worker has the same file, that is used, so that it can import its neighbours."""
    for file, source in job.graders.items():
        path = Path(file)
        if not (os.access(path, os.R_OK) and path.read_bytes() == source):
            path = Path(session.enter_context(tempfile.TemporaryDirectory()), path.name)
            path.write_bytes(source)
        yield path
