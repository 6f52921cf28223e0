"""`--research-live`: a smoke test on a real search engine, outside every score and exit status."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from simplebench.errors import SimplebenchError
from simplebench.kinds.exchange import Exchange
from simplebench.kinds.research.live import SEARCH_TOOL, Hit, LiveJob
from simplebench.providers.faults import ProviderError
from simplebench.providers.redact import redact
from simplebench.records.messages import Message, ToolSpec
from simplebench.records.results import Attempt
from simplebench.records.runs import RunInfo
from simplebench.runner.budget import OverBudget
from simplebench.runner.model import Model
from simplebench.runner.requests import Requester
from simplebench.runner.research_saving import save_research
from simplebench.runner.research_search import SearchService
from simplebench.runner.session import Session

MAX_SEARCHES = 8
MAX_SECONDS = 900
FILE_PREFIX = "live-"

LiveOutcome = Literal["pass", "fail", "error"]


@dataclass(frozen=True)
class LiveResearch:
    outcome: LiveOutcome
    reason: str
    files: tuple[Path, ...]
    # In no run's totals, but within --max-cost.
    cost_usd: float | None

    @property
    def line(self) -> str:
        cost = f" Cost: ${self.cost_usd:.4f}." if self.cost_usd else ""
        files = f" Saved {' and '.join(map(str, self.files))}" if self.files else ""
        return f"Live research (not scored): {self.outcome}. {self.reason}{cost}{files}"


async def research_live(
    session: Session, model: Model, search: SearchService, folder: Path | None
) -> LiveResearch:
    """Tells the observer how it went. A fault of a server or the disk is not raised."""
    session.observer.status(f"Live research with {model.target.label}")
    # A requester notes the tool mode in its run, and this belongs to none.
    no_run = RunInfo.model_construct()  # type: ignore[call-arg]
    requester = Requester(model, no_run, session.budget)
    attempts: list[Attempt] = []
    results: dict[str, list[Hit]] = {}
    turns = count()

    async def ask(messages: Sequence[Message], tools: Sequence[ToolSpec]) -> Message:
        reply = await requester.ask(messages, tools, next(turns), attempts)
        # A tool cannot wait, so a reply's searches are made before its calls are answered.
        for call in reply.tool_calls:
            query = (call.arguments or {}).get("query")
            new = call.name == SEARCH_TOOL and isinstance(query, str) and query not in results
            if new and len(results) < MAX_SEARCHES:
                results[str(query)] = await search.search(str(query)) if query else []
        return reply

    job = LiveJob(results.get)
    outcome, reason = await _outcome(job, Exchange(ask, run_system=model.settings.system))
    if outcome == "fail" and results and not any(results.values()):
        outcome, reason = "error", "No search gave a result. Check the search service's engines."
    files: list[Path] = []
    try:
        files = save_research(job.files, folder, FILE_PREFIX) if folder else []
    except OSError as error:
        reason += f" Its files cannot be saved: {error.strerror}."
    costs = [attempt.cost_usd for attempt in attempts if attempt.cost_usd is not None]
    ended = LiveResearch(outcome, redact(reason), tuple(files), sum(costs) if costs else None)
    (session.observer.status if outcome == "pass" else session.observer.warning)(ended.line)
    return ended


async def _outcome(job: LiveJob, exchange: Exchange) -> tuple[LiveOutcome, str]:
    try:
        async with asyncio.timeout(MAX_SECONDS):
            grade = await job.play(exchange)
    except TimeoutError:
        return "error", f"It did not end within {MAX_SECONDS:g} s."
    except (ProviderError, OverBudget, SimplebenchError) as fault:
        return "error", str(fault)
    return "pass" if grade.passed else "fail", grade.reason
