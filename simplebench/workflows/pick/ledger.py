"""`NAME.pick.json`, beside the candidates' folders: what `resume` needs to go on with a race."""

from pydantic import Field

from simplebench.records.base import Record
from simplebench.workflows.ledger import PICK_SUFFIX, RunsFile, RunsLedger


class SavedJob(Record):
    families: list[str]
    # The family, level, weight and largest weight of each item that was chosen.
    slots: list[tuple[int, int | None, float, float]]


class PickFile(RunsFile):
    # The limits that the race began with. A resume that gives none gets them again.
    limits: dict[str, float] = Field(default_factory=dict)
    jobs: dict[str, SavedJob] = Field(default_factory=dict)
    requests: int = 0
    seconds: float = 0


class PickLedger(RunsLedger):
    SUFFIX, FILE = PICK_SUFFIX, PickFile
    file: PickFile
