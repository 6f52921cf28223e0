"""JUnit XML: each check of a gate is a test case."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from simplebench.analysis.compare.comparison import Comparison
from simplebench.analysis.compare.gate import Check
from simplebench.analysis.events import SavedRun
from simplebench.report.comparisons import describe_change, drift_lead, notes, reply_grid
from simplebench.report.drift import drift_notes
from simplebench.report.formats import one_line
from simplebench.report.notes import leading_notes

_FLIPS_SHOWN = 200
_ELEMENTS = {
    "failed": "failure",
    "incomplete": "error",
    "not judged": "skipped",
    "passed": "system-out",
}


class _Suite(NamedTuple):
    name: str
    # Each check, with the name of the element that holds its outcome.
    cases: list[tuple[Check, str]]
    details: list[str]


def comparison_junit(*comparisons: Comparison) -> str:
    """Write one test suite for each comparison. A check that could not be made is an error."""
    # Named by the model alone, so that a CI server can follow a case from night to night.
    return _document([_Suite(one.new.model, _cases(one), _details(one)) for one in comparisons])


def runs_junit(runs: Sequence[SavedRun]) -> str:
    """Write one test suite for each run: whether it ended, and each of its gates."""
    return _document([_run_suite(saved) for saved in runs])


def check_junit(name: str, check: Check) -> str:
    """Write a lone check, for a command that has no run to report."""
    return _document([_Suite(name, [(check, _ELEMENTS[check.status])], [])])


def _run_suite(saved: SavedRun) -> _Suite:
    run, verdict = saved.info, saved.verdict
    remarks = list(leading_notes(run, saved.summary))
    ended = Check(name="run", status="passed", message="The run ended.")
    if saved.exit_status == 3 and run.status != "complete" and not saved.measured_its_errors:
        ended = Check(name="run", status="incomplete", message=remarks[0])
    cases = [(check, _ELEMENTS[check.status]) for check in (ended, *verdict.passed)]
    cases += [
        (
            check,
            "error"
            if check.status == "not judged" and verdict.exit_status
            else _ELEMENTS[check.status],
        )
        for check in verdict.checks
    ]
    if verdict.comparison:
        cases += _cases(verdict.comparison)
        remarks += _details(verdict.comparison)
    step = f" {run.sequence.step}" if run.sequence else ""
    return _Suite(run.label + step, cases, [*remarks, *run.warnings])


def _document(suites: Sequence[_Suite]) -> str:
    root = Element("testsuites", {"name": "simplebench", **_counts(suites)})
    for own in suites:
        name = one_line(own.name)
        suite = SubElement(root, "testsuite", {"name": name, **_counts([own])})
        for check, element in own.cases:
            case = SubElement(suite, "testcase", classname=f"simplebench.{name}", name=check.name)
            outcome = SubElement(case, element)
            outcome.text = one_line(check.message)
            if check.status != "passed":
                outcome.set("message", outcome.text)
        SubElement(suite, "system-out").text = "\n".join(map(one_line, own.details))
    indent(root)
    # In ASCII with character references, so that no console's encoding can spoil it.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root).decode()}\n'


def _cases(comparison: Comparison) -> list[tuple[Check, str]]:
    return [(check, _element(check, comparison)) for check in comparison.checks]


def _element(check: Check, comparison: Comparison) -> str:
    """Write a check. One that was not judged is skipped, unless it causes exit status 3."""
    gives_status_3 = comparison.gate_status == "not judged" and comparison.exit_status == 3
    if gives_status_3 and check.message in comparison.reasons:
        return "error"
    return _ELEMENTS[check.status]


def _counts(suites: Sequence[_Suite]) -> dict[str, str]:
    elements = Counter(element for suite in suites for _, element in suite.cases)
    return {
        "tests": str(elements.total()),
        "failures": str(elements["failure"]),
        "errors": str(elements["error"]),
        "skipped": str(elements["skipped"]),
    }


def _details(comparison: Comparison) -> list[str]:
    flips = [
        f"{flip.suite}/{flip.id}: {flip.base_score:.0%} -> {flip.new_score:.0%}. {flip.reason}"
        for flip in comparison.flips[:_FLIPS_SHOWN]
    ]
    changes = map(describe_change, comparison.changes)
    figures = (f"{name}: {' '.join(cells)}" for name, *cells in reply_grid(comparison).rows)
    drift = [*drift_lead(comparison), *figures, *drift_notes(comparison.drift)]
    return [comparison.sentence, *notes(comparison), *drift, *changes, *flips]
