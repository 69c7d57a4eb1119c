"""Entries that git, a sync service or a stray byte would cost."""

import os
import shutil
import subprocess
import sys

import pytest

from support import SCRIPTS, Cli, holders
from workflow_journal.core.errors import WorkflowError
from workflow_journal.store import cache


def rules(wf):
    return [problem["rule"] for problem in wf.json("check", exits=None)["problems"]]


LOSSES = {
    "reset": [["reset", "--hard"], ["clean", "-fd"]],
    "renamed branch": [["reset", "--hard"], ["clean", "-fd"], ["branch", "-m", "other"]],
    "deleted branch": [["add", "-A"], ["checkout", "-f", "main"], ["branch", "-D", "try"]],
    "committed, then deleted": [
        ["add", "-A"],
        ["commit", "-m", "x"],
        ["switch", "main"],
        ["branch", "-D", "try"],
    ],
    "clean": [["reset", "--hard"], ["clean", "-xfd"]],
    "revert": [["add", "-A"], ["commit", "-m", "x"], ["revert", "HEAD"]],
}


@pytest.mark.parametrize("is_watched", [True, False], ids=["a command after each step", "none"])
@pytest.mark.parametrize("loss", LOSSES)
def test_what_vanished_can_be_restored(repo, loss, is_watched):
    repo.git("switch", "-qc", "try")
    event = repo.json("log", "Dead end", "--cause", "a\n  b")["event"]
    for step in LOSSES[loss]:
        repo.git(*step)
        if is_watched:
            repo("brief")
    repo.git("clean", "-xfdq")
    assert rules(repo) == ["vanished"]
    repo("check", "--restore")
    assert repo.events() == [event]


def test_what_vanished_waits_in_the_cache_where_git_s_folder_cannot_be_written(repo):
    shutil.rmtree(repo.root / ".git/workflow")
    repo.write(".git/workflow", "")
    repo("log", "Only copy")
    repo.git("reset", "--hard")
    repo("check", "--restore")
    assert repo.titles() == ["Only copy"]


def test_what_is_forgotten_stays_forgotten(repo):
    repo("log", "Unwanted")
    repo.git("reset", "--hard")
    repo("check", "--forget")
    repo.git("clean", "-xfdq")
    assert (rules(repo), repo.titles()) == ([], [])


def test_entries_of_a_removed_worktree_are_found_and_those_of_a_live_one_are_not_missed(repo):
    repo.git("worktree", "add", "-q", "../tree")
    Cli(repo.root.parent / "tree")("log", "By an agent")
    assert rules(repo) == []
    repo.git("worktree", "remove", "--force", "../tree")
    repo("check", "--restore")
    assert repo.titles() == ["By an agent"]


def test_another_branch_or_an_old_commit_misses_nothing(repo):
    repo("log", "Early")
    repo.commit()
    repo.git("switch", "-qc", "side")
    repo("log", "Side")
    repo.append("JOURNAL.md", "\n### Event #7 — Typed\n")
    repo.commit()
    for place in ("main", "side", "main~1"):
        repo.git("checkout", "-q", place)
        assert (repo.run("events").stderr, rules(repo)) == ("", [])


def test_entries_that_the_first_release_kept_in_the_cache_still_wait(repo):
    repo.write(".workflow_cache/vanished/1a2b3c4d.md", "### [2027-01-02 09:45] Event #1 — Kept\n\n---\n")
    repo("check", "--restore")
    assert repo.titles() == ["Kept"]


@pytest.mark.parametrize("side", ["--ours", "--theirs"])
def test_any_clone_finds_what_a_merge_commit_dropped(folder, side):
    folder.git("init", "-q")
    folder.init_as_first_release()("log", "Withdrawn on purpose")
    folder.commit()
    for name in "ab":
        folder.git("switch", "-qc", name, "main")
        text = folder.read("JOURNAL.md")
        folder.write("JOURNAL.md", text[: text.index("### [")])
        folder("log", f"Logged on {name}")
        folder.append("JOURNAL.md", f"\n### [2027-01-02 09:4{ord(name) % 10}] Event #9 — Typed on {name}\n")
        folder.commit()
    server = folder.clone("server")
    assert server.git("merge", "origin/a", check=False).returncode == 1
    server.git("checkout", side, ".")
    server.commit()
    fresh = server.clone("fresh")
    fresh.git("config", "log.diffMerges", "first-parent")
    assert rules(fresh) == ["vanished"]
    fresh("check", "--restore", exits=None)
    assert sorted(fresh.titles()) == ["Logged on a", "Logged on b", "Typed on a", "Typed on b"]


