"""`run --baseline`, `--fail-under` and `--slo`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from simplebench.analysis.compare.gate import (
    GATE_OPTIONS,
    WORST_FIRST,
    Check,
    Gate,
    exit_status,
    floor_check,
)
from simplebench.analysis.events import Observer, SavedRun, Verdict
from simplebench.config.options import RunOptions, as_flag
from simplebench.config.prompts import prompts_of
from simplebench.config.targets import Target
from simplebench.engine.plan import Plan
from simplebench.errors import SimplebenchError
from simplebench.kinds.play import grader_version
from simplebench.kinds.plugins import load_plugins
from simplebench.providers.base import ModelSpec
from simplebench.providers.registry import parse_model
from simplebench.records.artifact import ARTIFACT_NAME, Artifact, rewrite_artifact
from simplebench.records.atomic import replacing
from simplebench.records.runs import GateStatus
from simplebench.suites.resolve import resolved_suite
from simplebench.workflows.selection import (
    DRAW_SETTINGS,
    plan_from_options,
    plan_from_saved,
    selection_of,
)

if TYPE_CHECKING:
    from simplebench.workflows.baselines import Baseline


_SELECTION = {"suite", "seed", *DRAW_SETTINGS}


def refuse_gates_without_baseline(given: RunOptions, options: RunOptions) -> None:
    """Refuse gate flags without --baseline. A config may hold them for other commands."""
    idle = given.model_fields_set.intersection(GATE_OPTIONS)
    if options.sequence is not None:
        idle.discard("max_drift")  # a drift sequence is its own baseline
    if idle and not options.baseline:
        raise SimplebenchError(f"{as_flag(min(idle))} sets a gate, so it needs --baseline.")


def gates_to_save(options: RunOptions) -> dict[str, Any]:
    names = ("fail_under", *(GATE_OPTIONS if options.baseline else ()))
    if options.sequence is not None:
        names += ("max_drift",)
    saved = {name: value for name, value in options.given().items() if name in names}
    return saved | ({"baseline": str(options.baseline.resolve())} if options.baseline else {})


async def reapply_gates(saved: SavedRun, observer: Observer) -> SavedRun:
    """Applies the gates that a run began with, so that an outage and a resume cannot pass it."""
    run = saved.info
    sandbox = run.settings.model_dump(include={"sandbox", "sandbox_image"})
    options = RunOptions.parse({**run.gates, **sandbox, "plugin": run.plugins})
    target = Target(run.label, ModelSpec(*parse_model(run.model)))
    return replace(saved, verdict=await Gates(options, [target], observer).judge(saved))


def judged_step(saved: SavedRun, floor: float | None) -> SavedRun:
    """Apply `--fail-under` to a sequence's step, unless the step measures only speed."""
    step = saved.info.sequence
    if floor is None or (step and step.speed_only):
        return saved
    return replace(saved, verdict=_verdict([floor_check(saved.info, saved.summary, floor)]))


def with_unjudged_floor(steps: Sequence[SavedRun], required: bool) -> list[SavedRun]:
    """If none of a model's steps has a score for `--fail-under`, say so on the last step."""
    gated = [saved for saved in steps if "fail_under" in saved.info.gates]
    if not gated or any(saved.verdict.status for saved in steps):
        return list(steps)
    last = gated[-1]
    check = floor_check(last.info, last.summary, last.info.gates["fail_under"])
    unjudged = replace(last, verdict=_verdict([check], required=required))
    return [unjudged if saved is last else saved for saved in steps]


def objective_checks(saved: SavedRun) -> list[Check]:
    objectives = saved.summary.load.objectives if saved.summary.load else []
    checks = [Check(name=f"--slo {o.name}", status=o.status, message=o.message) for o in objectives]
    if saved.info.status == "complete" or saved.measured_its_errors:
        return checks
    message = "The run is incomplete, so {} has no verdict yet."
    return [
        check
        if check.status == "failed"
        else Check(name=check.name, status="incomplete", message=message.format(check.name))
        for check in checks
    ]


def with_check(verdict: Verdict, check: Check) -> Verdict:
    return _verdict([*verdict.passed, *verdict.checks, check], *filter(None, [verdict.status]))


def _verdict(checks: Sequence[Check], *others: GateStatus, required: bool = True) -> Verdict:
    statuses = [*(check.status for check in checks), *others]
    if not statuses:
        return Verdict()
    status = min(statuses, key=WORST_FIRST.index)
    not_passed = tuple(check for check in checks if check.status != "passed")
    passed = tuple(check for check in checks if check.status == "passed")
    return Verdict(exit_status(status, required), status, not_passed, passed=passed)


