import os

import pytest

TYPED = "\n### [2027-01-03 10:00] Event #2 — Typed in\n\n**Cause**: a tpyo\n"


def statuses(wf):
    return {title: task["status"] for title, task in wf.tasks().items() if int(task["ref"][1:].split("-")[0]) > 2}


def test_a_typed_event_counts_keeps_its_id_when_corrected_and_is_left_alone(wf):
    wf("log", "Written")
    wf.append("JOURNAL.md", TYPED + "**Mood**: good\n\n- [2027-01-03 10:05] task t1 DONE\n")
    typed = wf.events()[1]
    assert (typed["cause"], typed["body"]) == ("a tpyo", "**Mood**: good")
    assert wf.json("show", "T1")["task"]["status"] == "done"
    wf.edit("JOURNAL.md", "tpyo", "typo")
    before = wf.read("JOURNAL.md")
    assert wf.json("log", "Next")["event"]["number"] == 3
    assert wf.read("JOURNAL.md").startswith(before)
    assert (wf.events()[1]["id"], wf.events()[1]["cause"]) == (typed["id"], "a typo")
    assert wf("check") == "No problems.\n"


@pytest.mark.parametrize("garbled", ["Task T 1 added", "Task T1 adedd"])
def test_a_garbled_mark_is_reported_and_not_taken_for_one_of_a_later_version(wf, garbled):
    wf.edit("JOURNAL.md", "Task T1 added", garbled)
    assert "unreadable-entry" in [problem["rule"] for problem in wf.json("check", exits=1)["problems"]]


def test_an_id_may_hold_an_underscore(wf):
    wf.edit("JOURNAL.md", wf.json("log", "Written")["event"]["id"], "my_own_id")
    assert wf.events()[0]["id"] == "my_own_id"


def test_a_copy_under_a_new_number_is_a_new_event(wf):
    before = wf.read("JOURNAL.md")
    wf("log", "Run A")
    wf.append("JOURNAL.md", wf.read("JOURNAL.md").removeprefix(before).replace("#1 — Run A", "#2 — Run B"))
    assert wf.titles() == ["Run A", "Run B"]


def test_an_event_typed_above_the_last_comment_takes_nothing_from_its_owner(wf):
    id = wf.json("log", "Written", "--model", "m")["event"]["id"]
    wf.edit("JOURNAL.md", "**Model**: m\n", "**Model**: m\n" + TYPED)
    assert [(event["id"] == id, event["cause"]) for event in wf.events()] == [(True, ""), (False, "a tpyo")]


