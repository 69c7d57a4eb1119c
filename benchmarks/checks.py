"""`run` and `verify` in a project of 200 files, as multiples of `python -c pass`."""

import tempfile
from pathlib import Path

from scanning import project
from timing import Job, clean_install, medians, print_table

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        programs, root = clean_install(Path(name, "venv")), project(Path(name, "small"), 200)
        (root / "small_workflow/workflow.toml").write_text('[commands.noop]\nargv = ["true"]\npaths = ["src/**"]\n')
        (root / "src/part00/step_00.py").write_text("value = -1\n")
        calls = ("run noop", "verify --plan-only", "brief")
        jobs = {call: Job([programs / "workflow", *call.split()], root) for call in calls}
        seconds = medians({"python": Job([programs / "python", "-c", "pass"], root), **jobs}, 30)
        print_table(["Command", "× `python -c pass`"], [[call, seconds[call] / seconds["python"]] for call in calls])
