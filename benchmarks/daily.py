"""The daily commands, as multiples of `python -c pass`, in small and large journals."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from generate import FILES, generate
from scanning import hook_job
from timing import Job, clean_install, medians, print_table, time_and_memory

COMMANDS = {
    "log": ["log", "Export drops rows", "--cause", "快取過期", "--tags", "data-1", "--artifacts", FILES[0]],
    "brief": ["brief"],
    "task add": ["task", "add", "Check the export"],
    "task next": ["task", "next"],
    "show": ["show", "50"],
    "why": ["why", FILES[1]],
    "search": ["search", "scheduler", "nightly", "backoff"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        programs = clean_install(scratch / "venv")
        jobs = {"python": Job([programs / "python", "-c", "pass"], scratch)}
        jobs["libraries"] = Job([programs / "python", "-c", "import json, os, re, sqlite3; os._exit(0)"], scratch)
        for size in options.sizes:
            root = scratch / f"p{size}"
            subprocess.run(["git", "init", "-q", root], check=True)
            generate(root, size)
            jobs |= {f"{name} {size}": Job([programs / "workflow", *words], root) for name, words in COMMANDS.items()}
            jobs[f"hook {size}"] = hook_job(programs / "workflow", root, "session-start")
        seconds = medians(jobs, options.rounds)
        print(f"`python -c pass` takes {seconds['python'] * 1000:.1f} ms.")
        print(f"Only importing json, re and sqlite3 takes {seconds['libraries'] / seconds['python']:.2f} times that.\n")
        print_table(
            ["Command", *(f"{size:,} events" for size in options.sizes)],
            [
                [name, *(seconds[f"{name} {size}"] / seconds["python"] for size in options.sizes)]
                for name in (*COMMANDS, "hook")
            ],
        )
        shutil.rmtree(root / f"{root.name}_workflow" / ".workflow_cache")
        took, memory = time_and_memory(Job([programs / "workflow", "rebuild"], root))
        print(f"A cold rebuild of {size:,} events takes {took:.1f} s and {memory:.0f} MB.")


if __name__ == "__main__":
    main()
