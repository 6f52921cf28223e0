"""`NAME.sequence.json`, beside the steps' folders: what `resume` needs to finish a sequence."""

import hashlib
import json
import zlib
from pathlib import Path
from typing import Self

from pydantic import Field

from simplebench.config.sequences import Sequence, earlier_version
from simplebench.errors import SimplebenchError
from simplebench.records.runs import RunInfo
from simplebench.workflows.command import Command
from simplebench.workflows.ledger import SEQUENCE_SUFFIX, Ledger, LedgerFile, options_to_save


class SequenceFile(LedgerFile):
    fingerprint: str
    resumes: int = 0
    # For each model's `sequence.id`, the latest folder of each step, by the step's index.
    folders: dict[str, dict[int, str]] = Field(default_factory=dict)


class SequenceLedger(Ledger[SequenceFile]):
    SUFFIX, FILE = SEQUENCE_SUFFIX, SequenceFile

    @classmethod
    def of(cls, command: Command, sequence: Sequence) -> Self:
        options = options_to_save(command) | {"sequence": sequence.source}
        return cls.begin(
            command, sequence.name, options=options, fingerprint=_fingerprint(sequence)
        )

    def id_of(self, model_number: int) -> str:
        return f"{self.path.name.removesuffix(self.SUFFIX)}#{model_number}"

    def own_seed(self) -> int:
        """Return a seed that all steps and models of this command share, and no other command."""
        return zlib.crc32(self.path.name.encode())

    def folders_of(self, series_id: str) -> dict[int, Path]:
        names = self.file.folders.get(series_id, {})
        return {index: self.folder(name) for index, name in names.items()}

    def earlier_version(self) -> Sequence | None:
        """Return the older version of a built-in sequence, if the command began with that."""
        earlier = earlier_version(str(self.file.options.get("sequence")))
        return earlier if earlier and _fingerprint(earlier) == self.file.fingerprint else None

    def refuse_other(self, sequence: Sequence) -> None:
        if _fingerprint(sequence) != self.file.fingerprint:
            raise SimplebenchError(
                f"The steps of {sequence.source} have changed since the sequence began, so old "
                "and new results cannot be mixed. Restore them, or start a new run."
            )

    def note_folder(self, run: RunInfo, folder: Path) -> None:
        if step := run.sequence:
            folders = self.file.folders.setdefault(step.id, {})
            if step.curve == "warmup" and step.index == 0:
                folders.clear()
            folders[step.index] = folder.name


def _fingerprint(sequence: Sequence) -> str:
    """Hash the settings that affect results. A restart command or an address may change."""
    parts = [
        options.model_dump(
            mode="json",
            include=options.model_fields_set - {"base_url", "system", "plugin", "suite"},
        )
        | {"suite": [Path(source).name for source in options.suite]}
        for options in (sequence.defaults, *(step.options for step in sequence.steps))
    ]
    names = [step.rules.name for step in sequence.steps]
    return hashlib.sha256(json.dumps([names, parts], sort_keys=True).encode()).hexdigest()
