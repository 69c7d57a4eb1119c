"""experiment: a real command or a block of Python, and what is recorded of it."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import pytest

from support import SCRIPTS
from workflow_journal.features.experiments.arguments import params_on, without_secrets
from workflow_journal.features.experiments.printed import Printed

posix = pytest.mark.skipif(os.name == "nt", reason="It needs a POSIX shell or signals")
PYTHON = sys.executable
TRAIN = """
import sys
from helper import SCALE
rate = float(sys.argv[2])
print("loss: 9")
print("loss:", SCALE * rate * len(open("data.csv").read()))
print("elapsed:", __import__("time").time())
open("out.csv", "w").write(f"rate\\n{rate}\\n")
"""


@pytest.fixture
def lab(repo):
    for name, text in {"train.py": TRAIN, "helper.py": "SCALE = 2\n", "data.csv": "a\n1\n", "unused.csv": "x"}.items():
        repo.write(name, text)
    repo.append(".gitignore", "__pycache__/\n")
    repo.commit()
    return repo


def train(wf, rate, *options):
    return experiment(wf, *options, "--", PYTHON, "train.py", "--lr", rate)


def experiment(wf, *words, **named):
    return wf.json("experiment", *words, **named)["event"]


def script(wf, code, *options, **named):
    wf.write("job.py", dedent(code))
    return experiment(wf, *options, "--", PYTHON, "job.py", **named)


def local_text(wf):
    """Of all that we wrote."""
    paths = [*wf.root.glob(".git/workflow/**/*"), *wf.root.glob(".workflow_cache/**/*"), *wf.root.glob("*.md")]
    return b"".join(path.read_bytes() for path in paths if path.is_file()).decode(errors="replace")


def test_a_run_records_itself(lab):
    train(lab, "1")  # The second imports its helper from bytecode.
    event = train(lab, "0.5", "Half", "--tags", "sweep")
    assert (event["title"], event["params"], event["verdict"]) == ("Half", {"lr": 0.5}, None)
    assert event["command"] == [PYTHON, "train.py", "--lr", "0.5"]
    assert event["values"]["loss"] == {"value": 4.0, "unit": ""}
    assert (event["inputs"], event["artifacts"]) == (["data.csv", "helper.py", "train.py"], ["out.csv"])
    assert event["commit"] == lab.git("rev-parse", "HEAD").stdout.strip()
    assert (event["execution"]["exit_code"], event["execution"]["dirty"]) == (0, False)
    assert 0 < event["execution"]["seconds"] < 60
    assert '"format": 1' in lab.read("JOURNAL.md")


def test_input_and_output_pass_through_and_with_json_go_to_stderr(wf):
    code = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); print('careful', file=sys.stderr)"
    done = wf.run("experiment", "Echo", "--", PYTHON, "-c", code, "--json", stdin="雨 x=1\n")
    assert done.stdout.startswith("雨 x=1\nLogged #1 Echo") and "careful" in done.stderr
    done = wf.run("experiment", "--json", "--", PYTHON, "-c", code, stdin="雨 x=1\n")
    assert json.loads(done.stdout)["event"]["values"]["x"]["value"] == 1 and "雨 x=1" in done.stderr


def test_a_run_goes_stale_by_its_inputs_and_not_by_its_outputs(lab):
    train(lab, "1")
    train(lab, "2")
    (lab.root / "out.csv").unlink()
    assert [event["stale"] for event in lab.events()] == [[], []] and lab.json("brief")["stale"] == []
    lab.write("data.csv", "a\n2\n")
    assert lab.json("brief")["stale"] == [{"ref": "2", "files": ["data.csv"]}]
    train(lab, "3")
    assert lab("compare").count("stale: data.csv") == 2


def test_an_input_that_changes_during_the_run_makes_it_stale_at_once(lab):
    edit = (
        "import subprocess, sys; subprocess.run([sys.executable, '-I', '-c', 'open(\"data.csv\", \"a\").write(\"2\")'])"
    )
    script(lab, f"open('data.csv').read()\n{edit}")
    assert lab.events()[0]["stale"] == ["data.csv"]


def test_a_failed_run_is_a_fail_with_the_end_of_its_error(wf):
    wf.write("job.py", "print('loss: 0.5')\nprint('x\\n' * 50)\nlimit = 3\nraise ValueError('bad shape: %d' % limit)")
    done = subprocess.run(
        [PYTHON, SCRIPTS / "workflow.py", "experiment", "--verdict", "PASS", "--", PYTHON, "job.py"],
        cwd=wf.root,
        capture_output=True,
    )
    [event] = wf.events()
    assert (done.returncode, event["verdict"], list(event["values"])) == (1, "FAIL", ["loss"])
    assert (
        "FAIL" in (line := wf("brief").partition("#1 ")[2].partition("\n")[0]) and "— ValueError: bad shape: 3" in line
    )
    assert event["phenomenon"].endswith("ValueError: bad shape: 3") and str(wf.root) not in event["phenomenon"]
    assert "claimed" not in wf("show", "1")


def test_what_cannot_work_is_refused_before_anything_runs(wf):
    touch = ("--", PYTHON, "-c", "open('ran', 'w')")
    assert "no program `no-such-program`" in wf.refuses("experiment", "T", "--", "no-such-program")
    assert "no command" in wf.refuses("experiment", "T")
    assert "put -- before" in wf.refuses("experiment", "T", "python", "train.py")
    assert "T99" in wf.refuses("experiment", "T", "--task", "T99", *touch)
    assert "no input gone.csv" in wf.refuses("experiment", "T", "--inputs", "gone.csv", *touch)
    assert "limit" in wf.refuses("experiment", "T" * 3000, *touch)


@pytest.mark.parametrize(
    ("line", "params"),
    [
        ("python -u train.py --lr 1e-3 --bias=-1 --fast -n 5", {"lr": 0.001, "bias": -1, "fast": True, "n": 5}),
        ("uv run python -m pkg.train model.depth=3 +opt=adam", {"model.depth": 3, "opt": "adam"}),
        (
            "env SEED=1 Rscript fit.R 0.5 --layers 64 32 in.csv",
            {"SEED": 1, "arg1": 0.5, "layers": [64, 32], "arg2": "in.csv"},
        ),
        ("make train LR=0.1", {"LR": 0.1}),
        ("./fit -c a.toml --shift -2 --id 007", {"c": "a.toml", "shift": -2, "id": "007"}),
    ],
)
def test_the_parameters_on_a_command(line, params):
    assert params_on(line.split()) == params


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("epoch 3 loss: 0.5\nepoch 4 loss: 0.25\nTest accuracy: 91.2%\n", {"loss": "0.25", "Test accuracy": "91.2%"}),
        ("top1: 0.5\ntop5: 0.9\ntop1: 0.6\n", {"top5": "0.9", "top1": "0.6"}),
        ("started with lr=1e-3 solver=sgd time=5 ms val loss=2\n", {"lr": "1e-3", "time": "5 ms", "val loss": "2"}),
        ('{"f1": 0.5, "val": {"f1": 0.4}, "ok": true, "say": "x=3"}\n', {"f1": "0.5", "val.f1": "0.4"}),
        ("{'loss': np.float64(0.1), 'top 5': 1}\n", {"loss": "0.1", "top 5": "1"}),
        ("loss: 0.5\nloss: nan\nscore: 0.98 (+/- 0.03)\n", {"loss": "nan", "score": "0.98 (+/- 0.03)"}),
        ("2027-01-02 12:30:01 INFO 準確率：0.9\n", {"準確率": "0.9"}),
        ("version: 1.2\nat: 2027-01-02\nhttp://localhost:8080\na.py:12: UserWarning: x\n  y = 5\nif n == 3\n", {}),
        ("[30]\ttrain's auc: 0.99\tvalid_1's auc: 0.88\n", {"train's auc": "0.99", "valid_1's auc": "0.88"}),
        ("Top 5 accuracy: 92%\nTop 1 accuracy: 76%\n", {"Top 5 accuracy": "92%", "Top 1 accuracy": "76%"}),
        ("r^2 on test data : 0.6\nEpoch 2/5 R^2: 0.9\n", {"r^2 on test data": "0.6", "R^2": "0.9"}),
        ("Train: loss=1 acc=2\n[val] loss: 3\n", {"Train loss": "1", "Train acc": "2", "val loss": "3"}),
        ("step 30: train loss 4.03, val loss 4.04\n", {"train loss": "4.03", "val loss": "4.04"}),
        ("Accuracy: 9913/10000 (99%)\n{'loss': '0.51'}\n", {"Accuracy": "99%", "loss": "0.51"}),
        ("Time: 2m 35s\n  at node:internal/modules/esm/resolve:873\nEpoch 3: 100%|###|\n", {}),
        ("epoch: 3/10\nrun_id=42\ndevice cuda:0\npassword: 123456\nKeyError: 3\n", {}),
    ],
)
def test_the_numbers_that_are_printed(text, figures):
    printed = Printed()
    printed.read(text)
    assert printed.figures == figures


def test_secret_options_are_masked_wherever_they_stand():
    for line in ("x --password rain", "x --api-key=rain", "x hf_token=rain", "env DB_PASSWORD=rain x"):
        assert without_secrets(line.split()) == (line.replace("rain", "[MASKED]").split(), ["rain"])
    assert without_secrets(["sh", "-c", "fit --secret rain --lr 1"])[0][2] == "fit --secret [MASKED] --lr 1"
    assert without_secrets(["x", "--wandb-key", "Kx81mmq0z7"])[1] == ["Kx81mmq0z7"]
    plain = [
        "x",
        "--text-key",
        "sentence_1",
        "--max-token",
        "512",
        "--eos-token",
        "end",
        "--key",
        "user",
        "--no-auth",
        "--lr",
        "1",
    ]
    assert without_secrets(plain) == (plain, [])


def test_output_and_patch_are_local_and_masked_and_redact_reaches_them(lab):
    token = "ghp_" + "a1B2" * 9
    lab.write(".env", "A=1\n")
    lab.commit()
    lab.write(".env", "A=plain-words\n")
    lab.append("helper.py", f"KEY = '{token}'  # station-north\n")
    code = "import sys, helper; open('.env').read(); print(sys.argv, open('helper.py').read())"
    event = experiment(lab, "--", PYTHON, "-c", code, "--password", "swordfish")
    assert (event["params"], event["inputs"]) == ({"password": "[MASKED]"}, ["helper.py"])
    assert event["execution"]["dirty"]
    kept = [lab.read(path) for path in re.findall(r"(?m)^(?:Output|Patch): (.+)", lab("show", "1"))]
    assert ["station-north" in text for text in kept] == [True, True]
    assert not any(secret in local_text(lab) for secret in (token, "swordfish", "plain-words"))
    assert "station-north" not in lab.read("JOURNAL.md")
    lab("redact", "station-north")
    assert "station-north" not in local_text(lab)
    assert "secret" in lab.refuses("experiment", "--again", "1")


def test_an_untracked_script_makes_the_tree_dirty_and_an_overwritten_output_does_not(lab):
    train(lab, "1")
    lab.commit()
    train(lab, "2")
    assert not train(lab, "3")["execution"]["dirty"]
    lab.commit()
    assert script(lab, "pass")["execution"]["dirty"]


def test_environments_and_caches_are_left_out_and_many_files_fold(lab):
    for name in ("myenv/pyvenv.cfg", "myenv/lib/x.txt", ".cache/y", *(f"images/{n % 3}/{n}.txt" for n in range(90))):
        lab.write(name, "1")
    code = """
        import glob, os
        for name in ["myenv/lib/x.txt", ".cache/y", *glob.glob("images/*/*")]:
            open(name).read()
        os.makedirs("parts")
        for number in range(1500):
            open(f"parts/{number}.tmp", "w").close()
            os.replace(f"parts/{number}.tmp", f"parts/{number}.txt")
    """
    event = script(lab, code)
    assert (event["inputs"], event["artifacts"]) == (["images/0/", "images/1/", "images/2/", "job.py"], ["parts"])
    lab.commit()
    assert lab.clone("other").events()[0]["stale"] == []
    lab.write("images/1/4.txt", "2")
    assert lab.events()[0]["stale"] == ["images/1/"]


@posix
def test_any_program_gets_its_outputs_found_and_its_inputs_named(lab):
    lab.write("sub/in.txt", "1")
    event = experiment(lab, "--inputs", "../data.csv", "--", "sh", "-c", "cat in.txt > made.txt; echo n=2", cwd="sub")
    assert (event["inputs"], event["artifacts"]) == (["data.csv", "sub/in.txt"], ["sub/made.txt"])
    assert lab.json("experiment", "--again", "1")["reproduced"]
    assert lab.events()[1]["inputs"] == event["inputs"]


def test_a_projects_own_sitecustomize_still_runs(wf):
    wf.write("site/sitecustomize.py", "import builtins; builtins.OURS = 7")
    event = script(wf, "print('ours:', OURS)", env={"PYTHONPATH": str(wf.root / "site")})
    assert event["values"]["ours"]["value"] == 7


def test_parallel_runs_never_claim_each_others_files(lab):
    code = """
        import glob, subprocess, sys, time
        open(f"seen{sys.argv[1]}.txt", "w").close()
        subprocess.run([sys.executable, "-I", "-c", f"open('unseen{sys.argv[1]}.bin', 'w')"])
        while len(glob.glob("unseen*")) < 3:
            time.sleep(0.01)
    """
    lab.write("job.py", dedent(code))
    with ThreadPoolExecutor() as pool:
        events = list(pool.map(lambda number: experiment(lab, "--", PYTHON, "job.py", number), range(3)))
    assert [event["artifacts"] for event in events] == [[f"seen{number}.txt"] for number in range(3)]
    assert experiment(lab, "--", PYTHON, "job.py", 3)["artifacts"] == ["seen3.txt", "unseen3.bin"]


def test_no_limit_loses_a_finished_run(wf):
    code = """
        import sys
        sys.stdout.buffer.write(b"\\xff\\0" * 200_000)
        for number in range(2000):
            print(f"item{number}: {number}")
            open(f"{number:0>40}.txt", "w").close()
        print("best: 1")
        sys.exit("e" * 300_000)
    """
    wf.write("job.py", dedent(code))
    done = subprocess.run(
        [PYTHON, SCRIPTS / "workflow.py", "experiment", "--", PYTHON, "job.py"], cwd=wf.root, capture_output=True
    )
    [event] = wf.events()
    assert (event["verdict"], len(event["values"]), event["values"]["best"]["value"]) == ("FAIL", 500, 1)
    assert b"of 2,000 outputs" in done.stderr and b"over 500 named numbers" in done.stderr


def test_a_run_that_cannot_be_logged_is_kept_for_later(wf):
    wf("log", "First")
    code = "print('f1: 0.5'); open('JOURNAL.md', 'ab').write('\\n雨\\n'.encode('big5'))"
    before = wf.read("JOURNAL.md")
    told = wf.run("experiment", "Late", "--", PYTHON, "-c", code, exits=1).stderr
    wf.write("JOURNAL.md", before)
    [event] = wf.json("log", "--from", re.search(r"--from [\"']?(.+\.json)", told)[1])["events"]
    assert (event["title"], event["values"]["f1"]["value"], event["command"][1]) == ("Late", 0.5, "-c")


@posix
@pytest.mark.parametrize("send", ["kill", "killpg"])
def test_an_interrupt_reaches_the_command_once_and_the_run_is_recorded(wf, send):
    code = """
        import time
        try:
            print("step: 1")
            time.sleep(60)
        except KeyboardInterrupt:
            time.sleep(0.3)
            print("saved: 1")
    """
    wf.write("job.py", dedent(code))
    command = [PYTHON, SCRIPTS / "workflow.py", "experiment", "--", PYTHON, "job.py"]
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        command, cwd=wf.root, stdout=subprocess.PIPE, start_new_session=True, preexec_fn=default
    ) as process:
        assert process.stdout.readline() == b"step: 1\n"
        time.sleep(0.1)
        getattr(os, send)(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
    [event] = wf.events()
    assert (event["verdict"], list(event["values"])) == ("FAIL", ["step", "saved"])
    assert (event["execution"]["exit_code"], event["execution"]["signal"]) == (0, "SIGINT")


def test_the_same_run_on_the_same_inputs_says_what_it_gave(lab):
    def told(rate):
        return lab.run("experiment", "--", PYTHON, "train.py", "--lr", rate).stderr

    assert "already" not in told(1) + told(2)
    assert "#1 already ran this on the same recorded inputs, and gave: loss = 8;" in told(1)
    lab.write("data.csv", "changed")
    assert "already" not in told(1)


def test_again_says_what_changed_and_whether_the_numbers_came_back(lab):
    train(lab, "1", "One", "--tags", "a", "--params", "note=x")
    train(lab, "2")
    answer = lab.json("experiment", "--again", "1")
    assert (answer["reproduced"], answer["event"]["title"], answer["event"]["tags"]) == (True, "One", ["a"])
    assert answer["event"]["params"] == {"lr": 1, "note": "x"}
    assert [lab.read(path).split() for path in answer["kept"]] == [["rate", "2.0"]]
    lab.write("helper.py", "SCALE = 30\n")
    done = lab.run("experiment", "--again", "1")
    assert re.search(r"(?s)train.py --lr 1\n.*changed since: helper.py", done.stderr)
    assert "did not come back: loss 8 → 120" in done.stdout and "overwrote" not in done.stdout
    lab("log", "Plain")
    assert "no command" in lab.refuses("experiment", "--again", "5")


def test_again_needs_yes_for_a_command_that_this_clone_has_not_run(lab):
    train(lab, "1")
    lab.commit()
    other = lab.clone("other")
    other("brief")
    assert "--yes" in other.refuses("experiment", "--again", "1")
    assert other.json("experiment", "--again", "1", "--yes")["reproduced"]
    assert other.json("experiment", "--again", "1")["reproduced"]
    lab.edit("JOURNAL.md", "train.py --lr 1`", "train.py --lr 7`")
    assert "--lr 7" in lab.refuses("experiment", "--again", "1")
    lab.edit("JOURNAL.md", "dirty=false", "folder=..")
    assert "no folder of this project" in lab.refuses("experiment", "--again", "1", "--yes")


def test_in_python_a_loop_of_runs_gives_one_notice(lab):
    code = """
        import helper
        from workflow_journal import experiment

        class Figure:
            def savefig(self, path, **options):
                open(path, "wb").write(b"picture")

        rows = open("data.csv").read()
        for rate in (1, 2, 0, 1, 2):
            try:
                with experiment("Loop", params={"lr": rate}) as run:
                    open(f"out{rate}.txt", "w").close()
                    run.log({"loss": 9})
                    run.log({"loss": helper.SCALE / rate}, Figure(), n=3)
            except ZeroDivisionError:
                assert run.event["verdict"] == "FAIL"
    """
    lab.write("loop.py", dedent(code))
    environment = {**os.environ, "PYTHONPATH": str(SCRIPTS), "PYTHONWARNINGS": "always"}
    done = subprocess.run(
        [PYTHON, "loop.py"], cwd=lab.root, env=environment, capture_output=True, text=True, check=True
    )
    assert (done.stderr.count("is saved as `unknown`"), done.stderr.count("already ran")) == (1, 1)
    _, second, failed, *_ = lab.events()
    assert {name: one["value"] for name, one in second["values"].items()} == {"loss": 1, "n": 3}
    assert (second["inputs"], second["execution"]["dirty"]) == (["data.csv", "helper.py", "loop.py"], True)
    assert [lab.read(path) for path in second["artifacts"]] == ["picture", ""]
    assert (failed["values"]["loss"]["value"], failed["phenomenon"].splitlines()[-1][:17]) == (9, "ZeroDivisionError")
    assert lab.json("compare", "--min", "loss")["best"] == ["2"]


def test_in_python_runs_in_threads_keep_their_files_apart(wf):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        from threading import Barrier
        from workflow_journal import experiment

        def work(number, together=Barrier(3)):
            with experiment("Thread", params={"n": number}, model="human") as run:
                together.wait()
                open(f"out{number}.txt", "w").close()
                together.wait()
            return run.event["artifacts"]

        print(list(ThreadPoolExecutor(3).map(work, range(3))))
    """
    environment = {**os.environ, "PYTHONPATH": str(SCRIPTS)}
    printed = subprocess.check_output([PYTHON, "-c", dedent(code)], cwd=wf.root, env=environment, text=True)
    assert printed.strip() == str([[f"out{number}.txt"] for number in range(3)])


