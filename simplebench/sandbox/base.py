"""The interface through which graders run model-written code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol


class SandboxError(Exception):
    """The sandbox itself failed, which says nothing about the model."""


class SandboxMissing(SandboxError):
    """Something that the sandbox needs is not there. The message says how to get it."""


# The size of the in-memory disk of the sandboxes that have their own.
DISK_BYTES = 64_000_000


@dataclass(frozen=True)
class Limits:
    # Time spent computing or asleep. Waiting for a busy processor is not counted.
    seconds: float = 10
    memory_mb: int = 512
    output_bytes: int = 1_000_000
    file_bytes: int = 8_000_000
    processes: int = 64


Limit = Literal["time", "memory", "output", "processes"]


@dataclass(frozen=True)
class SandboxJob:
    """Runs `python ARGS` in a fresh folder that holds `files` and nothing else."""

    files: Mapping[str, str]
    args: Sequence[str]
    stdin: bytes = b""
    limits: Limits = field(default_factory=Limits)
    # The job then finds the path of Node.js in the variable NODE, which is empty if there is none.
    uses_node: bool = False


class JobResult(NamedTuple):
    exit_status: int
    stdout: bytes
    stderr: bytes
    limit: Limit | None = None


class Sandbox(Protocol):
    name: str

    def run(self, job: SandboxJob) -> JobResult:
        """Blocks, so callers on the event loop use a thread. Several may run at once."""

    def close(self) -> None:
        """Stops the running jobs and removes their files."""
