"""Opens each sandbox for a test. `docker` only ever meets the engine that .ci/run started."""

from contextlib import closing, contextmanager

import pytest

from simplebench.sandbox.registry import open_sandbox
from tests.support import needs

EVERY_SANDBOX = ["subprocess", "bwrap", pytest.param("docker", marks=pytest.mark.real)]


def prepare(name, monkeypatch):
    """Makes the sandbox available, and gives the image that it needs."""
    if name == "bwrap":
        needs.program("bwrap")
    if name != "docker":
        return None
    monkeypatch.setenv("DOCKER_HOST", needs.setting("SIMPLEBENCH_TEST_DOCKER_HOST"))
    return needs.setting("SIMPLEBENCH_TEST_IMAGE")


@contextmanager
def opened(name):
    with pytest.MonkeyPatch.context() as monkeypatch:
        sandbox = open_sandbox(name, prepare(name, monkeypatch))
    with closing(sandbox):
        yield sandbox
