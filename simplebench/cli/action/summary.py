"""The job summary and the JUnit file, for all models together."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, fromstring, tostring

from simplebench.cli.action.gate import Outcome
from simplebench.report.export.junit import check_junit
from simplebench.report.export.markdown import comparison_markdown, escape, runs_markdown
from simplebench.report.formats import one_line

_LIMIT = 1_000_000  # bytes; GitHub drops a summary of over 1 MiB
_REASON_WIDTH = 1000
_COUNTS = ("tests", "failures", "errors", "skipped")
_REPLACE_THE_BASELINE = "Choose more or easier items, and run the workflow with 'promote' ticked."


def verdict(outcome: Outcome) -> str:
    if outcome.is_new_baseline:
        return "new baseline"
    return {0: "passed", 1: "failed"}.get(outcome.exit_status, "no verdict")


def reason(outcome: Outcome) -> str:
    """Say why the model did not pass, or else how it compares."""
    faults = (found for found in _junit_of([outcome]).iter() if found.tag in ("failure", "error"))
    sentences = (
        [fault.get("message", "") for fault in faults]
        or [text for one in outcome.comparisons for text in (one.sentence, *one.reasons)]
        or [outcome.note.message if outcome.note else "It passed its gates."]
    )
    sentences += [_REPLACE_THE_BASELINE] * outcome.has_weak_baseline
    return one_line(" ".join(dict.fromkeys(sentences)), _REASON_WIDTH)


def job_summary(outcomes: Sequence[Outcome]) -> str:
    rows = [f"| {escape(o.model)} | **{verdict(o)}** | {escape(reason(o))} |" for o in outcomes]
    text = "\n".join(["## simplebench\n\n| Model | Gate | Why |\n| :-- | :-- | :-- |", *rows, ""])
    details = {
        f"{comparison.new.name} against its baseline": comparison_markdown(comparison)
        for outcome in outcomes
        for comparison in outcome.comparisons
    }
    if runs := [run for outcome in outcomes for run in outcome.runs]:
        details["Scores, speed and cost"] = runs_markdown(runs)
    for title, markdown in details.items():
        # Each document starts with a heading, which the title replaces.
        block = f"\n### {escape(title)}\n" + markdown.partition("\n")[2]
        if len((text + block).encode()) > _LIMIT:
            return text + "\nThe rest is left out for length; the uploaded reports have it all.\n"
        text += block
    return text


def junit(outcomes: Sequence[Outcome]) -> str:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(_junit_of(outcomes)).decode()}\n'


def _junit_of(outcomes: Sequence[Outcome]) -> Element:
    root = Element("testsuites", name="simplebench")
    for outcome in outcomes:
        documents = outcome.junit, outcome.note and check_junit(outcome.model, outcome.note)
        root.extend([suite for text in documents if text for suite in fromstring(text)])
    for count in _COUNTS:
        root.set(count, str(sum(int(suite.attrib[count]) for suite in root)))
    return root
