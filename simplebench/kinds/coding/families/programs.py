"""Reads the programs in tasks/coding/, whose README gives the format, and seeds them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from simplebench.kinds.coding.families.project import (
    Arguments,
    Fault,
    Function,
    Project,
    Rule,
    Setting,
    substitute,
)
from simplebench.kinds.rng import Rng
from simplebench.resources import data_folder

_TRIES_FOR_ANOTHER_VALUE = 8
_MODULE_ENDINGS = ("", "_api", "_base", "_code", "_core", "_lib", "_logic", "_tools", "_utils")
_WORDS = re.findall(
    r"\w+", "a an by of the sea owl fog map kiln reed moss amber cedar otter pebble"
)


@dataclass
class _Definition:
    module: str
    lines: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    notes: dict[str, list[str]] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [re.split(r"\W", self.lines[0])[1], *self.notes["names"][0].split()]

    def add_line(self, line: str) -> None:
        code, *marks = line.split("  #: ")
        for mark in marks:
            sort, right, wrongs = re.split(" → |(?<=^boundary) |(?<=^logic) ", mark)
            if code.count(right) != 1:
                raise ValueError(f"{right!r} must stand exactly once in {code!r}")
            self.faults += [
                Fault(sort, len(self.lines), code.replace(right, wrong))
                for wrong in wrongs.split(" | ")
            ]
        self.lines.append(code)


@dataclass
class Program:
    about: str
    # The expression and the meaning of each constant.
    constants: dict[str, tuple[str, str]] = field(default_factory=dict)
    # The docstring of each module, by the names that it may take.
    modules: dict[str, str] = field(default_factory=dict)
    definitions: list[_Definition] = field(default_factory=list)


@cache
def programs() -> dict[str, Program]:
    paths = sorted((data_folder("tasks") / "coding").glob("*.py"), key=lambda path: path.name)
    return {path.stem: _parse(path.read_text(encoding="utf-8")) for path in paths}


def _parse(text: str) -> Program:
    about, *lines = text.splitlines()
    program = Program(about.strip('".'))
    module = ""
    for line in lines:
        if constant := re.fullmatch(r"([A-Z_]+) = (.+?)(?:  #: (.+))?", line):
            program.constants[constant[1]] = (constant[2], constant[3])
        elif line.startswith("#: module "):
            module, summary = line.removeprefix("#: module ").split(" :: ")
            program.modules[module] = summary
        elif line.startswith("#: "):
            key, _, note = line.removeprefix("#: ").partition(" ")
            program.definitions[-1].notes.setdefault(key, []).append(note)
        elif line.startswith("def "):
            program.definitions.append(_Definition(module, [line]))
        elif program.definitions:
            program.definitions[-1].add_line(line)
    return program


def seeded_project(rng: Rng, chosen: list[Program]) -> Project:
    """The right version of the programs, with drawn names, constants and cases."""
    settings: list[Setting] = []
    modules: dict[str, str] = {}
    functions: dict[str, Function] = {}
    for program in chosen:
        scope = _drawing_tools(rng)
        constants = {name: _value(code, scope) for name, (code, _) in program.constants.items()}
        settings += _settings(program, constants, scope)
        ending = rng.choice(_MODULE_ENDINGS)
        module_names = {names: rng.choice(names.split()) + ending for names in program.modules}
        modules |= {module_names[names]: summary for names, summary in program.modules.items()}
        functions |= {f.name: f for f in _functions(program, constants, module_names, rng)}
    return Project([program.about for program in chosen], modules, functions, settings)


def _settings(
    program: Program, constants: dict[str, int], scope: dict[str, Any]
) -> Iterator[Setting]:
    for name, (code, meaning) in program.constants.items():
        values = (_value(code, scope) for _ in range(_TRIES_FOR_ANOTHER_VALUE))
        other = next((value for value in values if value != constants[name]), None)
        if meaning and other is not None:
            yield Setting(name, meaning, other)


def _functions(
    program: Program, constants: dict[str, int], module_names: dict[str, str], rng: Rng
) -> Iterator[Function]:
    scope = _drawing_tools(rng) | constants
    values = {name: str(value) for name, value in constants.items()}
    drawn = [rng.sample(definition.names, 2) for definition in program.definitions]
    names = {d.names[0]: name for d, (name, _) in zip(program.definitions, drawn, strict=True)}
    for definition, (name, spare_name) in zip(program.definitions, drawn, strict=True):
        rules = [note.split(" :: ") for note in definition.notes.get("rejects", [])]
        first, more = (_cases(definition.notes["cases"], scope) for _ in range(2))
        yield Function(
            name=name,
            spare_name=spare_name,
            module=module_names[definition.module],
            template=substitute("\n".join(definition.lines).rstrip(), names),
            constants=constants,
            first_cases=first,
            more_cases=[case for case in more if case not in first],
            faults=[Fault(f.sort, f.line, substitute(f.text, names)) for f in definition.faults],
            rules=[Rule(substitute(text, values), _cases([code], scope)) for text, code in rules],
            is_command="command" in definition.notes,
        )


def _cases(notes: list[str], scope: dict[str, Any]) -> list[Arguments]:
    cases = [case for note in notes for case in _value(f"[{note}]", scope)]
    return list({repr(case): case for case in cases}.values())


def _drawing_tools(rng: Rng) -> dict[str, Any]:
    return {
        "n": rng.between,
        "pick": lambda *options: rng.choice(options),
        "mixed": rng.shuffled,
        "ints": lambda count, low, high: [rng.between(low, high) for _ in range(count)],
        "letters": lambda count, pool="abcdefgh": "".join(rng.choice(pool) for _ in range(count)),
        "words": lambda count: rng.sample(_WORDS, count),
    }


_expression = cache(lambda code: compile(code, "<program>", "eval"))


def _value(code: str, scope: dict[str, Any]) -> Any:
    return eval(_expression(code), scope)
