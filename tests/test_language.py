"""Errors, problems and notices reach the user in the workspace's language, and a language is one data file."""

import ast
import json
import re
import shutil
from functools import cache
from string import Formatter

import pytest

from support import REPOSITORY, SCRIPTS, declare
from workflow_journal.core.language import language, languages

TRANSLATED = [pytest.param(say, id=code) for code, say in languages().items() if code != "en"]
WORDED_BY_PYTHON = re.compile(r"argument |unrecognized arg|the following arg|\[Errno |No such |No space |Permission ")


@pytest.fixture
def zh(folder):
    folder("init", "--flat", "--lang", "zh-TW")
    return folder


@cache
def source_strings():
    trees = (ast.parse(path.read_bytes()) for path in SCRIPTS.rglob("*.py"))
    constants = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {value for value in constants if isinstance(value, str)}


@cache
def source_fragments():
    parts = {part for text in source_strings() for part in re.split(r"\{0?\}|\n(?:  next: )?", text)}
    return {part for part in parts | {"  next: "} if len(part) > 1 or not part.isalpha()}


@cache
def is_built_from_source(text):
    """A message may be put together from several of the source's strings."""
    cuts = range(1, len(text) + 1)
    return not text or any(text[:cut] in source_fragments() and is_built_from_source(text[cut:]) for cut in cuts)


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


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
        (["verify", "--profile", "fast"], "--profile 不能是 'fast'"),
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


def test_a_message_inside_a_message_is_retold_too(zh):
    declare(zh, "test", "pass", cwd="missing")
    assert "它的 cwd `missing` 不是專案內的資料夾" in zh.run("run", "test", exits=None).stderr


@pytest.mark.parametrize("words", ["close it", "try again later", "the cache holds it all", "a file was deleted"])
def test_a_users_own_words_stay_as_they_are(words):
    told = language("zh-TW").retell(f"SPEC.md:3: no task covers FR-1: {words}")
    assert told == f"SPEC.md:3: 沒有任務涵蓋 FR-1：{words}"


@pytest.mark.parametrize("say", TRANSLATED)
def test_every_message_is_still_in_the_source(say):
    ours = [english for english in say.messages if not WORDED_BY_PYTHON.match(english)]
    assert [english for english in ours if not all(map(is_built_from_source, english.split("{}")))] == []
    assert not is_built_from_source("there is no such task as ")


@pytest.mark.parametrize("say", TRANSLATED)
def test_a_translation_uses_exactly_its_placeholders(say):
    for english, translated in say.messages.items():
        assert placeholders(translated) == set(map(str, range(english.count("{}")))), english
        # A leading `{}` also takes in the `file:line: ` before it, which editors look for at the start.
        assert translated.startswith("{0}") or not english.startswith("{}"), english
    for english, translated in say.phrases.items():
        assert placeholders(translated) == placeholders(english), english


@pytest.mark.parametrize("say", TRANSLATED)
def test_no_message_is_hidden_by_another(say):
    for english, translated in say.messages.items():
        values = [f"<{number}>" for number in range(english.count("{}"))]
        line = english.replace("{}", "%s") % tuple(values) if values else english
        assert say.retell(line) == translated.format(*values)


def test_another_language_takes_one_data_file(folder, tmp_path):
    clone = tmp_path / "clone"
    for name in ("scripts", "templates"):
        shutil.copytree(REPOSITORY / name, clone / name)
    data = {
        "phrases": {"Event": "Okazo", "Cause": "Kaŭzo", "Logged {event}": "Notis {event}"},
        "messages": {"there is no task {}": "tasko {0} ne ekzistas", "  next: {}": "  poste: {0}"},
    }
    (clone / "templates" / "languages" / "eo.json").write_text(json.dumps(data))
    door = {"script": clone / "scripts" / "workflow.py"}

    folder("init", "--flat", "--lang", "eo", **door)
    assert folder("log", "Pluvas", "--cause", "Nuboj", **door) == "Notis #1 Pluvas\n"
    assert re.search(r"Okazo #1 — Pluvas\n.*\*\*Kaŭzo\*\*: Nuboj", folder.read("JOURNAL.md"), re.S)
    folder.drop_cache()
    assert json.loads(folder("show", "1", "--json", **door))["event"]["cause"] == "Nuboj"
    assert "tasko T9 ne ekzistas\n  poste: run " in folder.run("task", "done", "T9", exits=2, **door).stderr
