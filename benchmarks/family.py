"""A parent's brief over 50 sub-projects of 1,000 events each, against a single project's."""

import subprocess
import tempfile
from pathlib import Path

from generate import generate
from timing import Job, clean_install, medians, print_table

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        workflow, single, parent = (
            clean_install(Path(name, "venv")) / "workflow",
            Path(name, "single"),
            Path(name, "parent"),
        )
        for root in (single, parent):
            subprocess.run(["git", "init", "-q", root], check=True)
            generate(root, 1000)
        for number in range(50):
            generate(parent / f"part{number}", 1000, seed=number)

        def write_in_one() -> None:
            subprocess.run(
                [workflow, "log", "Done", "--model", "m"], cwd=parent / "part7", check=True, capture_output=True
            )

        jobs = {"single": Job([workflow, "brief"], single), "parent": Job([workflow, "brief"], parent)}
        jobs["parent, after a write in one"] = Job([workflow, "brief"], parent, before=write_in_one)
        seconds = medians(jobs, 20)
        print_table(
            ["`brief`", "× a single project's"], [[job, seconds[job] / seconds["single"]] for job in list(jobs)[1:]]
        )
