"""Writers that race and die. The tests run a few, and the stress script many."""

import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from support import PROJECTIONS, SCRIPTS


def race(wf, writers, each):
    def work(writer):
        for n in range(each):
            wf("log", f"Writer {writer} event {n}", "--tags", f"w{writer}")

    with ThreadPoolExecutor(writers) as pool:
        list(pool.map(work, range(writers)))
    events = wf.events()
    assert [event["ref"] for event in events] == [str(n + 1) for n in range(writers * each)]
    assert len({event["title"] for event in events}) == writers * each
    projections = [wf.read(name) for name in PROJECTIONS]
    wf("rebuild")
    assert projections == [wf.read(name) for name in PROJECTIONS]


def kill_at_random(wf, kills, seed=1):
    """Returns how many killed batches were in the journal whole, and the longest next command in seconds."""
    rng, acknowledged, slowest, killed, attempt = random.Random(seed), set(), 0, 0, 0
    while killed < kills:
        attempt += 1
        start = time.perf_counter()
        acknowledged.add(wf.json("log", f"Whole {attempt}")["event"]["title"])
        took = time.perf_counter() - start
        slowest = max(slowest, took)
        titles = [f"Batch {attempt}"] * 3
        wf.write("batch", "\n".join(json.dumps({"title": title, "cause": "雨" * 500}) for title in titles))
        call = ["phase", "close"] if attempt % 10 == 0 else ["log", "--from", "batch"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        victim = subprocess.Popen([sys.executable, SCRIPTS / "workflow.py", *call], cwd=wf.root, **quiet)
        time.sleep(took * rng.uniform(0.6, 1.1))  # The first part of a run is only Python starting.
        victim.kill()
        if victim.wait():
            killed += 1
        elif call[0] == "log":
            acknowledged.add(titles[0])
    wf("check", "--fix")
    events = wf.events()
    batches = [event["title"] for event in events if event["cause"] == "雨" * 500]
    assert acknowledged <= {event["title"] for event in events}
    assert all(batches.count(title) == 3 for title in set(batches))
    assert [event["ref"] for event in events] == [str(n + 1) for n in range(attempt + len(batches))]
    return len(set(batches) - acknowledged), slowest
