import json
import shlex
import shutil
import subprocess
import sys
from unicodedata import east_asian_width

import pytest

from support import REPOSITORY, SCRIPTS, declare
from workflow_journal.commands.operation import find_operation
from workflow_journal.core.context import Context
from workflow_journal.core.registry import COMMANDS, DAILY, TOPICS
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
    lines = folder("--help", python=["-S"]).replace(str(SCRIPTS / "workflow.py"), "").splitlines()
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
    op.parse(read_words(op, [*shlex.split(op.example), "--json"], context), context)
    assert context.as_json


@pytest.mark.parametrize("call", [["log", "A", "--artifacts", "a.py"], ["brief"], ["task", "next"], ["why", "a.py"]])
def test_daily_commands_import_nothing_heavy(wf, call):
    wf(*call)
    imports = wf.run(*call, python=["-S", "-X", "importtime"]).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & {"typing", "pathlib", "dataclasses", "subprocess", "shutil", "hashlib", "tomllib", "argparse"}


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
