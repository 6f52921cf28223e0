"""Runs the checks of generated items without a sandbox, which is quick enough for many seeds."""

import builtins
import contextlib
import io
import json
from functools import lru_cache
from types import ModuleType
from unittest.mock import patch

from simplebench.kinds.coding.structure import structure_fault
from simplebench.records.items.coding import CommandCheck, StructureCheck

_compiled = lru_cache(maxsize=256)(lambda source: compile(source, "<test>", "exec"))


class Loaded:
    def __init__(self, files):
        self.files = files
        self.modules = {}
        self.builtins = vars(builtins) | {"__import__": self.load}

    def load(self, name, *rest):
        if f"{name}.py" not in self.files:
            return builtins.__import__(name, *rest)
        if name not in self.modules:
            self.modules[name] = ModuleType(name)
            self.modules[name].__builtins__ = self.builtins
            exec(_compiled(self.files[f"{name}.py"]), vars(self.modules[name]))
        return self.modules[name]

    def passes(self, check):
        if isinstance(check, StructureCheck):
            return structure_fault(check, self.files) is None
        if isinstance(check, CommandCheck):
            return self._command_passes(check)
        module, name = check.call.split(".")
        try:
            result = getattr(self.load(module), name)(*json.loads(json.dumps(check.args)))
        except Exception as error:
            return type(error).__name__ == check.raises
        return not check.raises and repr(result) == repr(check.returns)

    def _command_passes(self, check):
        output, status = io.StringIO(), 0
        with (
            patch("sys.argv", check.command),
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            try:
                self.load("cli").main()
            except SystemExit as ending:
                status = ending.code
            except Exception:
                status = 1
        return status == check.exits and check.prints in (None, output.getvalue())


def first_failure(files, checks):
    project = Loaded(files)
    return next((check for check in checks if not project.passes(check)), None)
