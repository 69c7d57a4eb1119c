"""Recording, resuming and searching beside jrnl and Backlog.md, on the same entries. Needs Node.

It installs both into a temporary folder, and times Backlog.md's native program rather than its launcher.
"""

from __future__ import annotations

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from generate import Shape, events, generate
from timing import Job, clean_install, medians, print_table

TITLE, CAUSE, WORD = "Export drops rows", "The cache had expired", "scheduler"
PROSE = ("phenomenon", "cause", "action", "verify", "metrics")
Jobs = dict[str, Job]


def ours(program: Path, root: Path, size: int) -> Jobs:
    generate(root, size)
    calls = {
        "record": ["log", TITLE, "--cause", CAUSE, "--tags", "data-1"],
        "resume": ["brief"],
        "search": ["search", WORD],
    }
    return {work: Job([program, *call], root) for work, call in calls.items()}


def jrnl(program: Path, root: Path, entries: list[dict[str, Any]]) -> Jobs:
    start = datetime(2026, 1, 1)
    (root / "journal.txt").write_text(
        "".join(
            f"[{start + timedelta(minutes=n):%Y-%m-%d %H:%M}] {entry['title']}\n"
            f"{_body(entry)}\n@{' @'.join(entry['tags'])}\n\n"
            for n, entry in enumerate(entries)
        ),
        encoding="utf-8",
    )
    version = subprocess.check_output([program, "--version"], text=True).split()[1]
    settings = {"journals": {"default": str(root / "journal.txt")}, "timeformat": "%Y-%m-%d %H:%M", "version": version}
    settings |= {"encrypt": False, "editor": ""}
    (root / "jrnl.yaml").write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items()))
    calls = {"record": [f"{TITLE}. {CAUSE} @data-1"], "resume": ["-n", "3"], "search": ["-contains", WORD, "-n", "30"]}
    return {work: Job([program, "--config-file", root / "jrnl.yaml", *call], root) for work, call in calls.items()}


def backlog(program: Path, root: Path, entries: list[dict[str, Any]]) -> Jobs:
    """With its checks of remotes and of other branches off, which is its fastest."""
    for call in (
        "init b --defaults --integration-mode none",
        "config set remoteOperations false",
        "config set checkActiveBranches false",
    ):
        subprocess.run([program, *call.split()], cwd=root, check=True, capture_output=True)
    for n, entry in enumerate(entries, 1):
        header = {"id": f"TASK-{n}", "title": entry["title"], "status": "Done" if n > 3 else "In Progress"}
        lines = [
            f"{key}: {json.dumps(value)}"
            for key, value in {**header, "created_date": "2026-01-01", "labels": entry["tags"]}.items()
        ]
        text = "---\n{}\n---\n\n## Description\n\n{}\n".format("\n".join(lines), _body(entry))
        (root / f"backlog/tasks/task-{n} - Entry.md").write_text(text, encoding="utf-8")
    calls = {
        "record": ["task", "create", TITLE, "-d", CAUSE, "-l", "data-1"],
        "resume": ["task", "list", "-s", "In Progress"],
        "search": ["search", WORD, "--limit", "30"],
    }
    return {work: Job([program, *call, "--plain"], root) for work, call in calls.items()}


def _body(entry: dict[str, Any]) -> str:
    return "\n".join(f"{name}: {entry[name]}" for name in PROSE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="at 100 entries; a third as many at 10,000")
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        programs = clean_install(scratch / "venv")
        install = [sys.executable, "-m", "pip", "--python", programs / "python", "install", "-q", "jrnl"]
        subprocess.run(install, check=True, capture_output=True)
        subprocess.run([shutil.which("npm") or "npm", "install", "--silent", "backlog.md"], cwd=scratch, check=True)
        native = next(scratch.glob("node_modules/backlog.md-*/backlog*"))
        rows = []
        for size in (100, 10_000):
            entries = list(events(size, random.Random(1), Shape()))
            roots = [scratch / f"{tool}{size}" for tool in ("w", "j", "b")]
            for root in roots:
                subprocess.run(["git", "init", "-q", root], check=True)
            tools = {
                "workflow": ours(programs / "workflow", roots[0], size),
                "jrnl": jrnl(programs / "jrnl", roots[1], entries),
            }
            tools["Backlog.md"] = backlog(native, roots[2], entries)
            jobs = {f"{tool} {work}": job for tool, works in tools.items() for work, job in works.items()}
            seconds = medians(jobs, rounds if size == 100 else max(1, rounds // 3))
            for work in tools["workflow"]:
                own, *others = (seconds[f"{tool} {work}"] for tool in tools)
                rows.append([f"{size:,}", work, f"{own * 1000:.0f} ms", *(f"{other / own:.1f}×" for other in others)])
        print_table(["Entries", "Work", "workflow", "jrnl takes", "Backlog.md takes"], rows)


if __name__ == "__main__":
    main()
