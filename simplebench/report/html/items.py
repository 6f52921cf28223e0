"""The data behind the list of items.

The page reads a small index when it opens. Each result is a line of JSON of its own, which is
parsed only when it is shown or searched.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from simplebench.analysis.compare.pairing import by_item
from simplebench.records.items import Item, ToolsItem
from simplebench.records.messages import images_in
from simplebench.records.results import Attempt, Result
from simplebench.report.formats import count, duration, money, rate
from simplebench.report.html.expected import (
    as_json_text,
    as_text,
    describe_expected,
    describe_extracted,
)
from simplebench.report.html.facets import Facet, value_text
from simplebench.report.html.images import PageImages
from simplebench.report.html.templating import as_json
from simplebench.report.lineup import Entry

_REQUEST_COLUMNS = (
    *("Turn", "Finish reason", "First token", "Latency", "Tokens/s"),
    *("Tokens in", "Tokens out", "Cost", "Note"),
)


@dataclass(frozen=True)
class ItemData:
    index: Markup
    records: Markup
    images: Markup


def item_data(
    entries: Sequence[Entry],
    listed: Sequence[Entry],
    facets: Mapping[str, Facet],
    flipped: bool,
    edited: Mapping[str, str],
    images: PageImages,
) -> ItemData:
    """Build the item list from the results of `entries`, which need not be all the page's runs.

    The list opens on the `listed` runs, and if `flipped`, on the items whose verdicts differ.
    An item whose hash is in `edited` shares the row of the item that it was before the edit.
    """
    rows: dict[tuple[str, int], dict[str, Any]] = {}
    records: list[str] = []
    # If the page has no room for every image, those of wrong answers matter most.
    for result in (result for entry in entries for result in entry.artifact.results):
        for image in images_in(result.messages) if result.outcome == "fail" else ():
            images.view(image)
    for position, entry in enumerate(entries):
        for item_hash, item in by_item(entry.artifact.results).items():
            # Items that differ only in id or metadata share a hash, and each keeps its row.
            by_id = defaultdict(list)
            for result in item.results:
                by_id[result.suite, result.id].append(result)
            for duplicate, trials in enumerate(by_id.values()):
                key = edited.get(item_hash, item_hash), duplicate
                if key not in rows:
                    positions = [facet.position_of(trials[0]) for facet in facets.values()]
                    rows[key] = {"facets": positions, "runs": {}}
                rows[key]["runs"][position] = {
                    "score": item.passes / item.trials if item.trials else None,
                    "outcomes": [result.outcome for result in trials],
                    "line": len(records),
                }
                content = entry.artifact.items.get(item_hash)
                records += [as_json(_record(result, content, images)) for result in trials]
    index = {
        "runs": [
            {"number": e.number, "name": e.name, "letter": e.letter, "colour": e.colour}
            for e in entries
        ],
        "defaultRuns": [entries.index(entry) for entry in listed],
        "startOnFlips": flipped,
        "facets": [
            {"name": f.name, "title": f.title, "values": list(map(value_text, f.positions))}
            for f in facets.values()
        ],
        "requestColumns": _REQUEST_COLUMNS,
        "items": list(rows.values()),
    }
    return ItemData(as_json(index), Markup("\n".join(records)), images.lines())


def _record(result: Result, item: Item | None, images: PageImages) -> dict[str, Any]:
    details = dict(result.details)
    record = {
        "id": result.id,
        "suite": result.suite,
        "family": result.family,
        "level": result.level,
        "trial": result.trial,
        "reason": result.reason,
        "expected": describe_expected(result, item),
        "extracted": describe_extracted(result),
        "diff": as_text(details.pop("diff", None)),
        "details": {name: as_text(value) for name, value in details.items()},
        "metadata": {name: as_text(value) for name, value in result.metadata.items()},
        "machine": result.machine,
        "rubric": getattr(item, "rubric", None),
        "judgements": [[one.judge, one.error or one.reply] for one in result.judgements] or None,
        "tools": as_text(item.tools) if isinstance(item, ToolsItem) else None,
        "messages": [
            {
                "role": message.role,
                "content": message.content,
                **message.model_dump(include={"reasoning", "finish", "raw", "tool_name"}),
                **({"images": [*map(images.view, message.images)]} if message.images else {}),
                "calls": [
                    {
                        "name": call.name,
                        "raw": call.raw,
                        "arguments": _format_arguments(call.arguments),
                    }
                    for call in message.tool_calls
                ],
            }
            for message in result.messages
        ],
        "requests": [_request(attempt) for attempt in result.attempts],
    }
    return {name: value for name, value in record.items() if value not in (None, {})}


def _request(attempt: Attempt) -> list[str]:
    notes = [attempt.error, "prompt may be cached" * attempt.prompt_repeated]
    return [
        str(attempt.turn + 1),
        "error" if attempt.status == "error" else attempt.finish_reason or "ok",
        duration(attempt.ttft_ms),
        duration(attempt.latency_ms),
        rate(attempt.tokens_per_second),
        count(attempt.usage.input_tokens),
        count(attempt.usage.output_tokens),
        money(attempt.cost_usd),
        "; ".join(filter(None, [*notes, *attempt.route.values()])),
    ]


def _format_arguments(arguments: Mapping[str, Any] | None) -> list[tuple[str, str]] | None:
    """Format values. Short strings keep their quotes, because `"3"` for `3` is a mistake."""
    if arguments is None:
        return None
    return [
        (name, value if isinstance(value, str) and "\n" in value else as_json_text(value))
        for name, value in arguments.items()
    ]
