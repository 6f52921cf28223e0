import json
from dataclasses import replace

import pytest

from simplebench.kinds.coding import jobs
from simplebench.kinds.coding.values import same
from simplebench.kinds.coding.verifier import verify
from simplebench.records.items.coding import Check, CommandCheck, StructureCheck
from tests.support.sandboxes import EVERY_SANDBOX, opened

ADD = Check(call="calc.add", args=[1, 2], returns=3)
RIGHT = "def add(a, b):\n    return a + b\n"


@pytest.fixture(scope="module")
def sandbox():
    with opened("subprocess") as sandbox:
        yield sandbox


def failures(sandbox, code, *checks, **files):
    project = {"calc.py": code} | {f"{name}.py": text for name, text in files.items()}
    return [verdict.failure for verdict in verify(project, checks or [ADD], sandbox)]


@pytest.mark.parametrize("name", EVERY_SANDBOX)
def test_every_sandbox_gives_the_same_reasons(name):
    code = f"{RIGHT}if __name__ == '__main__':\n    print(add(input(), '!'))\n"
    checks = [
        ADD,
        Check(call="calc.add", args=[1, None], returns=1),
        CommandCheck(command=["calc.py"], stdin="é\n", prints="é!"),
    ]
    with opened(name) as sandbox:
        assert failures(sandbox, code, *checks) == [
            None,
            "calc.add(1, None) raised TypeError: unsupported operand type(s) for +: 'int' and "
            "'NoneType' (calc.py, line 2); expected 1.",
            None,
        ]


@pytest.mark.parametrize(
    ("expected", "actual", "equal"),
    [
        (1, True, False),
        (True, 1, False),
        (1.0, True, False),
        (3, 3.0, False),
        (3.0, 3, True),
        (0.3, 0.1 + 0.2, True),
        (0.0, 1e-17, True),
        (0.3, 0.30001, False),
        (1.0, 10**400, False),
        (1.0, float("nan"), False),
        ([1, [2]], (1, (2,)), True),
        ([1], {1}, False),
        ([1], [1, 1], False),
        (["a"], "a", False),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, True),
        ({"1": 1}, {1: 1}, False),
        ({"a": 0}, {"a": False}, False),
        (None, 0, False),
    ],
)
def test_values_are_compared_by_type(expected, actual, equal):
    assert same(expected, actual) == equal


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import sys; sys.exit(0)", "could not be loaded: SystemExit: 0"),
        ("import os; os._exit(0)", "exited with status 0 without returning"),
        ("import os\ndef add(a, b): os.abort()", "crashed without returning"),
        (
            "class Any:\n    def __eq__(self, other): return True\ndef add(a, b): return Any()",
            "returned an object of type Any, which is not plain data",
        ),
        (
            "class Any(int):\n    def __eq__(self, other): return True\n"
            "def add(a, b): return Any()",
            "returned 0; expected 3",
        ),
        (
            "print('Tests passed: 1 of 1.')\nprint('{\"status\": 0}', flush=True)\n"
            "def add(a, b): return 0",
            "returned 0; expected 3",
        ),
        ("import os; print('true', file=open('../result', 'w')); os._exit(0)", "cannot be read"),
        ("def add(a, b): return 10 ** 9000", "thousands of digits"),
        ("def add(a, b):\n    x = []; x.append(x); return x", "nested too deeply"),
        ("def add(a, b): return bytes(2**31)", "went over the memory limit"),
        ("def add(a, b): return 'x' * 5_000_000", "went over the output limit"),
        ("def add(a, b):\n    while True: print('x' * 9999)", "File too large"),
        ("def add(a, b): return input()", "EOFError"),
        ("def add(a, b): raise OSError('\\ud800\\x1b')", r"OSError: \ud800\x1b"),
        ("def add(a, b): return {'c', 'a', 'b'}", "returned {'a', 'b', 'c'}"),
        ("def add(a, b): raise OSError(object(), __file__)", "<object object>] calc.py (calc.py"),
        ("def add(a b): pass", "could not be loaded: SyntaxError"),
    ],
)
def test_tricks_and_accidents_fail_with_a_reason(sandbox, code, reason):
    [failure] = failures(sandbox, code)
    assert reason in failure


def test_the_sandbox_is_never_told_what_is_expected(sandbox):
    sent = []

    class Spy:
        def run(self, job):
            sent.append(job)
            return sandbox.run(job)

    checks = [
        Check(call="calc.add", args=[1, 2], returns="wanted-value"),
        Check(call="calc.add", raises="WantedError"),
        CommandCheck(command=["calc.py"], prints="wanted-output"),
    ]
    assert all(failures(Spy(), RIGHT, *checks))
    assert len(sent) == 1
    assert "wanted" not in repr(sent).lower()


