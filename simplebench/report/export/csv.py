"""Results as CSV: a row for each trial of an item, like the results DataFrame without its texts."""

import csv
import io
import re
from collections.abc import Sequence
from datetime import datetime

from simplebench.analysis.stored import AnyRun, opened
from simplebench.analysis.tables.rows import result_columns, result_rows
from simplebench.report.formats import plain

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|\t")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def results_csv(runs: Sequence[AnyRun]) -> str:
    columns = [name for name in result_columns(runs) if name not in ("prompt", "reply")]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    for run in map(opened, runs):
        writer.writerows([_cell(row.get(name)) for name in columns] for row in result_rows(run))
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if not isinstance(value, str):
        return value
    text = plain(value)
    # A spreadsheet would run a formula; after an apostrophe it is text.
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