def test_the_parameters_inside_a_line_for_a_shell():
    assert params_on(["sh", "-c", "cd x && LR=1 python t.py --depth 3 2>&1 | tee -a log"]) == {"LR": 1, "depth": 3}


def test_the_same_run_supersedes_its_own_failure(wf):
    for code, status in (("exit('No module')", 1), ("exit(3)", 1), ("print('a: 1')", 0), ("print('a: 2')", 0)):
        script(wf, code, exits=status)
    assert [event["supersedes"] for event in wf.events()] == [None, "1", "2", None]
    assert "Failures" not in wf("handoff")


def test_a_file_that_is_read_and_rewritten_is_not_called_unchanged(wf):
    wf.write("count.txt", "0")
    script(wf, "n = int(open('count.txt').read()); open('count.txt', 'w').write(str(n + 1)); print('n:', n)")
    told = wf.run("experiment", "--again", "1").stderr
    assert "rewrote count.txt" in told and "the same recorded inputs" not in told


def test_a_temporary_file_makes_no_output_of_its_neighbours(lab):
    lab.write("data/tokens/in.csv", "1")
    code = """
        import os, tempfile
        open("data/tokens/in.csv").read()
        with tempfile.NamedTemporaryFile(dir="data/tokens", delete=False) as file:
            pass
        os.replace(file.name, "data/tokens/out.csv")
    """
    event = script(lab, code)
    assert (event["inputs"], event["artifacts"]) == (["data/tokens/in.csv", "job.py"], ["data/tokens/out.csv"])


