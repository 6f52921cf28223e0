"""What differs between two runs besides their results."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from simplebench.records.base import Record
from simplebench.records.runs import Environment, Machine, RunInfo
from simplebench.records.settings import OutputSchema, SamplingOptions

Aspect = Literal["model", "server", "machine", "settings", "items", "truncation"]
Facts = dict[tuple[Aspect, str], str | None]

HOST: tuple[Aspect, str] = ("machine", "host")
_MAX_VALUE_LENGTH = 80
# These settings are compared under their field names. `facts_of` names the others one by one.
_SETTINGS = {*SamplingOptions.model_fields, "trials", "concurrency", "rate", "output_tokens"}
_SETTINGS -= {"context", "tool_mode", "single_shot"}


class Change(Record):
    """A value is None where it was not set, or not known."""

    aspect: Aspect
    name: str
    base: str | None
    new: str | None


def facts_of(run: RunInfo) -> Facts:
    machines = list(run.machines.values()) or [
        Machine(environment=run.environment, server=run.server)
    ]
    servers = [machine.server for machine in machines]
    hosts = [machine.environment for machine in machines]
    settings, prompt = run.settings, run.settings.prompt
    facts: Facts = {
        ("model", "model"): run.model,
        ("model", "digest"): _distinct_values(_short_digest(server.digest) for server in servers),
        ("model", "quantisation"): _distinct_values(server.quantization for server in servers),
        ("model", "parameters"): _distinct_values(server.parameter_size for server in servers),
        ("server", "server"): _distinct_values(server.address for server in servers),
        ("server", "server version"): _distinct_values(server.version for server in servers),
        ("server", "share on GPU"): _distinct_values(
            f"{server.gpu_fraction:.0%}" for server in servers if server.gpu_fraction is not None
        ),
        ("server", "slots"): _distinct_values(server.slots for server in servers),
        ("machine", "machine"): _distinct_values(map(_hardware, hosts)),
        HOST: _distinct_values(host.hostname for host in hosts),
        ("settings", "context"): _distinct_values(
            server.context or settings.context for server in servers
        ),
        ("settings", "tool mode"): run.tool_mode,
        ("settings", "system prompt"): _text(settings.system),
        ("settings", "prompt"): f"{prompt.name} ({fingerprint([prompt.text])})" if prompt else None,
        ("settings", "schema"): _schema(settings.response_schema),
        ("settings", "single shot"): _text(settings.single_shot),
        ("settings", "sandbox"): run.sandbox,
        ("settings", "judge"): run.judge.model if run.judge else None,
        ("settings", "price"): _text(
            settings.price and settings.price.model_dump(exclude_none=True)
        ),
    }
    # Later layers win: the model's defaults, then what was sent, then the user's own settings.
    sampling = dict(_flattened(run.server.sampling_defaults)) | dict(_flattened(run.server.sent))
    sampling |= dict(_flattened(settings.options))
    sampling |= settings.model_dump(include=_SETTINGS, exclude_none=True)
    for name, value in sorted(sampling.items()):
        facts["settings", name] = _text(value)
    if run.server.probes:
        for name, value in _flattened(run.server.probes.config):
            facts["server", f"server {name}"] = _text(value)
    return facts


def changes_between(base: Facts, new: Facts) -> list[Change]:
    return [
        Change(aspect=key[0], name=key[1], base=base.get(key), new=new.get(key))
        for key in base | new
        if base.get(key) != new.get(key)
    ]


def fingerprint(parts: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(sorted(parts)).encode()).hexdigest()[:8]


def _schema(schema: OutputSchema | None) -> str | None:
    if schema is None or schema.definition is None:
        return schema.name if schema else None
    return f"{schema.name} ({fingerprint([json.dumps(schema.definition)])})"


def _short_digest(digest: str | None) -> str | None:
    """Shorten a hash as `ollama list` does. Any other kind of digest stays whole."""
    found = re.fullmatch(r"(?:sha256:)?([0-9a-f]{12})[0-9a-f]{52}", digest or "")
    return found[1] if found else digest


def _hardware(host: Environment) -> str | None:
    cores = host.cores and f"{host.cores} cores"
    memory = host.memory_gb and f"{host.memory_gb:.0f} GB"
    return ", ".join(str(part) for part in (*host.gpus, host.cpu, cores, memory) if part) or None


def _distinct_values(values: Iterable[object]) -> str | None:
    """A merged run can have several values."""
    return " + ".join(sorted({str(value) for value in values if value is not None})) or None


def _flattened(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value)
        else:
            yield name, value


def _text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # The hash keeps two long texts apart when they begin with the same words.
    return text if len(text) <= _MAX_VALUE_LENGTH else f"{text[:30]}… ({fingerprint([text])})"
