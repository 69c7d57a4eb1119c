import json
import re
import shlex
import shutil
import subprocess
import sys
from unicodedata import east_asian_width

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import REPOSITORY, SCRIPTS, declare
from workflow_journal.commands.operation import find_operation
from workflow_journal.core.context import Context
from workflow_journal.core.registry import COMMANDS, DAILY, TOPICS
from workflow_journal.core.text import Message
from workflow_journal.frontends.words import read_words


def test_the_scripts_work_with_nothing_installed(folder):
    def bare(script, *args, **options):
        return folder.run(*args, script=script, python=["-S"], **options)

    bare("init_project.py", "shop", "--type", "data_analysis")
    bare("log_experiment.py", "shop", "--title", "Blocked", "--tags", "#aws,#net", "--model", "m")
    bare("log_experiment.py", "Second", cwd="shop")
    assert "#2 Second" in bare("brief.py", "shop").stdout
    assert json.loads(bare("snapshot_state.py", "shop", "--json").stdout) == {"events": 2}
    assert "content_draft.md" in bare("harvest_to_ppt.py", "shop").stdout
    assert "pip install" in bare("build_ppt.py", "shop", exits=1).stderr
    assert "workflow.py task list" in bare("workflow.py", "-C", "shop", "task", "done", "T9", exits=2).stderr


@pytest.mark.parametrize("lang", ["en", "zh-TW"])
def test_help_is_one_screen_of_daily_commands_and_topics(folder, lang):
    folder("init", "--lang", lang)
    lines = folder("--help", python=["-S"]).replace((SCRIPTS / "workflow.py").as_posix(), "").splitlines()
    assert len(lines) <= 24
    assert max(sum(1 + (east_asian_width(sign) in "WF") for sign in line) for line in lines) <= 80
    assert all(any(line.startswith(f"  {name} ") for line in lines) for name in DAILY)
    assert set(TOPICS) <= set(" ".join(lines).split())
    assert ("Record a decision" in "".join(lines)) == (lang == "en")


@pytest.mark.parametrize("topic", TOPICS)
def test_help_on_a_topic_gives_its_commands_and_its_page_with_nothing_installed(folder, topic):
    page = REPOSITORY / ("AGENT_COMPAT.md" if topic == "hosts" else f"references/{topic}.md")
    text = folder("help", topic, python=["-S"])
    assert page.read_text(encoding="utf-8") in text
    assert all(f"  {name} " in text for names in TOPICS[topic] for name in names)


def test_help_reaches_every_command_and_playbook_and_names_the_nearest_topic(folder):
    listed = folder("help", "commands")
    assert [name for name in COMMANDS if f"\n  {name} " not in listed] == []
    assert (REPOSITORY / "workflows/build.md").read_text(encoding="utf-8") in folder("help", "build")
    assert folder("help", "task", "done") == folder("task", "done", "-h") == folder("--help", "task", "done")
    assert folder("task") == folder("help", "task")
    assert "did you mean `decks`?" in folder.refuses("help", "dekcs")
    assert "五分鐘" in folder("help", "quickstart", env={"LANG": "zh_TW.UTF-8"})


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_an_example_that_parses(folder, name):
    op, context = find_operation(name), Context()
    text = folder(*name.split(), "--help", python=["-S"])
    assert f"{name} {op.example}".strip() in text
    assert [flag for option in op.options for flag in option.flags if flag not in text] == []
    op.parse(read_words(op, ["--json", *shlex.split(op.example)], context), context)
    assert context.as_json