def test_dirty_means_changed_content_anywhere_in_the_repository(repo):
    for name, content in {"model.bin": b"\0\1", "共用 lib.py": "A = 1\n", "p/job.py": ""}.items():
        repo.write(name, content)
    repo("init", "p")
    repo.commit()
    os.utime(repo.root / "model.bin", (1, 1))
    repo("log", "In the parent's journal")
    assert not experiment(repo, "--", PYTHON, "job.py", cwd="p")["execution"]["dirty"]
    repo.write("共用 lib.py", "A = 22\n")
    assert experiment(repo, "--", PYTHON, "job.py", cwd="p")["execution"]["dirty"]
    assert "+A = 22" in repo.read(re.search(r"Patch: (.+)", repo("show", "2", cwd="p"))[1])


def test_a_secret_that_the_script_prints_or_the_command_repeats_is_masked(wf):
    code = "import sys; print('login with:', sys.argv[2])"
    experiment(wf, "As 84629173", "--", PYTHON, "-c", code, "--password", "84629173", "--url", "db/84629173")
    assert "84629173" not in local_text(wf)


def test_odd_names_and_edited_links_lock_nobody_out(wf):
    assert list(script(wf, r"""print('{"a\\ud800": 1}')""")["values"]) == ["a?"]
    wf.edit("JOURNAL.md", '"inputs":{', '"more_answers":[{}],"declared":[5],"inputs":[1],"old":{')
    assert wf.json("experiment", "--again", "1")["reproduced"]
    assert wf.json("compare")["left_out"] == 0


def test_in_python_code_that_was_sent_to_a_worker_rests_on_its_script(wf):
    wf.write("sent.py", "")
    body = "from workflow_journal import experiment\nwith experiment('Sent', model='human'): pass"
    code = f"exec({body!r}, {{'__file__': 'sent.py'}})"
    subprocess.run([PYTHON, "-c", code], cwd=wf.root, env={**os.environ, "PYTHONPATH": str(SCRIPTS)}, check=True)
    assert wf.events()[0]["inputs"] == ["sent.py"]
