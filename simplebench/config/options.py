"""The options of a run, the same from flags, Python keywords and config files."""

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, field_validator

from simplebench.errors import SimplebenchError, did_you_mean
from simplebench.records.base import Kind, Record
from simplebench.records.items.base import MAX_LEVEL
from simplebench.records.settings import SandboxChoice, Shard, Thinking, ToolMode

_CREDENTIAL_KEY = re.compile(
    r'"([^"]*(?:api.?key|secret|password|authorization|credentials'
    r'|(?:access|session|auth|bearer|_ad)[_-]token)[^"]*)":',
    re.IGNORECASE,
)

_SUITES_OF = {
    "3ptest": ["baseline"],
    "coding_lite": ["coding-lite"],
    "test_all": ["baseline", "coding-lite", "research"],
}
# Switches of opl-simplebench that only stand for other options.
SHORTHANDS = ("3ptest", "coding_lite", "thinking_max")


def _one_or_many(value: Any) -> Any:
    values = value if isinstance(value, list | tuple) else [value]
    return [str(each) if isinstance(each, Path) else each for each in values]


def _typed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


Names = Annotated[list[str], BeforeValidator(_one_or_many)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Options(Record):
    """Only the fields in `model_fields_set` were given; the rest yield to other sources."""

    @classmethod
    def parse(cls, given: Mapping[str, Any], spell: Callable[[str], str] = str) -> Self:
        """`spell` writes a field's name as the user knows it, for the error."""
        values = {key.replace("-", "_"): value for key, value in given.items() if value is not None}
        try:
            return cls.model_validate(cls._written_out(values, spell))
        except ValidationError as error:
            fault = error.errors(include_url=False)[0]
        name, *inner = map(str, fault["loc"])
        if name not in cls.model_fields:
            hint = did_you_mean(name, cls.model_fields)
            raise SimplebenchError(f"{spell(name)} is not an option.{hint}")
        cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        where = spell(".".join([name, *(part for part in inner if not part.isdigit())]))
        # These may hold a credential.
        secret = name in ("option", "headers", "api_key_env") or name.endswith("_url")
        shown = "" if secret or fault["type"] == "missing" else f" cannot be {fault['input']!r}"
        raise SimplebenchError(f"{where}{shown}: {cause[0].lower()}{cause[1:]}.")

    @classmethod
    def _written_out(cls, values: dict[str, Any], spell: Callable[[str], str]) -> dict[str, Any]:
        return values

    def given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set}


def as_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class ModelOptions(Options):
    """The options that may differ between the models of one command."""

    base_url: str | None = Field(default=None, repr=False)
    concurrency: int | None = Field(default=None, ge=1, le=4096)
    max_tokens: int | None = Field(default=None, ge=1)
    context: int | None = Field(default=None, ge=1)
    system: UserPath | None = None
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    option: dict[str, Any] = Field(default_factory=dict)
    thinking: Thinking | None = None
    tool_mode: ToolMode | None = None
    single_shot: bool = False
    prompt_cache: bool = False
    llama_server: bool = False
    llamagputop: bool = False
    timeout: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    retries: int | None = Field(default=None, ge=0)

    @field_validator("thinking", mode="before")
    @classmethod
    def _switch_as_word(cls, value: Any) -> Any:
        words = {"true": "on", "false": "off", "none": "off"}
        return words.get(word := str(value).lower(), word)

    @field_validator("option", mode="before")
    @classmethod
    def _pairs_as_mapping(cls, value: Any) -> Any:
        if not isinstance(value, Mapping):
            pairs = [str(pair).partition("=") for pair in _one_or_many(value)]
            if not all(key.strip() and equals for key, equals, _ in pairs):
                raise ValueError("write it as KEY=VALUE, such as top_p=0.9")
            value = {key.strip(): _typed(text) for key, _, text in pairs}
        try:
            written = json.dumps(value, allow_nan=False)
        except (TypeError, ValueError):
            raise ValueError("its values must be plain JSON data") from None
        if found := _CREDENTIAL_KEY.search(written):
            raise ValueError(
                f"'{found[1]}' looks like a credential, and options are saved with the run. "
                "Put it in an environment variable and name that as api_key_env in simplebench.toml"
            )
        return value


