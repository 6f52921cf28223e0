"""`duel`: gives two models the same fresh items until their difference is decided."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from simplebench.analysis.gate import Gate
from simplebench.analysis.summary import Tally
from simplebench.errors import SimplebenchError
from simplebench.providers.faults import ProviderError
from simplebench.records.results import Outcome, Result
from simplebench.records.runs import RunInfo
from simplebench.runner.command import Command, conclude
from simplebench.runner.events import Observer, Observers, SavedRun
from simplebench.runner.execution import Execution
from simplebench.runner.model import as_user_error
from simplebench.runner.plan import Plan, fingerprint_of
from simplebench.runner.selection import plan_from_options
from simplebench.runner.session import Session
from simplebench.stats.sequential import SequentialTest

DEFAULT_SUITE = "standard"


@dataclass(frozen=True)
class Duel:
    test: SequentialTest
    runs: tuple[SavedRun, SavedRun]
    # Why it ended before a decision and before its items ran out.
    stop_reason: str | None

    @property
    def exit_status(self) -> int:
        return max(saved.exit_status for saved in self.runs)


class _Outcomes(Observer):
    """The outcomes of the batch in play, by model and item."""

    def __init__(self) -> None:
        self.of: dict[tuple[str, str, str], list[Outcome]] = defaultdict(list)

    def result(self, run: RunInfo, result: Result, tally: Tally) -> None:
        self.of[run.label, result.suite, result.id].append(result.outcome)


async def run_duel(command: Command, batch: int, observer: Observer) -> Duel:
    options = command.options
    if len(options.suite) > 1:
        raise SimplebenchError(
            "A duel draws from one suite. To mix several, list them in a suite file."
        )
    options = options.model_copy(update={"suite": options.suite or [DEFAULT_SUITE], "shard": None})
    gate = Gate(
        **{name: options.given()[name] for name in {"alpha", "margin"} & options.model_fields_set}
    )
    test = SequentialTest(gate.alpha, gate.margin)
    outcomes = _Outcomes()
    async with Session(Observers(outcomes, observer), options.max_cost) as session:
        models = [session.model(target) for target in command.targets]
        plan = session.enter_context(plan_from_options(options))
        sandbox = await session.sandbox(plan, models[0].settings)
        for model in models:
            await model.check()
        first, second = sides = [
            session.enter_context(session.new_run(model, plan, sandbox, options))
            for model in models
        ]
        asked, seen, stop_reason = 0, set[str](), None
        while asked < len(plan) and test.decision == "undecided" and not stop_reason:
            positions = range(asked, min(asked + batch, len(plan)))
            for side in sides:
                stop_reason = stop_reason or await _play_batch(session, side, positions)
            # The model that is in memory goes first in the next batch, which halves the swaps.
            sides.reverse()
            asked = positions.stop
            for planned in map(plan.__getitem__, positions):
                pair = [
                    outcomes.of.pop((side.run.label, planned.suite, planned.item.id), [])
                    for side in (first, second)
                ]
                if planned.hash not in seen and _comparable(pair, options.trials):
                    seen.add(planned.hash)
                    test.add(*(trials.count("pass") / len(trials) for trials in pair))
        for side in sides:
            side.stop.reason = side.stop.reason or stop_reason
            _shorten(side.run, plan, asked)
        return Duel(test, (await conclude(first), await conclude(second)), stop_reason)


async def _play_batch(session: Session, side: Execution, positions: range) -> str | None:
    """Returns why the duel must stop, if it must."""
    try:
        # The other model may have pushed this one out of memory.
        await session.load(side.model)
    except ProviderError as fault:
        return str(as_user_error(fault))
    if side.run.server.load_ms is None:
        side.run.server = side.model.server
    side.warn_of_model()
    trials = range(side.run.settings.trials)
    await side.play(trial * len(side.plan) + position for trial in trials for position in positions)
    return side.stop.reason


def _comparable(pair: list[list[Outcome]], trials: int) -> bool:
    """An item that only one model supports counts as not passed in the other, as in `compare`."""
    whole = all(len(side) == trials and "error" not in side for side in pair)
    return whole and any(outcome != "unsupported" for side in pair for outcome in side)


def _shorten(run: RunInfo, plan: Plan, asked: int) -> None:
    """Makes it the run that `--items ASKED` would have made, which can be resumed as any other."""
    run.planned = asked * run.settings.trials
    run.settings.items = asked
    drawn = {"items": asked, "fingerprint": fingerprint_of(islice(plan, asked))}
    run.sources = [run.sources[0].model_copy(update=drawn)]
