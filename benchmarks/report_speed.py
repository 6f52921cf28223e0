"""How long a report takes to write and to open in Chromium, and the memory that it needs.

    python -m benchmarks.report_speed [--results 10000] [--runs 4]
    python -m benchmarks.report_speed --memory [CASE ...] [--scale 1]

Each result holds about 2 kB of text. "Open" runs from navigation until the page has loaded, lists
its items and has drawn its first chart. Each time is the median of three fresh pages.

`--memory` saves large runs in a temporary folder, and runs `report` and `history` on them, each
in a new process. It prints their peak resident memory, their time and the size of the page.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from simplebench.analysis.summary.tally import summarize
from simplebench.records.artifact import ARTIFACT_NAME, Artifact, rewrite_artifact
from simplebench.records.images import Image
from simplebench.records.messages import Message
from simplebench.report.html.page import render_runs
from tests.support.artifacts import make_run
from tests.support.pictures import noisy_png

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


# The number of models, their nights, the items of a run, and a reply's characters or image's bytes.
CASES = {
    "year": (1, 365, 400, 0, 0),
    "month": (1, 36, 400, 0, 0),
    "huge-run": (1, 1, 100_000, 0, 0),
    "many-models": (100, 1, 1_000, 0, 0),
    "long-replies": (1, 2, 1_000, 200_000, 0),
    "images": (1, 2, 400, 0, 500_000),
}


def case_runs(case: str, scale: float) -> Iterator[Artifact]:
    """Yield a case's runs. Over several nights, the score drops after two thirds of them."""
    models, nights, items, characters, image_bytes = CASES[case]
    run, rng = synthetic_run(0, max(1, round(items * scale))), random.Random(0)
    for number, result in enumerate(run.results):
        question, reply = result.messages
        # One emoji makes Python store a whole page at four bytes a character.
        reply.content += "🙂" + (reply.content * (characters // 300))[:characters]
        if image_bytes:
            question.images = [Image.of(noisy_png(image_bytes, number))]
    first = run.run
    for model, night in ((model, night) for model in range(models) for night in range(nights)):
        pass_rate = 0.6 if night >= max(1, nights * 2 // 3) else 0.8
        for result in run.results:
            result.outcome = "pass" if rng.random() < pass_rate else "fail"
        started_at = first.started_at + timedelta(days=night)
        own = {"id": f"{night:03}-{model}", "label": f"model-{model}", "started_at": started_at}
        run.run, run.summary = first.model_copy(update=own), summarize(run.results)
        yield run


def save_case(case: str, scale: float, folder: Path) -> None:
    for run in case_runs(case, scale):
        (folder / run.run.id).mkdir()
        with (folder / run.run.id / ARTIFACT_NAME).open("wb") as file:
            rewrite_artifact(file, run)


def measure_memory(case: str, scale: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak starts at its parent's size, so another process builds the runs.
        saver = multiprocessing.Process(target=save_case, args=(case, scale, Path(folder)))
        saver.start()
        saver.join()
        saved = sum(path.stat().st_size for path in Path(folder).glob("*/*"))
        page = Path(folder, "page.html")
        for command in ("report", "history"):
            start = time.perf_counter()
            words = [sys.executable, "-m", "simplebench", command, folder, "--out", page]
            child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, child.returncode, usage = os.wait4(child.pid, 0)
            if child.returncode:
                sys.exit(f"`simplebench {command}` failed on {case}.")
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            print(
                f"{case} ({saved / 1e6:,.0f} MB of runs), {command}: peak {peak / 1e6:,.0f} MB, "
                f"page {page.stat().st_size / 1e6:.1f} MB, {time.perf_counter() - start:.0f} s",
                flush=True,
            )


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
    parser.add_argument("--memory", nargs="*", choices=CASES, help="default: all cases")
    parser.add_argument("--scale", type=float, default=1, help="share of each case's items")
    options = parser.parse_args()
    if options.memory is not None:
        for case in options.memory or CASES:
            measure_memory(case, options.scale)
        return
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
