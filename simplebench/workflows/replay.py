"""Plays saved replies through today's graders, so that runs of two releases can be compared."""

from collections.abc import Sequence

from simplebench.analysis.compare.comparison import Regraded, is_imported
from simplebench.analysis.compare.pairing import pair_runs
from simplebench.analysis.events import Observer
from simplebench.analysis.summary.tally import summarize
from simplebench.config.options import RunOptions
from simplebench.engine.session import WEAK_SANDBOX, Session
from simplebench.engine.trial import play_and_grade
from simplebench.errors import IncompleteError
from simplebench.kinds.answer.rubric import as_judged
from simplebench.kinds.coding.turns import limit_in_transcript
from simplebench.kinds.exchange import Exchange
from simplebench.kinds.play import grader_version
from simplebench.kinds.plugins import load_plugins
from simplebench.records.artifact import Artifact
from simplebench.records.base import Kind
from simplebench.records.items import Item
from simplebench.records.items.coding import needs_node
from simplebench.records.messages import Message, Request
from simplebench.records.results import SCORED, Result
from simplebench.records.runs import RunInfo
from simplebench.sandbox.base import Sandbox, SandboxError


class RepliesRanOut(Exception):
    def __init__(self) -> None:
        super().__init__("the grader asks for a turn that the saved exchange does not have")


class SavedReplies:
    """Stands in for the model, and gives the replies of one result in turn."""

    def __init__(self, result: Result) -> None:
        # Whether a reply was given to other tool results or user turns than the model had seen.
        self.diverged = False
        self._saved = result.messages
        # Only what the model wrote has a `finish`; an item's own example turns have none.
        self._positions = (n for n, message in enumerate(self._saved) if message.finish)

    async def __call__(self, request: Request) -> Message:
        if (position := next(self._positions, None)) is None:
            raise RepliesRanOut
        seen_then = _since_last_reply(self._saved[:position])
        self.diverged |= _since_last_reply(request.messages) != seen_then
        return self._saved[position]


def _since_last_reply(messages: Sequence[Message]) -> list[str]:
    replies = [n for n, message in enumerate(messages) if message.finish]
    return [message.content for message in messages[replies[-1] + 1 :]] if replies else []


async def graded_alike(
    base: Artifact, new: Artifact, options: RunOptions, observer: Observer, *, run_code: bool = True
) -> tuple[Artifact, Artifact, Regraded | None]:
    """Return copies of the runs in which pairs with different graders are graded again.

    A result that no longer replays keeps its old grader version, so `compare` leaves it out.
    So does the result of a coding item, without `run_code`.
    """
    unlike = [pair for pair in pair_runs(base, new)[0] if not pair.graded_alike]
    unlike = [pair for pair in unlike if run_code or pair.new.first.kind != "coding"]
    if not unlike or is_imported(base) or is_imported(new):
        return base, new, None
    load_plugins(options.plugin)
    hashes = {side.first.item_hash for pair in unlike for side in (pair.base, pair.new)}
    observer.status("The grader versions differ, so the saved replies are graded again")
    regraded = Regraded(results=0, changed=0)
    async with Session(observer) as session:
        kinds = {pair.new.first.kind for pair in unlike}
        node = any(needs_node(new.items.get(item_hash)) for item_hash in hashes)
        sandbox = await sandbox_for_replay(session, kinds, options, node)
        base, new = [await _updated(run, hashes, sandbox, regraded) for run in (base, new)]
    return base, new, regraded


async def with_current_grades(saved: Artifact, session: Session) -> Artifact:
    """Grade an unfinished run's results again if an upgrade has changed their graders.

    A result whose outcome holds stays as it was saved. One that no longer replays is dropped, so
    that the resumed run asks for it again.
    """
    run, versions = saved.run, {key: grader_version(item) for key, item in saved.items.items()}
    results, changed = [], 0
    for result, item in saved.results_with_items():
        if result.outcome not in SCORED or result.grader_version == versions[result.item_hash]:
            results.append(result)
            continue
        sandbox = await session.sandbox(
            [item.kind], run.settings, run.sandbox, node=needs_node(item)
        )
        now = await _replayed(result, item, run, sandbox)
        if now and now.outcome == result.outcome:
            results.append(result)
        else:
            results += [now] if now else []
            changed += 1
    if changed:
        run.warnings.append(
            f"The graders have changed since this run began, so {changed:,} of its results were "
            "graded again or are asked again."
        )
        session.observer.warning(run.warnings[-1])
    return saved.model_copy(update={"results": results})


async def sandbox_for_replay(
    session: Session, kinds: set[Kind], options: RunOptions, node: bool = False
) -> Sandbox | None:
    sandbox = await session.sandbox(kinds, options, node=node) if "coding" in kinds else None
    if sandbox and sandbox.name == "subprocess" and options.sandbox == "auto":
        session.observer.warning(WEAK_SANDBOX)
    return sandbox


async def _updated(
    artifact: Artifact, hashes: set[str], sandbox: Sandbox | None, regraded: Regraded
) -> Artifact:
    results = list(artifact.results)
    for position, saved in enumerate(results):
        item = artifact.items.get(saved.item_hash) if saved.item_hash in hashes else None
        if not item or saved.outcome not in SCORED or saved.grader_version == grader_version(item):
            continue
        if result := await _replayed(saved, item, artifact.run, sandbox):
            results[position] = result
            regraded.results += 1
            regraded.changed += result.outcome != saved.outcome
    summary = summarize(results, artifact.run.settings)
    return artifact.model_copy(update={"results": results, "summary": summary})


async def _replayed(
    saved: Result, item: Item, run: RunInfo, sandbox: Sandbox | None
) -> Result | None:
    replies = SavedReplies(saved)
    exchange = Exchange(replies, sandbox, run.settings)
    exchange.turn_limit = limit_in_transcript(saved.messages)
    verdict, fault = await play_and_grade(item, exchange)
    if isinstance(fault, SandboxError):
        # Leaving such items out would let a broken sandbox pass the gate.
        raise IncompleteError(f"The saved replies cannot be graded again. {verdict['reason']}")
    # What a coding item's tests print differs from one sandbox and Python to the next.
    if fault or (replies.diverged and item.kind != "coding"):
        return None
    result = saved.model_copy(update=verdict)
    result = as_judged(item, result) if run.settings.judge else result
    return None if result.outcome == "error" else result
