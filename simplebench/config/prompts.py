"""Reads the values of --prompt, which is a file or the text itself, and of --schema."""

import json
import os
import re
import textwrap
from pathlib import Path

from simplebench.config.file import read_text
from simplebench.config.options import RunOptions
from simplebench.errors import SimplebenchError
from simplebench.kinds.json_schemas import response_schema
from simplebench.records.settings import OutputSchema, PromptTemplate

_NAME_LENGTH = 40
_PROMPT_FORMS = "a file, or text such as 'Label: {{ text }}'"


def read_prompt(source: str) -> PromptTemplate:
    path = os.path.expanduser(source)
    # Text without any placeholder would ask every row the same, so it must be a mistyped path.
    if os.path.isfile(path) or re.fullmatch(r"[^{\n]*\.\w{1,8}|[^{\s]+", source):
        text = read_text(Path(path), "--prompt", _PROMPT_FORMS)
        return PromptTemplate(name=Path(path).name, text=text)
    if not source.strip():
        raise SimplebenchError(f"--prompt is empty. Give {_PROMPT_FORMS}.")
    words = " ".join(source.split())
    name = textwrap.shorten(words, _NAME_LENGTH, placeholder="...").removeprefix("...")
    return PromptTemplate(name=name or words[:_NAME_LENGTH], text=source)


def prompts_of(options: RunOptions) -> list[PromptTemplate]:
    """Every template of a command, from --prompt or from --vary."""
    varied = [str(value) for value in options.vary.get("prompt", ()) if value is not None]
    sources = [source for source in varied if source.lower() not in ("default", "none")]
    return [read_prompt(source) for source in sources or options.prompt]


def read_schema(source: str | None) -> OutputSchema | None:
    """Return None where each row's own `response_schema` is to be used."""
    if source is None or source == "on":
        return None
    if source == "off":
        return OutputSchema(name="off")
    path = Path(os.path.expanduser(source))
    try:
        written = json.loads(read_text(path, "--schema"))
    except (ValueError, RecursionError) as error:
        raise SimplebenchError(f"{path} is not JSON ({error}). Give a JSON Schema.") from None
    try:
        return OutputSchema(name=path.name, definition=response_schema(written))
    except ValueError as error:
        raise SimplebenchError(f"The schema in {path} is {error}.") from None