def test_check_says_when_git_cannot_show_the_merges(repo):
    [problem] = repo.json("check", exits=1, env={"PATH": ""})["problems"]
    assert (problem["rule"], "not on PATH" in problem["message"]) == ("git-failed", True)


@pytest.mark.parametrize(
    "name",
    [
        "JOURNAL (laptop's conflicted copy 2027-01-02).md",
        "JOURNAL (小明 的衝突複本 2027-01-02).md",
        "JOURNAL-LAPTOP-7Q2.md",
        "JOURNAL 2.md",
        "JOURNAL.sync-conflict-20270102-094500-ABCDEFG.md",
    ],
)
def test_a_conflicted_copy_is_read_and_merged(wf, name):
    wf("log", "Shared")
    laptop = Cli(shutil.copytree(wf.root, wf.root.parent / "laptop"))
    laptop("log", "Laptop")
    laptop.edit("JOURNAL.md", "Shared", "Corrected")
    wf("log", "Archived")
    wf("phase", "close")
    wf.write(name, laptop.read("JOURNAL.md"))
    wf.write("JOURNAL-ideas.md", "### Event #5 — Not ours\n")
    expected = ["Archived", "Corrected", "Laptop"]
    assert name in wf.run("events").stderr
    assert (sorted(wf.titles()), rules(wf)) == (expected, ["conflicted-copy"])
    assert name not in wf("changes")
    wf("check", "--fix")
    assert (sorted(wf.titles()), (wf.root / name).exists()) == (expected, False)
    assert wf.read(f".workflow_cache/backups/{name}") == laptop.read("JOURNAL.md")


def test_init_never_replaces_a_journal_that_a_sparse_checkout_hides(folder):
    folder.git("init", "-q")
    folder("init")
    folder.write("app/a.py", "")
    folder.commit()
    clone = folder.clone("another name")
    clone.git("sparse-checkout", "set", "--cone", "app")
    for layout in ("--isolated", "--flat"):
        assert "git sparse-checkout add rain_workflow" in clone.run("init", layout, exits=1).stderr
    assert list(clone.files()) == ["app/a.py"]
    clone("init", "app")


def test_hidden_archives_are_named(repo):
    repo("log", "Archived")
    repo("phase", "close")
    repo.commit()
    repo.git("sparse-checkout", "set", "--cone", "app")
    assert "git sparse-checkout add experiments" in repo.run("brief").stderr
    assert rules(repo) == ["hidden"]


@pytest.mark.parametrize("before", ["def", "### [", "**Cause", " -->", "Second", "- [", "\n---"])
def test_one_nul_costs_nothing(wf, before):
    wf("log", "First", "--cause", "abcdef")
    wf("log", "Second café")
    known = wf.events(), wf.tasks()
    wf.edit("JOURNAL.md", before, "\0" + before)
    wf.drop_cache()
    assert (wf.events(), wf.tasks()) == known
    wf("check", "--fix")
    assert wf.events() == known[0]


def test_a_lone_cr_costs_nothing_in_a_conflict(folder):
    folder.git("init", "-q")
    folder.init_as_first_release().append("JOURNAL.md", "\n### Event #1 — Download\n\n**Cause**: 50%\r100%\n\n---\n")
    folder.commit()
    for name in "ab":
        folder.git("switch", "-qc", name, "main")
        folder("log", name)
        folder.commit()
    server = folder.clone("server")
    assert server.git("merge", "origin/a", check=False).returncode == 1
    server("check", "--fix")
    assert (sorted(server.titles()), server.events()[0]["cause"]) == (["Download", "a", "b"], "50%\n100%")


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_an_edit_through_a_link_counts_and_no_other_file_is_read_or_replaced(wf):
    vault, private = wf.root.parent / "vault.md", wf.root.parent / "private.md"
    (wf.root / "TASKS.md").rename(vault)
    (wf.root / "CHECKPOINT.md").unlink()
    private.write_text("- [ ] Private\n")
    for name, target in (("TASKS.md", vault), ("CHECKPOINT.md", private)):
        (wf.root / name).symlink_to(target)
    wf.append("TASKS.md", "- [ ] Typed through the link\n")
    typed = vault.read_bytes()
    assert "TASKS.md was a link" in wf.run("log", "One").stderr
    assert list(wf.tasks())[2:] == ["Typed through the link"]
    assert (vault.read_bytes(), private.read_text()) == (typed, "- [ ] Private\n")
    assert not any(b"Private" in content for content in wf.files().values())


TOKEN = "ghp_" + "a1B2" * 9


