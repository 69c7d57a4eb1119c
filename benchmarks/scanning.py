"""Hooks and the change scan: against `python -c pass` in a tree of 200 files, and `git status` in one of 50,000."""

from __future__ import annotations

import itertools
import json
import subprocess
import tempfile
import time
from pathlib import Path

from generate import generate
from timing import Job, clean_install, medians, print_table


def project(root: Path, files: int, events: int = 100, in_git: bool = True) -> Path:
    for number in range(files):
        path = root / f"src/part{number // 50:02d}/step_{number % 50:02d}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"value = {number}\n" * 20)
    if in_git:
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    generate(root, events)
    time.sleep(1.1)  # git reads any file again that is as new as its index.
    for command in ("add -A", "-c user.name=b -c user.email=b@b.invalid -c gc.auto=0 commit -qm all") if in_git else ():
        subprocess.run(["git", *command.split()], cwd=root, check=True)
    return root


def hook_job(workflow: Path, root: Path, event: str) -> Job:
    """Each call is of a new session, so that none is dropped as a repeat."""
    payload, sessions = bytearray(), itertools.count()

    def next_session() -> None:
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(root / "src/part00/step_01.py")}}
        fields = {"session_id": f"{event}{next(sessions)}", "cwd": str(root), "model": "claude-opus-4-6"}
        payload[:] = json.dumps({**fields, **(edit if event == "post-edit" else {"source": "startup"})}).encode()

    return Job([workflow, "hook", "claude", event], root, payload, next_session)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        programs = clean_install(Path(name, "venv"))
        workflow, small, large = (
            programs / "workflow",
            project(Path(name, "small"), 200),
            project(Path(name, "large"), 50_000),
        )
        jobs = {
            "python": Job([programs / "python", "-c", "pass"], small),
            "brief": Job([workflow, "brief"], small),
            "brief, outside git": Job([workflow, "brief"], project(Path(name, "plain"), 200, in_git=False)),
            "hook at session start": hook_job(workflow, small, "session-start"),
            "hook after an edit": hook_job(workflow, small, "post-edit"),
        }
        seconds = medians(jobs, 30)
        print_table(
            ["200 files", "× `python -c pass`"], [[job, seconds[job] / seconds["python"]] for job in list(jobs)[1:]]
        )
        seconds = medians({"git": Job(["git", "status"], large), "changes": Job([workflow, "changes"], large)}, 10)
        print_table(["50,000 files", "× `git status`"], [["changes", seconds["changes"] / seconds["git"]]])
