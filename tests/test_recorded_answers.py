"""Every command still prints, exits with and writes what fixtures/recorded/ holds.

A recording is its own script: each `$ ` line runs in `sh`, a minute after the one before, and a `cd` line lasts.
To add a case, add such a line. `RECORD=1 pytest tests/test_recorded_answers.py` rewrites all but those lines.
"""

import os
import re
import shlex
import subprocess
import sys
from difflib import unified_diff
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
RECORDINGS = sorted((TESTS / "fixtures" / "recorded").glob("*.txt"))
START = 1_740_992_400  # 2025-03-03 09:00 UTC
PROJECTIONS = ("CHECKPOINT.md", "TASKS.md", "PROJECT_STATE.md", "INDEX.md")
PROGRAMS = {
    "workflow": f'exec {shlex.join([sys.executable, str(TESTS / "frozen_workflow.py")])} "$@"',
    "edit": 'sed "$2" "$1" > "$HOME/edited" && cat "$HOME/edited" > "$1"',  # `sed -i` is not portable.
    "commit": "git add -A && git commit -qm Work",
}
BUNDLED = r"\.(?:claude/skills|claude/agents|agents/skills)/"
UNSTABLE = {
    rf'"{BUNDLED}[^"]*"(, "{BUNDLED}[^"]*")*': '"<bundled files>"',
    rf"(?m)^(  \S+) {BUNDLED}.*(\n\1 {BUNDLED}.*)*": r"\1 <bundled files>",
    r"(choose from |可用：)'.*": lambda match: match[0].replace("'", ""),  # Only some Pythons quote these.
    r'("home": ?")\w{8}': r"\1<home>",  # A digest of the host's name and the path.
    r"\d{4}-\d\d-\d\d-[a-z0-9]{8}\b": "<part>",
    r"(?m)^  .*\.mdformat\.toml\n|, \"[^\"]*\.mdformat\.toml\"": "",  # Only from Python 3.13.
    r'("(?:head|commit)": ?")\w+': r"\1<commit>",
    r"(?m)^(\*\*Commit\*\*(?:: |：))\w{40}(\n<!-- wf .* n\d+ )\w{8}": r"\1<commit>\2<digest>",
    r"(?m)^(Commit(?:: |：)|On commit |[^\n]{0,4} commit )[0-9a-f]{7,40}\b": r"\1<commit>",
    r"(\bF\w{5}-\d\b.*<!-- wf .* n\d+ )\w{8}": r"\1<digest>",  # These three are digests of ids.
    r"(?s)(#\d-\w{4}\b.*<!-- rendered \d+ )\S+": r"\1<digest>",
    r'("about":"spec","digest":")\w+': r"\1<digest>",
    r"(?m)^\$ ": " $ ",  # Output must not pass for a command.
    r"\r": r"\\r",
}
ID = r'(?:<!-- wf |"(?:id|lease|lease_id)": ?")(\w{10})\b'
ID_OR_ITS_START = r"\b\w{10}\b|(?<=\bR)\w{6}\b|(?<=\bF)\w{5}\b|(?<=#\d-)\w{4}\b"  # Receipts, findings, twin events.

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The recordings are of a POSIX shell")


def environment(home):
    (home / "bin").mkdir()
    for name, line in PROGRAMS.items():
        (home / "bin" / name).write_text(f"#!/bin/sh\n{line}\n", encoding="utf-8")
        (home / "bin" / name).chmod(0o755)
    (home / ".gitconfig").write_text("[user]\nname = Tester\nemail = t@example.invalid\n[init]\ndefaultBranch = main\n")
    return {
        **{name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONPATH") if name in os.environ},
        "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "TZ": "CST-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(home),
    }


def steady(content, home):
    text = content.decode(errors="backslashreplace").replace(str(home), "~")
    for pattern, replacement in UNSTABLE.items():
        text = re.sub(pattern, replacement, text)
    return text if not text or text.endswith("\n") else text + "\n[no newline]\n"


def with_numbered_ids(text):
    """By first appearance, so it does not matter how many a command draws."""
    numbers = {id: f"<id{number}>" for number, id in enumerate(dict.fromkeys(re.findall(ID, text)), 1)}
    numbers |= {id[:length]: number for id, number in numbers.items() for length in (4, 5, 6)}
    return re.sub(ID_OR_ITS_START, lambda match: numbers.get(match[0], match[0]), text, flags=re.ASCII)


def play(lines, home):
    folder, env = home / "rain", environment(home)
    for minute, line in enumerate(lines):
        yield f"$ {line}\n"
        if line.startswith("cd "):
            folder = (folder / line.removeprefix("cd ")).resolve()
            continue
        folder.mkdir(exist_ok=True)
        now = START + 60 * minute
        env |= {"NOW": str(now), "GIT_AUTHOR_DATE": f"{now} +0800", "GIT_COMMITTER_DATE": f"{now} +0800"}
        done = subprocess.run(line, shell=True, cwd=folder, env=env, input=b"", capture_output=True, timeout=120)
        yield steady(done.stdout + (done.stderr and b"[stderr]\n" + done.stderr), home)
        yield f"[exit {done.returncode}]\n\n"
    for path in sorted(home.rglob("*.md")):
        name, content = path.relative_to(home).as_posix(), path.read_bytes()
        if "/." not in name and (path.name in PROJECTIONS or b"<!-- wf " in content):
            yield steady(f"==> {name} <==\n".encode() + content, home)


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_the_answers_are_as_recorded(recording, tmp_path):
    recorded = recording.read_text(encoding="utf-8")
    answered = with_numbered_ids("".join(play(re.findall(r"(?m)^\$ (.+)$", recorded), tmp_path.resolve())))
    assert "Traceback (most recent call last)" not in answered
    if os.environ.get("RECORD") == "1":
        recording.write_text(answered, encoding="utf-8")
    elif answered != recorded:
        diff = [*unified_diff(recorded.split("\n"), answered.split("\n"), recording.name, "now", n=2, lineterm="")]
        more = [f"... and {len(diff) - 80} more lines: RECORD=1 and `git diff` show them all"] * (len(diff) > 80)
        pytest.fail("\n".join(diff[:80] + more), pytrace=False)
