"""Whole-process timings. Runs are interleaved, so that whatever else the machine does falls on all alike."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parents[1]


class Job(NamedTuple):
    command: Sequence[str | Path]
    folder: Path
    stdin: bytes = b""
    before: Callable[[], object] | None = None  # Runs untimed ahead of each run.


def clean_install(folder: Path, *, libraries: bool = False) -> Path:
    """A new virtualenv with our wheel in it, bytecode compiled. Returns its folder of programs.

    It has no pip or setuptools, whose start-up hook would slow the baseline and flatter every ratio.
    """
    venv.create(folder)
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", str(programs / "python"), "install", "--quiet"]
    subprocess.run([*pip, *([] if libraries else ["--no-deps"]), str(REPOSITORY)], check=True, capture_output=True)
    return programs


def medians(jobs: Mapping[str, Job], rounds: int) -> dict[str, float]:
    """Median seconds for each job, after two rounds that warm the caches."""
    samples: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 2):
        for name, job in jobs.items():
            if job.before:
                job.before()
            start = time.perf_counter()
            done = subprocess.run(job.command, cwd=job.folder, input=job.stdin, capture_output=True, check=False)
            samples[name].append(time.perf_counter() - start)
            if done.returncode not in (0, 10, 11):  # Drift and bloat are answers too.
                raise SystemExit(f"{name} failed: {done.stderr.decode()}")
    return {name: statistics.median(times[2:]) for name, times in samples.items()}


def time_and_memory(job: Job) -> tuple[float, float]:
    """Seconds and peak megabytes of one run. Linux only."""
    # A child starts with its parent's peak, so a small parent stands in between.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    kilobytes = subprocess.check_output([sys.executable, "-c", script, *job.command], cwd=job.folder)
    return time.perf_counter() - start, int(kilobytes) / 1024


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |")
    print(flush=True)
