"""The demo runs from nothing to a deck, tells the truth about its data, and deletes only what it made."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from pptx import Presentation

from support import Cli

SCRIPTS = Path(__file__).resolve().parent.parent / "scripts"


def run(script, *arguments):
    return subprocess.run([sys.executable, SCRIPTS / script, *arguments], capture_output=True, encoding="utf-8")


def night_load(project, building):
    with (project / "data" / "raw" / f"{building}.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if int(row["day"]) < 91 and not 6 <= int(row["hour"]) < 22]
    return fmean(float(row["reading"]) for row in rows)


def test_the_demo_ends_in_a_deck_of_the_corrected_story(tmp_path):
    done = run("demo.py", tmp_path)
    assert done.returncode == 0, done.stderr
    assert "synthetic" in done.stdout
    assert "Never edit data/raw" in done.stdout.partition("$ workflow brief")[2]

    project = tmp_path / "campus-energy"
    events = json.loads(run("workflow.py", "events", "--all", "--json", "-C", project).stdout)["events"]
    assert {event["verdict"] for event in events} >= {"PASS", "WARN", "FAIL"}
    assert not any(event["stale"] for event in events)
    assert any(f"Library {night_load(project, 'library'):.0f} kW" in event["metrics"] for event in events)

    deck = Presentation(done.stdout.rpartition("Open the deck: ")[2].strip())
    shapes = [shape for slide in deck.slides for shape in slide.shapes]
    text = "\n".join(shape.text_frame.text for shape in shapes if shape.has_text_frame)
    assert sum(hasattr(shape, "image") for shape in shapes) == 2
    assert sum(getattr(shape, "has_chart", False) for shape in shapes) == 3
    assert sum(bool(event["superseded_by"]) for event in events) == 2
    for event in events:
        for takeaway in event["slides"]:
            assert (takeaway in text) != bool(event["superseded_by"]), takeaway


def test_a_second_run_replaces_only_the_demos_own_folder(tmp_path):
    Cli(tmp_path).git("init", "--quiet")
    settings = (tmp_path / ".git" / "config").read_bytes()
    (tmp_path / "mine.txt").write_text("keep")
    (tmp_path / "campus-energy").mkdir()
    for name in (".made-by-the-demo", "left-over.txt"):
        (tmp_path / "campus-energy" / name).touch()

    assert run("demo.py", tmp_path).returncode == 0
    assert not (tmp_path / "campus-energy" / "left-over.txt").exists()
    assert (tmp_path / "campus-energy" / ".made-by-the-demo").exists()
    assert (tmp_path / "mine.txt").read_text() == "keep"
    assert (tmp_path / ".git" / "config").read_bytes() == settings


def test_a_folder_that_the_demo_did_not_make_is_refused(tmp_path):
    mine = tmp_path / "campus-energy" / "thesis.txt"
    mine.parent.mkdir()
    mine.write_text("keep")

    done = run("demo.py", tmp_path)
    assert done.returncode == 1
    assert "did not make it" in done.stderr
    assert list(mine.parent.iterdir()) == [mine]
