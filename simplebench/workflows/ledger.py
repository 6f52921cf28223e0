"""A ledger is the file, beside the folders of a command's runs, from which `resume` goes on."""

import asyncio
import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import Field, ValidationError

from simplebench.analysis.events import Observer, Observers, SavedRun
from simplebench.analysis.loading import is_run_folder, load_artifact
from simplebench.config.file import Config, load_config
from simplebench.config.options import RunOptions, beside_file
from simplebench.engine.folders import run_name
from simplebench.engine.session import Session
from simplebench.errors import IncompleteError, SimplebenchError
from simplebench.providers.redact import public_url
from simplebench.records.atomic import replacing
from simplebench.records.base import Record, explain, is_empty
from simplebench.records.runs import RunInfo
from simplebench.suites import speed_prompts
from simplebench.suites.resolve import resolved_suite
from simplebench.workflows.command import Command, resolve_command

SEQUENCE_SUFFIX, RUNS_SUFFIX, PICK_SUFFIX = ".sequence.json", ".runs.json", ".pick.json"
_SUFFIXES = (SEQUENCE_SUFFIX, RUNS_SUFFIX, PICK_SUFFIX)
# A resume does not inherit these options.
_NOT_KEPT = {"max_cost", "minutes", "max_requests", "progress", "no_report", "out"}


class LedgerFile(Record):
    schema_version: Literal[1] = 1
    # The command's flags, with whole paths and without credentials.
    options: dict[str, Any]
    # For each run's label, a hash of its template, system prompt and schema.
    text_hashes: dict[str, str] = Field(default_factory=dict, exclude_if=is_empty)


class RunsFile(LedgerFile):
    # The folder of each run that has begun, by its label.
    folders: dict[str, str] = Field(default_factory=dict)


File = TypeVar("File", bound=LedgerFile)


class Ledger(Observer, Generic[File]):
    """Nothing is written until a run has a folder."""

    SUFFIX: ClassVar[str]
    FILE: ClassVar[Any]

    def __init__(self, path: Path, file: File) -> None:
        self.path = path
        self.file = file
        # The run from which to resume, while none is under way that would say so itself.
        self.last_run: tuple[RunInfo, Path] | None = None

    @classmethod
    def begin(cls, command: Command, name: str, **fields: Any) -> Self:
        stem = run_name(datetime.now(UTC), name, secrets.token_hex(3))
        saved = {"options": options_to_save(command), "text_hashes": _text_hashes(command)}
        file = cls.FILE(**saved | fields)
        return cls(command.options.out / f"{stem}{cls.SUFFIX}", file)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(path, cls.FILE.model_validate_json(path.read_bytes()))
        except OSError as error:
            raise SimplebenchError(f"Cannot read {path}: {error.strerror}.") from None
        except ValidationError as error:
            raise SimplebenchError(
                f"{path} is damaged: {explain(error)}. Run the command again."
            ) from None

    async def command(self, given: RunOptions) -> Command:
        """Return the command that began the ledger, under the flags of `resume`."""
        kept = RunOptions.parse(self.file.options, lambda name: f"{self.path}: {name}")
        options = kept.model_copy(update=given.given() | {"out": self.path.parent})
        # The working folder's config is not the one that the command began with.
        config = load_config(options.config) if options.config else Config()
        command = await resolve_command(options, config)
        for label, now in _text_hashes(command).items():
            if self.file.text_hashes.get(label, now) != now:
                raise SimplebenchError(
                    f"The prompt, system prompt or schema of '{label}' has changed since the "
                    "command began, so its runs could not be compared. Restore the file, or run "
                    "the command again."
                )
        return command

    def folder(self, name: str) -> Path:
        return self.path.parent / Path(name).name

    def save(self) -> None:
        try:
            with replacing(self.path) as file:
                file.write(self.file.model_dump_json(indent=1).encode())
        except OSError as error:
            raise IncompleteError(f"Cannot write {self.path}: {error.strerror}.") from None

    def run_started(self, run: RunInfo, folder: Path | None, done: int) -> None:
        self.last_run = None
        if folder:
            self.note_folder(run, folder)
            self.save()

    def note_folder(self, run: RunInfo, folder: Path) -> None:
        """Add the folder of a run that has begun to `file`."""

    @contextmanager
    def watching(self, session: Session) -> Iterator[None]:
        """Follow the session's runs, and say how to resume after an interrupt between two."""
        session.observer = Observers(self, session.observer)
        try:
            yield
        except (asyncio.CancelledError, KeyboardInterrupt):
            if self.last_run:
                session.observer.run_abandoned(*self.last_run)
            raise

    def run_finished(self, saved: SavedRun) -> None:
        self.last_run = (saved.info, saved.folder) if saved.folder else None


class RunsLedger(Ledger[RunsFile]):
    """For `run` with several models. It is removed once every model has had its turn."""

    SUFFIX, FILE = RUNS_SUFFIX, RunsFile

    def begun_runs(self) -> dict[str, Path]:
        folders = {label: self.folder(name) for label, name in self.file.folders.items()}
        return {label: folder for label, folder in folders.items() if is_run_folder(folder)}

    def note_folder(self, run: RunInfo, folder: Path) -> None:
        self.file.folders[run.label] = folder.name


def _text_hashes(command: Command) -> dict[str, str]:
    """These settings come from files, which a resume reads again for runs that have not begun."""
    names = {"prompt", "system", "response_schema"}
    return {
        target.label: hashlib.sha256(repr(texts).encode()).hexdigest()
        for target in command.targets
        if (texts := target.spec.settings.model_dump(include=names, exclude_none=True))
    }


def find_ledger(path: Path) -> Path | None:
    """Return the ledger that `path` is, or that of the command which made the run at `path`."""
    if path.name.endswith(_SUFFIXES):
        return path
    folder = path.parent if path.is_file() else path
    parent = folder.parent if folder.name not in ("", "..") else folder.resolve().parent
    # Looking at the names first saves reading a large run that has no ledger.
    if not (
        is_run_folder(folder) and any(one.name.endswith(_SUFFIXES) for one in parent.iterdir())
    ):
        return None
    run = load_artifact(folder).run
    name = run.sequence.id.rpartition("#")[0] + SEQUENCE_SUFFIX if run.sequence else run.ledger
    if name is None or run.regraded_from:
        return None
    return found if (found := parent / Path(name).name).is_file() else None


def options_to_save(command: Command) -> dict[str, Any]:
    given = beside_file(command.given, Path.cwd() / "here")
    options = given.model_dump(mode="json", include=given.model_fields_set - _NOT_KEPT)
    options |= {"model": list(dict.fromkeys(one.name for one in command.targets)), "all": False}
    options.pop("exclude", None)
    if command.config.path:
        options["config"] = str(command.config.path)
    if given.base_url:
        options["base_url"] = public_url(given.base_url)
    if "base_url" in given.vary:
        options["vary"]["base_url"] = list(map(public_url, given.vary["base_url"]))
    if given.shard:
        options["shard"] = f"{given.shard.number}/{given.shard.of}"
    if given.plugin:
        options["plugin"] = [str(Path(plugin).expanduser().resolve()) for plugin in given.plugin]
    if given.suite:
        options["suite"] = [
            source if source == speed_prompts.NAME else resolved_suite(source).source
            for source in command.given.suite
        ]
    return options
