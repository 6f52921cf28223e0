"""The programs that the coding families draw from."""

import re
import sys
from collections import Counter
from functools import cache

import pytest

from simplebench.kinds.coding.families.programs import programs, seeded_project
from simplebench.kinds.coding.families.repair import Repair
from simplebench.kinds.coding.families.task import all_checks, broken_checks
from simplebench.kinds.rng import Rng
from tests.kinds.coding.in_process import first_failure
from tests.kinds.coding.prompt_solvers import condition_code, with_guards
from tests.kinds.coding.reference_programs import REFERENCES

SEEDS = range(8)
each_program = pytest.mark.parametrize("program", programs())


@cache
def projects(program):
    return [seeded_project(Rng(seed), [programs()[program]]) for seed in SEEDS]


@each_program
def test_expected_values_agree_with_a_reference_written_apart(program):
    for project in projects(program):
        pairs = zip(programs()[program].definitions, project.functions.values(), strict=True)
        for definition, function in pairs:
            twin = getattr(REFERENCES[program](**function.constants), definition.names[0])
            for check in (project.check(function.name, case) for case in function.cases):
                assert not check.raises
                assert repr(twin(*check.args)) == repr(check.returns), check


@each_program
def test_every_fault_is_caught_with_every_seed_and_can_be_planted(program):
    plantable = {}
    for project in projects(program):
        for place, (name, function) in enumerate(project.functions.items()):
            goal = project.only([name])
            for number, fault in enumerate(function.faults):
                repair = Repair(name, fault, name)
                assert broken_checks(goal, repair.undo(goal), name), fault
                plantable[place, number] = plantable.get((place, number)) or repair.shows(goal)
    assert len(plantable) >= 30
    assert all(plantable.values())


@each_program
def test_no_rule_refuses_a_valid_call_and_each_refuses_its_own_cases(program):
    for project in projects(program):
        rules = [(f, rule) for f in project.functions.values() for rule in f.rules]
        guards = [(f.name, f.file, r.raises, condition_code(r.condition)) for f, r in rules]
        assert (
            first_failure(
                with_guards(project.files(), guards), all_checks(project, project.functions)
            )
            is None
        )
        for function, rule in rules:
            assert len(rule.cases) > 1
            for case in rule.cases:
                arguments = dict(zip(function.parameters, case, strict=True))
                assert eval(condition_code(rule.condition), arguments), (rule.condition, case)


@each_program
def test_the_valid_side_of_each_limit_is_checked(program):
    missing = set()
    for project in projects(program):
        for definition, f in zip(
            programs()[program].definitions, project.functions.values(), strict=True
        ):
            for rule in f.rules:
                words = rule.condition.replace("zero or negative", "below 1")
                words = words.replace("negative", "below 0")
                if limits := re.fullmatch(r"`(\w+)` is below (\d+)(?: or above (\d+))?", words):
                    name, *edges = filter(None, limits.groups())
                    given = {str(case[[*f.parameters].index(name)]) for case in f.first_cases}
                    missing |= {(definition.names[0], name, e) for e in edges if e not in given}
    assert sorted(missing) == []


def test_names_clash_neither_with_each_other_nor_with_python():
    names = Counter(["cli", "arguments", "common"])
    for program in programs().values():
        names.update(name for choices in program.modules for name in choices.split())
        names.update(name for definition in program.definitions for name in definition.names)
        names.update(list(program.constants))
    assert [name for name, times in names.items() if times > 1] == []
    assert names.keys().isdisjoint(sys.stdlib_module_names)


@each_program
def test_docstrings_state_the_constants_that_their_functions_use(program):
    for definition in programs()[program].definitions:
        _, docstring, body = "\n".join(definition.lines).split('"""')
        assert set(re.findall(r"\b[A-Z]+_[A-Z_]+\b", body)) <= set(re.findall(r"\w+", docstring))
