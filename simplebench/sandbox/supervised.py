"""What all sandboxes share: each job is handed to a supervisor, which can be called off."""

import json
import threading
from abc import ABC, abstractmethod
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from typing import Protocol

from simplebench.sandbox.base import Finished, Job, SandboxError

# The supervisor keeps the job's limits. This only ends a supervisor that has itself got stuck.
STUCK_SECONDS = 600
CLOSE_SECONDS = 30
# Each further arena reserves address space, which the memory limit counts.
SUPERVISOR_ENVIRONMENT = {"MALLOC_ARENA_MAX": "1"}


@cache
def supervisor_args() -> tuple[str, ...]:
    source = files("simplebench.sandbox").joinpath("supervisor.py").read_text(encoding="utf-8")
    return ("-I", "-S", "-B", "-c", source)


class Supervisor(Protocol):
    # Where it is to lay the job out, as it sees the file system.
    folder: str

    def ask(self, request: bytes) -> tuple[bytes, bytes]:
        """Sends the request, and gives all that the supervisor wrote: output, then errors."""

    def stop(self) -> None:
        """Makes `ask` return soon. Any thread may call it, at any time."""

    def clear_up(self) -> None: ...


class SupervisedSandbox(ABC):
    name: str

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._jobs = 0
        self._supervisors: set[Supervisor] = set()
        self._closed = False

    @abstractmethod
    def _start(self, job: Job) -> Supervisor: ...

    def run(self, job: Job) -> Finished:
        with self._changed:
            self._refuse_if_closed()
            self._jobs += 1
        try:
            output, errors = self._supervise(self._start(job), job)
        except OSError as error:
            raise SandboxError(f"The {self.name} sandbox failed: {error}") from error
        finally:
            with self._changed:
                self._jobs -= 1
                self._changed.notify_all()
        self._refuse_if_closed()
        try:
            answer = json.loads(output)
        except ValueError:
            lines = errors.decode(errors="replace").strip().splitlines() or ["it gave no answer"]
            raise SandboxError(f"The {self.name} sandbox failed: {lines[-1][:300]}") from None
        stdout, stderr = (answer[stream].encode("latin-1") for stream in ("stdout", "stderr"))
        return Finished(answer["exit_status"], stdout, stderr, answer["limit"])

    def close(self) -> None:
        with self._changed:
            self._closed = True
            running = list(self._supervisors)
        for supervisor in running:
            supervisor.stop()
        with self._changed:
            self._changed.wait_for(lambda: self._jobs == 0, CLOSE_SECONDS)

    def _supervise(self, supervisor: Supervisor, job: Job) -> tuple[bytes, bytes]:
        watchdog = threading.Timer(STUCK_SECONDS + job.limits.seconds, supervisor.stop)
        watchdog.daemon = True
        try:
            with self._changed:
                self._refuse_if_closed()
                self._supervisors.add(supervisor)
            watchdog.start()
            return supervisor.ask(_request(job, supervisor.folder))
        finally:
            watchdog.cancel()
            with self._changed:
                self._supervisors.discard(supervisor)
            supervisor.clear_up()

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise SandboxError(f"The {self.name} sandbox was closed.")


def _request(job: Job, folder: str) -> bytes:
    request = {
        "folder": folder,
        "files": dict(job.files),
        "args": list(job.args),
        "stdin": job.stdin.decode("latin-1"),
        "limits": asdict(job.limits),
    }
    return json.dumps(request).encode() + b"\n"
