"""What each step asks of each model, settled and checked before anything runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from simplebench.config.options import RunOptions, as_flag
from simplebench.config.sequence_catalog import find_sequence
from simplebench.config.sequences import NOT_IN_A_SEQUENCE, Step
from simplebench.config.targets import Target, resolve_targets
from simplebench.errors import SimplebenchError
from simplebench.runner.command import Command, LiveStep, live_research
from simplebench.runner.plan import Plan
from simplebench.runner.selection import plan_from_options
from simplebench.runner.session import Session

_CHOOSE_ITEMS = ("suite", "seed", "level", "items", "skip", "kinds", "plugin", "no_artifact")


@dataclass(frozen=True)
class Job:
    """One step on one model."""

    index: int
    step: Step
    # Without and with the config's defaults.
    given: RunOptions
    options: RunOptions
    target: Target
    plan: Plan
    live: LiveStep | None


class Jobs:
    def __init__(self, command: Command, session: Session) -> None:
        self.sequence = find_sequence(command.options.sequence or "", command.config)
        self._config = command.config
        self._session = session
        self._plans: dict[str, Plan] = {}
        for name in sorted(command.options.model_fields_set.intersection(NOT_IN_A_SEQUENCE)):
            raise SimplebenchError(f"{as_flag(name)} does not go with --sequence. Leave one out.")
        self._warn_of_unused_flags(command.given)
        self.by_model = [list(self._jobs(command.given, target)) for target in command.targets]

    def changed(self, job: Job, **options: Any) -> Job:
        """The job with options that only the steps before it could tell."""
        return self._job(job.index, job.step, job.given.model_copy(update=options))

    def _jobs(self, given: RunOptions, target: Target) -> Iterator[Job]:
        given = given.model_copy(update={"model": [target.label]})
        for index, step in enumerate(self.sequence.steps):
            with naming(step):
                yield self._job(index, step, self.sequence.options_of(step, given))

    def _job(self, index: int, step: Step, given: RunOptions) -> Job:
        options = self._config.with_defaults(given)
        [target] = resolve_targets(given, self._config)
        key = repr([getattr(options, name) for name in _CHOOSE_ITEMS])
        if key not in self._plans:
            self._plans[key] = self._session.enter_context(plan_from_options(options))
        live = live_research(options, self._config)
        return Job(index, step, given, options, target, self._plans[key], live)

    def _warn_of_unused_flags(self, given: RunOptions) -> None:
        sequence = self.sequence
        set_by_all = set.intersection(*(step.options.model_fields_set for step in sequence.steps))
        unused = given.model_fields_set & {*set_by_all, *sequence.ignores} - {"option"}
        if flags := ", ".join(sorted(map(as_flag, unused))):
            self._session.observer.warning(
                f"The steps of {sequence.name} decide {flags} themselves; ignoring yours."
            )


@contextmanager
def naming(step: Step) -> Iterator[None]:
    """Says which step an error of input belongs to."""
    try:
        yield
    except SimplebenchError as error:
        if error.exit_status != SimplebenchError.exit_status:
            raise
        raise SimplebenchError(f"{step.where} (step '{step.rules.name}'): {error}") from None
