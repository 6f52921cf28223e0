"""Helpers for the sentences that users read, which every package may import."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """Return "1 item" or "1,200 items"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Iterable[str], conjunction: str = "and") -> str:
    """Return "a", "a and b" or "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def gigabytes(size: int) -> str:
    return f"{size / 1e9:.{1 if size >= 1e9 else 2}f} GB"