class RunOptions(ModelOptions):
    model: Names = Field(default_factory=list)
    all: bool = False
    # Empty: the config's only sequence.
    sequence: str | None = None

    suite: Names = Field(default_factory=list)
    test_all: bool = False
    research_live: bool = False
    seed: int = 0
    level: int | None = Field(default=None, ge=1, le=MAX_LEVEL)
    items: int | None = Field(default=None, ge=1)
    skip: int = Field(default=0, ge=0)
    kinds: Annotated[list[Kind], BeforeValidator(_one_or_many)] = Field(default_factory=list)
    trials: int = Field(default=1, ge=1)
    shard: Shard | None = None
    plugin: Names = Field(default_factory=list)

    engine: Literal["local", "ray"] = "local"
    shards: int | None = Field(default=None, ge=1)

    sandbox: SandboxChoice = "auto"
    sandbox_image: str | None = None
    max_cost: float | None = Field(default=None, gt=0, allow_inf_nan=False)

    baseline: UserPath | None = None
    fail_under: float | None = Field(default=None, ge=0, le=1)
    alpha: float | None = None
    margin: float | None = None
    max_slowdown: float | None = None
    strict: bool = False
    allow_unpaired: bool = False

    tag: str | None = None
    out: UserPath = Path("results")
    no_report: bool = False
    no_artifact: bool = False
    config: UserPath | None = None
    progress: Literal["auto", "plain", "jsonl", "none"] = "auto"

    @classmethod
    def _written_out(cls, values: dict[str, Any], spell: Callable[[str], str]) -> dict[str, Any]:
        on = {name: values.get(name, False) for name in (*SHORTHANDS, "test_all")}
        for name, value in on.items():
            if not isinstance(value, bool):
                raise SimplebenchError(f"{spell(name)} is a switch: make it true or false.")
        values = {name: value for name, value in values.items() if name not in SHORTHANDS}
        if added := [suite for name, own in _SUITES_OF.items() if on[name] for suite in own]:
            named = _one_or_many(values.get("suite", []))
            values["suite"] = [*(one for one in dict.fromkeys(added) if one not in named), *named]
        if on["thinking_max"] and values.setdefault("thinking", "max") != "max":
            raise SimplebenchError(f"{spell('thinking_max')} sets thinking. Leave one of them out.")
        if values.get("sequence") is False:
            del values["sequence"]
        return values

    @field_validator("sequence", mode="before")
    @classmethod
    def _sequence_as_text(cls, value: Any) -> Any:
        return "" if value is True else str(value) if isinstance(value, Path) else value

    @field_validator("tag")
    @classmethod
    def _tag_fits_a_file_name(cls, tag: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,64}", tag):
            raise ValueError("use up to 64 letters, digits, '.', '-' and '_'")
        return tag

    @field_validator("shard", mode="before")
    @classmethod
    def _shard_from_text(cls, value: Any) -> Any:
        if isinstance(value, Shard):
            return value
        found = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", str(value))
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise ValueError("write it as I/N with I from 1 to N, such as 1/4")
        return Shard(number=int(found[1]), of=int(found[2]))


OptionsT = TypeVar("OptionsT", bound=ModelOptions)


def beside_file(options: OptionsT, path: Path) -> OptionsT:
    """Options that were written in a file, with their own files found from its folder."""

    def placed(source: str) -> str:
        return str(file) if os.path.isfile(file := path.parent / source) else source

    beside: dict[str, Any] = {}
    for name, value in options.given().items():
        if isinstance(value, Path):
            beside[name] = path.parent / value
        elif name in ("suite", "plugin"):
            beside[name] = list(map(placed, value))
        elif name == "sequence":
            beside[name] = placed(value)
    return options.model_copy(update=beside)
