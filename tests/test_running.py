import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from support import SCRIPTS, declare

PRINT_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"


def test_a_receipt_is_a_mark_that_goes_stale_with_its_files_but_not_with_a_commit(repo):
    declare(repo, "unit", "print('ghp_' + 'a1' * 20)", paths=["src/**"])
    repo.write("src/a.py", "1")
    receipt = repo.json("run", "unit")["receipt"]
    assert (receipt["verdict"], receipt["exit_code"], receipt["output"]) == ("PASS", 0, "[MASKED]")
    assert "Run passed: unit (exit 0" in repo.read("JOURNAL.md")
    repo.write("README.md", "Not among its files")
    repo.commit()
    assert not repo.clone("clone").json("show", receipt["ref"])["receipt"]["stale"]
    repo.write("src/a.py", "2")
    assert repo.json("show", "unit")["receipt"]["stale"]
    assert "Stale checks: unit" in repo("brief")
    repo.edit("JOURNAL.md", "(exit 0", "(exit 00")
    repo.refuses("show", "unit")  # An edited receipt is no evidence.


def test_log_run_takes_its_verdict_from_the_run(wf):
    declare(wf, "unit", "import sys; sys.exit('boom ' + sys.argv[1])", "{n}", inputs={"n": {"type": "integer"}})
    assert "title is empty" in wf.refuses("log", "--run", "unit")
    assert "drop --verdict" in wf.refuses("log", "A", "--run", "unit", "--verdict", "PASS")
    event = wf.json("log", "Tried", "--run", "unit", "--input", "n=3", exits=1)["event"]
    wf("log", "Said so", "--verdict", "PASS")
    assert (event["verdict"], wf.events()[1]["receipt"]) == ("FAIL", None)
    assert all(text in wf("show", "1") for text in (f"from run {event['receipt']}", "run unit --input n=3", "boom 3"))
    assert "claimed" in wf("show", "2")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"lifecycle": "server"}, "lifecycle is `server`"),
        ({"status": "manual_only", "reason": "Ask first"}, "Ask first"),
        ({"run_policy": "requires_explicit_user_request"}, "run_policy"),
        ({"cwd": ".."}, "no folder inside"),
        ({"cmd": "echo hi"}, "allow_shell"),
        ({"argv": ["npm", "run", "dev"]}, "server or a watcher"),
        ({"argv": ["bash", "-c", "sleep 9 &"]}, "background"),
        ({"network": True}, "needs an approval"),
        ({"destuctive": True}, "unknown setting"),
    ],
)
def test_what_may_not_run_is_refused_with_the_reason(wf, keys, cause):
    declare(wf, "job", "open('ran', 'w')", **keys)
    assert cause in wf.refuses("run", "job")
    assert cause in wf.json("commands")["commands"][0]["reason"]
    assert "did you mean `job`" in wf.refuses("run", "jbo")


def test_an_approval_is_for_one_declaration_and_expires(wf):
    declare(wf, "wipe", "pass", destructive=True)
    wf("approve", "wipe", "--by", "Lin", "--expires", "0.1s")
    time.sleep(0.2)
    wf.refuses("run", "wipe")
    wf("approve", "wipe", "--by", "Lin")
    wf("run", "wipe")
    wf.edit("workflow.toml", '"pass"', '"print(1)"')
    wf.refuses("run", "wipe")


def test_inputs_are_typed_and_arrive_as_one_argument(wf):
    inputs = {
        "text": {"required": True},
        "file": {"type": "path", "allowed_roots": ["data"], "allowed_extensions": [".csv"]},
        "count": {"type": "integer", "min": 1, "max": 5},
        "mode": {"type": "enum", "allowed_values": ["fast"]},
        "key": {"secret": True},
    }
    declare(wf, "echo", PRINT_ARGUMENTS, *(f"{{{name}}}" for name in inputs), inputs=inputs)
    nasty = 'a b; $(touch x) | `y` "z" 雨'
    receipt = wf.json("run", "echo", "--input", f"text={nasty}", "--input", "count=5", "--input", "key=hunter2")[
        "receipt"
    ]
    assert json.loads(receipt["output"]) == [nasty, "5", "[MASKED]"]
    assert "hunter2" not in wf.read("JOURNAL.md")
    for wrong in ("file=data/../../a.csv", "file=data/a.py", "count=6", "mode=slow", "other=1", "key=--force", "text"):
        wf.refuses("run", "echo", "--input", "text=a", "--input", wrong)
    assert "must be given" in wf.refuses("run", "echo", "--dry-run")


def test_the_environment_is_minimal_but_finds_the_virtualenv(wf):
    code = "import os, sys; print(sys.stdin.read(), *map(os.environ.get, ('TOKEN', 'WANTED', 'VIRTUAL_ENV')))"
    declare(wf, "env", code, env_policy="allowlist", env_allowlist=["WANTED"])
    wf.write(".venv/pyvenv.cfg", "")
    output = wf.json("run", "env", stdin="typed", env={"TOKEN": "t", "WANTED": "w"})["receipt"]["output"]
    assert output.split() == ["None", "w", str(wf.root / ".venv")]


