"""`solve` and `schedule` at size, as whole processes under the default time limit."""

from __future__ import annotations

import json
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from timing import REPOSITORY, print_table

sys.path.insert(0, str(REPOSITORY / "scripts"))

from workflow_journal.store.project import Project
from workflow_journal.store.transaction import write
from workflow_journal.tasks.rules import add
from workflow_journal.workspace.layout import find_workspace

ROLES = ("build", "build", "build", "test", "test")


def workflow(folder: Path, *arguments: str) -> tuple[dict[str, Any], float]:
    start = time.perf_counter()
    command = [sys.executable, str(REPOSITORY / "scripts" / "workflow.py"), *arguments, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return json.loads(done.stdout), time.perf_counter() - start


def distinct(count: int, values: int) -> dict[str, Any]:
    names = [f"x{number}" for number in range(count)]
    return {"variables": dict.fromkeys(names, f"1..{values}"), "constraints": [{"all_different": names}]}


def queens(count: int) -> dict[str, Any]:
    problem = distinct(count, count)
    problem["constraints"] += [{"all_different": [f"x{n} {sign} {n}" for n in range(count)]} for sign in "+-"]
    return problem


def fill(folder: Path, count: int, seed: int, mixed: bool) -> None:
    """Tasks of 10 to 240 minutes, each after up to three earlier ones. `mixed` adds roles and shared paths."""
    workflow(folder, "init", "--flat")
    for starter in ("T1", "T2"):
        workflow(folder, "task", "drop", starter)
    if mixed:
        agents = (f'[agents.a{number}]\nrole = "{role}"\n' for number, role in enumerate(ROLES))
        (folder / "workflow.toml").write_text("".join(agents), encoding="utf-8")
    dice, refs = random.Random(seed), []
    with Project(find_workspace(str(folder))) as project:
        for number in range(count):
            terms: dict[str, Any] = {"minutes": dice.randint(10, 240)}
            if mixed:
                terms |= {"role": dice.choice([*ROLES, None]), "paths": [f"src/part{dice.randrange(20)}/**"]}
            after = dice.sample(refs[-40:], min(len(refs), dice.randint(0, 3)))
            write(project, partial(add, title=f"Step {number}", after=after, terms=terms))
            refs.append(f"T{len(refs) + 3}")


def main() -> None:
    problems = {
        "50 all different": distinct(50, 50),
        "51 all different over 50 values": distinct(51, 50),
        "30 queens": queens(30),
    }
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, problem in problems.items():
            Path(scratch, "problem.json").write_text(json.dumps(problem), encoding="utf-8")
            answer, seconds = workflow(Path(scratch), "solve", "problem.json")
            rows.append([name, answer["status"], seconds])
        print_table(["Problem", "Status", "Seconds"], rows)
        rows = []
        for count, mixed, seed in ((200, False, 1), (200, False, 2), (200, True, 1), (200, True, 2), (1000, True, 1)):
            (folder := Path(scratch, f"{count}-{mixed}-{seed}")).mkdir()
            fill(folder, count, seed, mixed)
            found, seconds = workflow(folder, "schedule", *([] if mixed else ["--agents", "5"]))
            gap = f"{found['length'] / found['bound'] - 1:.2%}"
            kind = "roles and paths" if mixed else "alike"
            rows.append([count, kind, seed, found["status"], found["length"], found["bound"], gap, seconds])
        print_table(["Tasks", "5 agents", "Seed", "Status", "Minutes", "Bound", "Gap", "Seconds"], rows)


if __name__ == "__main__":
    main()
