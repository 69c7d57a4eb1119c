"""Starting git leaves no process and no open file behind, however it ends."""

import os
import signal
import subprocess
import sys

import pytest

from support import SCRIPTS
from workflow_journal.workspace.git import git_in_background

pytestmark = pytest.mark.skipif(os.name == "nt", reason="there, `subprocess` starts git")


@pytest.fixture
def fake_git(tmp_path, monkeypatch):
    """Makes `git` run a line of Python, and gives the file that it writes its process id to."""

    def install(code):
        pid = tmp_path / "pid"
        start = f"import os, time; open({str(pid)!r}, 'w').write(str(os.getpid()))"
        (tmp_path / "git").write_text(f"#!{sys.executable}\n{start}\n{code}\n")
        (tmp_path / "git").chmod(0o755)
        return pid

    monkeypatch.setenv("PATH", str(tmp_path))
    before = set(os.listdir("/dev/fd"))
    yield install
    assert set(os.listdir("/dev/fd")) <= before


def assert_reaped(pid):
    with pytest.raises(ChildProcessError):
        os.waitpid(int(pid.read_text()), os.WNOHANG)


@pytest.mark.parametrize(("code", "expected"), [("print('ok')", b"ok\n"), ("print('half'); exit(1)", None)])
def test_the_answer_can_be_asked_for_twice(fake_git, code, expected):
    pid, answer = fake_git(code), git_in_background(".", "status")
    assert [answer(), answer()] == [expected, expected]
    assert_reaped(pid)


def test_without_git_there_is_no_answer(fake_git):
    assert git_in_background(".", "status")() is None


def test_an_interrupt_ends_git_and_is_not_hidden_by_asking_again(fake_git):
    # More than a pipe holds, so that it interrupts us only once we are reading.
    pid = fake_git("print('x' * 2**20, flush=True); time.sleep(0.5); os.kill(os.getppid(), 2); time.sleep(600)")
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        answer = git_in_background(".", "status")
        with pytest.raises(KeyboardInterrupt):
            answer()
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert answer() is None
    assert_reaped(pid)


@pytest.mark.parametrize("words", [["brief"], ["log", "Rain"]])
def test_commands_work_under_a_parent_that_ignores_its_children(repo, words):
    repo.drop_cache()
    done = subprocess.run(
        [sys.executable, SCRIPTS / "workflow.py", *words],
        cwd=repo.root,
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
