"""Runs one step. `fetch` and `save` get the repository's token, and `gate` does not."""

import os
import sys

from simplebench.analysis.compare.gate import Check
from simplebench.api.reporting import REPORT_NAME, render_report, write_text
from simplebench.cli.action import baselines, summary
from simplebench.cli.action.gate import gate_model
from simplebench.cli.action.inputs import baseline_branch, is_promotion, read_inputs, work_folder
from simplebench.errors import SimplebenchError
from simplebench.report.export.junit import check_junit
from simplebench.report.export.markdown import escape
from simplebench.report.formats import one_line


def fetch() -> int:
    if branch := baseline_branch():
        baselines.fetch(branch, work_folder() / "baselines")
    return 0


def gate() -> int:
    inputs, work = read_inputs(), work_folder()
    outcomes = []
    for model in inputs.models:
        outcomes.append(outcome := gate_model(model, inputs, work))
        line = f"{model}: {summary.verdict(outcome)}. {summary.reason(outcome)}"
        _log(line, is_error=outcome.exit_status != 0)
    write_text(work / "results" / "junit.xml", summary.junit(outcomes))
    _add_to_summary(summary.job_summary(outcomes))
    if runs := [run for outcome in outcomes for run in outcome.runs]:
        write_text(work / "results" / REPORT_NAME, render_report(runs, "html"))
    return max(outcome.exit_status for outcome in outcomes)


def save() -> int:
    if (new := work_folder() / "new").exists():
        baselines.save(baseline_branch(), work_folder() / "baselines", new, is_promotion())
    return 0


def main(step: str) -> int:
    try:
        return {"fetch": fetch, "gate": gate, "save": save}[step]()
    except SimplebenchError as error:
        _log(str(error), is_error=True)
        _add_to_summary(f"## simplebench: error\n\n{escape(str(error))}\n")
        if not (file := work_folder() / "results" / "junit.xml").exists():
            check = Check(name=step, status="incomplete", message=str(error))
            write_text(file, check_junit("simplebench", check))
        return error.exit_status


def _log(text: str, is_error: bool) -> None:
    line = one_line(text)
    print(f"::error::{line.replace('%', '%25')}" if is_error else f"Gate of {line}", flush=True)


def _add_to_summary(markdown: str) -> None:
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as file:
        file.write(markdown)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
