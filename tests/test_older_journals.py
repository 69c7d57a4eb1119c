"""Workspaces of version 0.3, and journals typed by hand."""


def test_a_version_03_workspace_reads_whole_and_unchanged(folder):
    before = folder.use_fixture("v03").files()
    first, second = folder.events()
    assert first["action"] == "- 建立資料夾\n- 匯入舊紀錄"
    assert (first["verdict"], first["verdict_note"]) == ("PASS", "三本都已匯入")
    assert first["slides"] == ["所有烘焙紀錄集中到一處", "往後每一鍋都有編號"]
    assert first["artifacts"] == ["data/roasts.csv", "README.md"]
    assert (second["verdict"], second["tags"], second["time"]) == (None, ["pass", "probe"], "2026-03-02T09:10")
    assert "找出最穩定的淺焙曲線" in folder("brief")
    assert folder.files() == before
    assert not list(folder.root.glob(".workflow*"))


def test_the_first_write_takes_in_what_people_wrote_and_keeps_the_originals(folder):
    before = folder.use_fixture("v03").files()
    assert folder.json("log", "第三鍋", "--cause", "火力太大")["event"]["number"] == 3
    assert folder.read("JOURNAL.md").encode().startswith(before["JOURNAL.md"])
    assert "事件 #3 — 第三鍋\n\n**當下模型**：unknown\n**原因**：火力太大\n" in folder.read("JOURNAL.md")
    for name in ("CHECKPOINT.md", "TASKS.md", "PROJECT_STATE.md"):
        assert folder.files()[f"experiments/originals/{name}"] == before[name]
    assert {title: task["status"] for title, task in folder.tasks().items()} == {
        "匯入舊紀錄（#1）": "done",
        "重測淺焙曲線": "todo",
    }
    assert folder.items("blocker") == ["等新探針到貨", "生豆只剩兩公斤"]
    assert (folder.items("rule"), folder.items("question")) == (["不要改 data/roasts.csv"], [])
    assert (folder.items("criterion"), folder.items("note")) == (["溫度誤差小於 2 度"], [])
    assert folder.json("phase")["name"] == "校正"

    folder.write("TASKS.md", before["TASKS.md"])
    folder("phase", "close")
    assert len(folder.tasks()) == 2
    assert [event["phase"] for event in folder.events()] == [1, 1, 1]


def test_a_version_03_archive_is_a_closed_phase(folder):
    folder.use_fixture("v03")
    (folder.root / "JOURNAL.md").rename(folder.root / "experiments/phase1_probe_work.md")
    folder.write("JOURNAL.md", "# 記錄\n\n### 事件 #3 — 新階段\n")
    assert [event["phase"] for event in folder.events()] == [1, 1, 2]
    assert folder.json("log", "Next")["event"]["phase"] == 2
    assert "probe work" in folder.read("PROJECT_STATE.md")


def test_a_typed_journal_counts_like_any_other(folder):
    folder.use_fixture("typed")
    first, second, third = folder.json("events", "-C", ".")["events"]
    assert (first["time"], first["verdict"], first["body"]) == (None, None, "- 東側比較乾\n- **結果 PASS**")
    assert "### 事件 #8" in second["body"]
    assert (third["number"], third["time"], third["cause"]) == (4, "2026-06-03T08:05", "grit in the seat")
    assert (third["verdict"], third["tags"], third["body"]) == ("WARN", ["valve", "needs-part"], "")
    assert folder.json("log", "-C", ".", "濾網到了")["event"]["number"] == 5
    assert len(folder.events()) == 4
