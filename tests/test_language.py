"""Errors, problems and notices reach the user in the workspace's language, and a language is only data."""

import json
import re
import shutil

import pytest

from support import REPOSITORY, declare


@pytest.fixture
def zh(folder):
    folder("init", "--flat", "--lang", "zh-TW")
    return folder


def english_in(text):
    """Two English words in a row, outside backticks."""
    return re.findall(r"[a-z]{2,} [a-z]{2,}", re.sub(r"`.*?`", "", text))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (["task", "done", "T9"], "找不到任務 T9"),
        (["retract", "7"], "找不到事件 7"),
        (["log", " "], "標題是空的"),
        (["log", "下雨", "--verdict", "maybe"], "`maybe` 不是有效的驗收結果"),
        (["run", "test"], "尚未宣告指令 `test`"),
        (["gate", "spec"], "還沒有規格"),
    ],
)
def test_an_error_is_chinese_for_people_and_english_for_scripts(zh, call, cause):
    told = zh.run(*call, exits=2).stderr
    assert cause in told
    assert "\n  下一步：" in told
    assert not english_in(told)
    assert zh("--json", *call, exits=2).isascii()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (["brief"], "都沒有工作區"),
        (["task", "add"], "缺少必要的引數："),
        (["log", "下雨", "--cause"], "--cause 後面要接一個值"),
        (["brief", "--loud"], "無法辨識的引數：--loud"),
        (["verify", "--profile", "fast"], "--profile：不能是 'fast'"),
        (["lgo"], "沒有 `lgo` 這個指令"),
    ],
)
def test_before_a_workspace_is_found_the_locale_chooses(folder, call, cause):
    told = folder.run(*call, exits=2, env={"LANG": "zh_TW.UTF-8"}).stderr
    assert cause in told
    assert not english_in(told.replace(str(folder.root), ""))
    assert cause not in folder.refuses(*call)


def test_a_problem_keeps_its_place_in_front(zh):
    zh.write("SPEC.md", "# 雨量\n\n## 需求\n\n- FR-1: 系統必須匯出 CSV、JSON 等等。\n")
    zh("spec", "add", "SPEC.md")
    told = zh("gate", "spec", exits=1)
    assert "SPEC.md:5: FR-1 是必要需求，卻沒有驗收條件\n  下一步：" in told
    assert english_in(told) == ["gate spec"]
    messages = [problem["message"] for problem in zh.json("gate", "spec", exits=1)["problems"]]
    assert "FR-1 is a must with no acceptance criterion" in messages


def test_a_message_inside_a_message_is_told_too(zh):
    declare(zh, "test", "pass", cwd="missing")
    assert "它的 cwd `missing` 不是專案內的資料夾" in zh.run("run", "test", exits=None).stderr


def test_an_empty_list_of_choices_is_told_too(zh):
    assert "（無）" in zh.run("show", "etl#1", exits=2).stderr


def test_a_git_config_that_cannot_be_changed_is_told_too(zh):
    zh.git("init", "-q")
    zh.write(".git/config.lock", "")
    assert "`git config` 失敗" in zh.run("log", "下雨").stderr


def test_another_language_takes_only_data(folder, tmp_path):
    clone = tmp_path / "clone"
    for name in ("scripts", "templates"):
        shutil.copytree(REPOSITORY / name, clone / name)
    tables = {
        "words": {"Event": ["Okazo"], "Cause": ["Kaŭzo"]},
        "phrases": {
            "Logged {event}": "Notis {event}",
            "there is no task {ref}": "tasko {ref} ne ekzistas",
            "{cause}\n  next: {next_step}": "{cause}\n  poste: {next_step}",
        },
    }
    (clone / "templates/languages/eo").mkdir()
    for name, table in tables.items():
        (clone / f"templates/languages/eo/{name}.json").write_text(json.dumps(table))
    script = {"script": clone / "scripts" / "workflow.py"}

    folder("init", "--flat", "--lang", "eo", **script)
    assert folder("log", "Pluvas", "--cause", "Nuboj", **script) == "Notis #1 Pluvas\n"
    assert re.search(r"Okazo #1 — Pluvas\n.*\*\*Kaŭzo\*\*: Nuboj", folder.read("JOURNAL.md"), re.S)
    folder.drop_cache()
    assert json.loads(folder("show", "1", "--json", **script))["event"]["cause"] == "Nuboj"
    assert "tasko T9 ne ekzistas\n  poste: run " in folder.run("task", "done", "T9", exits=2, **script).stderr


@pytest.mark.parametrize("words", ["try again later", "the title is empty", "{ref}", "`workflow check`"])
def test_a_users_own_words_stay_as_they_are(zh, words):
    assert f"找不到任務 {words}\n" in zh.run("task", "done", words, exits=2).stderr


def test_a_mistake_in_the_call_itself_is_told_in_the_nearest_workspaces_language(zh):
    assert "找不到資料夾" in zh.run("-C", "nope", "brief", exits=2).stderr
    assert "沒有 `lgo` 這個指令" in zh.run("-C", zh.root, "lgo", cwd="..", exits=2).stderr
