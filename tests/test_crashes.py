import itertools
import json
import os
import shutil
import subprocess
import sys

import pytest

from crashes import kill_at_random, race
from support import PROJECTIONS, REPOSITORY, Cli

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits, permissions or unlinking")


def test_racing_writers_all_count(wf):
    race(wf, writers=8, each=6)


def test_random_kills_lose_nothing(wf):
    kill_at_random(wf, kills=25)


@posix_only
@pytest.mark.parametrize("case", ["kill log", "full log", "clean log", "damage log", "kill close", "full close"])
def test_a_fault_at_each_step_of_a_write(wf, case):
    fault, call = case.split()[0], ["log", "--from", "batch"] if case.endswith("log") else ["phase", "close"]
    wf("log", "Earlier")
    wf.write("batch", "\n".join(json.dumps({"title": title, "cause": "雨" * 99}) for title in "AB"))
    wf.append("TASKS.md", "- [ ] Typed\n")
    for step in itertools.count(1):
        copy = Cli(shutil.copytree(wf.root, wf.root.with_name(f"step{step}")))
        command = [sys.executable, REPOSITORY / "tests/fault_injector.py", fault, str(step), *call]
        done = subprocess.run(command, cwd=copy.root, capture_output=True, encoding="utf-8")
        if done.returncode == 99:
            break
        assert "Traceback" not in done.stderr
        later = copy.json("log", "Later")["event"]
        happened = later["phase"] == 2 or later["number"] == 4
        assert happened == (done.returncode == 0) or fault == "kill", (step, done.stderr)
        assert done.returncode == 0 or fault in ("kill", "full"), (step, done.stderr)
        assert copy.titles() == ["Earlier", *("AB" if happened and call[0] == "log" else ""), "Later"], step
        assert copy.read("TASKS.md").count("Typed") == 1, step
        assert "#1 — Earlier" in copy.read("experiments/phase1_bootstrap.md" if later["phase"] == 2 else "JOURNAL.md")
    assert step > 12


def test_a_cut_write_does_not_count_in_any_copy_and_spares_what_was_typed_after_it(wf):
    wf("log", "Whole")
    cut = "\n\x18## [2027-01-02 09:45] Event #2 — Cut\n\n**Cause**: 雨".encode()[:-1]
    wf.write("JOURNAL.md", wf.files()["JOURNAL.md"] + cut + "\n### Event #3 — Typed\n".encode())
    wf.drop_cache()
    assert "cut short" in wf.run("events").stderr
    assert "cut-write.md" in wf.run("log", "Next").stderr
    assert wf.titles() == ["Whole", "Typed", "Next"]
    assert (wf.root / ".workflow_cache/backups/cut-write.md").read_bytes().startswith(b"### [2027")


@posix_only
def test_a_full_disk_saves_nothing_and_says_so(wf):
    import resource

    wf("log", "x", "--cause", "y" * 90_000, "--action", "y" * 90_000)
    wf("log", "x", "--cause", "y" * 90_000, "--action", "y" * 90_000)
    before = wf.files()
    limit = len(before["JOURNAL.md"]) + 100
    done = subprocess.run(
        [sys.executable, REPOSITORY / "scripts/workflow.py", "log", "Too much", "--cause", "z" * 500],
        cwd=wf.root,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (done.returncode, b"nothing was saved" in done.stderr) == (1, True)
    assert wf.files() == before


@posix_only
def test_a_read_only_workspace_reads_and_refuses_to_pretend(wf):
    wf("log", "Kept")
    wf.append("JOURNAL.md", "\n### Event #2 — Typed\n")
    wf.append("TASKS.md", "- [ ] Pending\n")
    subprocess.run(["chmod", "-R", "a-w", wf.root], check=True)
    powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []

    def run(*call):
        command = [*powerless, sys.executable, REPOSITORY / "scripts/workflow.py", *call]
        return subprocess.run(command, cwd=wf.root, capture_output=True, encoding="utf-8")

    try:
        assert all(text in run("brief").stdout for text in ("#2 Typed", "Pending"))
        assert run("check").stdout == "No problems.\n"
        assert (run("log", "No").returncode, "nothing was saved" in run("log", "No").stderr) == (1, True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", wf.root], check=True)


@pytest.mark.parametrize("name", [".workflow_cache/state.sqlite", ".workflow_cache/author.json", ".workflow_lock"])
def test_damage_to_a_local_file_changes_no_answer(wf, name):
    wf("log", "Kept")
    before = wf("brief")
    wf.write(name, b"not what was here" * 500)
    assert wf("brief") == before
    assert wf.json("log", "Next")["event"]["number"] == 2


def test_a_projection_that_windows_holds_open_costs_no_entry(wf, monkeypatch, capsys):
    from workflow_journal.frontends.cli import main

    def refusing(source, target, real=os.replace):
        if target.endswith(PROJECTIONS[0]):
            raise PermissionError(13, "The file is being used by another process")
        real(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    assert main(["log", "Saved", "-C", str(wf.root)]) == 0
    assert "CHECKPOINT.md has to wait" in capsys.readouterr().err
    wf("task", "done", "T1")
    assert "#1 Saved" in wf.read("CHECKPOINT.md")
    assert not [name for name in wf.files() if name.endswith("-tmp")]
