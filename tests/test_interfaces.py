"""The command line, MCP and Python give the same answer to the same call."""

import json
import os
import pickle
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from multiprocessing import get_context
from pathlib import Path

import psutil
import pytest
from jsonschema import validate

from support import PROJECTIONS, SCRIPTS, Cli, declare
from workflow_journal import Journal, WorkflowError, api, call, log
from workflow_journal.core.registry import COMMANDS, MCP_TOOLS
from workflow_journal.journal.event import FIELDS

AGENT = "night shift"


class Server:
    """`workflow mcp`, spoken to line by line, so that a test can send what the official client would not."""

    def __init__(self, *arguments, cwd=None, **env):
        pytest.importorskip("mcp")
        command = [sys.executable, SCRIPTS / "workflow.py", "mcp", *map(str, arguments)]
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        self.process = subprocess.Popen(command, cwd=cwd, env=os.environ | env, encoding="utf-8", **pipes)
        self.last_id = 0
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        self.tools = {tool["name"]: tool for tool in self.ask("tools/list")["tools"]}

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.stdin.close()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def start(self, method, **params):
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        return self.last_id

    def ask(self, method, **params):
        id = self.start(method, **params)
        answer = json.loads(self.process.stdout.readline())
        assert answer["id"] == id
        return answer["result"]

    def call(self, tool, arguments):
        """Its text, and whether that is an error."""
        result = self.ask("tools/call", name=tool, arguments=arguments)
        return result["content"][0]["text"], result["isError"]


