"""What becomes of a result: superseded, closed, unticked, or overtaken by a later figure."""

import json
import re


def stated_format(wf):
    return json.loads(re.search(r"\{.*\}", wf.read("JOURNAL.md"))[0])["format"]


def test_one_event_supersedes_several_and_only_then_is_the_format_raised(wf):
    wf.log_many([{"title": name, "verdict": "FAIL", "params": {"a": 1}} for name in "ABC"])
    wf("log", "D", "--supersedes", "3")
    wf("criterion", "Good")
    wf("criterion", "--met", "1")
    wf("criterion", "--unmet", "1")
    assert stated_format(wf) == 1
    done = wf.run("log", "E", "--supersedes", "#1, #2", "--json")
    event = json.loads(done.stdout)["event"]
    assert (event["supersedes"], event["supersedes_all"], stated_format(wf)) == ("1", ["1", "2"], 2)
    assert "format 2" in done.stderr
    assert "format" not in wf.run("log", "F", "--supersedes", "4", "--supersedes", "3").stderr
    wf("retract", "6")
    assert [one["superseded_by"] for one in wf.events()] == ["5", "5", "4", None, None, None]
    wf("retract", "5")
    wf("phase", "close")
    wf.drop_cache()
    assert [one["superseded_by"] for one in wf.events()][:2] == [None, None]
    assert (stated_format(wf), wf.json("check")["problems"]) == (2, [])


def test_a_refused_entry_leaves_the_format(wf):
    wf("log", "A")
    assert "no event 9" in wf.refuses("log", "B", "--supersedes", "1,9")


def test_two_branches_that_raise_the_format_merge(repo):
    repo.log_many([{"title": name, "verdict": "FAIL"} for name in "AB"])
    repo.commit()
    for number in "12":
        repo.git("switch", "-qc", f"close{number}", "main")
        repo("dead-end", number)
        repo.commit()
    fresh = repo.clone("fresh")
    fresh.git("merge", "-q", "origin/close1")
    assert [event.get("dead_end") for event in fresh.events()] == [True, True]
    assert stated_format(fresh) == 2


def test_a_dead_end_is_recalled_and_is_no_open_problem(wf):
    wf("log", "Forests do not help", "--cause", "Too few rows", "--verdict", "FAIL")
    wf.log_many([{"title": f"Later {number}"} for number in range(4)])
    assert "Failures and warnings that stand" in wf("handoff")
    assert wf.json("dead-end", "1", "Not worth it")["events"][0]["dead_end"]
    assert "Failures and warnings that stand" not in wf("handoff")
    assert "tried, no gain" in wf("context", "forests")
    assert "tried, no gain: Not worth it" in wf("show", "1")
    wf("retract", "2")
    assert "no open problem" in wf.refuses("dead-end", "2")


def test_a_criterion_is_unticked_in_its_place(wf):
    for text in ("First", "Second"):
        wf("criterion", text)
    wf("criterion", "--met", "all")
    assert wf("criterion", "--unmet", "first") == "1. [ ] First\n2. [x] Second\n"
    assert wf.json("brief")["criteria"] == ["First"]


def test_a_later_event_on_a_redrawn_figure_points_out_the_earlier_one_which_stays_marked(wf):
    wf.write("plot.png", b"\x89PNG\0green")
    wf("log", "No errors", "--artifacts", "plot.png")
    assert "may replace" not in wf.run("log", "Same picture", "--artifacts", "plot.png").stderr
    wf.write("plot.png", b"\x89PNG\0red")
    assert "may replace #2 (Same picture), #1" in wf.run("log", "Two errors", "--artifacts", "plot.png").stderr
    assert "#1 No errors (stale)" in wf("brief")
    copy = re.search(r"as logged: (.+)\)", wf("show", "1"))[1]
    assert (wf.root / copy).read_bytes() == b"\x89PNG\0green"
    wf.write("plot.png", b"\x89PNG\0blue")
    assert "may replace" not in wf.run("log", "Right", "--artifacts", "plot.png", "--supersedes", "3").stderr


def test_within_a_sweep_a_redrawn_figure_is_no_news(wf):
    for rate in "12":
        wf.write("plot.png", rate)
        done = wf.run("log", "Run", "--params", f"lr={rate}", "--metrics", "f1 0.9", "--artifacts", "plot.png")
    assert "may replace" not in done.stderr
    assert "stale" not in wf("events")


def test_a_version_that_was_never_kept_here_is_found_in_git_or_said_to_be_gone(repo):
    for name in ("a.csv", "b.csv"):
        repo.write(name, "x\n1\n")
    repo("log", "First", "--artifacts", "a.csv,b.csv")
    repo.write("b.csv", "x\n2\n")
    repo.commit()
    repo.write("a.csv", "x\n3\n")
    repo.commit()
    other = repo.clone("other")
    found, gone = re.search(r"Files: a.csv \((.*)\), b.csv \((.*)\)", other("show", "1")).groups()
    assert other.read(found.partition("as logged: ")[2]) == "x\n1\n"
    assert "neither kept here nor in git" in gone


def test_kept_tables_are_masked_and_redact_reaches_them(repo):
    token = "ghp_" + "a1B2" * 9
    repo.write("t.csv", f"who,key\nstation-north,{token}\n")
    repo("log", "Table", "--artifacts", "t.csv")
    repo.write("t.csv", "gone\n")
    repo("redact", "station-north")
    assert repo.read(re.search(r"as logged: (.+)\)", repo("show", "1"))[1]) == "who,key\n[REDACTED],[MASKED]\n"
