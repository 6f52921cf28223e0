"""The results as Markdown, for docs/performance.md."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version

from benchmarks.harness.peers import Peer
from benchmarks.harness.rows import Row
from benchmarks.harness.tools import BARE_LOOP, SIMPLEBENCH
from simplebench.engine.machines import this_machine


def table(rows: Iterable[Row], peers: Sequence[Peer]) -> str:
    names = [tool.name for tool in (SIMPLEBENCH, BARE_LOOP, *peers)]
    head = ["Measure", *names, "simplebench compared"]
    lines = [head, ["---"] * len(head)]
    for row in rows:
        figures = [_figure(row.figures.get(name), row.unit) for name in names]
        lines.append([row.measure, *figures, row.comparison])
    return "\n".join([*(f"| {' | '.join(cells)} |" for cells in lines), "", _setting(peers)])


def _figure(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _setting(peers: Sequence[Peer]) -> str:
    machine = this_machine()
    versions = [
        f"simplebench {machine.simplebench}",
        *(f"{peer.name} {peer.version}" for peer in peers),
        f"aiohttp {version('aiohttp')}",
        f"Python {machine.python}",
    ]
    hardware = f"{machine.cpu}, {machine.cores} cores, {machine.memory_gb} GB, {machine.os}"
    return f"{', '.join(versions)}; {hardware}."
