"""`run` and `resume` on Ray. The driver draws the items and writes the files; it asks no model."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from simplebench.analysis.events import Observer, SavedRun
from simplebench.config.options import RunOptions
from simplebench.config.targets import Target
from simplebench.engine.machines import add_machine
from simplebench.engine.plan import Plan
from simplebench.engine.recorder import Recorder
from simplebench.engine.session import Session
from simplebench.records.artifact import Artifact
from simplebench.records.runs import Machine, RunInfo
from simplebench.workflows.command import Command
from simplebench.workflows.gates import Gates
from simplebench.workflows.preparing import describe_run, plans_for
from simplebench.workflows.ray.cluster import connected
from simplebench.workflows.ray.collector import Collector
from simplebench.workflows.ray.scheduling import Scheduler
from simplebench.workflows.ray.shards import ShardTask, grader_of, shard_task


async def run_on_ray(command: Command, observer: Observer) -> list[SavedRun]:
    """Run the models in turn, each over the whole cluster, so that no GPU holds two."""
    gates = Gates(command.options, command.targets, observer, command.given)
    options, targets = command.options, gates.targets
    async with Session(observer) as session:
        plans = plans_for(command, gates, session)

        def described(target: Target, plan: Plan) -> RunInfo:
            return describe_run(target, plan, gates.options_for(target.label))

        pairs = list(zip(targets, plans, strict=True))
        samples = [_sample(target, described(target, plan), plan) for target, plan in pairs]
        scheduler = _scheduler(session, options)
        checks = [await scheduler.check(sample) for sample in samples]
        runs = []
        for (target, plan), checked in zip(pairs, checks, strict=True):
            run = described(target, plan).model_copy(update=vars(checked) | {"engine": "ray"})
            with session.recording_new(run, options.out) as recorder:
                shards = scheduler.shards(target, run, plan, ())
                collector = await _run_shards(session, scheduler, shards, plan, recorder)
                if len(pairs) == 1 and (error := collector.fatal_error()):
                    recorder.remove_journal()
                    raise error
                saved = collector.finish()
            runs.append(replace(saved, verdict=await gates.judge(saved)))
        return runs


async def resume_on_ray(
    session: Session,
    options: RunOptions,
    target: Target,
    plan: Plan,
    saved: Artifact,
    folder: Path,
) -> SavedRun:
    run, earlier = saved.run, saved.results_with_items()
    sample = _sample(target, run, plan)
    scheduler = _scheduler(session, options)
    run.sandbox, run.engine = (await scheduler.check(sample)).sandbox, "ray"
    if earlier and not run.machines:
        first = add_machine(run, Machine(environment=run.environment, server=run.server))
        for result in saved.results:
            result.machine = first
    with session.recording(run, folder, earlier) as recorder:
        shards = scheduler.shards(target, run, plan, earlier)
        return (await _run_shards(session, scheduler, shards, plan, recorder)).finish()


def _sample(target: Target, run: RunInfo, plan: Plan) -> ShardTask:
    """Build a task with one item of each kind and grader, to check what the whole run needs."""
    samples = {(each.suite, each.item.kind, grader_of(each)): each for each in plan}
    return shard_task(target, run, list(samples.values()))


def _scheduler(session: Session, options: RunOptions) -> Scheduler:
    session.observer.status("Connecting to Ray")
    capacity = session.enter_context(connected())
    session.observer.status(f"Waiting for a worker (shards at once: {capacity.shards_at_once:,})")
    return Scheduler(capacity, options.shards)


async def _run_shards(
    session: Session,
    scheduler: Scheduler,
    shards: Iterator[ShardTask],
    plan: Plan,
    recorder: Recorder,
) -> Collector:
    collector = Collector(plan, recorder, session.observer)
    recorder.report_start()
    await scheduler.play(shards, collector)
    return collector
