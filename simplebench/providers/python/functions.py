"""Finds the function behind a model's name: `python/FILE:FUNCTION`, or one that is in memory."""

import hashlib
import re
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from simplebench.errors import SimplebenchError, did_you_mean
from simplebench.providers.base import ModelSpec
from simplebench.user_code import run_file

_in_memory: dict[str, Callable[..., Any]] = {}


class Application(NamedTuple):
    function: Callable[..., Any]
    file: str
    # A hash of the file, so that a comparison shows when it has changed.
    version: str | None = None


def name_functions(models: Iterable[Any], prefix: str = "") -> list[Any]:
    """Replace each function with a model's name that stands for it in this process."""
    names: list[Any] = []
    for model in models:
        if callable(model):
            inner = getattr(model, "func", model)  # of a `functools.partial`
            own = prefix + re.sub(r"\W", "", getattr(inner, "__name__", type(inner).__name__))
            numbered = (f"{own}-{number}" if number > 1 else own for number in count(1))
            name = next(name for name in numbered if f"python/{name}" not in names)
            _in_memory[name], model = model, f"python/{name}"
        names.append(model)
    return names


def lives_in_memory(spec: ModelSpec) -> bool:
    return spec.provider == "python" and ":" not in spec.name


def find_application(spec: ModelSpec) -> Application:
    if function := _in_memory.get(spec.name):
        file = getattr(getattr(function, "__code__", None), "co_filename", spec.model)
        return Application(function, file)
    file, _, name = spec.name.rpartition(":")
    if not (file and name):
        raise SimplebenchError(
            f"{spec.model} does not name a function. Write python/FILE:FUNCTION, "
            "such as python/app.py:answer."
        )
    path = ((spec.folder or Path()) / Path(file).expanduser()).resolve()
    defined = vars(run_file(path, "application"))
    if not callable(defined.get(name)):
        hint = did_you_mean(name, filter(lambda key: callable(defined[key]), defined))
        advice = hint or f" Add 'def {name}(messages)' to it."
        raise SimplebenchError(f"{path} has no function '{name}'.{advice}")
    version = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    return Application(defined[name], str(path), version)
