"""Finds the sequence that `--sequence` names."""

import os
from pathlib import Path

from simplebench.config.file import Config
from simplebench.config.opl_sequences import opl_sequences
from simplebench.config.sequences import Sequence, built_in_sequences, read_sequence
from simplebench.errors import SimplebenchError, did_you_mean


def find_sequence(name: str, config: Config) -> Sequence:
    """The config's own come before the built-in ones. No name means the config's only one."""
    own, enabled = _configured(config)
    built_in = built_in_sequences()
    if not name and len(own) != 1:
        raise SimplebenchError(f"--sequence needs a name: {', '.join(own or built_in)}.")
    if not name or name in own:
        if not enabled:
            raise SimplebenchError(
                f'The sequences of {config.path} are off. Set "enabled": true in runSequence.'
            )
        return own[name or next(iter(own))]
    if name in built_in:
        return read_sequence(built_in[name], name)
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if not os.path.isfile(path):
        names = list(own | built_in)
        raise SimplebenchError(
            f"There is no sequence or file '{name}'.{did_you_mean(name, names)} "
            f"Give a YAML file, or one of: {', '.join(names)}."
        )
    return read_sequence(path, str(path))


def list_sequences(config: Config) -> list[Sequence]:
    built_in = {name: read_sequence(path, name) for name, path in built_in_sequences().items()}
    return list((built_in | _configured(config)[0]).values())


def _configured(config: Config) -> tuple[dict[str, Sequence], bool]:
    if config.path is None or config.run_sequence is None:
        return {}, False
    return opl_sequences(config.path, config.run_sequence)
