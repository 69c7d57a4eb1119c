import re
import shlex
from pathlib import Path

import pytest

from support import Cli


@pytest.fixture(params=["git", "no git"])
def family(request, folder):
    """`rain`, with `parts/etl` and `web` inside it."""
    if request.param == "git":
        folder.git("init", "-q")
    folder("init")
    (folder.root / "parts").mkdir()
    folder("brief")
    folder("init", "parts/etl")
    folder("init", "web", "--flat")
    return folder, Cli(folder.root / "parts/etl"), Cli(folder.root / "web")


def test_each_keeps_its_own_numbers_and_the_parent_rolls_them_up(family):
    top, etl, web = family
    etl.write("load.py", "")
    top("log", "Timeout policy")
    etl("log", "Loader timeout", "--cause", "Slow disk", "--verdict", "FAIL", "--artifacts", "load.py")
    web("log", "Unrelated")
    assert "parts/etl: 1 FAIL; Phase 1; 2 open tasks; parts/etl#1 Loader timeout" in top("brief")
    web("blocker", "No domain")
    assert [part["name"] for part in top.json("projects")["projects"]] == ["web", "parts/etl"]
    assert [event["ref"] for event in top.json("search", "timeout")["events"]] == ["1", "parts/etl#1"]
    assert [event["ref"] for event in top.json("why", "parts/etl/load.py")["events"]] == ["parts/etl#1"]
    assert top.json("show", "etl#1") == web.json("show", "parts/etl#1") == etl.json("show", "1")
    assert etl.json("show", "rain#1")["event"]["title"] == "Timeout policy"
    for command in ("harvest", "report"):
        assert "No domain" in Path(top.json(command)["path"]).read_text(encoding="utf-8")
    assert "parts/etl, web" in top.refuses("show", "nope#1")


def test_dependencies_cross_workspaces_and_cycles_are_refused(family):
    top, etl, web = family
    web("task", "drop", "T2")
    web("task", "edit", "T1", "--after", "etl/T1")
    top("task", "edit", "T1", "--after", "web/T1")
    assert "cannot wait" in etl.refuses("task", "edit", "T1", "--after", "rain/T1")
    assert web.json("task", "next", "--claim", "--as", "a")["tasks"][0]["why_not"] == "it waits for parts/etl/T1"
    top("task", "done", "etl/T1")
    assert web.json("task", "next")["task"]["ref"] == "T1"


def test_a_changed_file_belongs_to_the_nearest_workspace(family):
    top, etl, _ = family
    top.write("main.py", "")
    etl.write("load.py", "")
    assert (top.json("changes")["added"], etl.json("changes")["added"]) == (["main.py"], ["load.py"])


def test_many_sub_projects_keep_the_brief_within_its_budget(wf):
    for n in range(20):
        wf("init", f"a_rather_long_part_name_{n}")
    brief = wf("brief")
    assert len(brief.encode()) <= 1000
    assert "projects (+" in brief


def test_a_dependency_survives_renaming_its_sub_project(family):
    top, _, web = family
    top("task", "add", "Ship", "--after", "web/T1")
    web("task", "done", "T1")
    web.root.rename(top.root / "site")
    task = top.json("show", "T3")["task"]
    assert (task["after"], task["waiting_for"]) == (["site/T1"], [])


def test_the_commands_printed_for_a_sub_projects_task_lead_to_that_task(wf):
    (wf.root / "my etl").mkdir()
    wf("init", "my etl")
    renew = re.search(r"`.*workflow\.py\S* (.*)`", wf("task", "next", "--claim", "--task", "my etl/T1", "--as", "Kai"))[
        1
    ]
    wf(*shlex.split(renew))
    wf(*wf.json("task", "renew", "my etl/T1", "--as", "Kai")["claim"]["done"])
    assert [wf.json("show", ref)["task"]["status"] for ref in ("T1", "my etl/T1")] == ["todo", "done"]
