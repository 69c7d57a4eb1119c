"""Workers that claim tasks and get killed. The tests run a few, and the stress script many."""

import json
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from support import SCRIPTS, Cli
from workflow_journal.journal.parser import parse
from workflow_journal.store.project import Project
from workflow_journal.store.transaction import write
from workflow_journal.tasks import rules
from workflow_journal.workspace.layout import find_workspace


def plan(wf, count, rng, dependencies=True):
    """Replaces the starter tasks with a random graph. Returns what each task waits for."""
    graph = {
        f"T{n}": [f"T{m}" for m in rng.sample(range(3, n), min(n - 3, rng.randrange(3))) if dependencies]
        for n in range(3, count + 3)
    }
    wf("task", "drop", "T1")
    wf("task", "drop", "T2")
    with Project(find_workspace(str(wf.root))) as project:
        write(project, lambda tx: [rules.add(tx, f"Job {ref}", after) for ref, after in graph.items()])
    return graph


def drain(wf, workers, count, lease=3, seed=1):
    """Returns the number of kills."""
    rng = random.Random(seed)
    graph, kills = plan(wf, count, rng), []
    wf.write("workflow.toml", "[team]\nmax_attempts = 99")

    def call(*words):
        command = [sys.executable, SCRIPTS / "workflow.py", *words, "--json"]
        with subprocess.Popen(command, cwd=wf.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            if rng.random() < 0.08:
                threading.Timer(rng.uniform(0.03, 0.1 * workers**0.5), process.kill).start()
            output, errors = process.communicate()
        assert b"Traceback" not in errors, errors
        kills.extend([words] if process.returncode not in (0, 1) else [])
        return json.loads(output) if process.returncode == 0 else None

    def work(number):
        while True:
            order = call("task", "next", "--claim", "--as", f"w{number}", "--lease", f"{lease}s")
            if order and order["task"] and rng.random() < 0.97:
                call(*order["claim"]["done"])
            elif order and not order["task"] and not order["tasks"]:
                return
            elif order and not order["task"]:
                time.sleep(0.1 * workers)

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(work, range(workers)))
    done, holding = [], {}
    for mark in (block.entry for block in parse(wf.read("JOURNAL.md")) if block.entry):
        ref = mark.fields["ref"]
        if mark.kind == "task.started":
            assert ref not in holding and ref not in done, f"{ref} had two holders"
            assert set(graph[ref]) <= set(done), f"{ref} started too early"
            holding[ref] = mark.links["lease"]
        elif mark.kind in ("task.done", "task.reopened"):
            assert holding.pop(ref, mark.links["lease"]) == mark.links["lease"]
            done += [ref] if mark.kind == "task.done" else []
    assert sorted(done) == sorted(graph)
    return len(kills)


def race_through_a_remote(repo, count):
    """Three clones, which never pull. Returns how many calls were refused while the remote was away."""
    repo.write("workflow.toml", '[team]\nremote = "origin"')
    plan(repo, count, random.Random(1), dependencies=False)
    repo.commit()
    hub = repo.root.parent / "hub.git"
    repo.git("clone", "-q", "--bare", ".", hub)
    clones, claimed, refused = [Cli(hub).clone(f"clone{n}") for n in range(3)], [], []
    away = threading.Event()

    def persist(clone, *words):
        while (done := clone.run(*words, "--json", exits=None)).returncode:
            assert json.loads(done.stdout)["error"]["code"] == "no-claim", done.stderr
            refused.append(words)
            if len(refused) >= 3 and away.is_set():
                away.clear()
                hub.with_name("away").rename(hub)
        return json.loads(done.stdout)

    def work(number):
        while (order := persist(clones[number], "task", "next", "--claim", "--as", f"m{number}"))["task"]:
            claimed.append(order["task"]["ref"])
            if order["task"]["ref"] == f"T{count // 2}":
                hub.rename(hub.with_name("away"))
                away.set()
            persist(clones[number], *order["claim"]["done"])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert sorted(claimed) == sorted(f"T{n + 3}" for n in range(count))
    return len(refused)
