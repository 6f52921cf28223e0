"""Which items a command runs: those that its options choose, or those of a saved run."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from simplebench.analysis.events import Observer
from simplebench.analysis.loading import load_artifact
from simplebench.config.file import Config, load_config
from simplebench.config.options import RunOptions
from simplebench.config.prompts import prompts_of
from simplebench.engine.plan import Plan
from simplebench.errors import SimplebenchError
from simplebench.kinds.plugins import load_plugins
from simplebench.kinds.templates import render
from simplebench.records.artifact import Artifact
from simplebench.records.base import Kind
from simplebench.records.items import Item
from simplebench.records.load import FIXED_LENGTH
from simplebench.records.runs import RunInfo, SuiteSource
from simplebench.records.settings import INPUT_TOKENS, Selection, Settings
from simplebench.suites import speed_prompts
from simplebench.suites.fixed_length import fixed_length
from simplebench.suites.layouts.own_columns import OwnColumns
from simplebench.suites.resolve import PUBLIC_SETS, Suite, default_size, open_suite
from simplebench.suites.suite_file import prompts_in
from simplebench.suites.template_check import with_templates_checked

DEFAULT_SUITE = "baseline"
# The settings that decide which items are drawn from a suite.
DRAW_SETTINGS = set(Selection.model_fields) - {"trials", "shard"}

# The source of a suite whose items are read from a saved run: this, then the run's path.
_SAVED_RUN = "saved-run:"


def columns_of(choice: RunOptions | Settings) -> OwnColumns:
    has_template = prompts_of(choice) if isinstance(choice, RunOptions) else choice.prompt
    return OwnColumns(tuple(choice.expected), tuple(choice.ignore), bool(has_template))


def with_suite_prompts(given: RunOptions, config: Config) -> RunOptions:
    """Use a suite file's templates as --prompt, unless the user gave that."""
    options = config.with_defaults(given)
    found = {tuple(prompts) for prompts in map(prompts_in, options.suite) if prompts}
    if not found or prompts_of(given):
        return given
    if len(found) > 1:
        raise SimplebenchError(
            "The suite files name different prompts, but a run has one. Run them separately."
        )
    return given.model_copy(update={"prompt": list(found.pop())})


def chosen_suites(options: RunOptions) -> list[Suite]:
    load_plugins(options.plugin)
    sources = options.suite or [DEFAULT_SUITE]
    if options.has_fixed_lengths:
        sources = [FIXED_LENGTH, *(sources if options.graded_items else ())]
    suites = [_draw(source, options.seed, options) for source in sources]
    suites = with_templates_checked(suites, prompts_of(options))
    return _of_wanted_kinds(suites) if options.kinds else suites


def exported_rows(given: RunOptions, observer: Observer) -> list[dict[str, Any]]:
    """Return the chosen items as the rows of one pack."""
    from simplebench.suites.export import pack_rows

    config = load_config(given.config)
    options = config.with_defaults(with_suite_prompts(given, config))
    suites, templates = chosen_suites(options), prompts_of(options)
    rows = list(pack_rows(suites))
    if len(templates) > 1:
        observer.warning(f"The items are shown with the first prompt, {templates[0].name}.")
    for row in rows:
        if templates and "template_row" in row:
            row["prompt"] = render(templates[0].text, row["template_row"]["values"])
    for warning in (warning for suite in suites for warning in suite.warnings):
        observer.warning(warning)
    return rows


def _of_wanted_kinds(suites: list[Suite]) -> list[Suite]:
    """Leave out the suites that have none of the kinds, unless that is all of them."""
    drawn = [(suite, list(suite.items)) for suite in suites]
    return [suite._replace(items=iter(items)) for suite, items in drawn if items] or suites


def _draw(source: str, seed: int, choice: RunOptions | Settings) -> Suite:
    level, count, skip = choice.level, choice.items, choice.skip
    if choice.has_fixed_lengths:
        if source == FIXED_LENGTH:
            return fixed_length(seed, choice.input_tokens or INPUT_TOKENS, count, skip)
        count, skip = choice.graded_items, 0
    if source == speed_prompts.NAME:
        suite = speed_prompts.speed_prompts(seed, level, count and count + skip)
    else:
        columns = columns_of(choice)
        size = max(default_size(source, columns), count or 0) if choice.kinds else count
        suite = open_suite(
            source, seed=seed, level=level, count=size and size + skip, columns=columns
        )
    items = islice(suite.items, skip, None)
    return suite._replace(items=_of_each(choice.kinds, count, items) if choice.kinds else items)


