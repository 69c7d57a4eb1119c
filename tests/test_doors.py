import json
import shlex
import shutil
import subprocess
import sys

import pytest

from support import SCRIPTS, declare
from workflow_journal.cli.commands import COMMANDS, GROUPS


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


def test_help_leads_with_the_daily_commands_and_shows_every_example(folder):
    text = folder("--help")
    assert text.split("Every day:\n")[1].split()[0] == "brief"
    for group in GROUPS.values():
        assert all(f"{name} {command.example}".strip() in text for name, command in group.items())


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_an_example_that_parses(folder, name):
    from workflow_journal.cli.main import parser_for

    assert f"{name} {COMMANDS[name].example}".strip() in folder(*name.split(), "--help")
    parser, _ = parser_for(name, "workflow")
    assert parser.parse_args([*shlex.split(COMMANDS[name].example), "--json"]).json


@pytest.mark.parametrize("call", [["log", "A", "--artifacts", "a.py"], ["brief"], ["task", "next"], ["why", "a.py"]])
def test_daily_commands_import_nothing_heavy(wf, call):
    wf(*call)
    imports = wf.run(*call, python=["-S", "-X", "importtime"]).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & {"typing", "pathlib", "dataclasses", "subprocess", "shutil", "hashlib", "tomllib", "yaml"}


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
    door = f'w() {{ {shlex.join([sys.executable, str(SCRIPTS / "workflow.py")])} "$@"; }}'
    script = (
        f'{door}\n{folder("completion", "bash")}COMP_LINE="{line}" COMP_POINT=99; _workflow w; echo "${{COMPREPLY[@]}}"'
    )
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
