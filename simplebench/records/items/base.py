"""What all items share, their hash above all."""

import hashlib
import json
from typing import Any, Self

from pydantic import Field, model_validator

from simplebench.records.base import Kind, Record, is_empty
from simplebench.records.images import Image
from simplebench.records.messages import Message

MAX_LEVEL = 10

_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_CANONICAL = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True)


class BaseItem(Record):
    id: str = ""
    kind: Kind
    family: str | None = None
    level: int | None = Field(default=None, ge=1, le=MAX_LEVEL)
    metadata: dict[str, Any] = Field(default_factory=dict)

    def as_data(self) -> dict[str, Any]:
        """The item in the pack format. Defaults are left out, so a new field changes no hash."""
        data = self.model_dump(mode="json", exclude_defaults=True)
        head = {"id": self.id} if self.id else {}
        return {**head, "kind": self.kind, **data}

    def as_json(self) -> bytes:
        return _COMPACT.encode(self.as_data()).encode()

    def content_hash(self) -> str:
        """The `item_hash` on which runs pair."""
        data = self.as_data()
        data.pop("id", None)
        data.pop("metadata", None)
        data.pop("review", None)
        # The labels come from the other rows, whose edits must not change this row's hash.
        data.get("template_row", {}).pop("labels", None)
        return hashlib.sha256(_CANONICAL.encode(data).encode()).hexdigest()


class TemplateRow(Record):
    """A row of a user's file. The run's template makes the prompt from it."""

    values: dict[str, Any]
    # The columns that hold the right answer.
    answers: list[str] = Field(default_factory=list)
    # For each of those that holds classes, all that the file has.
    labels: dict[str, list[str]] = Field(default_factory=dict)


class PromptedItem(BaseItem):
    """An item that is written out whole. `messages` are the turns that come before `prompt`."""

    system: str | None = None
    messages: list[Message] = Field(default_factory=list)
    prompt: str | None = None
    # They go with the last turn.
    images: list[Image] = Field(default_factory=list, exclude_if=is_empty)
    # A JSON Schema for the reply. The run's `--schema` replaces it.
    response_schema: dict[str, Any] | None = Field(default=None, exclude_if=is_empty)
    # The name of a user's own grader, which then replaces the kind's.
    grader: str | None = None
    template_row: TemplateRow | None = Field(default=None, exclude_if=is_empty)

    @model_validator(mode="after")
    def _has_something_to_ask(self) -> Self:
        awaits_reply = bool(self.messages) and self.messages[-1].role in ("user", "tool")
        if not (self.prompt and self.prompt.strip()) and not (awaits_reply or self.template_row):
            raise ValueError(
                "give a 'prompt', or 'messages' that end with a user's turn or a tool's result"
            )
        return self


class WorldItem(BaseItem):
    """An item that needs a simulated world, which is built again from its seed."""

    family: str
    level: int = Field(ge=1, le=MAX_LEVEL)
    version: int
    seed: int
    index: int = Field(ge=0)
    # In tokens, for a family that takes a size, as in `long-document:32k`.
    size: int | None = Field(default=None, ge=1_000, le=128_000, exclude_if=is_empty)
