"""Describes this machine, and keeps track of the machines behind a run that several made."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

import psutil

from simplebench.records.runs import Environment, Machine, RunInfo
from simplebench.version import __version__

# These fields change while a server runs, so they do not tell two machines apart.
_VOLATILE = {"server": {"loaded", "load_ms", "probes", "memory_bytes"}}


def add_machine(run: RunInfo, machine: Machine) -> str:
    """Add the machine to `run.machines` if it is new, and return its key there."""
    stable = machine.model_dump(exclude=_VOLATILE)
    for key, known in run.machines.items():
        if known.model_dump(exclude=_VOLATILE) == stable:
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
        if mixed := distinct_values(values):
            yield f"Speed figures mix different {what} ({mixed}). Each result names its machine."
            break
    for what, settings in (
        ("context sizes", (server.context for server in servers)),
        ("sampling defaults", (server.sampling_defaults or None for server in servers)),
    ):
        if mixed := distinct_values(settings):
            yield f"The servers had different {what} ({mixed}), which can move the score."


def distinct_values(values: Iterable[object]) -> str | None:
    """List the known values in words, or return None if they are all the same."""
    distinct = dict.fromkeys(str(value) for value in values if value is not None)
    return "; ".join(distinct) if len(distinct) > 1 else None


@cache
def this_machine() -> Environment:
    return Environment(
        simplebench=__version__,
        python=platform.python_version(),
        os=f"{platform.system()} {platform.release()} {platform.machine()}",
        hostname=platform.node() or None,
        cpu=_cpu_name(),
        cores=os.cpu_count(),
        memory_gb=round(psutil.virtual_memory().total / 2**30, 1),
        gpus=_output_lines("nvidia-smi", "--query-gpu=name", "--format=csv,noheader"),
    )


def _cpu_name() -> str | None:
    if platform.system() == "Darwin":
        return next(iter(_output_lines("sysctl", "-n", "machdep.cpu.brand_string")), None)
    with suppress(OSError):
        if found := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M):
            return found[1]
    return platform.processor() or None


def _output_lines(*command: str) -> list[str]:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, timeout=5, check=True
        ).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return []