def test_an_edit_of_the_same_size_with_the_mtime_restored_is_noticed(wf):
    wf("log", "Result 41")
    wf("log", "Later")
    stat = (wf.root / "JOURNAL.md").stat()
    wf.edit("JOURNAL.md", "Result 41", "Result 42")
    os.utime(wf.root / "JOURNAL.md", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    if os.name == "nt":  # Windows has no change time, so it takes a check.
        wf("check")
    assert wf.titles()[0] == "Result 42"


@pytest.mark.parametrize(
    ("mistake", "rule"),
    [
        ("\n```python\n", "left-open"),
        ("\n<!-- to do\n", "left-open"),
        ("**Tags**: #late\n", "stray-field"),
        ("\n### [01/02/2027] Event #5 — When?\n", "unreadable-time"),
        ("\n### Event #5 — What?\n**Verdict**: so-so\n", "unknown-verdict"),
        ("\n### [2027-01-03 10:00] Evnet #5 — Slip\n", "unreadable-entry"),
    ],
)
def test_a_mistake_gets_its_place_and_hides_nothing(wf, mistake, rule):
    wf("log", "Before")
    wf.append("JOURNAL.md", mistake)
    line = len(wf.read("JOURNAL.md").splitlines())
    assert f"JOURNAL.md:{line - (rule == 'unknown-verdict')}: " in wf.run("log", "After").stderr
    assert {"Before", "After"} <= set(wf.titles())
    assert [problem["rule"] for problem in wf.json("check", exits=1)["problems"]] == [rule]


def test_two_typed_events_with_one_number_both_count_and_are_never_guessed(wf):
    wf.append("JOURNAL.md", "\n### Event #1 — One\n\n### Event #1 — Other\n")
    assert wf.titles() == ["One", "Other"]
    assert "(One) and 1-" in wf.refuses("show", "1")
    assert wf.json("check", exits=1)["problems"][0]["rule"] == "repeated-number"


def test_edits_to_tasks_flow_back_and_reading_changes_no_file(wf):
    for title in ("Tick me", "Reword me", "Delete me", "Drop me"):
        wf("task", "add", title, "--after", "T1")
    wf.edit("TASKS.md", "[ ] T3", "[x] T3")
    wf.edit("TASKS.md", "T4 Reword me", "T4 🔴 Reworded")
    wf.edit("TASKS.md", "- [ ] T5 Delete me _(after T1)_\n", "* [ ] 新任務\n- [X] Did it already\nA stray thought\n")
    wf.edit("TASKS.md", "[ ] T6", "[-] T6")
    wf.append("TASKS.md", "- [ ] After the checksums\n")
    expected = {"Tick me": "done", "Reworded": "todo", "Delete me": "todo", "Drop me": "dropped"}
    expected |= {"新任務": "todo", "Did it already": "done", "After the checksums": "todo"}
    before = wf.files()
    assert statuses(wf) == expected
    assert wf.files() == before
    wf("log", "Any write")
    (wf.root / "TASKS.md").unlink()
    assert statuses(wf) == expected
    assert (wf.tasks()["Reworded"]["criticality"], wf.tasks()["Reworded"]["after"]) == ("high", ["T1"])
    assert wf.items("note") == ["A stray thought"]


def test_an_old_copy_never_undoes_a_newer_entry_even_with_no_cache(wf):
    wf("task", "add", "Job")
    wf("goal", "Old goal")
    wf("blocker", "Old blocker")
    wf.append("TASKS.md", "- [ ] Typed once\n")
    old = {name: wf.read(name) for name in ("TASKS.md", "PROJECT_STATE.md", "CHECKPOINT.md")}
    for call in (
        ["task", "done", "T3"],
        ["task", "edit", "T3", "--title", "New"],
        ["goal", "New"],
        ["blocker", "--clear"],
    ):
        wf(*call)
    journal = wf.read("JOURNAL.md")
    for name, text in old.items():
        wf.write(name, text)
    wf.drop_cache()
    wf("rebuild")
    assert wf.read("JOURNAL.md") == journal


def test_the_same_edit_made_again_later_counts_again(wf):
    for _ in range(2):
        wf.edit("TASKS.md", "[ ] T1", "[x] T1")
        wf("rebuild")
        wf.edit("TASKS.md", "[x] T1", "[ ] T1")
        wf("rebuild")
    assert (wf.read("JOURNAL.md").count("T1 done"), wf.read("JOURNAL.md").count("T1 reopened")) == (2, 2)


def test_edits_to_the_overview_and_the_checkpoint_flow_back(wf):
    for call in (["blocker", "Ticked"], ["blocker", "Removed"], ["blocker", "Kept"], ["criterion", "Done by May"]):
        wf(*call)
    wf.edit("PROJECT_STATE.md", "## Goal\n\n", "## Goal\n\nPredict\nfloods\n")
    wf.edit("PROJECT_STATE.md", "## Standing rules\n", "## Standing rules\n- No force pushes\n")
    wf.edit("CHECKPOINT.md", '["Ticked", "Removed", "Kept"]', "\n  - Ticked\n  - Kept\n  - wait: for keys")
    wf.edit("CHECKPOINT.md", "- [ ] Ticked", "- [x] Ticked")
    wf.edit("CHECKPOINT.md", "next_model_suggested: null", "next_model_suggested: gpt-5.4")
    wf.edit("TASKS.md", "[ ] Done by", "[x] Done by")
    wf.append("experiments/INDEX.md", "See also the wiki\n")
    wf("rebuild")
    assert wf.json("goal")["goal"] == "Predict floods"
    assert (wf.items("rule"), wf.items("blocker")) == (["No force pushes"], ["Kept", "wait: for keys"])
    assert wf.items("note") == ["See also the wiki"]
    assert wf.json("phase")["criteria"][0]["met"]
    assert 'next_model_suggested: "gpt-5.4"' in wf.read("CHECKPOINT.md")


@pytest.mark.parametrize(("value", "python"), [("[oops", []), ("[needs, yaml]", ["-S"])])
def test_an_edit_that_cannot_be_read_costs_no_entry_and_is_kept(wf, value, python):
    wf.edit("CHECKPOINT.md", "blockers: []", f"blockers: {value}")
    edited = wf.read("CHECKPOINT.md")
    assert "CHECKPOINT.md:8: " in wf.run("log", "Saved", python=python).stderr
    assert wf.titles() == ["Saved"]
    assert wf.read("experiments/originals/CHECKPOINT.md") == edited


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp950"])
def test_a_projection_saved_by_notepad_gives_only_its_edit(folder, encoding):
    folder("init", "--flat", "--lang", "zh-TW")
    folder.write("TASKS.md", (folder.read("TASKS.md") + "- [ ] 整理資料\n").replace("\n", "\r\n").encode(encoding))
    folder("rebuild")
    assert (statuses(folder), folder.items("note")) == ({"整理資料": "todo"}, [])


def test_a_crlf_journal_keeps_its_line_ends(wf):
    wf("log", "One", "--cause", "a\nb")
    wf.write("JOURNAL.md", "\ufeff" + wf.read("JOURNAL.md").replace("\n", "\r\n"))
    wf("log", "Two", "--cause", "a\nb")
    assert [event["cause"] for event in wf.events()] == ["a\nb", "a\nb"]
    assert wf.read("JOURNAL.md").count("\n") == wf.read("JOURNAL.md").count("\r\n")
    assert wf("check") == "No problems.\n"


@pytest.mark.parametrize("whole", [True, False], ids=["saved", "appended"])
@pytest.mark.parametrize("encoding", ["cp950", "utf-16", "utf-16-le"])
def test_a_journal_in_another_encoding_is_named_and_converted(folder, encoding, whole):
    folder("init", "--flat", "--lang", "zh-TW")
    folder("log", "許功蓋的資料")
    text, typed = folder.read("JOURNAL.md"), "\n### 事件 #2 — 雨量站的資料有缺漏，需要重新下載\n"
    saved = (text + typed).encode(encoding) if whole else text.encode() + typed.encode(encoding)
    folder.write("JOURNAL.md", saved)
    assert "check --fix" in folder.run("log", "Blocked", exits=1).stderr
    assert folder.json("check", exits=1)["problems"][0]["rule"] == "encoding"
    assert folder.files()["JOURNAL.md"] == saved
    folder("check", "--fix")
    assert folder.read("JOURNAL.md") == text + typed
    assert (folder.root / ".workflow_cache/backups/JOURNAL.md").read_bytes() == saved


def test_entries_that_an_editor_dropped_are_reported_and_restored(wf):
    old_buffer = wf.read("JOURNAL.md")
    lost = wf.json("log", "Precious", "--cause", "two\nlines")["event"]
    wf("task", "done", "T1")
    wf.write("JOURNAL.md", old_buffer)
    assert "gone (2): #1, task.done" in wf.run("brief").stderr
    wf("rebuild")
    assert wf("check", "--restore") == "No problems.\n"
    assert wf.events() == [lost]
    assert wf.json("show", "T1")["task"]["status"] == "done"
    wf.write("JOURNAL.md", old_buffer)
    wf("check", "--forget")
    assert wf.run("brief").stderr == ""


def test_a_journal_that_lost_its_end_is_restored_without_a_twin(wf):
    whole = wf.json("log", "Precious", "--cause", "the long story")["event"]
    wf.write("JOURNAL.md", wf.read("JOURNAL.md").partition(" story")[0])
    assert "gone (1): #1" in wf.run("events").stderr
    wf("check", "--restore")
    assert wf.events() == [whole]


def test_settings_name_their_mistakes(wf):
    wf.write("workflow.toml", "\ufeff# mine\r\n[models]\r\nstrnog = ['x']\r\n")
    [problem] = wf.json("check", exits=1)["problems"]
    assert (problem["file"], problem["line"], problem["next_step"]) == ("workflow.toml", 3, "did you mean `strong`?")
    assert "models.strnog" in wf.run("log", "Still saved").stderr
    wf.write("workflow.toml", "\nrequire_model = 'yes'")
    assert "workflow.toml:2: `require_model` must be true or false" in wf.refuses("log", "A")
    wf.write("workflow.toml", "a = \n")
    assert "line 1" in wf.refuses("brief")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("T3 Alpha", "T3: Alpha renamed", {"Alpha renamed": "todo"}),
        ("[ ] T3 Alpha _(after T1)_", "[x] ~~T3 Alpha _(after T1)_~~", {"Alpha": "done"}),
        ("_(after T1)_", "_(after T1)_ and more", {"Alpha and more": "todo"}),
        ("- [ ] T3", "- [ ] T2 weighted scans\n- [ ] T3", {"Alpha": "todo", "T2 weighted scans": "todo"}),
        ("- [ ] T3", "\n## In progress\n- [ ] T3", {"Alpha": "doing"}),
        ("## To do\n", "", {"Alpha": "todo"}),
        ("- [ ] T3", "* [ ] T3", {"Alpha": "todo"}),
    ],
)
def test_task_lines_as_people_edit_them(wf, old, new, expected):
    wf("task", "add", "Alpha", "--after", "T1")
    wf.edit("TASKS.md", old, new)
    assert (statuses(wf), wf.items("note")) == (expected, [])


