"""Drives the real command line and real git in a project folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from workflow_journal.frontends.words import split_command

REPOSITORY = Path(__file__).resolve().parents[1]
SCRIPTS = REPOSITORY / "scripts"
FIXTURES = REPOSITORY / "tests" / "fixtures"
SCHEMAS = REPOSITORY / "references" / "schemas.json"
PROJECTIONS = ("CHECKPOINT.md", "TASKS.md", "PROJECT_STATE.md", "experiments/INDEX.md")


class Cli:
    def __init__(self, root):
        self.root = root

    def run(self, *args, exits=0, stdin="", env=None, cwd=".", script="workflow.py", python=()):
        done = subprocess.run(
            [sys.executable, *python, SCRIPTS / script, *map(str, args)],
            cwd=self.root / cwd,
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            env={**os.environ, **(env or {})},
            capture_output=True,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        assert exits is None or done.returncode == exits, done.stdout + done.stderr
        return done

    def __call__(self, *args, **options):
        return self.run(*args, **options).stdout

    def json(self, *args, **options):
        """The answer, which must match its published schema."""
        answer = json.loads(self("--json", *args, **options) if "--" in args else self(*args, "--json", **options))
        if "error" in answer:
            validator("error").validate(answer["error"])
        else:
            validator(command_of(args, options.get("script", "workflow.py"))).validate(answer)
        return answer

    def refuses(self, *args, **options):
        """The message of a call that exits 2, names a next step and changes nothing."""
        before = self.files()
        message = self.run(*args, exits=2, **options).stderr
        assert "next: " in message
        assert self.files() == before
        return message

    def log_many(self, events):
        return self.json("log", "--from", "-", stdin="\n".join(map(json.dumps, events)))["events"]

    def events(self):
        return self.json("events", "--all")["events"]

    def titles(self):
        return [event["title"] for event in self.events()]

    def tasks(self):
        return {task["title"]: task for task in self.json("task", "list", "--all")["tasks"]}

    def items(self, kind):
        return [item["text"] for item in self.json(kind, "--all")["items"]]

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def append(self, name, text):
        self.write(name, self.read(name) + text)

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new, 1))

    def files(self):
        """Everything but git's files and our local ones."""
        paths = (path for path in self.root.rglob("*") if path.is_file())
        named = {path.relative_to(self.root).as_posix(): path for path in paths}
        return {name: path.read_bytes() for name, path in named.items() if not _is_local(name)}

    def drop_cache(self):
        shutil.rmtree(self.root / ".workflow_cache", ignore_errors=True)

    def use_fixture(self, name):
        shutil.copytree(FIXTURES / name, self.root, dirs_exist_ok=True)
        return self

    def init_as_first_release(self):
        """A flat workspace as 1.0 made it: every branch appends to JOURNAL.md, and git tracks the projections."""
        self("init", "--flat")
        self.edit("JOURNAL.md", ', "branches": "apart"', "")
        self.edit(".gitignore", "".join(f"/{name}\n" for name in PROJECTIONS), "")
        (self.root / ".git/info/exclude").unlink()
        return self

    def git(self, *args, check=True):
        need_git()
        done = subprocess.run(["git", *map(str, args)], cwd=self.root, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work", "--allow-empty")

    def clone(self, name):
        self.git("clone", "-q", ".", self.root.parent / name)
        return Cli(self.root.parent / name)


def need_git():
    """Skips the test where there is none, as under Wine."""
    if not shutil.which("git"):
        import pytest

        pytest.skip("git is not installed")


@cache
def validator(entry):
    from jsonschema import Draft202012Validator

    schemas = json.loads(SCHEMAS.read_bytes())
    return Draft202012Validator({"$defs": schemas["$defs"], **schemas["properties"][entry]})


def command_of(args, script="workflow.py"):
    """A script stands for the command's first words, and the tests give it `.` as the project's path."""
    words = list(map(str, args))
    if fixed := re.search(r'(?m)^run\("(.+)"\)$', (SCRIPTS / script).read_text(encoding="utf-8")):
        words = fixed[1].split() + words[words[:1] == ["."] :]
    return split_command(words)[0]


def _is_local(name):
    return any(part == ".git" or part.startswith(".workflow_") for part in name.split("/"))


def declare(wf, name, code, *arguments, **keys):
    """Add a command to workflow.toml that runs this Python code."""
    import tomlkit

    table = {"commands": {name: {"argv": [sys.executable, "-c", code, *arguments], **keys}}}
    earlier = wf.read("workflow.toml") if (wf.root / "workflow.toml").exists() else ""
    wf.write("workflow.toml", f"{earlier}\n{tomlkit.dumps(table)}")


def holders(wf, text):
    """Beside the project too, and inside decks and the git directory."""
    paths = (path for path in wf.root.parent.rglob("*") if path.is_file())
    return sorted(path.name for path in paths if text.lower().encode() in _unpacked(path.read_bytes()).lower())


def _unpacked(content):
    if not content.startswith(b"PK"):
        return content
    with ZipFile(BytesIO(content)) as package:
        return b"".join(_unpacked(package.read(name)) for name in package.namelist())
