"""`regrade`: plays a run's saved replies through today's graders, into a new run."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from simplebench.analysis.events import Observer, SavedRun
from simplebench.analysis.loading import load_one
from simplebench.config.options import RunOptions
from simplebench.engine.folders import run_name
from simplebench.engine.plan import Plan
from simplebench.engine.session import Session
from simplebench.engine.trial import play_and_grade
from simplebench.errors import SimplebenchError
from simplebench.kinds.answer.rubric import as_judged
from simplebench.kinds.coding.turns import limit_in_transcript
from simplebench.kinds.exchange import Exchange
from simplebench.kinds.play import check, grader_version
from simplebench.kinds.plugins import load_plugins
from simplebench.kinds.templates import prompt_of
from simplebench.records.artifact import Artifact
from simplebench.records.items import Item
from simplebench.records.items.base import PromptedItem
from simplebench.records.items.coding import needs_node
from simplebench.records.results import Result
from simplebench.records.runs import GateStatus, RunInfo
from simplebench.sandbox.base import Sandbox
from simplebench.suites.resolve import open_suite
from simplebench.suites.template_check import with_templates_checked
from simplebench.workflows.replay import SavedReplies, sandbox_for_replay
from simplebench.workflows.selection import columns_of

# What the model saw. A saved reply answers only an item in which these are unchanged.
_ASKED = ("kind", "system", "messages", "prompt", "choices", "tools", "files", "editable")
_ATTACHED = ("images", "response_schema")
_WORLD = ("version", "seed", "index")


async def regrade_run(path: Path, options: RunOptions, observer: Observer) -> SavedRun:
    saved = load_one(path)
    if any(result.grader_version == 0 for result in saved.results):
        raise SimplebenchError(
            "A run from opl-simplebench has no items that simplebench can grade."
        )
    load_plugins(options.plugin)
    run = saved.run.model_copy(deep=True)
    run.regraded_from = saved.run.id
    if columns := options.model_dump(include=options.model_fields_set & {"expected", "ignore"}):
        if not options.suite:
            raise SimplebenchError("--expected and --ignore read a file. Give it with --suite.")
        run.settings = run.settings.model_copy(update=columns)
    corrected = _corrections(saved, run, options.suite, observer)
    items = [corrected.get((r.suite, r.id)) or saved.items[r.item_hash] for r in saved.results]
    _refuse_ungradable(items, saved.results)
    async with Session(observer) as session:
        kinds, node = {item.kind for item in items}, any(map(needs_node, items))
        sandbox = await sandbox_for_replay(session, kinds, options, node)
        run.sandbox = sandbox.name if sandbox else run.sandbox
        results = [
            await _regraded(result, item, run, sandbox)
            for result, item in zip(saved.results, items, strict=True)
        ]
        changed = sum(a.outcome != b.outcome for a, b in zip(saved.results, results, strict=True))
        observer.status(f"{changed:,} of {len(results):,} outcomes changed")
        run.gate_status = _standing_status(run.gate_status, saved.results, results)
        out = options.out if "out" in options.model_fields_set else _folder_beside(path)
        run.id = run_name(datetime.now(UTC), run.label, run.tag, "regraded")
        with session.recording_new(run, out, zip(results, items, strict=True)) as recorder:
            return recorder.finish(at=saved.run.finished_at)


def _standing_status(
    status: GateStatus | None, before: Sequence[Result], now: Sequence[Result]
) -> GateStatus | None:
    """Drop a gate's result that the new grades could overturn. `--baseline` works it out again."""
    changes = {
        (new.outcome == "pass") - (old.outcome == "pass")
        for old, new in zip(before, now, strict=True)
    }
    overturned = (status == "passed" and -1 in changes) or (status == "failed" and 1 in changes)
    return None if overturned else status


def _folder_beside(path: Path) -> Path:
    if path.is_file():
        return path.parent.parent if path.stem in ("result", "journal") else path.parent
    return path.parent if path.name else path.resolve().parent


def _corrections(
    saved: Artifact, run: RunInfo, sources: Sequence[str], observer: Observer
) -> dict[tuple[str, str], Item]:
    """The given suites' items by suite and id. `run` then names them as its sources."""
    asked = {(result.suite, result.id): saved.items[result.item_hash] for result in saved.results}
    corrected: dict[tuple[str, str], Item] = {}
    for source in sources:
        suite = open_suite(
            source,
            seed=run.seed,
            level=run.settings.level,
            count=run.settings.items,
            columns=columns_of(run.settings),
        )
        name = run.suites[0] if len(run.suites) == 1 else suite.name
        if name not in run.suites:
            raise SimplebenchError(
                f"The run has no suite named {name}, only {', '.join(run.suites)}. "
                "Name the corrected file as the suite that it corrects."
            )
        templates = [run.settings.prompt] if run.settings.prompt else []
        with Plan(with_templates_checked([suite], templates)) as plan:
            found = {(name, p.item.id): p.item for p in plan if (name, p.item.id) in asked}
            replacement = plan.sources[0].model_copy(update={"name": name})
        if not found:
            raise SimplebenchError(f"{source} has none of the run's ids, so it corrects nothing.")
        for key, item in found.items():
            before, now = (_as_asked(one, run) for one in (asked[key], item))
            _refuse_other_question(source, before, now, key[1])
        if left := sum(key[0] == name and key not in found for key in asked):
            observer.warning(
                f"{left:,} of the run's items are not in {source}, and keep their own."
            )
        else:
            run.sources = [replacement if old.name == name else old for old in run.sources]
        corrected |= found
    return corrected


def _as_asked(item: Item, run: RunInfo) -> Item:
    """A column that the template does not use may be corrected."""
    if isinstance(item, PromptedItem) and item.template_row:
        return item.model_copy(update={"prompt": prompt_of(item, run.settings.prompt)})
    return item


def _refuse_other_question(source: str, before: Item, now: Item, item_id: str) -> None:
    for field in _ASKED + _ATTACHED + _WORLD:
        if getattr(before, field, None) != getattr(now, field, None):
            raise SimplebenchError(
                f"In {source}, item {item_id} has another '{field}' than the model was given, so "
                "its saved reply does not answer it. Change only what is right, or run it again."
            )


def _refuse_ungradable(items: Sequence[Item], results: Sequence[Result]) -> None:
    for item, result in zip(items, results, strict=True):
        try:
            check(item)
        except ValueError as cause:
            raise SimplebenchError(f"Item {result.id} cannot be graded: {cause}") from None


async def _regraded(result: Result, item: Item, run: RunInfo, sandbox: Sandbox | None) -> Result:
    same = {
        "item_hash": item.content_hash(),
        "family": item.family,
        "level": item.level,
        "metadata": item.metadata or result.metadata,
        "grader_version": grader_version(item),
    }
    if result.outcome == "unsupported":
        return result.model_copy(update=same)
    replies = SavedReplies(result)
    exchange = Exchange(replies, sandbox, run.settings)
    exchange.turn_limit = limit_in_transcript(result.messages)
    verdict, fault = await play_and_grade(item, exchange)
    still_an_error = fault is not None and result.outcome == "error"
    result = result.model_copy(update=same if still_an_error else same | verdict)
    return as_judged(item, result) if run.settings.judge else result