@pytest.mark.parametrize("call", [["log", "A", "--artifacts", "a.py"], ["brief"], ["task", "next"], ["why", "a.py"]])
def test_daily_commands_import_nothing_heavy(wf, call):
    wf(*call)
    imports = wf.run(*call, python=["-S", "-X", "importtime"]).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & {"typing", "pathlib", "dataclasses", "subprocess", "shutil", "hashlib", "tomllib"}
    assert not loaded & {"argparse", "inspect", "ctypes", "unicodedata"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour_and_a_human_and_no_escape_from_the_journal(wf):
    import os
    import pty

    wf("log", "Done \x1b[2J", "--verdict", "PASS")
    reader, terminal = pty.openpty()
    for call in (["events"], ["log", "By hand"]):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
        subprocess.run([sys.executable, SCRIPTS / "workflow.py", *call], cwd=wf.root, env=env, check=True, **streams)
    screen = os.read(reader, 4096)
    assert b"\x1b[32mPASS" in screen
    assert b"\x1b[2J" not in screen
    assert "\x1b[32m" not in wf("events")
    assert wf.events()[-1]["model"] == "human"


@pytest.mark.skipif(not shutil.which("bash") or sys.platform == "win32", reason="needs bash")
@pytest.mark.parametrize(
    ("line", "words"), [("w ta", "task"), ("w task d", "done drop"), ("w log A --ver", "--verdict --verify")]
)
def test_completion_in_bash(folder, line, words):
    alias = f'w() {{ {shlex.join([sys.executable, str(SCRIPTS / "workflow.py")])} "$@"; }}'
    call = f'COMP_LINE="{line}" COMP_POINT=99; _workflow w; echo "${{COMPREPLY[@]}}"'
    script = f"{alias}\n{folder('completion', 'bash')}{call}"
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == words


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_slow_command_shows_progress_at_a_terminal_only(wf):
    import os
    import pty

    declare(wf, "slow", "import time; time.sleep(1.3)")
    reader, terminal = pty.openpty()
    subprocess.run([sys.executable, SCRIPTS / "workflow.py", "run", "slow"], cwd=wf.root, stderr=terminal, check=True)
    assert b"\rrun 1 s" in os.read(reader, 4096)
    assert wf.run("run", "slow").stderr == ""


def test_a_repeated_option_adds_to_a_list_or_to_the_metrics(wf):
    twice = [
        "--metrics",
        "recall 80%",
        "--tag",
        "a,b",
        "--slide",
        "One",
        "--metrics=size 31 MB",
        "--tags",
        "c",
        "--slide",
        "Two",
    ]
    event = wf.json("log", "Tuned", *twice)["event"]
    assert (event["metrics"], event["tags"], event["slides"]) == (
        "recall 80%; size 31 MB",
        ["a", "b", "c"],
        ["One", "Two"],
    )
    wf("log", "Other", "--tags", "c")
    assert [one["title"] for one in wf.json("events", "--tag", "a", "--tag", "c")["events"]] == ["Tuned"]


@pytest.mark.parametrize("name", COMMANDS)
def test_no_option_of_any_command_forgets_its_first_value(name):
    op, context = find_operation(name), Context(is_command_line=True)
    for option in (one for one in op.options if one.flags and one.kind.words != "0"):
        first, second = option.kind.schema.get("enum", [])[:2] or {"TIME": ("1h", "2h"), "K=V": ("a=1", "b=2")}.get(
            option.kind.metavar.removesuffix(",…"), "12"
        )
        try:
            both = option.read(read_words(op, [option.flags[0], first, option.flags[0], second], context)[option.name])
        except ValueError as error:
            assert "is given 2 times" in str(error)
        else:
            assert both not in (option.read(first), option.read(second)), option.name


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (["log", "A", "--task", "1", "--task", "2"], "--task: it is given 2 times"),
        (["-C", ".", "brief", "-C", "."], "-C: it is given 2 times"),
        (["task", "add", "A", "--side-effects", "--no-side-effects"], "it is given 2 times"),
        (["run", "x", "--input", "a=1", "--input", "a=2"], "`a` is given twice"),
        (["log", "A", "--input", "a=1"], "--input goes with --run"),
        (["log", "A", "--cause", "--force"], "--cause=--force"),
        (["log", "A", "--cause", "--action", "B"], "--cause: expected one argument"),
        (["log", "A", "B"], "unrecognized arguments: B"),
        (["log", "A", "--title", "B"], "neither a folder nor the title"),
        (["brief", "--json=no"], "--json"),
        (["brief", "-C"], "-C: expected one argument"),
        (["log", "A", "--cause", "-h"], "--cause=-h"),
        (["init", "--lang", "fr"], "there is no language `fr`"),
    ],
)
def test_what_would_be_dropped_is_refused(wf, call, cause):
    assert cause in wf.refuses(*call)


