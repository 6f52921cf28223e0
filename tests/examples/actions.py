"""Plays a GitHub workflow here: shell steps and our own action for real, others as file copies."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.support.needs import ROOT

OUR_ACTION = "OWNER/simplebench@COMMIT"
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
TOKEN = "dummy-repository-token"
_EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}")
_AFTER_INSTALL = re.compile(r"\$\{\{ (?:always|!cancelled)\(\) && (\S+) == 'success' \}\}")
# Stands for `python -P -m venv FOLDER`: the new environment is the one that runs the tests.
_PYTHON = f"""#!/bin/sh
mkdir -p "$4/bin"
cp "$(dirname "$0")/pip" "$4/bin"
printf '#!/bin/sh\\nexec "%s" "$@"\\n' "{sys.executable}" > "$4/bin/python"
chmod +x "$4/bin/python"
"""


@dataclass
class Night:
    artifact: Path
    context: dict
    failed: dict = field(default_factory=dict)  # the exit status of each step that failed
    summary: str = ""
    log: str = ""
    actions: list = field(default_factory=list)


class Actions:
    """A repository with its cache. `pip` and `docker` only say how they were called."""

    def __init__(self, workflow, root, **env):
        self.workflow = yaml.safe_load(workflow.read_text())
        self.env = self.workflow.get("env", {}) | env
        self.event, self.secrets, self.checkout = "schedule", {}, None
        self.root, self.cache, self.repository = root, root / "cache", root / "owner" / "repo"
        self.number = 0
        subprocess.run(["git", "init", "--quiet", "--bare", self.repository], check=True)
        (root / "bin").mkdir()
        for name in ("pip", "docker"):
            (root / "bin" / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
            (root / "bin" / name).chmod(0o755)
        (root / "bin" / "setup-python").write_text(_PYTHON)
        (root / "bin" / "setup-python").chmod(0o755)

    def git(self, *arguments):
        command = ["git", "-C", self.repository, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def night(self, **inputs):
        self.number += 1
        context = {f"inputs.{name}": str(value).lower() for name, value in inputs.items()}
        context |= {f"env.{name}": value for name, value in self.env.items()}
        context |= {f"secrets.{name}": value for name, value in self.secrets.items()}
        context |= {
            "github.token": TOKEN,
            "github.event.repository.default_branch": "main",
            "steps.python.outputs.python-path": str(self.root / "bin" / "setup-python"),
        }
        night = Night(self.root / f"artifact-{self.number}", context)
        for name, job in self.workflow["jobs"].items():
            if _holds(job.get("if"), night):
                self._job(job, night)
            for output, value in job.get("outputs", {}).items():
                context[f"needs.{name}.outputs.{output}"] = _filled(value, night)
        return night

    def _job(self, job, night):
        workspace, temp = (Path(tempfile.mkdtemp(dir=self.root)) for _ in range(2))
        night.context["runner.temp"] = str(temp)
        self._steps(job["steps"], night, workspace, temp)

    def _steps(self, steps, night, workspace, temp):
        for step in steps:
            if not _holds(step.get("if"), night):
                continue
            if "run" in step:
                self._shell(step, night, workspace, temp)
            elif step["uses"] == OUR_ACTION:
                self._composite(step, night, workspace, temp)
            else:
                self._action(step, night, workspace)

    def _composite(self, caller, night, workspace, temp):
        inputs = {name: one.get("default", "") for name, one in ACTION["inputs"].items()}
        assert caller["with"].keys() <= inputs.keys()
        inputs |= caller["with"]
        night.context |= {f"inputs.{name}": _filled(text, night) for name, text in inputs.items()}
        steps = [
            step | {"env": caller.get("env", {}) | step.get("env", {})}
            for step in ACTION["runs"]["steps"]
        ]
        self._steps(steps, night, workspace, temp)

    def _action(self, step, night, workspace):
        action = step["uses"].partition("@")[0]
        night.actions.append(action)
        path = workspace / _filled(step.get("with", {}).get("path", ""), night)
        source, target = {
            "actions/checkout": (self.checkout, path),
            "actions/cache/restore": (self.cache, path),
            "actions/cache/save": (path, self.cache),
            "actions/upload-artifact": (path, night.artifact),
            "actions/download-artifact": (night.artifact, path),
        }.get(action, (None, None))
        if source and source.exists():
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(source, target)

    def _shell(self, step, night, workspace, temp):
        output, summary = temp / "output", temp / "summary"
        output.write_text("")
        summary.write_text("")
        path = [self.root / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        env = os.environ | self.env
        env |= {name: _filled(value, night) for name, value in step.get("env", {}).items()}
        env |= {
            "PATH": os.pathsep.join(map(str, path)),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GITHUB_SERVER_URL": self.root.as_uri(),
            "GITHUB_REPOSITORY": "owner/repo",
            "GITHUB_RUN_NUMBER": str(self.number),
            "GITHUB_RUN_ID": str(self.number),
            "GITHUB_EVENT_NAME": self.event,
            "GITHUB_REF": "refs/heads/main",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_OUTPUT": str(output),
            "GITHUB_STEP_SUMMARY": str(summary),
            "RUNNER_TEMP": str(temp),
        }
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=workspace, env=env, capture_output=True, text=True)
        night.log += done.stdout + done.stderr
        night.summary += summary.read_text()
        if done.returncode:
            night.failed[step["name"]] = done.returncode
        night.context[f"steps.{step.get('id')}.outcome"] = (
            "failure" if done.returncode else "success"
        )
        for line in output.read_text().splitlines():
            name, _, value = line.partition("=")
            night.context[f"steps.{step['id']}.outputs.{name}"] = value


def _filled(text, night):
    return _EXPRESSION.sub(lambda found: night.context.get(found[1], ""), text)


def _holds(condition, night):
    if condition in ("always()", "${{ !cancelled() }}"):
        return True
    if found := _AFTER_INSTALL.fullmatch(condition or ""):
        return night.context.get(found[1]) == "success"
    if night.failed or condition is None:
        return not night.failed
    name, operator, value = re.fullmatch(r"(\S+) ([=!]=) '(.*)'", condition).groups()
    return (night.context.get(name, "") == value) == (operator == "==")
