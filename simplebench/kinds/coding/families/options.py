"""The options that a generated command line may have or be asked for."""

from dataclasses import dataclass
from typing import Literal

from simplebench.kinds.coding.families.project import substitute


@dataclass(frozen=True)
class Option:
    name: str
    effect: str
    # It changes `rows` or `lines`. `N` or `TEXT` stands for what the option was given.
    statement: str
    takes: str = ""
    # What N is, so that checks can give one that makes a difference.
    number: Literal["rows kept", "rows dropped", "low result", "high result"] | None = None

    @property
    def usage(self) -> str:
        return f"--{self.name} {self.takes}".strip()

    def declaration(self, parser: str) -> str:
        how = {"": 'action="store_true"', "N": "type=int", "TEXT": "type=str"}[self.takes]
        return f'{parser}.add_argument("--{self.name}", {how})'

    def code(self) -> list[str]:
        given = f"args.{self.name}"
        statement = substitute(self.statement, {self.takes: given})
        return [f"if {given}{' is not None' if self.takes else ''}:", f"    {statement}"]


# An item picks one of each option's names.
OPTIONS = (
    Option("reverse backwards flip", "reverses the order of the rows", "rows = rows[::-1]"),
    Option("limit first head", "keeps only the first N rows", "rows = rows[:N]", "N", "rows kept"),
    Option(
        "skip offset drop", "leaves out the first N rows", "rows = rows[N:]", "N", "rows dropped"
    ),
    Option(
        "minimum floor least",
        "keeps only the rows whose result is N or more",
        "rows = [row for row in rows if row[1] >= N]",
        "N",
        "low result",
    ),
    Option(
        "total sum",
        "adds a last line `total: T`, where T is the sum of the results shown",
        'lines = [*lines, f"total: {sum(row[1] for row in rows)}"]',
    ),
    Option(
        "title heading caption",
        "adds TEXT as a first line",
        "lines = [TEXT, *lines]",
        "TEXT",
    ),
    Option(
        "below under",
        "keeps only the rows whose result is less than N",
        "rows = [row for row in rows if row[1] < N]",
        "N",
        "high result",
    ),
    Option(
        "tail last",
        "keeps only the last N rows",
        "rows = rows[max(0, len(rows) - N) :]",
        "N",
        "rows kept",
    ),
    Option(
        "unique distinct",
        "leaves out each row whose result equals that of an earlier row",
        "rows = [row for i, row in enumerate(rows) if all(row[1] != r[1] for r in rows[:i])]",
    ),
    Option(
        "sort rank",
        "sorts the rows by result, largest first; rows with equal results keep their order",
        "rows = sorted(rows, key=lambda row: -row[1])",
    ),
    Option(
        "running cumulative",
        "replaces each row's result with the sum of the results up to and including that row",
        "rows = [(row[0], sum(r[1] for r in rows[: i + 1])) for i, row in enumerate(rows)]",
    ),
    Option(
        "numbered enumerate",
        "puts `1. `, `2. ` and so on before the lines of output",
        'lines = [f"{i}. {line}" for i, line in enumerate(lines, 1)]',
    ),
)
SIMPLE_OPTIONS = OPTIONS[:6]
