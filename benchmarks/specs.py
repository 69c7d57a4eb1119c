"""`spec add` and `gate spec` from 500 to 5,000 requirements, none of which has an id of its own."""

import random
import shutil
import subprocess
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

from timing import Job, clean_install, medians, print_table

SIZES = (500, 1_000, 2_500, 5_000)
WORDS = ["".join(letters) for letters in product("bdgklmnprt", "aiou", "bklmnrvz", "aiou")]


def spec(size: int, form: str) -> str:
    """Sections of 25, in an order that differs with the form."""
    words = random.Random(0)
    items = [form.format(*words.sample(WORDS, 5), number=number) for number in range(size)]
    random.Random(form).shuffle(items)
    return "".join(f"\n## Part {n // 25}\n\n" * (n % 25 == 0) + item for n, item in enumerate(items))


FIRST = "- The {0} service must copy each **{1}** {2} to the {3} {4}.\n  - Sample {number} arrives whole.\n"
REWORDED = "- Every {1} {2} must be copied to the {3} {4} by {0}.\n  - Sample {number} is there, and whole.\n"


def restore(source: Path, folder: Path, text: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    (folder / "SPEC.md").write_text(text)


def measure(workflow: Path, top: Path, size: int) -> dict[str, float]:
    empty, added, scratch = (top / f"{name}{size}" for name in ("empty", "added", "scratch"))
    empty.mkdir()
    run = partial(subprocess.run, check=True, capture_output=True)
    run([workflow, "init", "--flat"], cwd=empty)
    first, add = spec(size, FIRST), [workflow, "spec", "add", "SPEC.md"]
    restore(empty, added, first)
    run(add, cwd=added)

    def reword() -> None:
        """If one lost its id, that would be a drop, and the timed call would fail."""
        restore(added, scratch, spec(size, REWORDED))
        run([workflow, "brief"], cwd=scratch)  # The copy's cache catches up here, untimed.

    jobs = {
        "`spec add`": Job(add, scratch, before=partial(restore, empty, scratch, first)),
        "`spec add`, all reworded and shuffled": Job(add, scratch, before=reword),
        "`gate spec`": Job([workflow, "gate", "spec"], added),
    }
    return medians(jobs, 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        workflow = clean_install(Path(name, "venv"), libraries=True) / "workflow"
        seconds = [measure(workflow, Path(name), size) for size in SIZES]
        rows = [[job, *(one[job] for one in seconds), seconds[-1][job] / seconds[0][job]] for job in seconds[0]]
        print_table(["Seconds", *(f"{size:,}" for size in SIZES), "Growth for 10 × the size"], rows)
