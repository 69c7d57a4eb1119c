def test_next_respects_dependencies_and_cycles_are_refused(wf):
    wf("task", "drop", "T1")
    wf("task", "add", "Clean", "--after", "T2", "--criticality", "🔴")
    wf("task", "add", "Plot", "--after", "t3")
    assert "T2 cannot wait for T4" in wf.refuses("task", "edit", "T2", "--after", "T4")
    assert "T2 cannot wait for T2" in wf.refuses("task", "edit", "T2", "--after", "T2")
    assert wf.json("task", "start", "T2", "--as", "A: (b)")["task"]["status"] == "doing"
    assert wf.json("task", "next")["task"] is None
    wf("task", "done", "2")
    task = wf.json("task", "next")["task"]
    assert (task["ref"], task["title"], task["criticality"]) == ("T3", "Clean", "high")
    assert "T3 🔴 Clean" in wf.read("CHECKPOINT.md")
    assert wf.json("task", "edit", "T4", "--after", "none")["task"]["after"] == []


def test_a_close_archives_carries_tasks_on_and_names_unmet_criteria(wf):
    wf("phase", "name", "Get: the/data?")
    wf("criterion", "All stations")
    wf("criterion", "No gaps")
    wf("criterion", "--met", "stations")
    wf("log", "Got it", "--tags", "fetch")
    journal = wf.read("JOURNAL.md")
    closed = wf.json("phase", "close", "--next", "Clean")
    assert (closed["archive"], closed["unmet"]) == ("experiments/phase1_get_the_data.md", ["No gaps"])
    assert wf.read(closed["archive"]).startswith(journal)
    assert "Got it" not in wf.read("JOURNAL.md")
    event = wf.json("log", "Cleaned")["event"]
    assert (event["number"], event["phase"]) == (2, 2)
    assert wf.json("phase") == {"phase": 2, "name": "Clean", "criteria": [], "left_out": 0}
    assert wf.json("task", "next")["task"]["ref"] == "T1"
    assert "#fetch (1) → #1" in wf.read("experiments/INDEX.md")


def test_a_close_never_takes_a_users_file_or_a_reserved_name(wf):
    wf.write("experiments/phase1_bootstrap.md", "Mine")
    wf.write("experiments/phase7_results.md", "Mine too")
    assert wf.json("phase", "close", "--next", "legacy code")["archive"] == "experiments/phase1_bootstrap_journal.md"
    wf("log", "Kept")
    assert wf.json("phase", "close")["phase"] == 3
    assert wf.read("experiments/phase1_bootstrap.md") == "Mine"
    assert wf.titles() == ["Kept"]


def test_lists_are_set_and_cleared(wf):
    for text in ("Keys", "More keys", "Disk", "Disk"):
        wf("blocker", text)
    assert "2 blocker" in wf.refuses("blocker", "--clear", "key")
    wf("blocker", "--clear", "1")
    wf("blocker", "--clear", "disk")
    assert wf.items("blocker") == ["More keys"]
    wf("goal", "Old")
    assert wf.json("goal", "New") == {"goal": "New"}
    assert "> New" in wf.read("PROJECT_STATE.md")
    assert wf.json("goal", "--clear") == {"goal": None}