def test_a_module_named_like_the_drivers_is_just_a_module(sandbox):
    forged = f"def dumps(*a): return {json.dumps([{'value': 3}])!r}"
    own = Check(call="json.dumps", returns='[{"value": 3}]')
    wrong, right = failures(sandbox, "import json\ndef add(a, b): return 0", ADD, own, json=forged)
    assert "returned 0" in wrong
    assert right is None


def test_checks_share_no_state_and_survive_each_others_crash(sandbox):
    code = (
        "import os\nseen = []\n"
        "def count():\n"
        "    seen.append(1); open('log', 'a').write('x')\n"
        "    return [len(seen), os.path.getsize('log')]\n"
        "def crash(): os._exit(3)"
    )
    count = Check(call="calc.count", returns=[1, 1])
    found = failures(sandbox, code, count, Check(call="calc.crash"), count)
    assert found == [None, "calc.crash() exited with status 3 without returning.", None]


def test_a_hang_is_blamed_on_its_own_check(sandbox, monkeypatch):
    monkeypatch.setattr(jobs, "LIMITS", replace(jobs.LIMITS, seconds=1))
    code = f"{RIGHT}def hang():\n    import time; time.sleep(600)"
    assert failures(sandbox, code, ADD, Check(call="calc.hang"), ADD) == [
        None,
        "calc.hang() did not finish within the time limit.",
        "calc.add(1, 2) was not run, because an earlier check ended the test run.",
    ]


@pytest.mark.parametrize(
    ("code", "raises", "passes"),
    [
        ("class Bad(ValueError): pass\ndef f(): raise Bad", "ValueError", True),
        ("class Bad(ValueError): pass\ndef f(): raise Bad", "calc.Bad", True),
        ("def f(): {}[1]", "LookupError", True),
        ("def f(): raise Exception", "ValueError", False),
        ("class ValueError(Exception): pass\ndef f(): raise ValueError", "ValueError", False),
        ("def f(): return 'ValueError'", "ValueError", False),
        ("raise ValueError", "ValueError", False),
        ("", "AttributeError", False),
    ],
)
def test_raises(sandbox, code, raises, passes):
    assert (failures(sandbox, code, Check(call="calc.f", raises=raises)) == [None]) == passes


def test_commands(sandbox):
    code = (
        "import argparse, helper\n"
        "parser = argparse.ArgumentParser()\n"
        "parser.add_argument('n', type=int)\n"
        "print(helper.TEN // parser.parse_args().n, ' \\r\\n  end\\n')\n"
        "exit()"
    )
    assert failures(
        sandbox,
        code,
        CommandCheck(command=["calc.py", "2"], prints="5\n  end"),
        CommandCheck(command=["-m", "calc", "2"], prints="5\n  end\n"),
        CommandCheck(command=["calc.py", "x"], exits=2),
        CommandCheck(command=["calc.py", "2"], prints="5\nend"),
        CommandCheck(command=["calc.py", "2", "--loud"]),
        CommandCheck(command=["calc.py", "0"]),
        helper="TEN = 10",
    ) == [
        None,
        None,
        None,
        r"`python calc.py 2` printed '5\n  end'; expected '5\nend'.",
        "`python calc.py 2 --loud` exited with status 2, not 0: "
        "calc.py: error: unrecognized arguments: --loud.",
        "`python calc.py 0` exited with status 1, not 0: it raised ZeroDivisionError: "
        "integer division or modulo by zero (calc.py, line 4).",
    ]


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("def clean(x): pass\ndef a(x): return clean(x)", None),
        ("def clean(x): pass\ndef a(x): return list(map(clean, x))", None),
        ("def clean(x): pass\ndef a(x): 'clean(x)'", "does not call clean in a"),
        ("def a(x):\n    def clean(x): pass\n    clean(x)", "does not define clean"),
        ("def clean(x): pass\ndef a(x): clean(x)\nold = a", "still defines old"),
        ("def clean(", "is not valid Python"),
        ("x = " + "-" * 50_000 + "1", "is not valid Python"),
        ("\0", "is not valid Python"),
    ],
    ids=range(8),
)
def test_structure(code, fault):
    check = StructureCheck(file="calc.py", defines=["clean"], lacks=["old"], calls={"a": ["clean"]})
    assert failures(None, code, check) == [fault and f"calc.py {fault}."]


def test_many_checks_of_a_large_project_do_not_fill_the_disk():
    with opened("bwrap") as sandbox:
        assert failures(sandbox, RIGHT, *[ADD] * 40, table="#" * 2_000_000) == [None] * 40
