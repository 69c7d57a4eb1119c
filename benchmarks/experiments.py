"""Recording runs and finding the best, beside MLflow's two local stores. It installs MLflow into a temporary folder."""

from __future__ import annotations

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Job, clean_install, medians, print_table, time_and_memory

STORES = {"MLflow, files": "file:mlruns", "MLflow, SQLite": "sqlite:///mlflow.db"}
MLFLOW_SETTINGS = {"MLFLOW_ALLOW_FILE_STORE": "true", "MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"}
TRAIN = (
    "import sys; open('data.csv').read(); open('out.txt', 'w').write(sys.argv[2]); print('f1: 0.9'); print('loss: 0.1')"
)
NOISY = "import sys\nfor _ in range(int(sys.argv[1])): sys.stdout.write(sys.argv[2] + '\\n')"
FLOOD = "import sys\nlines = (sys.argv[2] + '\\n') * 1000\nfor _ in range(int(sys.argv[1])): sys.stdout.write(lines)"
LINE = "step 120 of the second epoch is done, and the next batch is being read from the disk, loss: 0.1234"

# Each defines `record`, for three parameters and three numbers.
RECORDERS = {
    "log": """
from workflow_journal import log
def record(params, metrics): log("Run", params=params, metrics=metrics, tags="sweep", model="human")
""",
    "experiment": """
from workflow_journal import experiment
def record(params, metrics):
    with experiment("Run", params=params, tags="sweep", model="human") as run: run.log(metrics)
""",
    **{
        name: f"""
import mlflow; mlflow.set_tracking_uri({store!r})
def record(params, metrics):
    with mlflow.start_run(): mlflow.log_params(params); mlflow.log_metrics(metrics)
"""
        for name, store in STORES.items()
    },
}
LOOP = """
import random, statistics, sys, time
times = []
for n in range(int(sys.argv[1])):
    start = time.perf_counter()
    record({"lr": random.random(), "depth": n, "opt": "adam"}, {one: random.random() for one in ("f1", "loss", "auc")})
    times.append(time.perf_counter() - start)
print(statistics.median(times))
"""
BATCH = """
import random, time
from workflow_journal import Journal
for _ in range(3):
    metrics = [{one: random.random() for one in ("f1", "loss", "auc")} for _ in range(20)]
    start = time.perf_counter()
    Journal().log_many({"title": "Run", "params": "lr=0.1,depth=3,opt=adam", "metrics": one} for one in metrics)
print((time.perf_counter() - start) / 20)
"""
WRAPPED = """
import subprocess, sys
subprocess.run([sys.executable, "train.py", "--lr", "0.1"]); record({"lr": 0.1}, {"f1": 0.9, "loss": 0.1})
"""
BEST = "print(mlflow.search_runs(order_by=['metrics.f1 DESC'], max_results=10, output_format='list'))"


def project(root: Path, programs: Path, runs: int) -> Path:
    """A committed one, with a sweep of so many runs."""
    root.mkdir()
    (root / "train.py").write_text(TRAIN)
    (root / "data.csv").write_text("a,b\n" * 1000)
    (root / ".gitignore").write_text("out.txt\n")
    draw = random.Random(1).random
    events = (
        {"params": {"lr": draw(), "depth": n, "opt": "adam"}, "metrics": {one: draw() for one in ("f1", "loss", "auc")}}
        for n in range(runs)
    )
    lines = "\n".join(json.dumps({"title": "Run", "tags": ["sweep"], **event}) for event in events)
    git = ["git", "-c", "user.name=Tester", "-c", "user.email=tester@example.invalid"]
    for command in (
        [*git, "init", "-q"],
        [programs / "workflow", "init"],
        [programs / "workflow", "log", "--from", "-"],
        [*git, "add", "-A"],
        [*git, "commit", "-qm", "Start"],
    ):
        subprocess.run(command, cwd=root, input=lines.encode(), check=True, capture_output=True)
    return root


