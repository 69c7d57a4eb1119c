"""How `deck` and `harvest` grow, how soon too long a draft is refused, and pandoc on the same draft."""

from __future__ import annotations

import random
import sys
import tempfile
from pathlib import Path

from PIL import Image

from generate import Shape, events, generate
from timing import REPOSITORY, Job, medians, print_table, time_and_memory

WORKFLOW = [sys.executable, str(REPOSITORY / "scripts" / "workflow.py")]
EXIT_1 = [sys.executable, "-c", "import subprocess, sys; sys.exit(subprocess.run(sys.argv[1:]).returncode != 1)"]


def drafted(root: Path, slides: int) -> Path:
    """The folder of a draft. Of each ten slides, two have a picture of their own, one a chart and one a table."""
    root.mkdir()
    generate(root, 10)
    folder = root / f"{root.name}_workflow" / "_ppt_workspace"
    folder.mkdir(exist_ok=True)
    blocks = []
    for number, event in enumerate(events(slides, random.Random(1), Shape())):
        blocks.append(f"## Slide {number + 1} — {event['title']}")
        table = "| step | time |\n|---|---|\n" + "".join(f"| step {row} | {number + row} ms |\n" for row in range(6))
        if number % 5 == 0:
            Image.effect_noise((200, 130), 20 + number % 50).resize((1400, 900)).save(folder / f"{number}.png")
            blocks.append(f"![A plot]({number}.png)")
        elif number % 10 in (1, 2):
            blocks.append(f"<!-- kind: {'chart' if number % 10 == 1 else 'table'} -->\n\n{table}")
        else:
            blocks.append("\n".join(f"- {event[name]}" for name in ("phenomenon", "cause", "action", "verify")))
        blocks.append(f"> {event['metrics']}")
    (folder / "content_draft.md").write_text("\n\n".join(blocks), encoding="utf-8")
    return folder


def logged(root: Path, count: int) -> Path:
    root.mkdir()
    generate(root, count, Shape(events_per_phase=count))
    return root


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        short, long, too_long = (drafted(Path(name, f"d{count}"), count) for count in (30, 300, 1001))
        jobs = {
            "deck, 30 slides": Job([*WORKFLOW, "deck"], short),
            "deck, 300 slides": Job([*WORKFLOW, "deck"], long),
            "deck refuses 1,001 slides": Job([*EXIT_1, *WORKFLOW, "deck"], too_long),
            "pandoc, 30 slides": Job(["pandoc", "content_draft.md", "--slide-level=2", "-o", "pandoc.pptx"], short),
        }
        for count in (100, 1_000, 10_000):
            jobs[f"harvest, {count:,} events"] = Job([*WORKFLOW, "harvest"], logged(Path(name, f"h{count}"), count))
        seconds = medians(jobs, 3)
        print_table(
            ["Job", "Seconds", "Peak MB"], [[job, seconds[job], round(time_and_memory(jobs[job])[1])] for job in jobs]
        )
