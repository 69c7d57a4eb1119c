import pytest

from support import PROJECTIONS, Cli


@pytest.mark.parametrize(
    ("layout", "journal", "index"),
    [
        ("--isolated", "rain_workflow/JOURNAL.md", "rain_workflow/experiments/INDEX.md"),
        ("--flat", "JOURNAL.md", "experiments/INDEX.md"),
        ("--partial", "JOURNAL.md", "rain_workflow/experiments/INDEX.md"),
    ],
)
def test_each_layout_is_found_from_a_subfolder_and_after_a_rename(folder, layout, journal, index):
    folder("init", layout)
    folder.write("src/deep/a.py", "")
    renamed = Cli(folder.root.rename(folder.root.with_name("snow")))
    event = renamed.json("log", "First", "--artifacts", "a.py", cwd="src/deep")["event"]
    assert event["artifacts"] == ["src/deep/a.py"]
    assert "Event #1 — First" in renamed.read(journal)
    assert "`src/deep/a.py` (1) → #1" in renamed.read(index)
    assert not any(str(folder.root.parent).encode() in content for content in renamed.files().values())


def test_init_twice_and_a_dry_run_change_nothing(folder):
    planned = folder.json("init", "--dry-run")["files"]
    assert list(folder.root.iterdir()) == []
    folder("init")
    before = folder.files()
    assert sorted(before) == sorted(planned)
    assert "already" in folder("init", "--flat")
    assert folder.files() == before


def test_flat_only_adds_a_block_to_the_users_git_files(folder):
    folder.write(".gitignore", b"*.log\r\nbuild")
    folder("init", "--flat")
    assert folder.read(".gitignore").startswith("*.log\r\nbuild\r\n# begin workflow\r\n")


def test_partial_leaves_the_users_git_files_alone_and_git_still_knows(folder):
    folder.git("init", "-q")
    folder.write(".gitignore", "*.log\n")
    folder.write(".gitattributes", "*.png binary\n")
    folder("init", "--partial")
    assert (folder.read(".gitignore"), folder.read(".gitattributes")) == ("*.log\n", "*.png binary\n")
    assert ".workflow_" not in folder.git("status", "--porcelain").stdout
    assert "merge: workflow" in folder.git("check-attr", "merge", "JOURNAL.md").stdout


@pytest.mark.parametrize("name", ["JOURNAL.md", *PROJECTIONS])
def test_init_never_takes_the_name_of_a_users_file(folder, name):
    folder.write(name, "Dear diary")
    assert "not ours" in folder.refuses("init", "--flat")


def test_a_diary_is_used_only_when_its_folder_is_named(folder):
    folder.write("JOURNAL.md", "Dear diary\n")
    assert "workflow.py init" in folder.refuses("log", "Oops")
    assert folder.json("events", "-C", ".")["events"] == []
    assert [path.name for path in folder.root.iterdir()] == ["JOURNAL.md"]


def test_a_flat_project_named_like_a_workspace_does_not_claim_its_parent(folder):
    folder("init", "my_workflow", "--flat")
    assert "no workspace" in folder.refuses("brief")


def test_the_type_gives_phases_and_tasks_in_the_locales_language(folder):
    folder("init", "--type", "data_analysis", env={"LANG": "zh_TW.UTF-8"})
    assert "取得原始資料並記錄來源" in folder.tasks()
    assert folder.json("phase", "close")["name"] == "清理資料"


def test_an_unknown_type_or_language_names_the_known_ones(folder):
    assert "did you mean `generic`" in folder.refuses("init", "--type", "generik")
    assert "zh-TW" in folder.refuses("init", "--lang", "tlh")
