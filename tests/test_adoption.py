import os
import subprocess
import sys

import pytest

from support import SCRIPTS
from workflow_journal.projections.sections import read_todos


@pytest.fixture
def old(folder):
    folder.git("init", "-q")
    folder.write("實驗記錄.md", "# 三月\n\n## 校正\n雨量筒的漏斗堵住了，清理後恢復正常。\n".encode("cp950"))
    folder.write("docs/notes.txt", ("Gauge four drifts.\r\nkey ghp_" + "a1" * 20).encode("utf-16"))
    folder.write("TODO.md", "# To do\n- [ ] Buy a funnel\n- [x] Clean the gauge\n")
    folder.write("diary.md", "Private thoughts")
    folder.write(".gitignore", "diary.md\n")
    folder.write("CLAUDE.md", b"\xef\xbb\xbfBe brief.\r\n")
    return folder


def test_without_a_terminal_only_the_plan_is_printed(old):
    plan = old.json("init", "--adopt")["adoption"]
    assert {row["source"]: row["action"] for row in plan if not row["done"]} == {
        "實驗記錄.md": "archive",
        "docs/notes.txt": "archive",
        "diary.md": "archive",
        "TODO.md": "tasks",
        "CLAUDE.md": "marker",
    }
    assert "Buy a funnel" not in old.tasks()


def test_yes_adopts_all_but_private_files_once(old):
    before = old.files()
    old(".", "--yes", script="adopt_existing.py")
    after = old.files()
    assert after["CLAUDE.md"] == b"\xef\xbb\xbf# @workflow\r\n\r\nBe brief.\r\n"
    assert all(after[name] == content for name, content in before.items() if name != "CLAUDE.md")
    assert old.read("rain_workflow/experiments/phase1_legacy_docs_notes.md") == "Gauge four drifts.\nkey [MASKED]\n"
    [hit] = old.json("search", "漏斗")["events"]
    assert (hit["title"], hit["ref"]) == ("校正", "experiments/phase1_legacy_實驗記錄.md:3")
    assert (old.tasks()["Buy a funnel"]["status"], old.tasks()["Clean the gauge"]["status"]) == ("todo", "done")
    assert (old.events(), old.json("search", "private")["events"], old.json("phase")["phase"]) == ([], [], 1)
    old("init", "--adopt", "--yes")
    assert old.files() == after


def test_named_files_are_adopted_and_a_grown_list_adds_only_its_news(old):
    old("init", "--adopt", "--only", "diary.md,TODO.md")
    old("task", "reopen", "T4")
    old.append("TODO.md", "- x axis is\n  wrong\n")
    old("init", "--adopt", "--only", "TODO.md")
    assert [task["status"] for task in old.json("task", "list")["tasks"]] == ["todo"] * 5
    assert "x axis is wrong" in old.tasks()
    assert old.json("search", "private")["events"] != []
    assert old.json("search", "漏斗")["events"] == []
    assert "no nope.md" in old.refuses("init", "--adopt", "--only", "nope.md")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_confirms_each_on_its_own(old):
    import pty

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\ny\nn\nn\nn\n")
    command = [sys.executable, SCRIPTS / "workflow.py", "init", "--adopt"]
    subprocess.run(command, cwd=old.root, stdin=terminal, stderr=terminal, check=True)
    assert "Buy a funnel" in old.tasks()
    assert "@workflow" not in old.read("CLAUDE.md")


@pytest.mark.parametrize(
    "text",
    [
        "Plans\n\n- [ ] open\n  - a detail\n  - [X] shut\n```\n- [ ] code\n```\n",
        "1. open\n2. ~~shut~~\n",
        "## 待辦\n* open\n## 已完成\n* shut\n",
        "TODO:\nopen\nx shut\n",
        "- open\n# Done\n## March\n- shut\n",
        "My list\n\nopen\nshut ✅\n",
        "-[] open\n［ｘ］ shut",
    ],
)
def test_to_do_lists_as_people_write_them(text):
    assert list(read_todos(text)) == [("open", "todo"), ("shut", "done")]
