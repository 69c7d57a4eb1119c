"""references/schemas.json describes what each command prints with --json."""

import json
import subprocess
import sys
from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest
from jsonschema import Draft202012Validator, ValidationError

from gated import BUILT, FINDING, SPEC, code_project
from support import REPOSITORY, SCHEMAS, SCRIPTS, Cli, command_of, validator
from workflow_journal.commands.schemas import published
from workflow_journal.core.registry import COMMANDS

PUBLISHED = json.loads(SCHEMAS.read_bytes())
ANSWERING = COMMANDS.keys() - {"hook", "mcp"}  # Those two speak their host's protocol.
MISSING = object()


class Recorder(Cli):
    """Keeps each command's first answer."""

    def __init__(self, root):
        super().__init__(root)
        self.answers = {}

    def json(self, *args, **options):
        answer = super().json(*args, **options)
        self.answers.setdefault(command_of(args), answer)
        return answer

    def ask(self, *calls):
        for call in calls:
            self.json(*call.split())


def keep_a_journal(wf):
    wf.ask("goal Rainfall", "rule Metric", "blocker Key", "question Snow", "note Late", "criterion Whole")
    wf.ask("log Gaps --verdict FAIL --tags data --artifacts src/rain.py", "log Wrong --cause hunter2-prod")
    wf.ask("events", "search Gaps", "why src/rain.py", "show 1", "show T1", "retract 2", "redact hunter2-prod")
    wf.json("experiment", "--", sys.executable, "-c", "print('f1: 0.5')")
    wf.ask("experiment --again 3", "compare 3 4 --max f1", "dead-end 1")
    wf.ask("task add Plot", "task edit T3 --criticality high --estimate 2h", "task drop T3", "task reopen T3")
    wf.ask("task list", "phase name Collect", "phase", "brief", "context Gaps", "handoff", "map", "tokens")
    wf.ask("checkpoint update --next-model opus", "checkpoint status", "checkpoint compare", "guard")


def pass_the_gates(wf):
    wf.write("SPEC.md", SPEC)
    wf.ask("spec add SPEC.md", "gate spec", "spec plan", "spec plan --yes", "task edit T4 --paths src/** --check test")
    wf.commit()
    wf.ask("gate plan", "task start T4 --as Kai")
    wf.write("src/rain.py", BUILT)
    wf.ask("changes", "quality", "approve test --by Lin", "verify", "run test", "run test --dry-run", "commands")
    wf.ask("gate impl", "gate fix", "review --rubric")
    wf.json("review", "--as", "Lin", "--from", "-", stdin=json.dumps({"findings": [FINDING]}))
    [finding] = wf.json("review")["findings"]
    wf.ask(f"review --dismiss {finding['ref']} --as Lin --reason Meant", "task done T4 --as Kai", "gate stats")
    wf.ask("trace", "show REQ-1", "show test")
    wf.edit("SPEC.md", "must", "should")
    wf.ask("spec diff")


def share_the_work(wf):
    wf.write("problem.json", json.dumps({"variables": {"x": "1..3"}, "constraints": ["x > 1"], "minimize": "x"}))
    (wf.root / "etl").mkdir()
    wf.ask("init etl", "projects", "budget --tokens 1000", "mail Hello --to Kai", "schedule", "solve problem.json")
    wf.ask("task next --claim --as Kai", "task renew T1 --as Kai", "task cancel T1", "task next --why")


def finish(wf):
    wf.ask(
        "harvest",
        "deck",
        "report",
        "phase close",
        "rebuild",
        "setup claude --dry-run",
        "setup",
        "completion bash",
        "help",
    )
    wf.ask("merge-driver JOURNAL.md JOURNAL.md JOURNAL.md JOURNAL.md")
    wf.write("workflow.toml", "colour = true\n")
    wf.json("check", exits=1)


def first_report_of_watch(wf):
    command = [sys.executable, SCRIPTS / "workflow.py", "watch", "--json"]
    with subprocess.Popen(command, cwd=wf.root, stdout=subprocess.PIPE) as watcher:
        try:
            return json.loads(watcher.stdout.readline())
        finally:
            watcher.kill()


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    wf = code_project(Recorder(tmp_path_factory.mktemp("rain")))
    for part in (keep_a_journal, pass_the_gates, share_the_work, finish):
        part(wf)
    return {**wf.answers, "watch": first_report_of_watch(wf)}


def test_the_published_schema_is_what_the_operations_say():
    assert SCHEMAS.read_text(encoding="utf-8") == published(), "run `python scripts/dev.py schemas`"


def test_the_schema_is_valid():
    Draft202012Validator.check_schema(PUBLISHED)


def test_every_command_has_an_entry():
    assert PUBLISHED["properties"].keys() == ANSWERING | {"error"}


def test_a_real_answer_of_every_command_validates_under_its_name(answers):
    assert answers.keys() == ANSWERING
    Draft202012Validator(PUBLISHED).validate(answers)


def test_a_failure_validates_as_it_is(wf):
    failure = wf.json("show", 9, exits=2)
    assert Draft202012Validator(PUBLISHED).is_valid(failure)
    del failure["error"]["code"]
    assert not Draft202012Validator(PUBLISHED).is_valid(failure)


def test_every_answer_may_gain_a_key_but_not_lose_them_all(answers):
    assert [name for name, answer in answers.items() if not validator(name).is_valid({**answer, "new": 1})] == []
    assert [name for name in answers if validator(name).is_valid({})] == []


@pytest.mark.parametrize(
    ("command", "path", "value"),
    [
        ("log", ("event", "ref"), 1),
        ("log", ("event", "tags"), ["#data"]),
        ("events", ("events", 0, "verdict"), "pass"),
        ("events", ("events", 0, "stale"), MISSING),
        ("events", ("left_out",), MISSING),
        ("task next", ("task", "status"), "open"),
        ("task next", ("context",), MISSING),
        ("check", ("problems", 0, "line"), "1"),
        ("run", ("receipt",), None),
        ("trace", ("requirements", 0, "label"), MISSING),
        ("spec add", ("requirements", 0, "priority"), "high"),
        ("gate impl", ("verdict",), MISSING),
        ("checkpoint status", ("drift",), "false"),
        ("rebuild", ("events",), []),
    ],
)
def test_a_tampered_answer_fails(answers, command, path, value):
    answer = deepcopy(answers[command])
    holder = reduce(getitem, path[:-1], answer)
    del holder[path[-1]]
    if value is not MISSING:
        holder[path[-1]] = value
    assert not validator(command).is_valid(answer)


def test_any_test_that_asks_for_json_has_it_validated(folder, monkeypatch):
    monkeypatch.setattr(Cli, "__call__", lambda *args, **options: '{"events": "3"}')
    with pytest.raises(ValidationError, match="'3' is not of type 'integer'"):
        folder.json(".", script="snapshot_state.py")


def test_the_manual_names_the_command_behind_every_script():
    page = (REPOSITORY / "references" / "commands.md").read_text(encoding="utf-8")
    scripts = [path.name for path in SCRIPTS.glob("*.py") if command_of([], path.name)]
    assert scripts
    assert [script for script in scripts if f"| `{script}` | `{command_of([], script)}" not in page] == []
