"""What was measured, and what a reader must know about it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from simplebench.analysis.compare.changes import facts_of
from simplebench.analysis.curves.warmup import cached_ttft, split_by_sending
from simplebench.analysis.summary.tally import summarize
from simplebench.records.artifact import Artifact
from simplebench.records.runs import RunInfo, ServerInfo
from simplebench.records.summary import Spread, Summary
from simplebench.report.formats import duration, utc_minute
from simplebench.report.lineup import Entry
from simplebench.report.notes import closing_notes, leading_notes

Notes = dict[str, list[Entry]]  # each note once, with the runs that it is about

_CARDS = {"model": "Model", "server": "Server", "machine": "Machine", "settings": "Settings"}


def warnings_of(entries: Sequence[Entry]) -> Notes:
    """Return the runs' warnings, with those of incomplete runs first."""
    entries = sorted(entries, key=lambda entry: entry.artifact.run.status == "complete")
    return _gather(entries, lambda run: (*leading_notes(run.run, run.summary), *run.run.warnings))


def notes_of(entries: Sequence[Entry]) -> Notes:
    return _gather(entries, lambda run: closing_notes(run.run, run.summary))


def _gather(entries: Sequence[Entry], notes: Callable[[Artifact], Iterable[str]]) -> Notes:
    gathered = defaultdict(list)
    for entry in entries:
        for note in dict.fromkeys(notes(entry.artifact)):
            gathered[note].append(entry)
    return dict(gathered)


class SpeedRow(NamedTuple):
    entry: Entry
    summary: Summary
    machine: str | None = None
    sending: str | None = None  # which of a prompt's sendings the row is about
    cached_ttft: Spread | None = None

    @property
    def first_token(self) -> tuple[Spread, str]:
        """Return the first-token times, and a note if some are left out."""
        if self.cached_ttft:
            return self.cached_ttft, ""
        left_out = self.summary.speed.repeated_prompts
        note = f"{left_out:,} left out as possibly cached" * bool(left_out)
        return self.summary.speed.ttft_ms, note


def speed_rows(entries: Sequence[Entry]) -> list[SpeedRow]:
    """Return each run and its machines. A step that times the cache has a row for each sending."""
    rows = []
    for entry in entries:
        if (cached := cached_ttft(entry.artifact)).samples:
            first, again = map(summarize, split_by_sending(entry.artifact))
            rows += [
                SpeedRow(entry, first, sending="first sending, to fill the cache"),
                SpeedRow(entry, again, sending="sent again, from the cache", cached_ttft=cached),
            ]
            continue
        rows.append(SpeedRow(entry, entry.artifact.summary))
        rows += [SpeedRow(entry, summarize(own), name) for name, own in entry.by_machine().items()]
    return rows


def differences(entries: Sequence[Entry]) -> list[tuple[str, list[str | None]]]:
    facts = [facts_of(entry.artifact.run) for entry in entries]
    keys = dict.fromkeys(key for own in facts for key in own)
    rows = [(key[1], [own.get(key) for own in facts]) for key in keys]
    return [(name, values) for name, values in rows if len(set(values)) > 1]


def cards(run: RunInfo) -> dict[str, dict[str, str]]:
    """Return the known facts of a run, under headings."""
    found: dict[str, dict[str, Any]] = {"Run": _about(run)}
    for (aspect, name), value in facts_of(run).items():
        found.setdefault(_CARDS[aspect], {})[name] = value
    found["Model"]["largest context"] = run.server.max_context
    found["Machine"] |= {"system": run.environment.os, "Python": run.environment.python}
    found["Settings"]["system prompt"] = run.settings.system
    found["Settings"]["template"] = run.settings.prompt and run.settings.prompt.text
    found["Sent with each request"] = dict(_flat(run.server.sent))
    found["Server probes"] = _probes(run.server)
    for name, machine in run.machines.items():
        alone = run.model_copy(update={"machines": {name: machine}})
        own = {key[1]: v for key, v in facts_of(alone).items() if key[0] in ("server", "machine")}
        found[f"Machine {name}"] = own | _probes(machine.server)
    known = {
        title: {name: str(value) for name, value in facts.items() if value not in (None, "")}
        for title, facts in found.items()
    }
    return {title: facts for title, facts in known.items() if facts}


def _about(run: RunInfo) -> dict[str, Any]:
    took = run.finished_at and duration((run.finished_at - run.started_at).total_seconds() * 1000)
    return {
        "id": run.id,
        "status": run.status,
        "suites": ", ".join(run.suites),
        "seed": run.seed,
        "level": run.settings.level,
        "tag": run.tag,
        "step": run.sequence and f"{run.sequence.name}: {run.sequence.step}",
        "started": f"{utc_minute(run.started_at)} UTC",
        "took": took,
        "regraded from": run.regraded_from,
        "plugins": ", ".join(run.plugins),
        "simplebench": run.environment.simplebench,
    }


def _probes(server: ServerInfo) -> dict[str, Any]:
    if server.probes is None:
        return {}
    return dict(_flat(server.probes.stats)) | {"errors": "; ".join(server.probes.errors)}


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        elif isinstance(value, bool):
            yield prefix + name, str(value).lower()
        else:
            yield prefix + name, round(value, 4) if isinstance(value, float) else value
