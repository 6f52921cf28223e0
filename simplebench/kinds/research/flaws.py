"""What can be wrong with a piece of research."""

from dataclasses import dataclass
from typing import Literal

FlawName = Literal[
    "tool not used",
    "missing file",
    "bad format",
    "missing answer",
    "wrong answer",
    "outdated answer",
    "several answers",
    "invented answer",
    "invented source",
    "wrong citation",
    "unread source",
    "bad page",
]


@dataclass(frozen=True)
class Flaw:
    name: FlawName
    detail: str

    def __str__(self) -> str:
        return f"{self.name.capitalize()}: {self.detail}."
