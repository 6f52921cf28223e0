"""Keeps track of the machines behind a run that several made."""

from collections.abc import Iterable, Iterator
from itertools import count

from simplebench.records.results import Result
from simplebench.records.runs import Machine, RunInfo
from simplebench.runner.recording import Recording

# What changes from one minute to the next on the same server.
_PASSING = {"server": {"loaded", "load_ms", "probes"}}


class SignedRecording(Recording):
    """Lets the machine that resumes a merged run put its own name to its results."""

    _signature: str | None = None

    def sign_as(self, machine: Machine) -> None:
        self._signature = enrol(self.run, machine)
        self.note_run()

    def add(self, slot: int, result: Result, item_json: bytes) -> None:
        if self._signature:
            result.machine = self._signature
        super().add(slot, result, item_json)


def enrol(run: RunInfo, machine: Machine) -> str:
    """The machine's key in `run.machines`, to which it is added if it is new."""
    lasting = machine.model_dump(exclude=_PASSING)
    for key, known in run.machines.items():
        if known.model_dump(exclude=_PASSING) == lasting:
            return key
    host = machine.environment.hostname or "machine"
    keys = (f"{host}-{number}" if number > 1 else host for number in count(1))
    key = next(key for key in keys if key not in run.machines)
    run.machines[key] = machine
    return key


def mixing_warnings(run: RunInfo) -> Iterator[str]:
    hosts = [machine.environment for machine in run.machines.values()]
    servers = [machine.server for machine in run.machines.values()]
    for what, values in (
        ("hardware", (", ".join([*h.gpus, f"{h.cpu} with {h.cores} cores"]) for h in hosts)),
        ("servers", (server.address for server in servers)),
        ("server versions", (server.version for server in servers)),
    ):
        if mixed := several(values):
            yield f"Speed figures mix different {what} ({mixed}). Each result names its machine."
            break
    for what, settings in (
        ("context sizes", (server.context for server in servers)),
        ("sampling defaults", (server.sampling_defaults or None for server in servers)),
    ):
        if mixed := several(settings):
            yield f"The servers had different {what} ({mixed}), which can move the score."


def several(values: Iterable[object]) -> str | None:
    """The known values in words, if they are not all the same."""
    distinct = dict.fromkeys(str(value) for value in values if value is not None)
    return "; ".join(distinct) if len(distinct) > 1 else None
