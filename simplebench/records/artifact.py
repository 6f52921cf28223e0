"""`result.json`: a whole run."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal

from pydantic import Field, field_validator

from simplebench.errors import SimplebenchError
from simplebench.records.base import Record, is_empty
from simplebench.records.images import Image
from simplebench.records.items import Item
from simplebench.records.messages import images_in
from simplebench.records.results import Result
from simplebench.records.runs import RunInfo
from simplebench.records.summary import Summary

# Format 2 only adds optional fields, so the same records read format 1.
SCHEMA_VERSION = 2
ARTIFACT_NAME = "result.json"

_IMAGE_LINE = re.compile(rb'"[0-9a-f]{64}":"(data:image/[^"\\]*)",?\s*')


class Artifact(Record):
    schema_version: Literal[1, 2] = 2
    run: RunInfo
    items: dict[str, Item]
    results: list[Result]
    summary: Summary
    images: dict[str, str] = Field(
        default_factory=dict,
        exclude_if=is_empty,
        description="Each image once, as a data URL under the SHA-256 of its bytes.",
    )

    @field_validator("images")
    @classmethod
    def _move_to_store(cls, images: dict[str, str]) -> dict[str, str]:
        for url in images.values():
            restore_image(url)
        return {}

    def results_with_items(self) -> list[tuple[Result, Item]]:
        return [(result, self.items[result.item_hash]) for result in self.results]


def restore_image(url: str) -> None:
    """Store an image of a saved run. The run still opens if the image is damaged."""
    with suppress(ValueError):
        Image.from_data_url(url)


def images_of_item(item: Item | None) -> list[Image]:
    return [*getattr(item, "images", ()), *images_in(getattr(item, "messages", ()))]


def images_of(result: Result, item: Item | None) -> list[Image]:
    """Return the images that must be saved with a result."""
    return [image for image in images_of_item(item) + images_in(result.messages) if image.is_stored]


def read_artifact_json(path: Path) -> Any:
    """Parse the file. Its images and results are read one by one, which saves memory."""
    text, section, results = bytearray(), b"", []
    with path.open("rb") as file:
        for line in file:
            if section == b'"images": {\n' and (found := _IMAGE_LINE.fullmatch(line)):
                restore_image(found[1].decode())
            elif section == b'"results": [\n' and (result := _result_on(line)):
                results.append(result)
                text += b"\n"  # so that an error further on names the right line
            else:
                text += line
                section = line
    data = json.loads(text)
    if results:
        data["results"][:0] = results
    return data


def _result_on(line: bytes) -> Result | None:
    """Return None for the last result and for a damaged one, which are read with the rest."""
    with suppress(ValueError):
        if line.endswith(b",\n"):
            return Result.model_validate_json(line[:-2])
    return None


def rewrite_artifact(file: BinaryIO, artifact: Artifact) -> None:
    items = (f'"{key}":'.encode() + item.as_json() for key, item in artifact.items.items())
    results = (result.model_dump_json().encode() for result in artifact.results)
    images = {
        image.sha256: image
        for result in artifact.results
        for image in images_of(result, artifact.items.get(result.item_hash))
    }
    write_artifact(file, artifact.run, artifact.summary, items, results, [*images.values()])


def write_artifact(
    file: BinaryIO,
    run: RunInfo,
    summary: Summary,
    items: Iterable[bytes],
    results: Iterable[bytes],
    images: Sequence[Image] = (),
) -> None:
    """Write entries that are JSON already, one a line, so that a run never has to fit memory."""
    file.write(f'{{"schema_version": {SCHEMA_VERSION},\n'.encode())
    file.write(f'"run": {run.model_dump_json(indent=1)},\n'.encode())
    file.write(f'"summary": {summary.model_dump_json(indent=1)},\n'.encode())
    sections = [(b'"items": {', items, b"\n},\n"), (b'"results": [', results, b"\n]}\n")]
    if images:
        urls = (f'"{image.sha256}":"{image.as_data_url()}"'.encode() for image in images)
        sections.insert(1, (b'"images": {', urls, b"\n},\n"))
    for opening, entries, closing in sections:
        file.write(opening)
        for position, entry in enumerate(entries):
            file.write((b",\n" if position else b"\n") + entry)
        file.write(closing)


def refuse_newer_format(path: Path, data: dict[str, Any]) -> None:
    version = data.get("schema_version")
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise SimplebenchError(
            f"{path} has format {version}, and this simplebench reads up to {SCHEMA_VERSION}. "
            "Upgrade simplebench."
        )