class Gates:
    """The gates of one command. Settings that they cannot work with fail before the run."""

    def __init__(
        self,
        options: RunOptions,
        targets: Sequence[Target],
        observer: Observer,
        given: RunOptions | None = None,
    ) -> None:
        """`given` holds the user's own options, without the config's defaults."""
        self._options, self._given, self._observer = options, given or options, observer
        self._gate = Gate(**{k: v for k, v in options.given().items() if k in GATE_OPTIONS})
        self._suites: list[str] = []
        self.baselines: dict[str, Baseline] = {}
        if options.baseline:
            from simplebench.workflows.baselines import choose_baselines

            load_plugins(options.plugin)
            self._suites = [resolved_suite(source).name for source in options.suite]
            self.baselines = choose_baselines(options.baseline, targets, self._suites, observer)
        for label, baseline in self.baselines.items():
            observer.status(f"The baseline of {label} is {baseline.place}")
            self._check_items(baseline)
        # With the selection that their items really have, which `resume` and `history` read.
        self.targets = [self._with_selection(target) for target in targets]

    def _asks_current_items(self, baseline: "Baseline") -> bool:
        """A config's suite is only a default, so it counts only if it is the baseline's too."""
        return bool(self._given.suite) or set(self._suites) == set(baseline.artifact.run.suites)

    def _check_items(self, baseline: "Baseline") -> None:
        if self._asks_current_items(baseline):
            return
        for item in baseline.artifact.items.values():
            grader_version(item)  # refuses an item whose plugin is missing
        if ignored := _SELECTION & self._options.model_fields_set:
            flags = ", ".join(sorted(map(as_flag, ignored)))
            self._observer.warning(f"--baseline runs the baseline's own items; ignoring {flags}.")

    def options_for(self, label: str) -> RunOptions:
        """Return options that name the run's exact baseline and select the same items."""
        if not (baseline := self.baselines.get(label)):
            return self._options
        selection = selection_of(baseline.artifact.run)
        if self._asks_current_items(baseline):
            selection |= {k: v for k, v in self._given.given().items() if k in _SELECTION}
        if (prompt := baseline.artifact.run.settings.prompt) and not prompts_of(self._options):
            selection["prompt"] = [prompt.text]
        return self._options.model_copy(update={**selection, "baseline": baseline.place})

    def _with_selection(self, target: Target) -> Target:
        if target.label not in self.baselines:
            return target
        options = self.options_for(target.label)
        selection = {name: getattr(options, name) for name in DRAW_SETTINGS}
        baseline = self.baselines[target.label].artifact.run
        selection["prompt"] = target.spec.settings.prompt or baseline.settings.prompt
        settings = target.spec.settings.model_copy(update=selection)
        return replace(target, spec=replace(target.spec, settings=settings))

    def plan_for(self, label: str) -> Plan:
        """Plan the current suites if the user named them, or else the baseline's own items."""
        baseline, options = self.baselines[label], self.options_for(label)
        if not self._asks_current_items(baseline):
            return plan_from_saved(baseline.artifact, baseline.place, options)
        plan = plan_from_options(options)
        rows = {(result.suite, result.id) for result in baseline.artifact.results}
        hashes = baseline.artifact.items
        if len(plan) and not any(p.hash in hashes or (p.suite, p.item.id) in rows for p in plan):
            with plan:
                raise SimplebenchError(
                    f"The baseline {baseline.place} has none of these items: it ran "
                    f"{' + '.join(baseline.artifact.run.suites)}. Leave --suite out to ask its "
                    "own items, or make a baseline of this suite."
                )
        return plan

    async def judge(self, saved: SavedRun) -> Verdict:
        floor = self._options.fail_under
        checks = [] if floor is None else [floor_check(saved.info, saved.summary, floor)]
        if checks and saved.info.status != "complete" and checks[0].status != "failed":
            message = "The run is incomplete, so --fail-under has no verdict yet."
            checks = [Check(name=checks[0].name, status="incomplete", message=message)]
        checks += objective_checks(saved)
        if not (baseline := self.baselines.get(saved.info.label)):
            return _verdict(checks)
        from simplebench.analysis.compare.comparison import compare
        from simplebench.workflows.replay import graded_alike

        artifact = saved.whole()
        try:
            base, new, regraded = await graded_alike(
                baseline.artifact, artifact, self._options, self._observer
            )
            comparison = compare(base, new, self._gate, required=True, regraded=regraded)
        except SimplebenchError as error:
            verdict = _verdict(
                [*checks, Check(name="baseline", status="incomplete", message=str(error))]
            )
        else:
            verdict = _verdict(checks, comparison.gate_status)
            verdict = replace(verdict, comparison=comparison, compared=(base, new))
        self._save_status(saved, artifact, verdict.status)
        return replace(verdict, baseline=baseline.place)

    def _save_status(self, saved: SavedRun, artifact: Artifact, status: GateStatus | None) -> None:
        """Keeps a run that did not pass from becoming a baseline, even after its own is deleted."""
        from simplebench.analysis.compare.identity import why_incomplete

        if why_incomplete(artifact) or artifact.run.gate_status == status:
            return
        saved.info.gate_status = artifact.run.gate_status = status
        if saved.folder is None:
            return
        try:
            with replacing(saved.folder / ARTIFACT_NAME) as file:
                rewrite_artifact(file, artifact)
        except OSError as error:
            self._observer.warning(
                f"The gate's result could not be saved in {saved.folder}: {error.strerror}."
            )