def test_a_write_outside_writes_fails_the_run(repo):
    code = "import os; os.makedirs('out', exist_ok=True); open('out/a', 'w').write(os.urandom(4).hex())"
    declare(repo, "good", code, writes=["out/**"])
    declare(repo, "bad", code + "; open('stray', 'w')", writes=["out/**"])
    repo("run", "good")
    assert not repo.json("show", "good")["receipt"]["stale"]
    assert repo.json("run", "bad", exits=1)["receipt"]["trouble"].endswith("changed while it ran: stray")


def test_a_command_that_forks_and_hangs_leaves_no_process(wf, tmp_path):
    child = "import os, signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); "
    child += f"open({str(tmp_path / 'pids')!r}, 'a').write(f'{{os.getpid()}} '); time.sleep(99)"
    detach = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {child!r}], start_new_session=True)"
    code = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {detach!r}]); exec({child!r})"
    declare(wf, "hang", code, timeout_seconds=2, kill_after_seconds=0)
    assert "timed out after 2 s" in wf("run", "hang", exits=1)
    pids = list(map(int, (tmp_path / "pids").read_text().split()))
    assert len(pids) == 2
    assert all(not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie" for pid in pids)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_a_gigabyte_of_output_leaves_memory_flat(wf):
    flood = "import os; print('first', flush=True); [os.write(1, b'x y\\n' * 250_000) for _ in range(1000)]"
    peak = "print([line for line in open(f'/proc/{os.getppid()}/status') if 'VmHWM' in line][0])"
    declare(wf, "flood", f"{flood}; {peak}")
    receipt = wf.json("run", "flood")["receipt"]
    assert int(receipt["output"].split()[-2]) < 60_000
    kept = wf.read(f".workflow_cache/runs/{receipt['id']}.log")
    assert (kept[:5], len(kept) < 1_100_000, "bytes left out" in kept) == ("first", True, True)


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        ({"writes": ["out/**"]}, {"writes": ["out/b.txt"]}, True),
        ({"effects": [{"type": "write", "lock": "db"}]}, {"effects": [{"type": "read", "lock": "db"}]}, True),
        ({"effects": [{"type": "read", "lock": "db"}]}, {"effects": [{"type": "read", "lock": "db"}]}, False),
        ({"writes": ["a/**"]}, {"writes": ["b/**"]}, False),
    ],
)
def test_clashing_locks_hold_across_processes(wf, tmp_path, one, other, clash):
    started, release = tmp_path / "started", tmp_path / "release"
    hold = f"import os, time; open({str(started)!r}, 'w')\nwhile not os.path.exists({str(release)!r}): time.sleep(0.02)"
    declare(wf, "one", hold, timeout_seconds=30, **one)
    declare(wf, "other", "pass", **other)
    with ThreadPoolExecutor() as pool:
        holder = pool.submit(wf, "run", "one")
        while not started.exists() and not holder.done():
            time.sleep(0.02)
        assert wf.run("run", "other", "--no-wait", exits=None).returncode == clash
        waiter = pool.submit(wf, "run", "other")
        release.touch()
        assert "PASS" in holder.result() and "PASS" in waiter.result()


def test_fragments_and_mustflow_files_count_with_mustflows_meanings(wf):
    argv = json.dumps([sys.executable, "-c", "import os, sys; print(os.path.basename(os.getcwd())); sys.exit(3)"])
    runs = f'status = "configured"\nlifecycle = "oneshot"\nrun_policy = "agent_allowed"\nargv = {argv}\n'
    wf.write("commands.d/more.toml", f"[commands.ours]\nargv = {argv}\n")
    wf.write("pkg/a.py", "")
    wf.write(
        ".mustflow/config/commands.toml",
        f'schema_version = "1"\n[defaults]\ndefault_cwd = "pkg"\nstdin = "closed"\n[include]\nfiles = ["x/a.toml"]\n'
        f"[intents.no_status]\nargv = {argv}\n[intents.no_stdin]\n{runs}timeout_seconds = 9\n",
    )
    wf.write(
        ".mustflow/config/x/a.toml",
        f'[intents.ok]\n{runs}timeout_seconds = 9\nstdin = "closed"\nsuccess_exit_codes = [3]\nkind = "x"',
    )
    runnable = {row["name"]: row["runnable"] for row in wf.json("commands")["commands"]}
    assert runnable == {"ours": True, "no_status": False, "no_stdin": False, "ok": True}
    assert wf.json("run", "ok")["receipt"]["output"] == "pkg"


def test_reading_commands_and_hooks_run_nothing(wf, tmp_path):
    declare(wf, "test", f"open({str(tmp_path / 'ran')!r}, 'w')")
    for call in ("brief", "check", "commands", "verify --plan-only", "run test --dry-run", "map", "handoff"):
        wf(*call.split())
    wf("hook", "claude", "session-start", stdin=json.dumps({"cwd": str(wf.root)}))
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_ending_us_ends_the_command(wf, tmp_path):
    declare(
        wf, "slow", f"import os, time; open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid())); time.sleep(99)"
    )
    with subprocess.Popen([sys.executable, SCRIPTS / "workflow.py", "run", "slow"], cwd=wf.root) as ours:
        while ours.poll() is None and not ((tmp_path / "pid").exists() and (tmp_path / "pid").read_text()):
            time.sleep(0.02)
        ours.terminate()
    assert (ours.returncode, psutil.pid_exists(int((tmp_path / "pid").read_text()))) == (130, False)
