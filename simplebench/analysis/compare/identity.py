"""Gives runs distinct names, and says why a run is incomplete."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC
from functools import partial

from pydantic import AwareDatetime

from simplebench.records.artifact import Artifact
from simplebench.records.base import Record
from simplebench.records.runs import RunInfo
from simplebench.records.settings import Sampling
from simplebench.records.variants import describe_choice, shown_value

_SUITES_NAMED = 3


def suites_title(suites: Sequence[str]) -> str:
    """Name a run's suites briefly enough for a heading."""
    names = sorted(suites)
    if len(names) <= _SUITES_NAMED:
        return " + ".join(names)
    return f"{names[0]} and {len(names) - 1} more suites"


def _setting(name: str, run: RunInfo) -> str | None:
    value = getattr(run.settings, name)
    if value in (None, {}):
        return None
    if name == "options":
        return ", ".join(describe_choice(key, shown_value(one)) for key, one in value.items())
    return describe_choice(name, getattr(value, "name", None) or shown_value(value))


_DISTINGUISHING_DETAILS: tuple[Callable[[RunInfo], str | None], ...] = (
    lambda run: run.tag,
    lambda run: run.sequence.step if run.sequence else None,
    lambda run: (
        "+".join(run.suites) if len(run.suites) <= _SUITES_NAMED else suites_title(run.suites)
    ),
    *(
        partial(_setting, name)
        for name in ("prompt", *Sampling.model_fields, "concurrency", "rate")
    ),
    lambda run: run.server.quantization,
    lambda run: run.base_url,
    lambda run: f"{run.started_at.astimezone(UTC):%Y-%m-%d}",
    lambda run: f"{run.started_at.astimezone(UTC):%H:%M:%S}",
)


class RunRef(Record):
    id: str
    name: str  # the label, plus any detail needed to distinguish it from the other runs
    model: str
    tag: str | None
    started_at: AwareDatetime


def run_refs(runs: Sequence[RunInfo]) -> list[RunRef]:
    return [
        RunRef(id=run.id, name=name, model=run.model, tag=run.tag, started_at=run.started_at)
        for run, name in zip(runs, distinct_names(runs), strict=True)
    ]


def distinct_names(runs: Sequence[RunInfo]) -> list[str]:
    """Return each run's label, followed by what sets it apart from others with that label."""
    names = [run.label for run in runs]
    for detail_of in _DISTINGUISHING_DETAILS:
        details = [detail_of(run) for run in runs]
        variants = Counter(name for name, _ in set(zip(names, details, strict=True)))
        names = [
            f"{name}{',' * isinstance(detail_of, partial)} {detail}"
            if detail and variants[name] > 1
            else name
            for name, detail in zip(names, details, strict=True)
        ]
    uses = Counter(names)
    return [f"{name} #{n}" if uses[name] > 1 else name for n, name in enumerate(names, 1)]


def judges_of(runs: Sequence[Artifact]) -> list[str]:
    return sorted({run.summary.judge.name for run in runs if run.summary.judge})


def why_incomplete(artifact: Artifact) -> str | None:
    """Say why the run is incomplete and what to do, as a clause that follows its name."""
    run, errors = artifact.run, artifact.summary.counts.get("error", 0)
    if run.settings.shard and run.settings.shard.of > 1:
        shard = run.settings.shard
        return f"is only shard {shard.number} of {shard.of}; join them with `simplebench merge`"
    if errors:
        cause = f" ({errors:,} of {len(artifact.results):,} results ended in an error)"
    elif run.status != "complete":
        cause = f" ({run.stop_reason.rstrip('.')})" if run.stop_reason else ""
    else:
        return None
    return f"is incomplete{cause}; finish it with `simplebench resume`"
