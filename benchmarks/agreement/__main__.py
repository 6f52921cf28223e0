"""How well the graders agree with public verdicts: python -m benchmarks.agreement DATA_FOLDER"""

import argparse
import sys
from pathlib import Path

from benchmarks.agreement import bfcl, gsm8k, humaneval, ifeval

SETS = {"gsm8k": gsm8k, "ifeval": ifeval, "humaneval": humaneval, "bfcl": bfcl}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"holds the folders {', '.join(SETS)}")
    data = parser.parse_args().data
    rows = [row for name, module in SETS.items() for row in module.measure(data / name)]
    print("| Measure | Agreed | Share | Target |\n|---|---|---|---|")
    for row in rows:
        share = f"{row.agreed / row.total:.2%}"
        print(f"| {row.measure} | {row.agreed} of {row.total} | {share} | {row.target:.1%} |")
    for row in rows:
        for line in row.disagreements:
            print(f"{row.measure}: {line}")
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
