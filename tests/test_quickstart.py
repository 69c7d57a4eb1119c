"""QUICKSTART.md is executed: each block of commands must print the block of text under it."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from pptx import Presentation

ROOT = Path(__file__).resolve().parent.parent
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / "QUICKSTART.md").read_text(encoding="utf-8"), re.M | re.S)
COMMANDS = [line for kind, block in BLOCKS if kind == "sh" for line in block.splitlines()]


def workflow(line, folder):
    command = [sys.executable, str(ROOT / "scripts" / "workflow.py"), *shlex.split(line)[1:]]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, ""), line
    return done.stdout


def as_on_any_machine(text):
    text = re.sub(r"python3? .*?workflow\.py['\"]?", "workflow", text.replace("\\", "/"))
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", text)


def test_every_command_prints_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKFLOW_MODEL", "human")  # As at the reader's terminal.
    shop = tmp_path / "shop"
    shop.mkdir()
    (shop / "import.py").touch()  # Without it, `log` would rightly say that the file is missing.
    for index, (kind, block) in enumerate(BLOCKS):
        if lines := [line for line in block.splitlines() if kind == "sh" and line.startswith("workflow ")]:
            printed = "".join(workflow(line, shop) for line in lines)
            assert as_on_any_machine(printed) == as_on_any_machine(BLOCKS[index + 1][1]), block

    [deck] = shop.rglob("*.pptx")
    titles = [slide.shapes.title.text for slide in Presentation(deck).slides]
    assert "Batching made the import 6 times as fast" in titles
    assert "The import is 12 times as fast" not in titles


def test_no_command_escapes_the_walk():
    assert {kind for kind, _ in BLOCKS} == {"sh", "text"}
    assert [line for line in COMMANDS if not line.startswith("workflow ")] == ["pip install .", "mkdir shop", "cd shop"]


def test_commands_hold_nothing_that_one_of_the_shells_would_interpret():
    for line in COMMANDS:
        assert re.fullmatch(r'(?:[A-Za-z0-9 .-]|"[A-Za-z0-9 .,-]+")+', line), line
