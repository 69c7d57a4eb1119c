"""What a release wrote must open, whole, in every later one. Never regenerate these fixtures."""

import re

import pytest

from workflow_journal.journal.markup import digest


@pytest.mark.parametrize("lang", ["en", "zh-TW"])
def test_format_1_opens_whole(folder, lang):
    folder.use_fixture(f"format1/{lang}")
    first, second, third, fourth = folder.events()
    assert (
        first.items()
        >= {
            "title": "Mean is 40 mm",
            "phenomenon": "P",
            "cause": "a\n### b <!-- c",
            "action": "A",
            "verify": "V",
            "metrics": "gaps 4% → 0%",
            "verdict": "WARN",
            "verdict_note": "one site",
            "slides": ["雨量 S"],
            "tags": ["x", "y"],
            "artifacts": ["a.csv"],
            "task": "T3",
            "model": "claude-opus-4-6",
            "superseded_by": "2",
        }.items()
    )
    assert (second["title"], second["phase"]) == ("Mean is 4 mm, key [REDACTED]", 1)
    assert (third["phase"], third["receipt"][0], fourth["retracted"]) == (2, "R", True)
    task = folder.tasks()["Clean"]
    assert [task[key] for key in ("status", "owner", "after", "paths")] == ["done", "builder", ["T1"], ["src/**"]]
    lists = [folder.items(kind) for kind in ("rule", "blocker", "question", "note")]
    assert lists == [["Keep raw/"], ["No disk"], ["Snow?"], ["Two\nlines"]]
    brief = folder.json("brief")
    assert (brief["goal"], brief["phase_name"], brief["mail"][0]["text"]) == ("Predict floods", "Model", "Use v2")
    assert folder.json("budget")["budget"]["limits"] == {"tokens": 5000}
    assert folder.json("budget", "--task", "T3")["budget"]["spent"]["tokens"] == 900
    assert folder.json("guard")["suggested"] == "opus"
    assert folder.json("check")["problems"] == []


def test_a_mark_that_a_later_version_wrote_is_an_entry_and_no_damage(repo):
    visible = "- [2027-01-02 09:50] Deploy D3 finished (blue): payments are live "
    mark = f'{visible}<!-- wf aaaaaaaaaa 90 2027-01-02T09:50:00+08:00 p1 n3 {digest(visible)} {{"about":"x"}} -->\n'
    repo.append("JOURNAL.md", mark)
    assert repo.run("brief").stderr == ""
    assert repo.json("check")["problems"] == []
    assert "payments are live" in repo("search", "payments")
    repo("log", "Later")
    assert re.search(r"<!-- wf \w+ 91 ", repo.read("JOURNAL.md"))  # It was counted.

    repo.edit("JOURNAL.md", mark, "")
    assert "gone (1)" in repo.run("brief").stderr
    repo("check", "--restore")
    repo("phase", "close")
    assert mark in repo.read("experiments/phase1_bootstrap.md")


def test_a_known_mark_whose_head_was_garbled_is_still_damage(wf):
    wf.edit("JOURNAL.md", "Task T2 added", "Tsak T2 added")
    assert "unreadable-entry" in {problem["rule"] for problem in wf.json("check", exits=1)["problems"]}


@pytest.mark.parametrize("lang", ["en", "zh-TW"])
def test_format_2_opens_whole(folder, lang):
    folder.use_fixture(f"format2/{lang}")
    run, failed, first, second, both = folder.events()
    assert (run["command"], run["inputs"]) == (["sh", "fit.sh", "--lr", "0.1", "a b"], ["data/", "fit.sh"])
    assert run["params"] == {"lr": 0.1, "arg1": "a b", "layers": [64, 32], "名稱": "7"}
    assert run["values"] == {"f1": {"value": 0.9580419580419581, "unit": ""}, "top 5": {"value": 3, "unit": ""}}
    assert (run["artifacts"], len(run["commit"]), run["execution"]["dirty"]) == (["out.csv"], 40, True)
    assert (failed["verdict"], failed["execution"]["exit_code"], failed["dead_end"]) == ("FAIL", 3, True)
    assert (first["superseded_by"], second["superseded_by"], both["supersedes_all"]) == ("5", "5", ["3", "4"])
    assert [item["met"] for item in folder.json("criterion")["items"]] == [False, True]
    assert folder.json("check")["problems"] == []
