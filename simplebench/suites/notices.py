"""Warnings about a suite, bounded however many rows earn one."""

from collections import Counter
from dataclasses import dataclass, field

_SHOWN_FOR_A_TOPIC = 3


@dataclass
class Notices:
    lines: list[str] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)
    _last_shown: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add(self, topic: str, message: str) -> None:
        """Past the first few on a `topic`, warnings are only counted."""
        self._counts[topic] += 1
        hidden = self._counts[topic] - _SHOWN_FOR_A_TOPIC
        if hidden <= 0:
            self._last_shown[topic] = (len(self.lines), message)
            self.lines.append(message)
        else:
            position, shown = self._last_shown[topic]
            self.lines[position] = f"{shown} ({hidden:,} more like this.)"
