"""How figures and other people's text are printed, in every format. None prints as a dash."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from simplebench import wording

UNKNOWN = "-"
counted = wording.counted

# Control characters but tab and newline; line separators and overrides of writing direction;
# and what is no character at all, which UTF-8 or XML cannot hold.
_HARMFUL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


class Grid(NamedTuple):
    """A table as plain text."""

    header: Sequence[str]
    align: str  # for each column, < or >
    rows: Sequence[Sequence[str]]


def plain(text: str | None) -> str:
    """Return the text with control characters spelled out. Tabs and newlines stay."""
    if text is None:
        return UNKNOWN
    return _HARMFUL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str | None, limit: int | None = None) -> str:
    """Return `plain` text on one line, cut to `limit` characters."""
    line = " ".join(plain(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{_hundredths(share)}%"


def interval(pair: tuple[float, float] | None) -> str:
    return UNKNOWN if pair is None else f"{_hundredths(pair[0])}-{_hundredths(pair[1])}%"


def points(difference: float | None) -> str:
    """Return a difference of two scores in percentage points, with its sign."""
    if difference is None:
        return UNKNOWN
    return f"{difference * 100:+.1f}" if difference else "0.0"


def points_interval(pair: tuple[float, float] | None) -> str:
    return UNKNOWN if pair is None else f"{points(pair[0])} to {points(pair[1])}"


def probability(p_value: float | None) -> str:
    if p_value is None:
        return UNKNOWN
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def duration(ms: float | None) -> str:
    if ms is None:
        return UNKNOWN
    if ms < 999.5:
        return f"{ms:.1f} ms" if ms < 9.95 else f"{ms:.0f} ms"
    if ms < 59_950:
        return f"{ms / 1000:.2f} s" if ms < 9995 else f"{ms / 1000:.1f} s"
    minutes, seconds = divmod(round(ms / 1000), 60)
    if minutes < 60:
        return f"{minutes} min {seconds} s"
    hours, minutes = divmod(round(ms / 60_000), 60)
    return f"{hours} h {minutes} min"


def utc_minute(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}"


def rate(per_second: float | None) -> str:
    return UNKNOWN if per_second is None else f"{per_second:,.{int(per_second < 99.95)}f}"


def count(number: float | None) -> str:
    return UNKNOWN if number is None else f"{number:,.0f}"


def gigabytes(size: int | None) -> str:
    return UNKNOWN if size is None else wording.gigabytes(size)


def money(usd: float | None) -> str:
    """Format dollars to the cent, or to two significant digits for small amounts."""
    if usd is None:
        return UNKNOWN
    decimals = 1 - math.floor(math.log10(usd)) if 0 < usd < 0.1 else 2
    return f"${usd:,.{decimals}f}"


def _hundredths(share: float) -> str:
    # Only all and none may read as 100 and 0.
    if 0 < share < 1:
        return f"{min(max(share * 100, 0.1), 99.9):.1f}"
    return f"{share * 100:.0f}"
