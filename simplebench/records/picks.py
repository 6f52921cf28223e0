"""What `pick` found. These records are its JSON output."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from simplebench.records.base import Record
from simplebench.records.summary import AnswerCost


class Pick(Record):
    job: str
    # These three are None only where no candidate could run the job.
    model: str | None
    label: str | None
    status: Literal["clear", "tied", "leading"] | None
    # The labels of the candidates that are within the margin of this one.
    tied_with: list[str] = Field(default_factory=list)
    sentence: str
    # The labels of the candidates that a `leading` one is not yet shown to beat.
    not_settled_with: list[str] = Field(default_factory=list)
    # The ids of the items that this candidate passed and its closest rival did not.
    deciding_items: list[str] = Field(default_factory=list)
    closest_rival: str | None = None


class LevelReached(Record):
    """The highest level at which half of the items are passed, with its 95% interval."""

    level: int
    interval: tuple[int, int]
    # The lowest and highest level that it was given. Nothing is known beyond them.
    tested: tuple[int, int]


class JobFigures(Record):
    """One candidate on one job."""

    items: int
    # Not a score: the race chooses the items, and some candidates get further than others.
    passed: int
    truncated: int = 0
    level_reached: LevelReached | None = None
    # Only for a fixed suite, whose items are a random sample of it.
    score: float | None = None
    score_interval: tuple[float, float] | None = None
    per_answer: AnswerCost
    # Why it is out of this job. A candidate that is only behind has not left.
    left: str | None = None
    left_after_items: int | None = None


class Candidate(Record):
    model: str
    label: str
    folder: Path | None = None
    # Why it is out of every job.
    left: str | None = None
    memory_bytes: int | None = None
    gpu_fraction: float | None = None
    requests: int = 0
    cost_usd: float | None = None
    jobs: dict[str, JobFigures] = Field(default_factory=dict)


class Picks(Record):
    picks: list[Pick]
    candidates: list[Candidate]
    # Both include what was spent before a resume.
    requests: int
    seconds: float
    margin: float
    # Why the race ended before every job was settled.
    stop_reason: str | None = None
    # The path to give to `resume`, where going on could settle more.
    resume: Path | None = None
    report: Path | None = None

    @property
    def exit_status(self) -> int:
        return 3 if any(pick.status is None for pick in self.picks) else 0

    def __str__(self) -> str:
        return "\n".join(pick.sentence for pick in self.picks)