def test_a_typed_token_stays_in_the_journal_alone(wf):
    wf.append("JOURNAL.md", f"\n### Event #1 — Key {TOKEN}\n\n**Cause**: {TOKEN}\n\n---\n")
    wf.append("JOURNAL.md", f"- [2027-01-02 09:50] Blocker: {TOKEN} expired\n")
    calls = (
        ["log", "Next"],
        ["brief"],
        ["handoff"],
        ["show", "1"],
        ["search", "key"],
        ["events", "--json"],
        ["report"],
    )
    said = [wf.run(*call) for call in (*calls, ["blocker", "--clear", "1"])]
    assert not any(TOKEN in done.stdout + done.stderr for done in said)
    assert (holders(wf, TOKEN), wf.read("JOURNAL.md").count(TOKEN), rules(wf)) == (["JOURNAL.md"], 3, ["secret"] * 2)
    wf.write("workflow.toml", "mask_secrets = false\n")
    assert wf.titles()[0] == f"Key {TOKEN}"


@pytest.mark.parametrize("place", ["wf", "repo"])
def test_an_old_editor_buffer_brings_no_redacted_text_back(request, place):
    wf = request.getfixturevalue(place)
    wf("log", "It is swordfish9")
    wf("task", "add", "Rotate swordfish9")
    wf.append("JOURNAL.md", "\n### [2027-01-02 09:45] Event #2 — Typed swordfish9\n")
    buffers = {name: wf.read(name) for name in ("JOURNAL.md", "TASKS.md")}
    wf("redact", "swordfish9")
    for name, text in buffers.items():
        wf.write(name, text)
    assert wf.titles() == ["It is [REDACTED]", "Typed [REDACTED]"]
    assert "unredacted" in rules(wf)
    wf("check", "--restore")
    assert holders(wf, "swordfish9") == []


def test_a_redaction_that_is_pulled_reaches_this_clones_own_copies(repo):
    repo("log", "It is swordfish9")
    repo.commit()
    other = repo.clone("other")
    other("redact", "swordfish9")
    other.commit()
    repo.git("pull", other.root)
    repo("brief")
    assert holders(repo, "swordfish9") == []


def test_a_python_without_fts5_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "TABLES", cache.TABLES.replace("USING fts5", "USING fts5_left_out"))
    with pytest.raises(WorkflowError, match="without FTS5"):
        cache.Cache(str(tmp_path)).has_read()


@pytest.mark.parametrize(
    ("old", "new", "status"), [("[ ] T3", "[x] T3", "done"), ("Rotate sword", "Please rotate sword", "todo")]
)
def test_an_edit_in_an_old_buffer_of_a_projection_counts_without_the_redacted_text(wf, old, new, status):
    wf("task", "add", "Rotate swordfish-9 now")
    buffer = wf.read("TASKS.md")
    wf("redact", "swordfish-9")
    wf.write("TASKS.md", buffer.replace(old, new))
    wf("log", "Next")
    [task] = [task for task in wf.tasks().values() if task["ref"] == "T3"]
    assert (task["status"], task["title"].startswith("Please")) == (status, status == "todo")
    assert holders(wf, "swordfish") == []


@pytest.mark.parametrize("away", ["branch", "stash"])
def test_an_entry_that_was_away_during_a_redaction_is_redacted_when_it_returns(repo, away):
    repo.git("switch", "-qc", "work")
    repo("log", "It is swordfish9")
    if away == "branch":
        repo.commit()
    repo.git(*(["switch", "main"] if away == "branch" else ["stash", "-u"]))
    repo("redact", "swordfish9")
    repo.git(*(["merge", "work"] if away == "branch" else ["stash", "pop"]))
    repo("log", "Next")
    assert (repo.titles()[0], holders(repo, "swordfish9")) == ("It is [REDACTED]", [])


def test_redact_reaches_the_copies_from_before_a_rename(folder):
    folder.git("init", "-q")
    folder("init")
    folder("log", "It is swordfish9")
    (folder.root / "rain_workflow").rename(folder.root / "notes_workflow")
    folder("redact", "swordfish9")
    assert holders(folder, "swordfish9") == []


@pytest.mark.parametrize("branch", ["main", "work"])
def test_stashed_entries_are_not_lost_until_the_stash_is(repo, branch):
    repo.git("switch", "-qC", branch)
    repo("log", "Stashed")
    repo.git("stash", "-u")
    assert (repo.run("events").stderr, rules(repo)) == ("", [])
    repo.git("stash", "drop")
    repo("check", "--restore")
    assert repo.titles() == ["Stashed"]


def restore_after_cleaning(folder, *only_write):
    folder.git("init", "-q")
    folder("init")
    folder(*only_write)
    folder.git("clean", "-xfdq")
    folder("init")
    folder("check", "--restore")


