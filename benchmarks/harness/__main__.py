"""The cost of simplebench beside inspect-ai, lm-eval and a bare loop. See docs/performance.md."""

import argparse
import compileall
import sys
from pathlib import Path

import simplebench
from benchmarks.harness.peers import PEERS
from benchmarks.harness.rows import NEED_NO_PEERS, ROWS, Measurements, Row
from benchmarks.harness.server import serving
from benchmarks.harness.stopwatch import InvalidRun
from benchmarks.harness.table import table


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.harness", description=__doc__)
    parser.add_argument("--only", choices=ROWS, action="append", help="this row; repeatable")
    parser.add_argument("--no-peers", action="store_true", help="leave inspect-ai and lm-eval out")
    arguments = parser.parse_args()
    names = arguments.only or list(ROWS)
    peers = () if arguments.no_peers or NEED_NO_PEERS.issuperset(names) else PEERS
    for peer in peers:
        peer.install()
    # pip compiles what it installs, but not a checkout.
    compileall.compile_dir(Path(simplebench.__file__).parent, quiet=1)

    rows: list[Row] = []
    status = 0
    with serving() as server:
        measurements = Measurements(server, peers)
        for name in names:
            try:
                rows += ROWS[name](measurements)
            except InvalidRun as error:
                print(f"The row '{name}' is left out. {error}", file=sys.stderr)
                status = 1
    print(table(rows, peers))
    return status


if __name__ == "__main__":
    sys.exit(main())
