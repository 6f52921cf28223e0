"""The rows of the table, and the measurements behind each."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, field
from functools import cached_property

from benchmarks.harness import bench
from benchmarks.harness.peers import LM_EVAL_FROM_PYTHON, Peer
from benchmarks.harness.server import FIRST_TOKEN_MS
from benchmarks.harness.stopwatch import Cost
from benchmarks.harness.tools import BARE_LOOP, SIMPLEBENCH, WITH_TEMPLATE, Tool
from benchmarks.harness.workload import Workload

AT_ONCE = 32


@dataclass(frozen=True)
class Sizes:
    small: int = 1_000
    medium: int = 10_000
    large: int = 100_000
    # Timed streams for each of those that run at once.
    rounds: int = 30
    repeats: int = 3


@dataclass(frozen=True)
class Row:
    measure: str
    unit: str
    # By the name of the tool.
    figures: dict[str, float]
    comparison: str = ""


def ratio_row(
    measure: str, unit: str, figures: dict[str, float], rivals: Sequence[str] = (BARE_LOOP.name,)
) -> Row:
    """Compare simplebench's figure with the lowest of the `rivals`, if there are any."""
    if not rivals:
        return Row(measure, unit, figures)
    best = min(rivals, key=figures.__getitem__)
    ratio = figures[SIMPLEBENCH.name] / figures[best]
    return Row(measure, unit, figures, f"{ratio:.3g} × {best}")


@dataclass
class Measurements:
    server: str
    peers: Sequence[Peer]
    sizes: Sizes = field(default_factory=Sizes)

    def wall(self) -> Iterator[Row]:
        measure = f"Wall time, {self.sizes.small:,} items"
        seconds = {name: cost.wall_s for name, cost in self._small.items()}
        yield ratio_row(measure, "s", seconds)
        if self.peers:
            scripted = self._cost(LM_EVAL_FROM_PYTHON, self.sizes.small).wall_s
            seconds = {SIMPLEBENCH.name: seconds[SIMPLEBENCH.name], "lm-eval": scripted}
            measure += ", lm-eval from a script without its task index"
            yield ratio_row(measure, "s", seconds, ["lm-eval"])

    def cpu(self) -> Iterator[Row]:
        further = self.sizes.medium - self.sizes.small
        each = {
            name: (cost.cpu_s - self._small[name].cpu_s) * 1000 / further
            for name, cost in self._medium.items()
        }
        yield ratio_row("CPU for each further item", "ms", each)

    def ttft(self) -> Iterator[Row]:
        for with_coding in (False, True):
            for at_once in (1, AT_ONCE):
                workload = Workload(at_once * self.sizes.rounds, with_coding)
                errors = self._ttft_errors(workload, at_once)
                excess = errors[SIMPLEBENCH.name] - errors[BARE_LOOP.name]
                verified = ", coding items verified" if with_coding else ""
                measure = f"Median error of `ttft_ms`, {at_once} at once{verified}"
                yield Row(measure, "ms", errors, f"{BARE_LOOP.name} {excess:+.2f} ms")

    def help(self) -> Iterator[Row]:
        programs = {tool.name: tool.program for tool in (SIMPLEBENCH, *self.peers)}
        repeats = range(self.sizes.repeats + 2)
        seconds = {
            name: statistics.median(bench.run_help(program).wall_s for _ in repeats)
            for name, program in programs.items()
        }
        yield ratio_row("`--help`", "s", seconds, self._peer_names)

    def memory(self) -> Iterator[Row]:
        peaks = {name: cost.peak_mb for name, cost in self._medium.items()}
        measure = f"Peak memory, {self.sizes.medium:,} items"
        yield ratio_row(measure, "MB", peaks, self._peer_names or [BARE_LOOP.name])

    def scale(self) -> Iterator[Row]:
        medium, large = self._in_turn([SIMPLEBENCH], self.sizes.medium, self.sizes.large)
        items = f"{self.sizes.large:,} items"
        yield self._growth_row(f"Wall time, {items}", "s", medium.wall_s, large.wall_s)
        yield self._growth_row(f"Peak memory, {items}", "MB", medium.peak_mb, large.peak_mb)

    def templates(self) -> Iterator[Row]:
        fewer, more = self.sizes.medium, self.sizes.large
        medium, large, *bare = self._in_turn([WITH_TEMPLATE, BARE_LOOP], fewer, more)
        each = {
            tool.name: (second.cpu_s - first.cpu_s) * 1000 / (more - fewer)
            for tool, (first, second) in ((WITH_TEMPLATE, (medium, large)), (BARE_LOOP, bare))
        }
        yield ratio_row("CPU for each further row of a template", "ms", each)
        measure = f"Peak memory, a template over {more:,} rows"
        yield self._growth_row(measure, "MB", medium.peak_mb, large.peak_mb)

    def _growth_row(self, measure: str, unit: str, medium: float, large: float) -> Row:
        growth = f"{large / medium:.3g} × that at {self.sizes.medium:,} ({medium:.3g} {unit})"
        return Row(measure, unit, {SIMPLEBENCH.name: large}, growth)

    @property
    def _peer_names(self) -> list[str]:
        return [peer.name for peer in self.peers]

    @cached_property
    def _small(self) -> dict[str, Cost]:
        tools = [SIMPLEBENCH, BARE_LOOP, *self.peers]
        costs = self._in_turn(tools, self.sizes.small)
        return {tool.name: cost for tool, cost in zip(tools, costs, strict=True)}

    @cached_property
    def _medium(self) -> dict[str, Cost]:
        size = self.sizes.medium
        ours, bare = self._in_turn([SIMPLEBENCH, BARE_LOOP], size)
        costs = {SIMPLEBENCH.name: ours, BARE_LOOP.name: bare}
        # Side by side, because they take minutes and their wall time is not used.
        with ThreadPoolExecutor() as pool:
            of_peers = pool.map(lambda peer: self._cost(peer, size), self.peers)
            return costs | dict(zip(self._peer_names, of_peers, strict=True))

    def _cost(self, tool: Tool, size: int) -> Cost:
        return bench.run(tool, self.server, Workload(size), AT_ONCE).cost

    def _in_turn(self, tools: Sequence[Tool], *sizes: int) -> list[Cost]:
        """Median costs. The runs take turns, so that a slow spell of the machine meets all."""
        rounds = [
            [self._cost(tool, size) for tool in tools for size in sizes]
            for _ in range(self.sizes.repeats)
        ]
        return [_median_cost(costs) for costs in zip(*rounds, strict=True)]

    def _ttft_errors(self, workload: Workload, at_once: int) -> dict[str, float]:
        errors: dict[str, list[float]] = defaultdict(list)
        for tool in (SIMPLEBENCH, BARE_LOOP) * (1 if at_once == 1 else self.sizes.repeats):
            samples = bench.run(tool, self.server, workload, at_once, "timed").scores.ttft_ms
            errors[tool.name] += [abs(sample - FIRST_TOKEN_MS) for sample in samples]
        return {name: statistics.median(found) for name, found in errors.items()}


def _median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))


ROWS: dict[str, Callable[[Measurements], Iterator[Row]]] = {
    "wall": Measurements.wall,
    "cpu": Measurements.cpu,
    "ttft": Measurements.ttft,
    "help": Measurements.help,
    "memory": Measurements.memory,
    "scale": Measurements.scale,
    "templates": Measurements.templates,
}
NEED_NO_PEERS = {"ttft", "scale", "templates"}