@pytest.mark.parametrize("value", ["-12%", "-O2", "-", "-C was wrong", "--force was needed", "[]", '["a"]'])
def test_a_value_may_look_like_an_option_or_a_list(wf, value):
    event = wf.json("log", "A", "--metrics", value, "--slide", value)["event"]
    assert (event["metrics"], event["slides"]) == (value, [value])


def test_after_two_dashes_no_word_is_an_option(wf):
    assert wf("log", "--", "--json") == "Logged #1 --json\n"


@pytest.mark.parametrize(
    ("words", "files"),
    [
        (["Title", "--artifacts", "figs/a.png", "figs/b.png"], ["figs/a.png", "figs/b.png"]),
        (["--artifacts", "figs/a.png", "figs/b.png", "Title"], ["figs/a.png", "figs/b.png"]),
        (["--artifacts", "gone.py", "Title", "--artifacts", "figs/a.png"], ["gone.py", "figs/a.png"]),
        (["--title", "Title", "--artifacts", "figs/a.png", "gone.py"], ["figs/a.png", "gone.py"]),
        (["Title", "--artifacts", "figs/*.png,gone.py"], ["figs/a.png", "figs/b.png", "gone.py"]),
        (["Title", "--artifacts", "**/b.png"], ["figs/b.png"]),
        (["Title", "--artifacts", "a,b.csv", "[id].ts"], ["a,b.csv", "[id].ts"]),
        (["Title", "--artifacts", "*.gif"], ["*.gif"]),
        (["Title", "--artifacts", "[ix].ts"], ["[ix].ts"]),
        (["Title", "--artifacts", "[id].*"], ["[id].ts"]),
    ],
)
def test_artifacts_are_taken_as_a_shell_or_a_person_gives_them(wf, words, files):
    for name in ("figs/a.png", "figs/b.png", "a,b.csv", "[id].ts", "i.ts"):
        wf.write(name, name)
    event = wf.json("log", *words)["event"]
    assert (event["title"], event["artifacts"]) == ("Title", files)


def test_a_file_from_a_pattern_is_never_taken_for_the_title(wf):
    wf.write("figs/a.png", "a")
    wf.write("figs/b.png", "b")
    assert "the title is empty" in wf.refuses("log", "--artifacts", "figs/a.png", "figs/b.png", "figs")
    assert "cannot tell which of these" in wf.refuses("log", "--artifacts", "figs/a.png", "Two", "words")
    assert wf.json("log", "--artifacts", "figs/a.png", "figs")["event"]["title"] == "figs"
    assert wf.json("log", "Near", "--artifacts", "*.png", cwd="figs")["event"]["artifacts"] == [
        "figs/a.png",
        "figs/b.png",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1, max_size=4))
def test_a_printed_command_gives_a_shell_its_words_back(words):
    printed = Message("`workflow {words}`", words=words)[len("`workflow ") : -1]
    assert subprocess.check_output(["sh", "-c", f"printf '%s\\0' {printed}"]).decode().split("\0")[:-1] == words


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("call", [["brief"], ["show", "\x1b]0;TITLE\x07"], ["events", "--json"], ["check"]])
def test_no_escape_reaches_a_terminal_through_a_warning_an_error_or_json(wf, call):
    import os
    import pty

    wf.append("JOURNAL.md", "\n### [2027-01-02 09:45] Event #1 — t\n**Verdict**: \x1b]0;TITLE\x07\x9b2Jx\n")
    reader, terminal = pty.openpty()
    subprocess.run([sys.executable, SCRIPTS / "workflow.py", *call], cwd=wf.root, stdout=terminal, stderr=terminal)
    screen = os.read(reader, 1 << 16).decode()
    assert "TITLE" in screen
    assert not re.search("\x1b]|[\x07\x9b]", screen)


def test_a_key_that_a_batch_repeats_is_refused(wf):
    assert "stdin:1: `cause` is given twice" in wf.refuses(
        "log", "--from", "-", stdin='{"title": "A", "cause": "a", "cause": "b"}'
    )


def test_init_names_what_an_existing_workspace_does_not_take(wf):
    told = wf.run("init", "--flat", "--lang", "zh_TW", "--type", "data_analysis").stderr
    assert re.findall(r"`(\S+)` was not applied", told) == ["data_analysis", "zh-TW"]
