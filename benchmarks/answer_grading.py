"""What grading an answer costs, and how that grows: python -m benchmarks.answer_grading"""

import time
import timeit

from simplebench.kinds.answer.matching import grade_reply
from simplebench.records.items import AnswerItem

ITEMS = (
    AnswerItem(prompt="?", match="text", expected="Oslo"),
    AnswerItem(prompt="?", match="number", expected="1,200"),
    AnswerItem(prompt="?", match="choice", expected="B", choices=["Iron", "Zinc"]),
    AnswerItem(prompt="?", match="contains", expected="Oslo"),
    AnswerItem(prompt="?", match="json", expected='{"a": [42]}'),
)
# What a model that is stuck might repeat, chosen to make a parser backtrack.
LOOPS = ("ANSWER:", "\\boxed{", "{", "[x", "**", "\n", " ", "9", "11,", "= 1 ", "B) ", "½")
LENGTHS = (3_000, 30_000, 300_000)


def seconds(item: AnswerItem, reply: str, repeats: int = 1) -> float:
    timer = timeit.Timer(lambda: grade_reply(item, reply), timer=time.process_time)
    return timer.timeit(repeats) / repeats


def main() -> None:
    slowest = " | ".join(f"Slowest loop of {length:,} characters" for length in LENGTHS)
    print(f"| Match | Short reply | {slowest} |\n{'|---' * (2 + len(LENGTHS))}|")
    for item in ITEMS:
        short = seconds(item, f"Some working.\nANSWER: {item.expected}", 2000)
        worst = (
            max(seconds(item, f"ANSWER: 1{loop * (length // len(loop))}x") for loop in LOOPS)
            for length in LENGTHS
        )
        cells = " | ".join(f"{each * 1e3:.1f} ms" for each in worst)
        print(f"| {item.match} | {short * 1e6:.0f} µs | {cells} |")


if __name__ == "__main__":
    main()
