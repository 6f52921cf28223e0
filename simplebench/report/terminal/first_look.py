"""What a first run adds to its summary: one right and one wrong answer, to show the grading."""

import json
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from simplebench.records.results import Result
from simplebench.report.formats import one_line

_WIDTH = 400
_EXAMPLES = (("pass", "A right answer", "green"), ("fail", "A wrong answer", "red"))


def example_answers(results: Sequence[Result]) -> Iterator[RenderableType]:
    """Show the shortest exchange of each outcome, which is the quickest to check by eye."""
    for outcome, title, colour in _EXAMPLES:
        own = [one for one in results if one.outcome == outcome and _reply(one)]
        if not own:
            continue
        result = min(own, key=lambda one: sum(len(message.content) for message in one.messages))
        table = Table.grid(padding=(0, 2))
        table.add_column(style="dim")
        table.add_column(overflow="fold")
        asked = next(message.content for message in result.messages if message.role == "user")
        for label, text in (("Asked", asked), ("Reply", _reply(result)), ("Grade", result.reason)):
            table.add_row(label, Text(one_line(text, _WIDTH)))
        yield Text.assemble((title, f"bold {colour}"), f" ({one_line(result.id)})")
        yield table
        yield ""


def _reply(result: Result) -> str:
    parts = []
    for message in result.messages:
        if message.role == "assistant":
            parts.append(message.content)
            parts += [
                f"{call.name}({call.raw or json.dumps(call.arguments)})"
                for call in message.tool_calls
            ]
    return " ".join(parts).strip()
