"""A sequence's curve in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from simplebench.analysis.curves.collect import Curve
from simplebench.report.formats import one_line
from simplebench.report.sequences import account_of, cautions, server_notes
from simplebench.report.sequences.parts import Account

_LONGEST_BAR, _SHORTEST_BAR = 30, 6
_EIGHTHS = " ▏▎▍▌▋▊▉"


def render_curves(curves: Sequence[Curve]) -> RenderableType:
    return Group(*[part for curve in curves for part in _parts(curve)][1:])


def _parts(curve: Curve) -> Iterator[RenderableType]:
    accounts = [account_of(line) for line in curve.lines]
    # One scale for all models, so that their bars compare.
    longest = max((bar or 0 for account in accounts for _, bar in account.rows), default=0)
    for line, account in zip(curve.lines, accounts, strict=True):
        yield ""
        yield Text.assemble((one_line(line.name), "bold"), (f"  {one_line(curve.sequence)}", "dim"))
        yield from (Text(one_line(note), "yellow") for note in cautions(line))
        lead = ("", Text(one_line(account.lead), "bold"))
        yield from lead if account.lead_first else ()
        if account.rows:
            yield from ("", _Bars(account, longest))
        yield from ("",) if account.lead_first else lead
        yield from (Text(one_line(finding)) for finding in account.findings)
        yield from (Text(one_line(note), "dim") for note in server_notes(line))
    yield from (Text(method, "dim") for method in dict.fromkeys(a.method for a in accounts))


class _Bars:
    """A table with a bar for each row, as long as the terminal leaves room for."""

    def __init__(self, account: Account, longest: float) -> None:
        self._account = account
        self._longest = longest

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        account = self._account
        rows = [list(map(one_line, cells)) for cells, _ in account.rows]
        used = sum(max(map(len, column)) + 2 for column in zip(account.header, *rows, strict=True))
        room = min(_LONGEST_BAR, options.max_width - used)
        table = Table(box=None, pad_edge=False, header_style="dim")
        for position, heading in enumerate(account.header):
            table.add_column(heading, justify="right" if position else "left", overflow="fold")
        with_bars = room >= _SHORTEST_BAR and self._longest > 0
        if with_bars:
            table.add_column(
                "" if account.bar == account.header[-1] else f"{account.bar} as a bar", style="cyan"
            )
        for cells, (_, length) in zip(rows, account.rows, strict=True):
            bars = [_bar(room * (length or 0) / self._longest)] if with_bars else []
            table.add_row(*map(Text, [*cells, *bars]))
        yield table


def _bar(cells: float) -> str:
    whole, eighths = divmod(max(round(cells * 8), cells > 0), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()
