"""Plays a GitHub workflow on this machine: its shell steps for real, its actions as file copies."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

_EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}")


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
        self.env = self.workflow["env"] | env
        self.root, self.cache, self.repository = root, root / "cache", root / "owner" / "repo"
        self.number = 0
        subprocess.run(["git", "init", "--quiet", "--bare", self.repository], check=True)
        (root / "bin").mkdir()
        for name in ("pip", "docker"):
            (root / "bin" / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
            (root / "bin" / name).chmod(0o755)

    def git(self, *arguments):
        command = ["git", "-C", self.repository, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def night(self, **inputs):
        self.number += 1
        context = {f"inputs.{name}": str(value).lower() for name, value in inputs.items()}
        context |= {f"env.{name}": value for name, value in self.env.items()}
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
        for step in job["steps"]:
            if not _holds(step.get("if"), night):
                continue
            if "run" in step:
                self._shell(step, night, workspace, temp)
            else:
                self._action(step, night, workspace)

    def _action(self, step, night, workspace):
        action = step["uses"].partition("@")[0]
        night.actions.append(action)
        path = workspace / _filled(step.get("with", {}).get("path", ""), night)
        source, target = {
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
        for line in output.read_text().splitlines():
            name, _, value = line.partition("=")
            night.context[f"steps.{step['id']}.outputs.{name}"] = value


def _filled(text, night):
    return _EXPRESSION.sub(lambda found: night.context.get(found[1], ""), text)


def _holds(condition, night):
    if condition in ("always()", "${{ !cancelled() }}"):
        return True
    if night.failed or condition is None:
        return not night.failed
    name, operator, value = re.fullmatch(r"(\S+) ([=!]=) '(.*)'", condition).groups()
    return (night.context.get(name, "") == value) == (operator == "==")
