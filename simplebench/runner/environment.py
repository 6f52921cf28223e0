"""Describes the machine on which simplebench runs."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from simplebench.records.runs import Environment
from simplebench.version import __version__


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