@pytest.fixture(scope="module", autouse=True)
def named_model():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKFLOW_MODEL", "human")
        for name in ("WORKFLOW_AGENT", "CLAUDE_PROJECT_DIR"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Events 1 and 2 failed. T3 and T4 may change the same files, and `etl` is a sub-project."""
    wf = Cli(tmp_path_factory.mktemp("original") / "rain")
    for name in ("a,b.csv", "figs/a.png", "figs/b.png", "etl/load.py"):
        wf.write(name, name)
    wf.git("init", "-q")
    wf("init", "--flat")
    wf("init", "etl", "--flat")
    declare(wf, "greet", "import sys; print('hello', *sys.argv[1:])", "{times}", inputs={"times": {"type": "integer"}})
    declare(wf, "test", "raise SystemExit('2 tests failed')")
    wf.log_many([{"title": "The gauge resets", "verdict": "FAIL"}, {"title": "March is short", "verdict": "FAIL"}])
    journal = Journal(wf.root)
    for ref in ("T1", "T2"):
        journal.move_task(ref, "done")
    for title, paths in (("Clean", "src/**"), ("Speed up", "src/load.py"), ("Plot", "figs/**")):
        journal.call("task add", title=title, paths=paths)
    Journal(wf.root / "etl").call("task edit", ref="T1", title="Load")
    wf.commit()
    return wf.root


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """The one folder that the shared servers look in."""
    return tmp_path_factory.mktemp("shared") / "rain"


@pytest.fixture(scope="module")
def server(place):
    with Server("-C", place) as started:
        yield started


@pytest.fixture(scope="module")
def agents_server(place):
    with Server(CLAUDE_PROJECT_DIR=str(place), WORKFLOW_AGENT=AGENT) as started:
        yield started


def copy(source, target):
    def unprotect(remove, path, error):  # Git's objects are read-only, which stops Windows.
        os.chmod(path, 0o700)
        remove(path)

    if target.exists():
        shutil.rmtree(target, **{"onexc" if sys.version_info >= (3, 12) else "onerror": unprotect})
    shutil.copytree(source, target)
    return Cli(target)


@pytest.fixture
def project(original, place):
    return copy(original, place)


@dataclass
class Case:
    name: str
    command: str
    tool: tuple[str, dict] | None  # None where no tool makes this call.
    python: Callable[[Journal], object]
    says: str = ""  # A pattern that the text matches.
    gives: dict = field(default_factory=dict)  # Part of what Python returns.
    error: str = ""  # Its code. Of two, the first is the command line's.
    notice: str = ""
    before: tuple[Callable[[Cli], object], ...] = ()
    has_agent: bool = False  # Whether WORKFLOW_AGENT is set.
    is_worded_alike: bool = True  # Not where an error names an option as its interface does.


def claimed(wf):
    wf("task", "next", "--claim", "--as", "Kai")


def ticked(wf):
    wf.edit("TASKS.md", "[ ] T3", "[x] T3")


def in_chinese(wf):
    wf.edit("JOURNAL.md", '"lang": "en"', '"lang": "zh-TW"')
    wf("rebuild")


def with_an_entry_lost(wf):
    wf("log", "Soon lost")
    wf.git("checkout", "--", ".")


def logs(name, options, arguments, fields, **expected):
    tool = ("log", {"title": "Tried", **arguments})
    return Case(name, f"log Tried {options}", tool, lambda journal: journal.log("Tried", **fields), **expected)


CASES = [
    logs(
        "every field",
        "--phenomenon P --cause C --action A --verify V --metrics M --verdict pass --slide 'One, two' --tags a,b"
        " --artifacts figs/a.png,figs/b.png --task T3 --supersedes 1 --model opus",
        {"phenomenon": "P", "cause": "C", "action": "A", "verify": "V", "metrics": "M", "verdict": "pass"}
        | {"slide": "One, two", "tags": "a,b", "artifacts": "figs/a.png,figs/b.png"}
        | {"task": "T3", "supersedes": "1", "model": "opus"},
        {"phenomenon": "P", "cause": "C", "action": "A", "verify": "V", "metrics": "M", "verdict": "pass"}
        | {"slides": "One, two", "tags": "a,b", "artifacts": "figs/a.png,figs/b.png"}
        | {"task": "T3", "supersedes": "1", "model": "opus"},
        gives={"slides": ["One, two"], "tags": ["a", "b"], "artifacts": ["figs/a.png", "figs/b.png"], "model": "opus"},
    ),
    logs(
        "lists, numbers and objects",
        "--tag a --tag b --slide One --slide Two --metrics 'recall 0.8' --metrics 'size 31 MB' --supersedes 2",
        {"tags": ["a", "b"], "slide": ["One", "Two"], "metrics": {"recall": 0.8, "size": "31 MB"}, "supersedes": 2},
        {"tags": ("a", "b"), "slides": ["One", "Two"], "metrics": {"recall": 0.8, "size": "31 MB"}, "supersedes": 2},
        gives={"tags": ["a", "b"], "slides": ["One", "Two"], "metrics": "recall 0.8; size 31 MB", "supersedes": "2"},
    ),
    logs(
        "a list as JSON text",
        "--tags a,b",
        {"tags": '["a", "b"]'},
        {"tags": ["a", "b"]},
        gives={"tags": ["a", "b"]},
    ),
    logs(
        "text that only looks like JSON",
        """--metrics '{"loss": 0.10}' --cause '["a"]'""",
        {"metrics": '{"loss": 0.10}', "cause": '["a"]'},
        {"metrics": '{"loss": 0.10}', "cause": '["a"]'},
        gives={"metrics": '{"loss": 0.10}', "cause": '["a"]'},
    ),
    logs(
        "nulls and empty values",
        "",
        {"cause": None, "task": "", "tags": [], "slide": "", "verdict": None},
        {"cause": None, "task": "", "tags": [], "slides": "", "verdict": None},
        gives={"cause": "", "task": None, "tags": [], "slides": [], "verdict": None},
    ),
    logs("a leading dash", "--metrics -12%", {"metrics": "-12%"}, {"metrics": "-12%"}, gives={"metrics": "-12%"}),
    logs("zero", "--metrics 0", {"metrics": 0}, {"metrics": 0}, gives={"metrics": "0"}),
    logs(
        "a comma in a file's name",
        "--artifacts a,b.csv",
        {"artifacts": "a,b.csv"},
        {"artifacts": "a,b.csv"},
        gives={"artifacts": ["a,b.csv"]},
    ),
    logs(
        "several files",
        "--artifacts a,b.csv figs/a.png",
        {"artifacts": ["a,b.csv", "figs/a.png"]},
        {"artifacts": [Path("a,b.csv"), Path("figs/a.png")]},
        gives={"artifacts": ["a,b.csv", "figs/a.png"]},
    ),
    logs(
        "a pattern of files",
        "--artifacts figs/*.png",
        {"artifacts": "figs/*.png"},
        {"artifacts": "figs/*.png"},
        gives={"artifacts": ["figs/a.png", "figs/b.png"]},
    ),
    logs(
        "a notice",
        "--artifacts gone.txt",
        {"artifacts": "gone.txt"},
        {"artifacts": "gone.txt"},
        notice="logged as absent: gone.txt",
    ),
    logs("a wrong verdict", "--verdict maybe", {"verdict": "maybe"}, {"verdict": "maybe"}, error="bad-value"),
    logs(
        "two values where one fits",
        "--task T1 --task T2",
        {"task": ["T1", "T2"]},
        {"task": ["T1", "T2"]},
        says="task",
        error="usage",
        is_worded_alike=False,
    ),
    logs(
        "an unknown argument",
        "--description Lost",
        {"description": "Lost"},
        {"description": "Lost"},
        says="description",
        error="usage unknown-key",
        is_worded_alike=False,
    ),
    Case("no title", "log ''", ("log", {"title": ""}), lambda journal: journal.log(""), error="empty-title"),
    Case("show", "show 1", ("show", {"ref": 1}), lambda journal: journal.call("show", ref=1), says="The gauge resets"),
    Case(
        "search",
        "context gauge --budget 200",
        ("search", {"words": "gauge", "task": "", "file": None, "budget": 200}),
        lambda journal: journal.context("gauge", budget=200),
        says="^#1 FAIL The gauge resets",
    ),
    Case("list", "task list", ("task", {"action": "list"}), Journal.tasks, says=r"^\[todo\] T3 Clean\n"),
    Case(
        "add",
        "task add 2027",
        ("task", {"action": "add", "value": 2027}),
        lambda journal: journal.add_task(2027),
        gives={"ref": "T6", "title": "2027"},
    ),
    Case(
        "drop",
        "task drop T4",
        ("task", {"action": "drop", "value": "T4"}),
        lambda journal: journal.move_task("T4", "dropped"),
        gives={"ref": "T4", "status": "dropped"},
    ),
    Case(
        "the next task, past a claim's paths",
        "task next",
        None,
        Journal.next_task,
        gives={"ref": "T5"},
        before=(claimed,),
    ),
    Case(
        "the brief, past a claim's paths",
        "brief",
        ("brief", {}),
        Journal.brief,
        says="(?s)^(?!.*T4).*Next: T5",
        before=(claimed,),
    ),
    Case(
        "a claim, past another's paths",
        "task next --claim --as Lin",
        ("task", {"action": "claim", "agent": "Lin"}),
        lambda journal: journal.call("task next", claim=True, agent="Lin"),
        says=r"^\[doing\] T5 Plot \(Lin\)",
        before=(claimed,),
    ),
    Case(
        "a claim of one task",
        "task next --claim --task T4 --as Lin",
        ("task", {"action": "claim", "value": "T4", "agent": "Lin"}),
        lambda journal: journal.call("task next", claim=True, task="T4", agent="Lin"),
        says=r"^\[doing\] T4 ",
    ),
    Case(
        "a claim by WORKFLOW_AGENT, whose name is quoted for pasting",
        "task next --claim",
        ("task", {"action": "claim", "agent": ""}),
        lambda journal: journal.call("task next", claim=True),
        says=f"`workflow task renew T3 --as ['\"]{AGENT}['\"]`",
        has_agent=True,
    ),
    Case(
        "a claim by nobody",
        "task next --claim",
        ("task", {"action": "claim"}),
        lambda journal: journal.call("task next", claim=True),
        error="usage",
    ),
    Case(
        "a start by WORKFLOW_AGENT",
        "task start T3",
        ("task", {"action": "start", "value": "T3"}),
        lambda journal: journal.move_task("T3", "doing"),
        gives={"owner": AGENT},
        has_agent=True,
    ),
    Case(
        "renew",
        "task renew T3 --as Kai",
        ("task", {"action": "renew", "value": "T3", "agent": "Kai"}),
        lambda journal: journal.call("task renew", ref="T3", agent="Kai"),
        says="Yours until",
        before=(claimed,),
    ),
    Case(
        "the holder finishes, whatever WORKFLOW_AGENT says",
        "task done T3 --as Kai",
        ("task", {"action": "done", "value": "T3", "agent": "Kai"}),
        lambda journal: Journal(agent="Kai").move_task("T3", "done"),
        gives={"status": "done", "owner": "Kai"},
        before=(claimed,),
        has_agent=True,
    ),
    Case(
        "nobody else finishes a claimed task",
        "task done T3",
        ("task", {"action": "done", "value": "T3"}),
        lambda journal: journal.move_task("T3", "done"),
        says="Kai has claimed T3",
        error="claimed",
        before=(claimed,),
    ),
    logs("a tick ends a claim", "", {}, {}, notice="ends the claim of Kai", before=(claimed, ticked)),
    Case("a lost entry", "brief", ("brief", {}), Journal.brief, notice="are gone", before=(with_an_entry_lost,)),
    Case(
        "a notice beside an error",
        "show 99",
        ("show", {"ref": "99"}),
        lambda journal: journal.call("show", ref=99),
        error="unknown-ref",
        notice="are gone",
        before=(with_an_entry_lost,),
    ),
    Case(
        "an error and a notice in Chinese",
        "show 99",
        ("show", {"ref": "99"}),
        lambda journal: journal.call("show", ref=99),
        says="^找不到事件 99\n  下一步：用 `workflow events`",
        error="unknown-ref",
        notice="不見了",
        before=(in_chinese, Cli.commit, with_an_entry_lost),
    ),
    Case(
        "a sub-project's task is started",
        "task start etl/T1",
        ("task", {"action": "start", "value": "etl/T1"}),
        lambda journal: journal.move_task("etl/T1", "doing"),
        gives={"title": "Load", "status": "doing"},
    ),
    Case(
        "a sub-project's task is claimed",
        "task next --claim --task etl/T1 --as Lin",
        ("task", {"action": "claim", "value": "etl/T1", "agent": "Lin"}),
        lambda journal: journal.call("task next", claim=True, task="etl/T1", agent="Lin"),
        says=r"^\[doing\] T1 Load",
    ),
    Case(
        "a sub-project's task is searched for",
        "context --task etl/T1",
        ("search", {"task": "etl/T1"}),
        lambda journal: journal.context(task="etl/T1"),
        says=r"^\[todo\] T1 Load",
    ),
    Case(
        "a sub-project's event is retracted",
        "retract etl#1",
        None,
        lambda journal: journal.retract("etl#1"),
        gives={"title": "Loaded", "retracted": True},
        before=(lambda wf: wf("log", "Loaded", cwd="etl"),),
    ),
    Case(
        "run",
        "run greet --input times=3",
        ("run", {"name": "greet", "inputs": {"times": 3}}),
        lambda journal: journal.call("run", name="greet", inputs={"times": 3}),
        says="^hello 3\n.* PASS greet",
    ),
    Case(
        "a failed check is an answer",
        "verify --profile commit",
        ("verify", {"profile": "commit", "plan_only": None}),
        lambda journal: journal.call("verify", profile="commit"),
        gives={"verdict": "FAIL"},
        before=(lambda wf: wf.write("src/load.py", "rows = 1\n"),),
    ),
    Case(
        "a plan",
        "verify --plan-only",
        ("verify", {"profile": None, "plan_only": "true"}),
        lambda journal: journal.call("verify", plan_only=True),
        says="run: test",
        gives={"receipts": []},
        before=(lambda wf: wf.write("src/load.py", "rows = 1\n"),),
    ),
]
_VARYING = {
    r"python3? \S*workflow\.py\"?": "workflow",
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?([+-]\d\d:\d\d|Z)?|\d\d:\d\d:\d\d": "TIME",
    r"(?<=<!-- wf )\w{10}|(?<=\")[0-9a-z]{10}(?=\"[,}\]])": "ID",
    r"(?<= )[0-9a-f]{8}(?= (-->|\{))": "CHECKSUM",
    r"\bR-?[0-9a-z]{4,}\b(?= (PASS|FAIL)|\")": "RECEIPT",
    r"\d+\.\d s\b|\"(duration|seconds)\": ?[\d.]+": "SECONDS",
}


def steady(value):
    """As text, without what differs from one run to the next."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    for pattern, name in _VARYING.items():
        text = re.sub(pattern, name, text)
    text = re.sub(r"-C \S*/etl ", "-C etl ", text)  # The server and the API are not started inside the project.
    return text.rstrip("\n")


def journals(wf):
    return steady(wf.read("JOURNAL.md") + wf.read("etl/JOURNAL.md"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_every_interface_gives_the_same_outcome(case, project, tmp_path, monkeypatch, request):
    server = request.getfixturevalue("agents_server" if case.has_agent else "server")
    for prepare in case.before:
        prepare(project)
    start, untouched = copy(project.root, tmp_path / "start").root, journals(project)
    if case.has_agent:
        monkeypatch.setenv("WORKFLOW_AGENT", AGENT)

    done = project.run(*shlex.split(case.command), exits=None)
    notices = list(map(steady, re.split(r"(?m)^workflow: ", steady(done.stderr))[1:]))
    text, written = notices.pop() if case.error else steady(done.stdout), journals(project)
    assert re.search(case.says, text)
    assert [case.notice in notice for notice in notices] == [True] * bool(case.notice), notices
    assert not case.error or written == untouched

    data = json.loads(copy(start, project.root)(*shlex.split(case.command), "--json", exits=done.returncode))
    assert data.get("error", {}).get("code", "") == case.error.partition(" ")[0]
    assert journals(project) == written

    if case.tool:
        copy(start, project.root)
        answer, is_error = server.call(*case.tool)
        assert is_error == bool(case.error), answer
        if case.is_worded_alike:
            assert steady(answer) == "\n".join([text.removeprefix("Logged "), *notices])
        assert re.search(case.says, steady(answer))
        assert journals(project) == written
        if not is_error:
            validate(case.tool[1], server.tools[case.tool[0]]["inputSchema"])

    copy(start, project.root)
    monkeypatch.setattr(api, "_warned", set())
    with monkeypatch.context() as inside, warnings.catch_warnings(record=True, action="always") as warned:
        inside.chdir(project.root)
        try:
            result = case.python(Journal())
        except WorkflowError as error:
            result = error
    assert [steady(str(warning.message)) for warning in warned] == notices
    assert journals(project) == written
    if case.error:
        assert result.code == case.error.rpartition(" ")[2]
        assert steady(str(result)) == text if case.is_worded_alike else re.search(case.says, str(result))
    elif isinstance(result, str):
        assert steady(result) == text
    else:  # A method returns the event or the tasks, without the key around them.
        assert steady(result) in [
            steady(data),
            *(steady(data[key]) for key in ("event", "task", "tasks") if key in data),
        ]
        assert {key: result[key] for key in case.gives} == case.gives


def test_the_table_calls_every_tool_and_action():
    calls = [case.tool for case in CASES if case.tool]
    called = {(tool, arguments["action"] if tool == "task" else "") for tool, arguments in calls}
    assert called == {(name, action) for name, tool in MCP_TOOLS.items() for action in tool.get("actions", [""])}


def test_the_tools_and_their_arguments(server):
    assert {name: set(tool["inputSchema"]["properties"]) for name, tool in server.tools.items()} == {
        "brief": {"model"},
        "search": {"words", "task", "file", "budget"},
        "show": {"ref"},
        "log": {"title", "slide", *(one.name for one in FIELDS)} - {"slides"},
        "task": {"action", "value", "agent"},
        "run": {"name", "inputs"},
        "verify": {"profile", "plan_only"},
    }
    required = {name: tool["inputSchema"].get("required") for name, tool in server.tools.items()}
    assert {name: names for name, names in required.items() if names} == {
        "show": ["ref"],
        "log": ["title"],
        "task": ["action"],
        "run": ["name"],
    }


def test_the_annotations(server):
    def having(hint):
        return {name for name, tool in server.tools.items() if tool["annotations"].get(hint)}

    assert having("readOnlyHint") == {"brief", "search", "show"}
    assert having("destructiveHint") == {"run", "verify"}
    assert having("openWorldHint") == {"task", "run", "verify"}
    assert having("idempotentHint") == set()


def test_no_read_only_tool_changes_a_tracked_file(project, server):
    claimed(project)
    ticked(project)  # The next write would take this in, and the typed event too.
    project.append("JOURNAL.md", "\n### [2027-01-02 09:45] Event #3 — Typed\n")
    project.drop_cache()
    project.git("add", "--force", *PROJECTIONS)
    before, refs = project.files(), project.git("for-each-ref").stdout
    calls = {"brief": {"model": "claude-haiku-4-5"}, "search": {"words": "gauge", "task": "T3"}, "show": {"ref": "T3"}}
    for name, tool in server.tools.items():
        if tool["annotations"]["readOnlyHint"]:
            text, is_error = server.call(name, calls[name])
            assert not is_error, text
    assert (project.files(), project.git("for-each-ref").stdout) == (before, refs)


@pytest.mark.parametrize(
    ("tool", "arguments", "says"),
    [
        ("approve", {"what": "greet", "by": "Lin"}, "no tool `approve`"),
        ("redact", {"text": "gauge"}, "no tool `redact`"),
        ("verify", {"waive": "Meant"}, "`verify` has no argument `waive`"),
        ("log", {"title": "Tried", "run": "greet"}, "`log` has no argument `run`"),
        ("log", {"from": "events.jsonl"}, "`log` has no argument `from`"),
        ("log", {"from_file": "-"}, "`log` has no argument `from_file`"),
        ("log", {"title": "Tried", "slides": ["One"]}, "did you mean `slide`"),
        ("search", {"query": None}, "`search` has no argument `query`"),
        ("show", {"ref": "1", "action": "list"}, "`show` has no argument `action`"),
        ("task", {"action": "claim", "claim": False}, "`task` has no argument `claim`"),
        ("task", {"action": "list", "value": "T3"}, "`task list` has no argument `value`"),
        ("task", {"action": "list", "value": "T1", "agent": "Lin"}, "`task list` has no argument `value`"),
        ("task", {"action": "cancel", "value": "T3"}, "needs an `action`"),
        ("task", {"action": ["list"]}, "needs an `action`"),
        ("task", {}, "use one of: list, add"),
        ("task", {"action": "start", "value": ""}, "required: value"),
        ("log", {"title": "Tried", "slide": [{"a": 1}]}, "argument slide: it must be text"),
    ],
)
def test_a_tool_refuses_by_name_what_it_would_not_use(project, server, tool, arguments, says):
    before = project.files()
    text, is_error = server.call(tool, arguments)
    assert is_error
    assert says in text
    assert project.files() == before


def test_the_servers_own_refusals_are_in_the_workspaces_language(project, server):
    in_chinese(project)
    assert server.call("task", {"action": "list", "value": "T3"})[0].startswith("`task list` 沒有 `value`")
    assert server.call("search", {"words": "zebra", "budget": 1}) == ("（無）", False)


def test_the_server_looks_for_its_workspace_at_each_call(folder, project):
    with Server(cwd=folder.root) as here, Server("-C", folder.root, CLAUDE_PROJECT_DIR=str(project.root)) as named:
        for server in (here, named):
            assert "there is no workspace" in server.call("brief", {})[0]
        folder("init")
        assert [server.call("log", {"title": "Tried"})[0] for server in (here, named)] == ["#1 Tried", "#2 Tried"]


def test_only_serving_needs_the_sdk(folder):
    assert "MCP client" in folder("mcp", "--help", python=["-S"])
    assert '".[mcp]"' in folder.run("mcp", python=["-S"], exits=1).stderr


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("tool", "ending"), [("run", "cancel"), ("verify", "cancel"), ("run", "close"), ("run", "terminate")]
)
def test_an_abandoned_call_ends_its_child_and_leaves_no_receipt(wf, tmp_path, tool, ending):
    if ending == "terminate" and os.name == "nt":
        pytest.skip("Windows gives a terminated process no last word")
    pid = tmp_path / "pid"
    declare(
        wf,
        "test",
        "import os, sys, time; print(os.getpid(), file=open(sys.argv[1], 'w'), flush=True); time.sleep(60)",
        str(pid),
    )
    wf.write("load.py", "rows = 1\n")
    before = wf.read("JOURNAL.md")
    with Server("-C", wf.root) as server:
        id = server.start("tools/call", name=tool, arguments={"name": "test"} if tool == "run" else {})
        wait_for(lambda: pid.exists() and pid.read_text())
        child = psutil.Process(int(pid.read_text()))
        try:
            assert server.call("show", {"ref": "T1"})[0].startswith("[todo] T1")  # A long call holds up no other.
            if ending == "cancel":
                server.send(method="notifications/cancelled", params={"requestId": id})
            elif ending == "close":
                server.process.stdin.close()
            else:
                server.process.terminate()
            wait_for(lambda: not child.is_running())
        finally:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        if ending == "cancel":
            assert not server.call("brief", {})[1]
    assert server.process.returncode == (128 + signal.SIGTERM if ending == "terminate" else 0)
    assert wf.read("JOURNAL.md") == before


@pytest.mark.parametrize("command", COMMANDS)
def test_call_reaches_every_operation(command, original):
    with pytest.raises(WorkflowError, match=f"`{command}` has no argument `colour`"):
        Journal(original).call(command, colour="red")


def test_call_needs_a_workspace_only_where_the_command_does(folder, monkeypatch):
    monkeypatch.chdir(folder.root)
    with pytest.raises(WorkflowError, match="no workspace"):
        call("brief")
    assert Path(call("init")["workspace"]) == folder.root / "rain_workflow"
    assert Path(Journal().call("init", path="etl")["workspace"]) == folder.root / "etl" / "etl_workflow"


def test_a_journal_keeps_to_the_one_of_two_workspaces_that_it_was_given(folder):
    folder("init")
    shutil.copytree(folder.root / "rain_workflow", folder.root / "snow_workflow")
    Journal(folder.root / "snow_workflow").log("Tried")
    assert ["Tried" in folder.read(f"{name}_workflow/JOURNAL.md") for name in ("rain", "snow")] == [False, True]


def test_watch_gives_its_first_report_and_leaves_no_thread(project):
    project.write("new.txt", "")
    before = set(threading.enumerate())
    assert "new.txt" in Journal(project.root).call("watch")["added"]
    assert set(threading.enumerate()) == before


def test_call_answers_a_hook_and_starts_no_server(project):
    journal = Journal(project.root)
    answer = journal.call("hook", host="claude", event="session-start", payload='{"session_id": "one"}')
    assert "T3 Clean" in answer["hookSpecificOutput"]["additionalContext"]
    with pytest.raises(WorkflowError, match="a process of its own"):
        journal.call("mcp")


@pytest.mark.parametrize("name", ["__init__", *(name for name in vars(Journal) if name[0] != "_" and name != "call")])
def test_every_method_refuses_an_unknown_keyword_by_name(name, original):
    with pytest.raises(WorkflowError, match="has no argument `colour`") as refusal:
        getattr(Journal(original), name)(*["Tried"] * (name in ("log", "experiment")), colour="red")
    assert refusal.value.code == "unknown-key"


@pytest.mark.parametrize("fields", [{"run": "greet"}, {"from_file": "-"}, {"events": []}, {"phase": 2}])
def test_the_log_method_takes_only_an_events_fields(fields, project):
    with pytest.raises(WorkflowError, match=f"has no argument `{min(fields)}`"):
        Journal(project.root).log("Tried", **fields)


def test_numpy_and_pandas_values_are_taken_as_they_print(project):
    numpy, pandas = pytest.importorskip("numpy"), pytest.importorskip("pandas")  # OR-Tools brings both.
    journal = Journal(project.root)
    event = journal.log(
        numpy.str_("Tried"),
        metrics=pandas.Series({"recall": 0.9}, dtype="float32"),
        cause=Decimal("0.10"),
        action=numpy.array(0.5),
        tags=numpy.array(["a", "b"]),
        supersedes=numpy.int64(1),
    )
    assert [event[key] for key in ("metrics", "cause", "action", "supersedes")] == ["recall 0.9", "0.10", "0.5", "1"]
    assert event["tags"] == ["a", "b"]
    assert journal.log("Tried", metrics={"loss": numpy.float32(0.1)})["metrics"] == "loss 0.1"
    table = pandas.DataFrame({"title": ["One", "Two"]})
    assert [one["title"] for one in journal.log_many(row for _, row in table.iterrows())] == ["One", "Two"]
    assert len(journal.events(since=pandas.Timestamp("2020-01-01"), phase=numpy.int64(1))) == 6
    assert journal.call("verify", plan_only=numpy.True_)["receipts"] == []
    for wrong in ({"metrics": table}, {"tags": table}, {"cause": table["title"]}, {"cause": numpy.True_}):
        with pytest.raises(WorkflowError, match=f"{min(wrong)}: it must be text"):
            journal.log("Tried", **wrong)


def test_an_error_in_the_callers_generator_stays_their_own(project):
    with pytest.raises(ValueError, match="invalid literal"):
        Journal(project.root).log_many({"title": f"Run {int(text)}"} for text in ("1", "two"))
    assert len(project.events()) == 2


def test_an_error_comes_back_whole_from_a_process_pool(project):
    in_chinese(project)
    journal = Journal(project.root)
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:

        def failure(*arguments):
            with pytest.raises(WorkflowError) as here:
                journal.retract(*arguments)
            for error in (pool.submit(journal.retract, *arguments).exception(), pickle.loads(pickle.dumps(here.value))):
                assert (type(error), str(error), vars(error)) == (here.type, str(here.value), vars(here.value))
            return here.value

        error = failure(99)
        assert (error.code, error.cause) == ("unknown-ref", "there is no event 99")
        assert str(error).startswith("找不到事件 99")
        project.write(
            "JOURNAL.md", project.read("JOURNAL.md").encode() + "\n### [2027-01-02] Event #3 — 雨量\n".encode("cp950")
        )
        assert type(failure(1)).__name__ == "NotUtf8"


def test_a_notice_is_one_warning_a_process_at_the_callers_line(wf, monkeypatch):
    monkeypatch.delenv("WORKFLOW_MODEL")
    monkeypatch.chdir(wf.root)
    with warnings.catch_warnings(record=True, action="always") as warned:
        line = sys._getframe().f_lineno + 1
        Journal().log_many([{"title": "One"}])
        log("Two")
        call("log", title="Three")
    assert [(one.filename, one.lineno, "`unknown`" in str(one.message)) for one in warned] == [(__file__, line, True)]