def test_a_workspace_that_was_cleaned_away_before_its_first_commit_comes_back(folder):
    restore_after_cleaning(folder, "log", "Only copy")
    assert (folder.titles(), [task["ref"] for task in folder.tasks().values()]) == (["Only copy"], ["T1", "T2"])


def test_an_emptied_journal_comes_back_as_it_was_set_up(repo):
    repo.write("JOURNAL.md", "")
    repo("check", "--restore")
    assert ('"branches": "apart"' in repo.read("JOURNAL.md"), len(repo.tasks())) == (True, 2)


def test_what_macos_leaves_beside_a_part_is_passed_over(wf):
    wf.write("JOURNAL.d/._part.md", b"\0\5\26\7\0\2\0\0Mac OS X\0\2\xb0")
    assert wf.json("log", "Saved")["event"]["ref"] == "1"


def test_an_edit_in_a_conflicted_copy_of_a_projection_is_named(wf):
    wf.write("TASKS (conflicted copy).md", wf.read("TASKS.md"))
    assert rules(wf) == []
    wf.append("TASKS (conflicted copy).md", "- [ ] From the laptop\n")
    assert rules(wf) == ["conflicted-copy"]


@pytest.mark.parametrize("is_typed", [False, True])
def test_words_that_a_person_puts_in_place_of_a_redaction_stay(wf, is_typed):
    title = "Both swordfish9 and swordfish9"
    wf.append("JOURNAL.md", f"\n### Event #1 — {title}\n") if is_typed else wf("log", title)
    wf("redact", "swordfish9")
    wf.edit("JOURNAL.md", "[REDACTED]", "vault item 12")
    wf("log", "Next")
    assert wf.titles()[0] == "Both vault item 12 and [REDACTED]"


def test_a_buffer_from_between_two_redactions_undoes_neither(wf):
    wf("log", "Both swordfish9 and marlin77")
    wf("redact", "swordfish9")
    buffer = wf.read("JOURNAL.md")
    wf("redact", "marlin77")
    wf.write("JOURNAL.md", buffer)
    wf("log", "Next")
    assert holders(wf, "marlin77") == []


def test_a_new_note_in_a_buffer_from_before_a_redaction_stays_as_typed(wf):
    wf("note", "The staging password is zebra99 for now")
    buffer = wf.read("PROJECT_STATE.md")
    wf("redact", "zebra99")
    wf.write("PROJECT_STATE.md", buffer.replace("for now\n", "for now\n- The demo is on Friday for the board\n"))
    wf("log", "Next")
    assert (wf.items("note")[1], holders(wf, "zebra99")) == ("The demo is on Friday for the board", [])


@pytest.mark.parametrize("ending", [["check", "--fix"], ["phase", "close"]])
def test_all_that_a_conflicted_copy_holds_is_merged_before_it_goes(wf, ending):
    wf("log", "Draft")
    wf.append("JOURNAL.md", "\n### Event #2 — Typed\n\n---\n")
    wf.write("JOURNAL 2.md", wf.read("JOURNAL.md").replace("Draft", "A laptop's") + "\nA paragraph.\n")
    wf.edit("JOURNAL.md", "Draft", "The desktop's")
    wf(*ending, exits=None)
    text = b"".join(content for name, content in wf.files().items() if b"<!-- wf " in content).decode()
    assert [text.count(words) for words in ("A laptop's", "The desktop's", "A paragraph.", "Typed")] == [1] * 4
    assert ({event["phase"] for event in wf.events()}, (wf.root / "JOURNAL 2.md").exists()) == ({1}, False)


def test_the_file_that_the_journal_links_to_is_no_copy(wf):
    (wf.root / "JOURNAL.md").rename(wf.root / "JOURNAL-2027.md")
    (wf.root / "JOURNAL.md").symlink_to("JOURNAL-2027.md")
    wf("check", "--fix")
    assert len(wf.tasks()) == 2


def test_a_goal_alone_is_worth_restoring(folder):
    restore_after_cleaning(folder, "goal", "Only copy")
    assert (folder.json("goal")["goal"], len(folder.tasks())) == ("Only copy", 2)


@pytest.mark.skipif(os.name == "nt", reason="It limits the size of files")
def test_a_cache_that_cannot_grow_does_not_log_twice(repo):
    command = ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", sys.executable, "-B", SCRIPTS / "workflow.py", "log", "Once"]
    subprocess.run(command, cwd=repo.root, capture_output=True)
    assert repo.titles() == ["Once"]


def test_one_nul_in_a_projection_costs_no_edit(wf):
    wf.edit("TASKS.md", "[ ] T1 Write", "[x] T1 Write\0")
    assert [task["status"] for task in wf.tasks().values()] == ["todo", "done"]
