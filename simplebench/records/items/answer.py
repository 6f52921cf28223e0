"""Items with a closed answer."""

from typing import Literal

from pydantic import Field

from simplebench.records.items.base import PromptedItem

Match = Literal["text", "number", "choice", "contains", "regex", "json"]


class AnswerItem(PromptedItem):
    kind: Literal["answer"] = "answer"
    expected: str | list[str]
    match: Match
    choices: list[str] = Field(default_factory=list)

    @property
    def right_answers(self) -> list[str]:
        return [self.expected] if isinstance(self.expected, str) else self.expected