def test_rewording_replaces_and_a_fence_or_a_sentence_is_only_text(wf):
    wf("criterion", "No gpas")
    wf.edit("TASKS.md", "gpas", "gaps")
    fenced = "```\nblockers: foo\n# comment\n- [ ] no task\n```"
    wf.append("PROJECT_STATE.md", f"{fenced}\nBlockers: none so far\n")
    wf.edit("CHECKPOINT.md", "blockers: []", "blockers:\n  - waiting on PR #12")
    wf.write("TASKS.md", wf.files()["TASKS.md"] + "- [ ] From PowerShell\r\n".encode("utf-16-le"))
    wf("rebuild")
    assert (wf.items("criterion"), wf.items("blocker")) == (["No gaps"], ["waiting on PR #12"])
    assert (wf.items("note"), statuses(wf)) == ([fenced, "Blockers: none so far"], {"From PowerShell": "todo"})


def test_a_typed_number_used_again_in_a_later_phase_hides_nothing(wf):
    wf.append("JOURNAL.md", "\n### Event #1 — One\n")
    wf("phase", "close")
    wf.append("JOURNAL.md", "\n### Event #1 — Other\n")
    assert wf.titles() == ["One", "Other"]


def test_tasks_follow_whatever_changes_them_although_a_log_need_not_render_them(wf):
    def after_a_log():
        wf("log", "Next")
        shown = wf.read("TASKS.md")
        wf("rebuild")
        assert wf.read("TASKS.md") == shown
        return shown

    wf.append("JOURNAL.md", "\n- [2027-01-02 09:50] Task T1 done\n")
    assert "[x] T1" in after_a_log()
    wf.edit("JOURNAL.md", "Task T2 added: ", "Task T2 added: First, ")
    assert "T2 First, " in after_a_log()
    wf.edit("JOURNAL.md", '"project": "rain"', '"project": "snow"')
    assert "TASKS — snow" in after_a_log()
    (wf.root / "TASKS.md").unlink()
    assert "[x] T1" in after_a_log()
