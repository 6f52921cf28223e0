"""What `--engine ray` adds to a run, by number of shards: python -m benchmarks.ray_overhead

Each row is one whole command against a scripted server that answers at once, so that all of its
time is overhead. Ray runs on two loopback nodes, which are up before the clock starts.
"""

import signal
import subprocess
import tempfile
import time
from datetime import datetime
from pathlib import Path

from tests.support.command import COMMAND, doubler, doubling_pack, only_folder, saved
from tests.support.ray_cluster import Cluster
from tests.support.servers import serve

ITEMS = 512
SHARDS = (1, 2, 8, 32, 128)


def measure(arguments: list[str], env: dict[str, str]) -> tuple[float, float, float]:
    """The seconds of the command and of the run within it, and the run's first-token time."""
    with tempfile.TemporaryDirectory() as out:
        command = [*COMMAND, "run", *arguments, "--out", out, "--no-report", "--progress", "none"]
        start = time.perf_counter()
        subprocess.run(command, env=env, check=True, capture_output=True)
        whole = time.perf_counter() - start
        data = saved(only_folder(out))
    run, first_token_ms = data["run"], data["summary"]["speed"]["ttft_ms"]["median"]
    began, ended = (datetime.fromisoformat(run[key]) for key in ("started_at", "finished_at"))
    return whole, (ended - began).total_seconds(), first_token_ms


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the nodes end too
    with serve("ollama", doubler()) as server, Cluster() as cluster:
        cluster.add_node()
        cluster.add_node()
        pack = doubling_pack(ITEMS, Path(cluster.folder, "doubles.jsonl"))
        arguments = [*server.args, "--suite", str(pack)]
        plain = min(measure(arguments, cluster.env) for _ in range(2))
        print(f"| {ITEMS:,} items | Command | Ratio | Run alone | Ratio | First token |")
        print(f"|---{'|--:' * 5}|")

        def row(name: str, figures: tuple[float, float, float]) -> None:
            cells = " | ".join(f"{figures[n]:.1f} s | {figures[n] / plain[n]:.1f}" for n in (0, 1))
            print(f"| {name} | {cells} | {figures[2]:.1f} ms |", flush=True)

        row("Without Ray", plain)
        for shards in SHARDS:
            on_ray = [*arguments, "--engine", "ray", "--shards", str(shards)]
            row(f"`--shards {shards}`", measure(on_ray, cluster.env))


if __name__ == "__main__":
    main()