def _of_each(kinds: list[Kind], count: int | None, items: Iterator[Item]) -> Iterator[Item]:
    taken: Counter[Kind] = Counter()
    for item in items:
        if item.kind in kinds and taken[item.kind] != count:
            taken[item.kind] += 1
            yield item
            if all(taken[kind] == count for kind in kinds):
                return


def plan_from_options(options: RunOptions) -> Plan:
    return Plan(chosen_suites(options), options.shard, on_disk=not options.no_artifact)


def plan_from_saved(artifact: Artifact, path: Path, options: RunOptions) -> Plan:
    load_plugins(options.plugin)
    names = dict.fromkeys(result.suite for result in artifact.results)
    suites = [_saved_suite(artifact, path, name) for name in names]
    suites = with_templates_checked(suites, prompts_of(options))
    plan = Plan(suites, options.shard, on_disk=not options.no_artifact)
    origin = _origin(artifact.run)
    drawn_from = {source.name: source.drawn_from or source.source for source in origin.sources}
    for source in plan.sources:
        source.drawn_from = drawn_from.get(source.name)
        if source.drawn_from and _has_changed(source.drawn_from, source.name, artifact, origin):
            plan.warnings.append(
                f"{source.drawn_from} has changed since the baseline was made, and this run asks "
                "the baseline's old items. To ask the file as it is now, add --suite."
            )
    return plan


def selection_of(run: RunInfo) -> dict[str, Any]:
    """Return the options, other than the suites, that chose a run's items."""
    settings = _origin(run).settings
    return {"seed": run.seed} | settings.model_dump(include=DRAW_SETTINGS)


def _origin(run: RunInfo) -> RunInfo:
    """Return the run that drew the items. In format 1, each run names only the one before."""
    seen: set[str] = set()
    while run.sources and run.sources[0].drawn_from is None:
        source = run.sources[0].source
        if not source.startswith(_SAVED_RUN) or source in seen:
            break
        seen.add(source)
        try:
            run = load_artifact(Path(source.removeprefix(_SAVED_RUN))).run
        except SimplebenchError:
            break
    return run


def _has_changed(source: str, suite: str, artifact: Artifact, origin: RunInfo) -> bool:
    prefix, _, rest = source.partition(":")
    file = Path(rest if prefix in PUBLIC_SETS else source)
    # A Python file is not read, because a saved run must not choose code to run.
    if not (file.is_absolute() and os.path.exists(file)) or file.suffix.lower() == ".py":
        return False
    try:
        now = {item.content_hash() for item in _draw(source, origin.seed, origin.settings).items}
    except SimplebenchError:
        return True
    return now != {result.item_hash for result in artifact.results if result.suite == suite}


def plan_again(run: RunInfo) -> Plan:
    """Return the items that `run` began with. Refuse if they have changed."""
    load_plugins(run.plugins)
    plan = Plan((_reopen(source, run) for source in run.sources), run.settings.shard)
    for before, now in zip(run.sources, plan.sources, strict=True):
        if before.fingerprint != now.fingerprint:
            with plan:
                raise SimplebenchError(
                    f"The items of {before.source} have changed since the run began, so old and "
                    "new results cannot be mixed. Restore them, or start a new run."
                )
    return plan


def _reopen(source: SuiteSource, run: RunInfo) -> Suite:
    if source.source.startswith(_SAVED_RUN):
        path = Path(source.source.removeprefix(_SAVED_RUN))
        return _saved_suite(load_artifact(path), path, source.name)
    return _draw(source.source, run.seed, run.settings)


def _saved_suite(artifact: Artifact, path: Path, name: str) -> Suite:
    return Suite(name, f"{_SAVED_RUN}{path.resolve()}", _saved_items(artifact, name), [])


def _saved_items(artifact: Artifact, suite: str) -> Iterator[Item]:
    first_trials = {result.id: result for result in artifact.results if result.suite == suite}
    for result in first_trials.values():
        labels = {"id": result.id, "metadata": result.metadata}
        yield artifact.items[result.item_hash].model_copy(update=labels)
