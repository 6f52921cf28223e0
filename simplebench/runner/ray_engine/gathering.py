"""Merges what the shards tell into the driver's one recording."""

from collections import Counter
from collections.abc import Iterable

from yarl import URL

from simplebench.errors import SimplebenchError
from simplebench.records.results import Result
from simplebench.records.runs import Machine
from simplebench.runner.events import Observer, SavedRun, warn_once
from simplebench.runner.machines import enrol, mixing_warnings
from simplebench.runner.plan import Plan
from simplebench.runner.ray_engine.inbox import Answered, Began, Ended, Event
from simplebench.runner.recording import Recording

_OWN_MACHINE = (None, "localhost", "127.0.0.1", "::1", "0.0.0.0")


class Gathering:
    def __init__(self, plan: Plan, recording: Recording, observer: Observer) -> None:
        self.run = recording.run
        self._plan, self._recording, self._observer = plan, recording, observer
        self._positions = {(each.suite, each.item.id): n for n, each in enumerate(plan)}
        self._machine_of: dict[int, str] = {}
        self._server_of: dict[int, str] = {}
        self._most_at_once = 0
        self._ends: list[Ended] = []
        for warning in plan.warnings:
            self._warn(warning)

    def hear(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Answered):
                self._answered(event)
            elif isinstance(event, Began):
                self._began(event)
            else:
                self._ended(event)

    def _began(self, event: Began) -> None:
        if event.shard in self._machine_of:
            self._observer.status("A worker was lost; another goes on with its shard")
        known = len(self.run.machines)
        self._machine_of[event.shard] = enrol(self.run, event.machine)
        if not known and not any(self._recording.finished):
            self.run.server = event.machine.server  # now with what only a loaded model tells
        if len(self.run.machines) > known:
            self._recording.note_run()
        self._server_of[event.shard] = _server_name(event.machine)
        self._most_at_once = max(self._most_at_once, *Counter(self._server_of.values()).values())

    def _answered(self, event: Answered) -> None:
        result = Result.model_validate_json(event.result_json)
        position = self._positions[result.suite, result.id]
        slot = result.trial * len(self._plan) + position
        # A worker that Ray took for dead may still have been heard.
        if self._recording.finished[slot] or not self._agrees_on_tools(event):
            return
        result.machine = self._machine_of[event.shard]
        self._recording.add(slot, result, self._plan[position].json)
        self._observer.result(self.run, result, self._recording.tally)

    def _agrees_on_tools(self, event: Answered) -> bool:
        if event.tool_mode and not self.run.tool_mode:
            self.run.tool_mode = event.tool_mode
            self._recording.note_run()
        if event.tool_mode in (None, self.run.tool_mode):
            return True
        self.run.stop_reason = (
            "Only some of the workers' servers have native tools, so their results cannot be "
            "mixed. Make them alike, or start a new run with --tool-mode prompt."
        )
        return False

    def _ended(self, event: Ended) -> None:
        self._ends.append(event)
        self._server_of.pop(event.shard, None)
        self.run.stop_reason = self.run.stop_reason or event.stop_reason
        for warning in event.warnings:
            self._warn(warning)

    def _warn(self, text: str) -> None:
        warn_once(self.run, self._observer, text)

    def refusal(self) -> SimplebenchError | None:
        """Why no shard could begin, if none could."""
        counts = self._recording.tally.counts
        if sum(counts.values()) == counts["error"] and all(end.refusal for end in self._ends):
            return next((end.refusal for end in self._ends), None)
        return None

    def finish(self) -> SavedRun:
        for warning in mixing_warnings(self.run):
            self._warn(warning)
        if (shards := self._most_at_once) > 1:
            self._warn(
                f"Up to {shards} shards asked one server at once, so speed figures are those of "
                f"up to {shards * self.run.settings.concurrency:,} requests at once."
            )
        saved = self._recording.finish()
        self._observer.run_finished(saved)
        return saved


def _server_name(machine: Machine) -> str:
    address = machine.server.address or ""
    return (
        f"{machine.environment.hostname} {address}"
        if URL(address).host in _OWN_MACHINE
        else address
    )
