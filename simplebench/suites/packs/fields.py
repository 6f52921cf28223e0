"""Tells an item's fields from the other keys and columns of a row."""

import difflib
import re
from functools import cache, lru_cache
from typing import NamedTuple

from simplebench.records.items import (
    AnswerItem,
    CodingItem,
    InstructionItem,
    Item,
    ToolsItem,
    WorldItem,
)
from simplebench.suites.files.source import quoted

# An answer of this many words is free text, which a reply is unlikely to match.
SENTENCE_WORDS = 8
RECORDS: dict[str, type[Item]] = {
    "answer": AnswerItem,
    "open": AnswerItem,
    "instruction": InstructionItem,
    "tools": ToolsItem,
    "coding": CodingItem,
    "world": WorldItem,
}
ALIASES = {
    "question": "prompt",
    "answer": "expected",
    "expected_answer": "expected",
    "correct_answer": "expected",
}
OWN_PROMPTS = ("prompt", "question", "messages")
OWN_ANSWERS = ("expected", "answer", "expected_answer", "correct_answer")
_NUMBERED_COLUMN = re.compile(r"(answer|expected|choice|option)_?([a-h]|[0-9]+)|[a-h]")
_LOOKALIKES = {"options": "choices", "system_prompt": "system", "answers": "expected"}


@lru_cache(maxsize=1024)
def field_name(key: str) -> str:
    return re.sub(r"[\s_-]+", "_", key.strip().removesuffix(":").casefold())


@cache
def fields_of(record_type: str) -> frozenset[str]:
    fields = RECORDS[record_type].model_fields
    names = frozenset(field.alias or name for name, field in fields.items())
    # Beside a closed answer a rubric has always been metadata, and the item's hash must hold.
    return names - {"rubric", "review"} if record_type == "answer" else names


class KeyRoles(NamedTuple):
    """Which keys of a row are an item's fields, and which are metadata."""

    fields: dict[str, str]
    metadata: list[str]
    # For each metadata key that was probably meant as something else, a hint that says so.
    hints: dict[str, str]


@lru_cache(maxsize=256)
def roles_of(keys: tuple[str, ...], record_type: str) -> KeyRoles:
    known = fields_of(record_type)
    names = [field_name(key) for key in keys]
    roles = KeyRoles({}, [], {})
    for key, name in zip(keys, names, strict=True):
        if name not in known and ALIASES.get(name) not in names:
            name = ALIASES.get(name, name)
        if name in roles.fields:
            raise ValueError(f"{quoted(roles.fields[name])} and {quoted(key)} both give '{name}'")
        if name in known:
            roles.fields[name] = key
        else:
            roles.metadata.append(key)
    unused = sorted(known - roles.fields.keys() - {"images"})
    for key in roles.metadata:
        if hint := _hint_for(field_name(key), unused):
            roles.hints[key] = hint
    return roles


def _hint_for(name: str, unused: list[str]) -> str | None:
    if name in ALIASES and ALIASES[name] not in unused:
        return f"Was it meant in place of '{ALIASES[name]}'?"
    if _NUMBERED_COLUMN.fullmatch(name):
        return "Options go in 'choices', and right answers in 'expected'."
    for kind in ("tools", "coding", "instruction", "answer"):
        if name in fields_of(kind):
            return f"Did you mean to give 'kind: {kind}'?"
    spellings = {name: name for name in unused} | {
        other: field for other, field in (ALIASES | _LOOKALIKES).items() if field in unused
    }
    close = difflib.get_close_matches(name[:40], spellings, n=1, cutoff=0.8)
    return f"Did you mean '{spellings[close[0]]}'?" if close else None
