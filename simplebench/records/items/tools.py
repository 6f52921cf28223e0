"""Items that are answered with tool calls."""

from typing import Any, Literal

from pydantic import Field

from simplebench.records.base import Record
from simplebench.records.items.answer import Match
from simplebench.records.items.base import PromptedItem
from simplebench.records.messages import ToolSpec


class ExpectedCall(Record):
    """Any value in `arguments` may be a matcher, such as `{"$one_of": [...]}`."""

    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class ExpectedAnswer(Record):
    """What a reply that rightly makes no call must answer, graded as an answer item is."""

    expected: str | list[str]
    match: Match = "contains"


class ToolsItem(PromptedItem):
    kind: Literal["tools"] = "tools"
    tools: list[ToolSpec]
    calls: list[ExpectedCall]
    reply: ExpectedAnswer | None = None
    # Under `bfcl`, each argument is a list of accepted values, compared by that set's own rules.
    rules: Literal["strict", "bfcl"] = "strict"
