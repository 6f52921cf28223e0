"""The action's inputs, which reach it as environment variables."""

import os
import re
import shlex
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from simplebench.errors import SimplebenchError

_SET_BY_THE_ACTION = {"--model", "--all", "--out", "--format", "--junit"}
_SAVE_NOTHING = {"--dry-run", "--no-artifact"}


@dataclass(frozen=True)
class Inputs:
    models: list[str]
    # The options of `simplebench run` that all models share.
    options: list[str]
    name: str
    # Empty where no baselines are kept.
    branch: str
    promote: bool
    may_set_baseline: bool

    def baseline_name(self, model: str) -> str:
        """Name a folder that is readable, and that no other gate or model shares."""
        key = f"{self.name}\n{model}"
        words = "-".join(re.findall(r"[A-Za-z0-9]+", key))[-100:]
        return f"{words}_{sha256(key.encode()).hexdigest()[:8]}"


def work_folder() -> Path:
    return Path(os.environ["WORK_FOLDER"])


def baseline_branch() -> str:
    return _input("baseline-branch")


def is_promotion() -> bool:
    promote = _input("promote").lower()
    if promote not in ("", "true", "false"):
        raise SimplebenchError(f"The input 'promote' is true or false, not {promote!r}.")
    return promote == "true"


def read_inputs() -> Inputs:
    models = list(dict.fromkeys(_input("models").replace(",", " ").split()))
    if not models:
        raise SimplebenchError("The input 'models' is empty. Name one, such as ollama/qwen3:8b.")
    suites, options, branch = _words("suite"), _words("options"), baseline_branch()
    flags = {word.partition("=")[0] for word in options}
    for flag in sorted(flags & (_SET_BY_THE_ACTION | _SAVE_NOTHING)):
        raise SimplebenchError(f"The action cannot run with {flag}. Remove it from 'options'.")
    if branch and "--baseline" in flags:
        raise SimplebenchError("To use your own --baseline, set 'baseline-branch' to \"\".")
    may_set_baseline = bool(branch) and _runs_merged_code()
    if is_promotion() and not may_set_baseline:
        raise SimplebenchError(
            "'promote' needs a 'baseline-branch' and a run on the default branch. "
            "Merge the change first."
        )
    shared = [f"--sandbox={_input('sandbox')}", *(f"--suite={suite}" for suite in suites)]
    name = _input("name") or " ".join(suites)
    return Inputs(models, shared + options, name, branch, is_promotion(), may_set_baseline)


def _runs_merged_code() -> bool:
    """Events such as pull_request_target name the default branch, but may test other code."""
    event = os.environ["GITHUB_EVENT_NAME"]
    on_default_branch = os.environ["GITHUB_REF"] == f"refs/heads/{os.environ['DEFAULT_BRANCH']}"
    return event == "schedule" or (event in ("push", "workflow_dispatch") and on_default_branch)


def _input(name: str) -> str:
    return os.environ[f"INPUT_{name.upper().replace('-', '_')}"].strip()


def _words(name: str) -> list[str]:
    try:
        return shlex.split(_input(name))
    except ValueError as error:
        raise SimplebenchError(f"The input '{name}' cannot be read: {error}.") from None