def in_process(pythons: dict[str, Path], roots: dict[str, Path]) -> None:
    """In turns of 200, which leaves 1,000 runs in each store."""
    times: dict[str, list[float]] = {name: [] for name in RECORDERS}
    for _ in range(5):
        for name, recorder in RECORDERS.items():
            command = [pythons[name], "-c", recorder + LOOP, "200"]
            times[name].append(float(subprocess.check_output(command, cwd=roots[name], stderr=subprocess.DEVNULL)))
    seconds = {name: statistics.median(found) for name, found in times.items()}
    fastest = min(seconds[name] for name in STORES)
    batches = (subprocess.check_output([pythons["log"], "-c", BATCH], cwd=roots["log"]) for _ in range(5))
    seconds["log_many, in twenties"] = statistics.median(map(float, batches))
    rows = [[name, f"{took * 1000:.1f} ms", f"{fastest / took:.1f}×"] for name, took in seconds.items()]
    print_table(["Recording in process", "Each run", "As fast as MLflow's faster store"], rows)


def commands(programs: Path, mlflow: Path, roots: dict[str, Path], large: Path, rounds: int) -> None:
    python, train = programs / "python", [programs / "python", "train.py", "--lr", "0.1"]
    jobs = {"start": Job([python, "-c", "pass"], large), "bare": Job(train, large)}
    for name, root in (("workflow, 1,000 runs", roots["experiment"]), ("workflow, 10,000 runs", large)):
        jobs[f"{name} record"] = Job([programs / "workflow", "experiment", "--", *train], root)
        jobs[f"{name} best"] = Job([programs / "workflow", "compare", "--max", "f1", "--top", "10"], root)
        jobs[f"{name} brief"] = Job([programs / "workflow", "brief"], root)
    for name in STORES:
        jobs[f"{name} record"] = Job([mlflow, "-c", RECORDERS[name] + WRAPPED], roots[name])
        jobs[f"{name} best"] = Job([mlflow, "-c", RECORDERS[name] + BEST], roots[name])
    seconds = medians(jobs, rounds)
    unit, rows = seconds["start"], []
    for name in (job.removesuffix(" record") for job in jobs if job.endswith(" record")):
        added, brief = seconds[f"{name} record"] - seconds["bare"], seconds.get(f"{name} brief")
        rows.append([name, added / unit, seconds[f"{name} best"] / unit, brief / unit if brief else ""])
    print_table(
        [f"× `python -c pass` ({unit * 1000:.0f} ms)", "Added to a command", "The best 10", "The next brief"], rows
    )


def output(programs: Path, root: Path) -> None:
    rows = []
    for name, code, count in (("a line", NOISY, 1), ("a gigabyte", FLOOD, 10**6 // (len(LINE) + 1))):
        command = [programs / "workflow", "experiment", "--", programs / "python", "-c", code, str(count), LINE]
        seconds, megabytes = time_and_memory(Job(command, root))
        rows.append([name, f"{seconds:.1f} s", f"{megabytes:.0f} MB"])
    print_table(["Output, with a number on each line", "Time", "Peak memory"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--mlflow", type=Path, help="a Python that has MLflow already")
    given = parser.parse_args()
    os.environ |= {**MLFLOW_SETTINGS, "WORKFLOW_MODEL": "human"}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        programs, mlflow = clean_install(scratch / "venv"), given.mlflow
        if not mlflow:
            mlflow = clean_install(scratch / "mlflow") / "python"
            subprocess.run([sys.executable, "-m", "pip", "--python", mlflow, "install", "-q", "mlflow"], check=True)
        roots = {name: project(scratch / f"p{index}", programs, 0) for index, name in enumerate(RECORDERS)}
        in_process({name: mlflow if name in STORES else programs / "python" for name in RECORDERS}, roots)
        commands(programs, mlflow, roots, project(scratch / "large", programs, 10_000), given.rounds)
        output(programs, roots["log"])


if __name__ == "__main__":
    main()
