"""Commands through every interface, and on journals of unusual shapes, as multiples of `python -c pass`."""

from __future__ import annotations

import asyncio
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mcp import Client, StdioServerParameters

from daily import COMMANDS
from generate import FILES, Shape, generate
from scanning import hook_job
from timing import REPOSITORY, Job, clean_install, medians, print_table
from workflow_journal import Journal

SHAPES = {
    "100": (100, Shape()),
    "usual": (10_000, Shape()),
    "Chinese": (10_000, Shape(chinese=1)),
    "one phase": (30_000, Shape(events_per_phase=30_000)),
    "500 phases": (5_000, Shape(events_per_phase=10)),
    "5,000 tasks": (1_000, Shape(open_tasks=5_000)),
    "long fields": (1_000, Shape(repeats=100)),
}
OTHERS = (
    "task list",
    "events",
    "context cache timeouts",
    "handoff",
    "guard",
    "changes",
    "tokens",
    "task next --claim --as a",
)
GIT = ("git", "-c", "user.name=b", "-c", "user.email=b@b.invalid", "-c", "gc.auto=0")


def by_shape(programs: Path, roots: dict[str, Path]) -> None:
    calls = COMMANDS | {call.partition(" cache")[0].removesuffix(" --as a"): call.split() for call in OTHERS}
    rows: dict[str, list[float]] = {}
    for root in roots.values():
        jobs = {name: Job([programs / "workflow", *words], root) for name, words in calls.items()}
        jobs |= {
            f"hook {event}": hook_job(programs / "workflow", root, event) for event in ("session-start", "post-edit")
        }
        seconds = medians({"python": Job([programs / "python", "-c", "pass"], root), **jobs}, 6)
        for name in jobs:
            rows.setdefault(name, []).append(seconds[name] / seconds["python"])
    print_table(["Command", *roots], [[name, *(f"{ratio:.1f}" for ratio in ratios)] for name, ratios in rows.items()])


def by_door(programs: Path, root: Path) -> None:
    warnings.simplefilter("ignore")  # The API's notices.
    scripts, journal = REPOSITORY / "scripts", Journal(root, model="m")
    works = {"log": ["log", "Title"], "brief": ["brief"], "search": ["search", "backoff"]}
    jobs = {f"command {work}": Job([programs / "workflow", *words], root) for work, words in works.items()}
    jobs |= {
        f"script {work}": Job([programs / "python", scripts / "workflow.py", *words], root)
        for work, words in works.items()
    }
    seconds = medians({"python": Job([programs / "python", "-c", "pass"], root), **jobs}, 15)
    for work, (_, *arguments) in works.items():
        seconds[f"API {work}"] = _median(partial(getattr(journal, work), *arguments))

    async def over_mcp() -> None:
        server = StdioServerParameters(
            command=sys.executable, args=[str(scripts / "workflow.py"), "mcp", "-C", str(root)]
        )
        async with Client(server) as client:
            for work, arguments in {"log": {"title": "Title"}, "brief": {}, "search": {"words": "backoff"}}.items():
                times = [time.perf_counter()]
                for _ in range(15):
                    await client.call_tool(work, arguments)
                    times.append(time.perf_counter())
                seconds[f"MCP {work}"] = statistics.median(b - a for a, b in itertools.pairwise(times))

    asyncio.run(over_mcp())
    interfaces = ("command", "script", "MCP", "API")
    print_table(
        ["10,000 events", *interfaces],
        [[work, *(seconds[f"{interface} {work}"] / seconds["python"] for interface in interfaces)] for work in works],
    )


def after_git(programs: Path, root: Path) -> None:
    clone, workflow = root.with_name("clone"), programs / "workflow"

    def run(folder: Path, *command: str | Path) -> None:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    def work_in(folder: Path) -> None:
        run(folder, workflow, "log", "Work", "--artifacts", FILES[0])
        run(folder, workflow, "task", "add", "More")
        run(folder, *GIT, "add", "-A")
        run(folder, *GIT, "commit", "-qm", "Work")

    def pull() -> None:
        work_in(root)
        work_in(clone)
        run(clone, *GIT, "pull", "-q", "--no-rebase", "--no-edit")

    work_in(root)
    run(root, "git", "clone", "-q", ".", clone)
    cache = next(clone.glob("*_workflow")) / ".workflow_cache"
    jobs = {"just after a pull that merged": Job([workflow, "brief"], clone, before=pull)}
    jobs["with no cache"] = Job([workflow, "brief"], clone, before=lambda: shutil.rmtree(cache))
    seconds = medians({"python": Job([programs / "python", "-c", "pass"], root), **jobs}, 3)
    print_table(
        ["`brief` at 10,000 events", "× `python -c pass`"], [[name, seconds[name] / seconds["python"]] for name in jobs]
    )


def _median(call: Callable[[], object]) -> float:
    times = [time.perf_counter()]
    for _ in range(15):
        call()
        times.append(time.perf_counter())
    return statistics.median(b - a for a, b in itertools.pairwise(times))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        programs = clean_install(Path(name, "venv"))
        roots = {shape: Path(name, f"p{number}") for number, shape in enumerate(SHAPES)}
        for shape, root in roots.items():
            subprocess.run(["git", "init", "-q", root], check=True)
            generate(root, *SHAPES[shape])
        by_shape(programs, roots)
        by_door(programs, roots["usual"])
        after_git(programs, roots["usual"])
