"""How long a report takes to write, and to open in Chromium.

    python -m benchmarks.report_speed [--results 10000] [--runs 4]

Each result holds about 2 kB of text. "Open" runs from navigation until the page has loaded, lists
its items and has drawn its first chart. Each time is the median of three fresh pages.
"""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from simplebench.records.artifact import Artifact
from simplebench.records.messages import Message
from simplebench.report.html.page import render_runs
from tests.support.artifacts import make_run

BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_TEXT = "the crate leaves on Monday and a third of what remains is moved so <total> 42"


def synthetic_run(number: int, items: int) -> Artifact:
    rng, words = random.Random(number), _TEXT.split()
    run = make_run(
        rng.choices("pf", [number + 1, 2], k=items),
        label=f"model-{number}",
        metrics=lambda _: {"latency_ms": rng.lognormvariate(7, 0.5)},
    )
    for result in run.results:
        prompt, reasoning, reply = (" ".join(rng.choices(words, k=k)) for k in (100, 250, 80))
        result.messages = [
            Message(role="user", content=prompt),
            Message(role="assistant", content=reply, reasoning=reasoning),
        ]
    return run


def time_page(browser: Browser, path: Path) -> dict[str, float]:
    page = browser.new_page()
    marks = [time.perf_counter()]
    page.goto(path.as_uri())
    page.wait_for_selector(".item", state="attached")
    page.locator(".plot").first.scroll_into_view_if_needed()
    page.wait_for_selector(".plot .point", state="attached")
    marks.append(time.perf_counter())
    page.select_option("[name=outcome]", "fail")
    marks.append(time.perf_counter())
    page.fill("[name=search]", "a word that no reply holds")
    page.wait_for_selector(".empty")
    marks.append(time.perf_counter())
    page.close()
    steps = ("open", "filter", "first search")
    return {step: marks[n + 1] - marks[n] for n, step in enumerate(steps)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=4)
    options = parser.parse_args()
    program = shutil.which("chromium") or parser.error("needs chromium on the PATH")

    for count, items in ((1, 30), (options.runs, options.results // options.runs)):
        runs = [synthetic_run(number, items) for number in range(count)]
        start = time.perf_counter()
        html = render_runs(runs).encode()
        seconds = time.perf_counter() - start
        print(f"write {count * items:,} results: {seconds:.2f} s, {len(html) / 1e6:.1f} MB")

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        path.write_bytes(html)
        browser = playwright.chromium.launch(executable_path=program, args=BROWSER_FLAGS)
        tries = [time_page(browser, path) for _ in range(3)]
        browser.close()
    for step in tries[0]:
        print(f"{step}: {statistics.median(times[step] for times in tries):.2f} s")


if __name__ == "__main__":
    main()
