"""`simplebench.toml`, with defaults and named models, and `opl-simplebench.json`."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator
from pydantic.alias_generators import to_camel

from simplebench.config.options import ModelOptions, Options, OptionsT, RunOptions, beside_file
from simplebench.errors import SimplebenchError

CONFIG_NAME = "simplebench.toml"

SearchProvider = Literal["ddgs", "searxng"]


class _Services(Options):
    """Servers other than the model's."""

    llama_server_url: str | None = None
    llamagputop_url: str | None = None
    research_search_provider: SearchProvider | None = None
    research_search_url: str | None = None
    research_max_results: int | None = Field(default=None, ge=1)


class NamedModel(ModelOptions):
    model: str
    api_key_env: str | None = None
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    region: str | None = None
    profile: str | None = None

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str) -> str:
        if name and not name.isidentifier():
            raise ValueError("give the name of an environment variable, not the key itself")
        return name


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    defaults: RunOptions = field(default_factory=RunOptions)
    models: dict[str, NamedModel] = field(default_factory=dict)
    llama_server_url: str | None = field(default=None, repr=False)
    llamagputop_url: str | None = field(default=None, repr=False)
    research_search_provider: SearchProvider | None = None
    research_search_url: str | None = field(default=None, repr=False)
    research_max_results: int | None = None
    # `runSequence` as written. It is checked when a sequence is asked for.
    run_sequence: Any = field(default=None, repr=False)

    def with_defaults(self, options: RunOptions) -> RunOptions:
        """Return the options of the whole command. `targets` settles those of each model."""
        return RunOptions.model_construct(**self.defaults.given() | options.given())


def load_config(path: Path | None) -> Config:
    """Load the given file, or else the one in the working folder, if there is one."""
    if path is None:
        if not Path(CONFIG_NAME).is_file():
            return Config()
        path = Path(CONFIG_NAME)
    if path.suffix.lower() == ".json":
        return _opl_config(path)
    try:
        data = tomllib.loads(read_text(path, "--config"))
    except tomllib.TOMLDecodeError as error:
        raise SimplebenchError(f"{path} is not valid TOML: {error}.") from None
    models = _table(path, "models", data.pop("models", {}))
    defaults = _table(path, "defaults", data.pop("defaults", {}))
    options = {key.replace("-", "_"): value for key, value in (data | defaults).items()}
    services = {key: options.pop(key) for key in _Services.model_fields if key in options}
    return Config(
        path.resolve(),
        _section(RunOptions, path, "", options),
        {
            name: _section(NamedModel, path, f"models.{name}.", _model_table(path, name, table))
            for name, table in models.items()
        },
        **_Services.parse(services, lambda name: f"{path}: {name}").given(),
    )


def _opl_config(path: Path) -> Config:
    from simplebench.compat.config import read_opl_config

    services, sequences = read_opl_config(path, read_text(path, "--config"), _Services.model_fields)
    checked = _Services.parse(services, lambda name: f"{path}: {to_camel(name)}")
    return Config(path.resolve(), run_sequence=sequences, **checked.given())


def read_text(path: Path, purpose: str, takes: str = "the path of a file") -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SimplebenchError(
            f"Cannot read {path}: {error.strerror}. {purpose} takes {takes}."
        ) from None
    except UnicodeDecodeError:
        raise SimplebenchError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _table(path: Path, name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SimplebenchError(f"{path}: '{name}' must be a table, written as [{name}].")
    return value


def _model_table(path: Path, name: str, value: Any) -> dict[str, Any]:
    table = _table(path, f"models.{name}", value)
    if "model" not in table:
        raise SimplebenchError(
            f'{path}: [models.{name}] needs a line such as model = "ollama/qwen3:8b". '
            'A name with a dot goes in quotes: [models."qwen2.5"].'
        )
    if "api_key" in table:
        raise SimplebenchError(
            f"{path}: [models.{name}] cannot hold a key. Put it in an environment variable, "
            'and write api_key_env = "THAT_VARIABLE".'
        )
    return table


def _section(shape: type[OptionsT], path: Path, prefix: str, table: dict[str, Any]) -> OptionsT:
    return beside_file(shape.parse(table, lambda name: f"{path}: {prefix}{name}"), path)
