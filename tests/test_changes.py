import json
import os
import subprocess
import sys

import pytest

from support import SCRIPTS


def changes(wf):
    return {kind: paths for kind, paths in wf.json("changes").items() if paths}


@pytest.fixture(params=["git", "no git", "git, in a subfolder"])
def tree(request, folder):
    for name in ("keep.py", "edit.py", "gone.py", "資料/old name.csv"):
        folder.write(name, f"{name}\n")
    folder.write(".gitignore", "*.log\n")
    if "no" not in request.param:
        folder.git("init", "-q", ".." if "subfolder" in request.param else ".")
    folder("init", "--flat" if request.param == "git" else "--isolated")
    if "no" not in request.param:
        folder.commit()
    return folder


def test_changes_are_listed_until_logged_or_accepted(tree):
    tree.write("edit.py", "new\n")
    tree.write("new.py", "new\n")
    (tree.root / "gone.py").unlink()
    (tree.root / "資料/old name.csv").rename(tree.root / "moved.csv")
    for noise in ("run.log", "~$deck.pptx", ".edit.py.swp"):
        tree.write(noise, "noise")
    os.utime(tree.root / "keep.py", (1, 1))
    expected = {
        "added": ["moved.csv", "new.py"],
        "modified": ["edit.py"],
        "deleted": ["gone.py", "資料/old name.csv"],
        "renamed": [{"from": "資料/old name.csv", "to": "moved.csv"}],
    }
    assert changes(tree) == changes(tree) == expected
    assert "Unlogged changes: 5" in tree("brief")
    tree("log", "Tidy", "--artifacts", "edit.py,new.py,gone.py")
    assert changes(tree).keys() == {"added", "deleted", "renamed"}
    tree("changes", "--accept")
    assert changes(tree) == {}
    tree.write("edit.py", "newer\n")
    tree.write("moved.csv", tree.read("moved.csv").replace("\n", "\r\n"))
    (tree.root / "new.py").unlink()
    assert changes(tree) == {"modified": ["edit.py"], "deleted": ["new.py"]}


def test_a_local_commit_stays_unlogged_but_a_pull_or_checkout_is_quiet(repo):
    repo.write("a.py", "1")
    repo.commit()
    clone = repo.clone("clone")
    assert changes(repo) == changes(clone) == {}
    repo.write("a.py", "2")
    repo.commit()
    assert changes(repo) == {"modified": ["a.py"]}
    clone.git("pull", "-q")
    assert changes(clone) == {}
    clone.git("checkout", "-q", "HEAD~")
    assert changes(clone) == {}
    repo("log", "Why", "--artifacts", "a.py")
    assert changes(repo) == {}


def test_a_flood_of_files_gives_a_short_answer(repo):
    for n in range(900):
        repo.write(f"out/result_{n}.txt", "")
    assert all(len(repo("changes", *flags).encode()) < 10_000 for flags in ([], ["--json"]))
    assert len(repo.json("changes", "--all")["added"]) == 900


def test_a_result_is_stale_once_its_file_changes_and_until_an_event_accounts_for_that(wf):
    wf.write("clean.py", "a\nb\n")
    wf("log", "Gaps are filled", "--artifacts", "clean.py")
    wf.write("clean.py", "a\r\nb\r\n")
    assert wf.events()[0]["stale"] == []
    wf.write("clean.py", "c\n")
    assert wf.json("show", "1")["event"]["stale"] == ["clean.py"]
    for call in (["show", "1"], ["why", "clean.py"], ["brief"]):
        assert "may no longer hold" in wf(*call)
    wf("log", "Still filled", "--artifacts", "clean.py")
    assert "may no longer hold" not in wf("brief") + wf("why", "clean.py")
    assert [event["stale"] for event in wf.events()] == [["clean.py"], []]


def test_a_large_file_is_sampled_and_its_mtime_counts(wf):
    wf.write("big.bin", bytes(9 << 20))
    wf("log", "Trained", "--artifacts", "big.bin")
    assert "big.bin (large, so only sampled)" in wf("show", "1")
    with open(wf.root / "big.bin", "r+b") as file:
        file.seek(100_000)  # Between two samples.
        file.write(b"x")
    assert wf.events()[0]["stale"] == changes(wf)["modified"] == ["big.bin"]


def test_watch_follows_an_atomic_save(repo):
    repo.write("a.py", "1")
    repo.commit()
    command = [sys.executable, SCRIPTS / "workflow.py", "watch", "--json"]
    with subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["modified"] == []
            repo.write("a.py.tmp", "2")
            os.replace(repo.root / "a.py.tmp", repo.root / "a.py")
            report = json.loads(watcher.stdout.readline())
            assert (report["added"], report["modified"]) == ([], ["a.py"])
            repo("log", "Why", "--artifacts", "a.py")
            assert json.loads(watcher.stdout.readline())["modified"] == []
        finally:
            watcher.kill()


def test_a_look_from_another_branch_or_a_stash_forgets_nothing(repo):
    repo.write("a.py", "1")
    repo.commit()
    repo("changes")
    repo.write("b.py", "1")
    repo.commit()
    repo.write("a.py", "2")
    repo("changes", "--accept", "a.py")
    repo.git("stash")
    assert changes(repo) == {"added": ["b.py"]}
    repo.git("stash", "pop")
    assert changes(repo) == {"added": ["b.py"]}
    repo.git("checkout", "-qf", "HEAD~")
    assert changes(repo) == {}
    repo.git("checkout", "-q", "main")
    assert changes(repo) == {"added": ["b.py"]}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_unicode_breaks_nothing(tree):
    tree.write(os.fsdecode(b"bad\xff.txt"), "x")
    assert len(changes(tree)["added"]) == 1
    for call in ("brief", "brief --json", "changes", "verify", "verify --json", "map", "changes --accept"):
        tree(*call.split(), exits=None)
    assert changes(tree) == {}
