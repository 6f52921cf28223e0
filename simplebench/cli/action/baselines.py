"""Keeps baselines on a branch. A cache would expire, and a worse night could then take over."""

import os
import shutil
import subprocess
from pathlib import Path

from simplebench.errors import IncompleteError

_PUSH_ATTEMPTS = 5
_GIT_CONFIG = (
    "credential.helper=",
    # Git reads the token from the environment, so it is in no file or command line.
    'credential.helper=!f() { echo username=x-access-token; echo "password=$INPUT_TOKEN"; }; f',
    "user.name=github-actions[bot]",
    "user.email=41898282+github-actions[bot]@users.noreply.github.com",
)


def fetch(branch: str, clone: Path) -> None:
    """Check the branch out. Only an answer that it does not exist gives an empty folder."""
    shutil.rmtree(clone, ignore_errors=True)
    clone.mkdir()
    _git(clone, "init")
    if _git(clone, "ls-remote", _remote(), f"refs/heads/{branch}"):
        _git(clone, "fetch", "--depth=1", _remote(), f"refs/heads/{branch}")
        _git(clone, "checkout", "--detach", "FETCH_HEAD")


def save(branch: str, clone: Path, new: Path, replace: bool) -> None:
    """Commit each folder in `new`. Another job may push at the same time, so it tries again."""
    for attempts_left in reversed(range(_PUSH_ATTEMPTS)):
        fetch(branch, clone)
        for folder in new.iterdir():
            if replace or not (clone / folder.name).exists():
                shutil.rmtree(clone / folder.name, ignore_errors=True)
                shutil.copytree(folder, clone / folder.name)
        _git(clone, "add", "--all", "--force")
        if not _git(clone, "status", "--porcelain"):
            return
        _git(clone, "commit", f"--message=Set baselines from run {os.environ['GITHUB_RUN_ID']}")
        try:
            _git(clone, "push", _remote(), f"HEAD:refs/heads/{branch}")
            return
        except IncompleteError as error:
            if not attempts_left:
                raise IncompleteError(
                    "The new baseline was not saved. Check that the job has the permission "
                    f"'contents: write'. {error}"
                ) from None


def _remote() -> str:
    return f"{os.environ['GITHUB_SERVER_URL']}/{os.environ['GITHUB_REPOSITORY']}"


def _git(folder: Path, *arguments: str) -> str:
    config = [word for setting in _GIT_CONFIG for word in ("-c", setting)]
    done = subprocess.run(
        ["git", *config, *arguments], cwd=folder, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise IncompleteError(f"git {arguments[0]} failed on the baseline branch: {done.stderr}")
    return done.stdout
