"""The report at 1,000 and 10,000 events: building it, then using it in the headless Chromium on PATH."""

from __future__ import annotations

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from generate import generate
from timing import REPOSITORY, Job, medians, print_table

ROUNDS = 5
STEPS = {
    "timeline": "timeline",
    "first search": "timeline?q=cache",
    "next search": "timeline?q=快取",
    "tag filter": "timeline?tag=data-7",
    "one event": "timeline?tag=data-7&event=500",
    "tasks": "tasks",
    "runs": "runs",
    "sorted runs": "runs?sort=latency",
    "trends": "trends",
}
# Each resolves just after the next frame is painted.
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
GO = f"""async place => {{
    const start = performance.now();
    await new Promise(done => {{ addEventListener("hashchange", done, {{once: true}}); location.hash = place; }});
    return await {PAINTED} - start;
}}"""


def milliseconds(browser: Browser, report: Path) -> list[float]:
    page = browser.new_page()
    page.goto(report.as_uri())
    times = [page.evaluate(PAINTED), *(page.evaluate(GO, place) for place in STEPS.values())]
    page.close()
    return times


def measure(browser: Browser, root: Path, events: int) -> list[object]:
    generate(root, events)
    report = root / "report.html"
    build = Job([sys.executable, REPOSITORY / "scripts/workflow.py", "report", "-o", report], root)
    seconds = medians({"build": build}, ROUNDS)["build"]
    steps = zip(*(milliseconds(browser, report) for _ in range(ROUNDS)), strict=True)
    return [f"{events:,}", seconds, report.stat().st_size / 1e6, *(round(statistics.median(step)) for step in steps)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        rows = [measure(chromium, Path(name, str(events)), events) for events in (1_000, 10_000)]
        print_table(["Events", "build, s", "MB", *(f"{step}, ms" for step in ("open", *STEPS))], rows)
