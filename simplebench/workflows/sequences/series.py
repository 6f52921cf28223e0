"""The steps of a sequence on one model."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from simplebench.analysis.events import SavedRun
from simplebench.analysis.loading import is_run_folder, load_artifact
from simplebench.config.options import RunOptions
from simplebench.engine.folders import locked
from simplebench.engine.session import Session
from simplebench.errors import SimplebenchError
from simplebench.records.runs import SequenceStep
from simplebench.workflows.gates import judged_step, with_unjudged_floor
from simplebench.workflows.resume import cannot_be_split, override_timeout_and_retries, resume_run
from simplebench.workflows.run import run_model
from simplebench.workflows.sequences.growth import next_step
from simplebench.workflows.sequences.ledger import SequenceLedger
from simplebench.workflows.sequences.limits import was_refused, within_context, without_failed_kinds
from simplebench.workflows.sequences.objectives import with_objective_verdicts, with_search_verdict
from simplebench.workflows.sequences.planning import PlannedStep, SequencePlan, errors_named_after
from simplebench.workflows.sequences.restart import restart

_PROMPTS_A_RESUME = 100_000


class _ContextLimitFound(SavedRun):
    """Nothing was scored because the prompts had grown too long, which is a finding."""

    @property
    def exit_status(self) -> int:
        return 0


class Series:
    def __init__(
        self, session: Session, steps: SequencePlan, number: int, ledger: SequenceLedger
    ) -> None:
        self.runs: list[SavedRun] = []
        self.hit_a_limit = False
        self._session = session
        self._steps = steps
        self._own = steps.by_model[number - 1]
        self._ledger = ledger
        self._id = ledger.id_of(number)
        self._model = session.model(self._own[0].target)
        self._has_run = False
        # On a resume: the last step passed over that set the server up for those after it.
        self._pending_restart: str | None = None
        self._earlier = self._saved_steps()

    def _saved_steps(self) -> dict[int, SavedRun]:
        saved = {}
        for index, folder in self._ledger.folders_of(self._id).items():
            if is_run_folder(folder):
                with locked(folder):
                    artifact = load_artifact(folder)
                saved[index] = SavedRun(artifact.run, artifact.summary, folder)
        return saved

    def _is_done(self, planned: PlannedStep) -> bool:
        # A warm-up curve with a break in it would show the break.
        whole = self._own if self._steps.sequence.curve == "warmup" else [planned]
        earlier = self._earlier
        return all(one.index in earlier and not earlier[one.index].needs_resume for one in whole)

    async def check(self) -> None:
        """Refuse what cannot run. The server need not be as a step wants it before a restart."""
        restarted = False
        for planned in self._own:
            restarted |= planned.step.rules.restart is not None
            if self._is_done(planned):
                continue
            with errors_named_after(planned.step):
                plan, settings = planned.plan, planned.target.spec.settings
                await self._session.sandbox(plan.kinds, settings, node=plan.needs_node)
                changed = await self._use(planned)
                if not restarted and (changed or not self._model.checked):
                    try:
                        await self._model.check()
                    except SimplebenchError:
                        if self._steps.needs_logprobs or not self._model.lacks_logprobs:
                            raise
                        await self._check_without_logprobs()
                        return

    async def _check_without_logprobs(self) -> None:
        self._session.observer.status(
            f"{self._model.target.label} gives no log-probabilities, so only its text is compared"
        )
        self._own = [self._steps.changed(planned, logprobs=False) for planned in self._own]
        await self.check()

    def _planned_steps(self) -> Iterator[PlannedStep]:
        yield from self._own
        ran = None
        # A step that was left out adds no run, and would be chosen again for ever.
        while ran != len(self.runs) and (added := next_step(self._steps, self._own[-1], self.runs)):
            ran = len(self.runs)
            yield added

    async def run(self, resume_options: RunOptions) -> None:
        for planned in self._planned_steps():
            saved: SavedRun | None
            if self._is_done(planned):
                saved = self._earlier[planned.index]
                self._pending_restart = planned.step.rules.restart or self._pending_restart
            elif (saved := await self._run_step(planned, resume_options)) is None:
                continue
            else:
                self.hit_a_limit = self._session.is_a_limit(saved.info.stop_reason)
            self.runs.append(self._judged(planned, saved))
            if self.hit_a_limit:
                return
        # A config's floor may be meant for other commands.
        required = any(planned.given.fail_under is not None for planned in self._own)
        self.runs = with_unjudged_floor(self.runs, required)
        is_search = self._steps.sequence.curve == "load"
        self.runs = (with_search_verdict if is_search else with_objective_verdicts)(self.runs)

    async def unload_if_loaded_by_us(self) -> None:
        if self._model.loaded_by_us:
            await self._model.unload()

    async def _run_step(self, unfitted: PlannedStep, resume_options: RunOptions) -> SavedRun | None:
        if (planned := await self._fitted(unfitted)) is None:
            return None
        step, obstacle = self._describe(planned), None
        if begun := self._to_continue(planned, step):
            settings = override_timeout_and_retries(begun.info, resume_options)
            spec = replace(planned.target.spec, settings=settings)
            planned = replace(planned, target=replace(planned.target, spec=spec))
        await self._use(planned)
        try:
            await self._prepare(planned, step)
        except SimplebenchError as error:
            obstacle = str(error)
        if begun and begun.folder:
            if obstacle is None:
                return await resume_run(self._session, begun.folder, resume_options, self._model)
            self._session.observer.warning(f"The step '{step.step}' cannot go on. {obstacle}")
            return begun
        cold = step.curve == "warmup" or planned.step.rules.unload
        saved = await run_model(
            self._session,
            self._model,
            planned.plan,
            planned.options,
            load=not cold,
            sequence=step,
            obstacle=obstacle,
            ledger=self._ledger.path,
        )
        self._model.loaded_by_us |= bool(step.verified_cold)
        if planned.live and not obstacle:
            await planned.live(self._session, self._model, saved.folder)
        return saved

    def _to_continue(self, planned: PlannedStep, step: SequenceStep) -> SavedRun | None:
        """Return the step's unfinished run, unless the step has to start afresh."""
        earlier = self._earlier.get(planned.index)
        if earlier is None or cannot_be_split(step):
            return None
        # One that never began may have been planned without knowing the model's limits.
        as_planned = earlier.info.settings == planned.target.spec.settings
        return earlier if as_planned or any(earlier.summary.counts.values()) else None

    async def _fitted(self, planned: PlannedStep) -> PlannedStep | None:
        if not self._model.checked:
            with suppress(SimplebenchError):  # the step meets the same fault, and records it
                await self._model.check()
        if planned.step.rules.speed_only:
            planned = self._with_uncached_prompts(planned)
        is_ladder = self._steps.sequence.curve == "levels"
        fitted = without_failed_kinds(self._steps, planned, self.runs) if is_ladder else planned
        return fitted and within_context(self._steps, fitted, self._model.server, self.runs)

    def _with_uncached_prompts(self, planned: PlannedStep) -> PlannedStep:
        """Change the seed if an earlier command or a failed try may have cached these prompts."""
        server, seed = self._model.server, planned.options.seed
        cannot_clear = server.loaded is None and not server.cache_control
        if cannot_clear and "seed" not in planned.options.model_fields_set:
            seed = self._ledger.own_seed()
        warmup_repeats = self._steps.sequence.curve == "warmup" and self._earlier
        if planned.index in self._earlier and self._steps.sequence.curve == "load":
            # The graded items must stay the same in every step, so only the others change.
            skip = planned.options.skip + self._ledger.file.resumes * _PROMPTS_A_RESUME
            return self._steps.changed(planned, seed=seed, skip=skip)
        if planned.index in self._earlier or warmup_repeats:
            seed += self._ledger.file.resumes
        return self._steps.changed(planned, seed=seed)

    async def _use(self, planned: PlannedStep) -> bool:
        """Switch to the step's model, and return whether that needed another provider."""
        before = self._model
        if before.try_switch_to(planned.target):
            return False
        old, new = before.target.spec, planned.target.spec
        same_model = (old.model, old.base_url) == (new.model, new.base_url)
        if not same_model:
            await self.unload_if_loaded_by_us()
        await before.provider.close()
        self._model = self._session.model(planned.target)
        if same_model:
            self._model.loaded_by_us = before.loaded_by_us
        return True

    def _describe(self, planned: PlannedStep) -> SequenceStep:
        sequence, rules = self._steps.sequence, planned.step.rules
        return SequenceStep(
            name=sequence.name,
            step=rules.name,
            index=planned.index,
            id=self._id,
            curve=sequence.curve,
            verified_cold=False if rules.unload else None,
            speed_only=rules.speed_only,
            rerun=rules.rerun,
            prompt_tokens=rules.prompt_tokens,
        )

    async def _prepare(self, planned: PlannedStep, step: SequenceStep) -> None:
        """Pauses, restarts and unloads, and notes in `step` what came of it."""
        sequence, rules, model = self._steps.sequence, planned.step.rules, self._model
        status = self._session.observer.status
        between = sequence.pause if self._has_run else 0
        command, self._pending_restart = rules.restart or self._pending_restart, None
        self._has_run = True
        if pause := between if rules.pause is None else rules.pause:
            status(f"Pausing for {pause:g} s")
            await asyncio.sleep(pause)
        if command:
            status(f"Running the restart command before {rules.name}")
            step.restart_ms = await restart(command, sequence.folder, model)
        await model.check()
        if rules.unload:
            status(f"Unloading {model.target.label}")
            step.verified_cold = await model.unload()
            if not step.verified_cold:
                self._session.observer.warning(
                    f"{model.target.label} cannot be unloaded, so the step '{rules.name}' is "
                    "not verified cold."
                )

    def _judged(self, planned: PlannedStep, saved: SavedRun) -> SavedRun:
        if planned.step.rules.prompt_tokens and self.runs and was_refused(saved):
            return _ContextLimitFound(saved.info, saved.summary, saved.folder, saved.artifact)
        return judged_step(saved, planned.options.fail_under)
