"""The large runs of the safety tests: racing writers, kills, and random git histories."""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from crashes import kill_at_random, race
from histories import check_history
from support import Cli


def workspace(folder: Path) -> Cli:
    folder.mkdir()
    Cli(folder)("init", "--flat")
    return Cli(folder)


def writers(scratch: Path) -> str:
    race(workspace(scratch / "race"), writers=16, each=100)
    return "16 writers logged 100 events each: numbered 1 to 1,600, with correct projections"


def kills(scratch: Path) -> str:
    whole, slowest = kill_at_random(workspace(scratch / "kills"), kills=1000)
    return f"1,000 kills lost nothing; {whole} killed batches were whole; slowest next command {slowest:.2f} s"


def histories(scratch: Path) -> str:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        entries = sum(pool.map(lambda seed: check_history(scratch / f"seed{seed}", seed), range(200)))
    return f"200 histories over three clones: {entries:,} entries, each once, and no conflict"


if __name__ == "__main__":
    runs = {run.__name__: run for run in (writers, kills, histories)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=runs)
    only = parser.parse_args().only
    for name in [only] if only else runs:
        with tempfile.TemporaryDirectory() as scratch:
            start = time.perf_counter()
            print(f"{runs[name](Path(scratch))} ({time.perf_counter() - start:.0f} s in all)", flush=True)
