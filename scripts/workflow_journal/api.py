"""The journal from a notebook or a script.

    from workflow_journal import log
    log("Dropout helps", metrics={"accuracy": "91.2%"}, verdict="PASS", artifacts=["curve.png"])

Failures raise `WorkflowError`. Notices arrive as warnings, each once in a process.
"""

from __future__ import annotations

import inspect
import os
import sys
import warnings
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import date
from functools import wraps
from typing import TYPE_CHECKING, Any, Literal, NotRequired, ParamSpec, Required, TypedDict, TypeVar, Unpack, cast

from .commands.operation import explained, find_operation, invoke, unknown_argument
from .commands.reply import Reply
from .core.context import Context
from .core.errors import BadInput, WorkflowError
from .core.records import plain
from .events.log import RUN_OPTIONS, UNKNOWN_MODEL
from .journal.event import FIELDS
from .tasks.operations import COMMAND_FOR_STATUS
from .workspace.layout import find_workspace
from .workspace.paths import within

if TYPE_CHECKING:
    from .features.experiments.in_python import Run

Path = str | os.PathLike[str]
Verdict = Literal["PASS", "WARN", "FAIL"]
Status = Literal["todo", "doing", "done", "dropped"]
P = ParamSpec("P")
T = TypeVar("T")

# What one event is made of. The command's other options, such as `run`, are for `call`.
_EVENT_ARGUMENTS = (*(field.name for field in FIELDS), "slide", "time", "author")
_IN_PYTHON = f"{__package__}.features.experiments.in_python"
# `warnings` forgets what it has shown whenever a library changes its filters, as scikit-learn does in every fit.
_warned: set[tuple[str, str]] = set()


class Fields(TypedDict, total=False):
    phenomenon: str
    cause: str
    action: str
    verify: str
    params: str | Mapping[str, object]
    metrics: str | Mapping[str, object]
    verdict: Verdict
    slides: str | Sequence[str]
    tags: str | Sequence[str]
    artifacts: Path | Sequence[Path]
    model: str
    task: str
    supersedes: str | int | Sequence[str | int]


class NewEvent(Fields, total=False):
    title: Required[str]


class Value(TypedDict):
    value: float
    unit: str
    before: NotRequired[float]
    sd: NotRequired[float]
    low: NotRequired[float]
    high: NotRequired[float]


class Event(TypedDict):
    ref: str
    number: int
    id: str
    time: str | None
    phase: int
    author: str | None
    title: str
    phenomenon: str
    cause: str
    action: str
    verify: str
    metrics: str
    body: str
    verdict: Verdict | None
    verdict_note: str
    slides: list[str]
    artifacts: list[str]
    tags: list[str]
    model: str
    task: str | None
    supersedes: str | None
    superseded_by: str | None
    retracted: bool
    receipt: str | None
    params: dict[str, Any]
    values: dict[str, Value]
    commit: str | None
    command: list[str] | None
    inputs: list[str]
    supersedes_all: list[str]
    stale: list[str]
    unlogged: list[str]
    sampled: NotRequired[list[str]]
    project: NotRequired[str]
    execution: NotRequired[dict[str, Any]]
    sweep: NotRequired[str]
    dead_end: NotRequired[bool]


class Task(TypedDict):
    ref: str
    title: str
    status: Status
    criticality: Literal["high", "medium", "low"] | None
    owner: str | None
    phase: int
    id: str
    blocked: str | None
    covers: list[str]
    paths: list[str]
    checks: list[str]
    after: list[str]
    waiting_for: list[str]
    skills: NotRequired[list[str]]
    role: NotRequired[str]
    tier: NotRequired[str]
    minutes: NotRequired[int]
    side_effects: NotRequired[bool]
    lease_expired: NotRequired[bool]


def _refusing_unknown(method: Callable[P, T]) -> Callable[P, T]:
    """An unknown keyword is bad input, as it is for `call`. Python would raise `TypeError`."""
    known = list(inspect.signature(method).parameters)[1:]

    @wraps(method)
    def checked(*values: P.args, **named: P.kwargs) -> T:
        _refuse_others(method.__qualname__.removesuffix(".__init__"), named, known, getattr(values[0], "_folder", None))
        return method(*values, **named)

    return checked


def _refuse_others(name: str, given: Iterable[str], known: Collection[str], folder: str | None) -> None:
    for key in given:
        if key not in known:
            raise explained(unknown_argument(name, key, known), Context(folder))


class Journal:
    """The workspace at or above `folder`, or the working folder. It holds no file open between calls."""

    @_refusing_unknown
    def __init__(self, folder: Path | None = None, *, model: str | None = None, agent: str | None = None) -> None:
        start = os.fspath(folder) if folder else None
        try:
            workspace = find_workspace(start)
        except (WorkflowError, OSError) as error:
            raise explained(error, Context(start)) from None
        # `init` takes its path from the root. Only a workspace's own folder tells it from another one in that root.
        is_inside = within(workspace.folder, os.path.join(start or ".", "_"))
        self._folder = workspace.folder if is_inside else workspace.root
        self._model, self._agent = (None if name is None else str(name) for name in (model, agent))

    def call(self, command: str, /, **arguments: object) -> dict[str, Any]:
        """Any command, with its options by name. Returns what `--json` prints."""
        return self._invoke(command, arguments).data

    def log(self, title: str, **fields: Unpack[Fields]) -> Event:
        _refuse_others("log", fields, _EVENT_ARGUMENTS, self._folder)
        return cast(Event, self.call("log", title=title, **fields)["event"])

    @_refusing_unknown
    def log_many(self, events: Iterable[NewEvent]) -> list[Event]:
        """All or nothing, and far faster than one at a time."""
        # A generator runs here, so that what it raises stays the caller's own error.
        new = list(events) if isinstance(events, Iterable) and not isinstance(events, Mapping) else [events]
        return cast(list[Event], self.call("log", events=new)["events"])

    def experiment(
        self, title: str, *, inputs: Path | Sequence[Path] = (), **fields: Unpack[Fields]
    ) -> AbstractContextManager[Run]:
        """Record a block as one run: its numbers, the files that it opens, its duration, and any error."""
        from .features.experiments.in_python import recorded

        context = Context(self._folder, agent=self._agent, model=self._model)
        with _reporting(context):
            given = find_operation("log")._replace(name="experiment", options=RUN_OPTIONS)
            arguments = given.parse({"title": title, "inputs": inputs, **fields}, context)
        return recorded(context, arguments, lambda: _reporting(context, each_kind_once=True))

    @_refusing_unknown
    def compare(
        self,
        *refs: str | int,
        tag: str | Sequence[str] | None = None,
        task: str | None = None,
        since: str | date | None = None,
        max: str | None = None,
        min: str | None = None,
    ) -> list[Event]:
        """Every run, best first."""
        found = self.call("compare", refs=refs, tag=tag, task=task, since=since, max=max, min=min, all=True)
        return cast(list[Event], found["events"])

    @_refusing_unknown
    def retract(self, ref: str | int, reason: str = "") -> Event:
        return cast(Event, self.call("retract", ref=ref, reason=reason)["event"])

    @_refusing_unknown
    def brief(self) -> str:
        return self._invoke("brief", {}, as_json=False).text

    @_refusing_unknown
    def context(
        self, words: str = "", *, task: str | None = None, file: Path | None = None, budget: int | None = None
    ) -> str:
        return self._invoke("context", {"words": words, "task": task, "file": file, "budget": budget}).text

    @_refusing_unknown
    def events(
        self,
        *,
        tag: str | Sequence[str] | None = None,
        phase: int | None = None,
        verdict: Verdict | None = None,
        since: str | date | None = None,
    ) -> list[Event]:
        found = self.call("events", tag=tag, phase=phase, verdict=verdict, since=since, all=True)
        return cast(list[Event], found["events"])

    @_refusing_unknown
    def search(self, words: str) -> list[Event]:
        """The best hits, best first: those that the command prints."""
        return cast(list[Event], plain(self._invoke("search", {"words": words}, as_json=False).data["events"]))

    @_refusing_unknown
    def why(self, file: Path) -> list[Event]:
        return cast(list[Event], self.call("why", file=file, all=True)["events"])

    @_refusing_unknown
    def report(self, output: Path | None = None, *, since: str | date | None = None) -> str:
        """Write the HTML report, and return its absolute path."""
        return cast(str, self.call("report", output=output, since=since)["path"])

    @_refusing_unknown
    def tasks(self) -> list[Task]:
        return cast(list[Task], self.call("task list", all=True)["tasks"])

    @_refusing_unknown
    def next_task(self) -> Task | None:
        return cast(Task | None, self.call("task next")["task"])

    @_refusing_unknown
    def add_task(self, title: str, *, after: Sequence[str] = (), criticality: str | None = None) -> Task:
        return cast(Task, self.call("task add", title=title, after=after, criticality=criticality)["task"])

    @_refusing_unknown
    def move_task(self, ref: str, status: Status) -> Task:
        if str(status) not in COMMAND_FOR_STATUS:
            error = BadInput("bad-value", "`{status}` is no status", "use todo, doing, done or dropped", status=status)
            raise explained(error, Context(self._folder))
        return cast(Task, self.call(COMMAND_FOR_STATUS[status], ref=ref)["task"])

    def _invoke(self, command: str, arguments: Mapping[str, object], as_json: bool = True) -> Reply:
        return _invoke(command, Context(self._folder, agent=self._agent, model=self._model, as_json=as_json), arguments)


def call(command: str, /, **arguments: object) -> dict[str, Any]:
    """As `Journal.call`, from the working folder. It needs no workspace where the command needs none, as for `init`."""
    return _invoke(command, Context(as_json=True), arguments).data


def log(title: str, **fields: Unpack[Fields]) -> Event:
    """Log one event in the workspace of the working folder."""
    return Journal().log(title, **fields)


def experiment(
    title: str, *, inputs: Path | Sequence[Path] = (), **fields: Unpack[Fields]
) -> AbstractContextManager[Run]:
    """`Journal.experiment`, in the workspace of the working folder."""
    return Journal().experiment(title, inputs=inputs, **fields)


def _invoke(command: str, context: Context, arguments: Mapping[str, object]) -> Reply:
    with _reporting(context):
        reply = invoke(str(command), context, arguments)
        if isinstance(reply.following, Generator):  # The first report is the answer.
            reply.following.close()
        return reply


@contextmanager
def _reporting(context: Context, each_kind_once: bool = False) -> Iterator[None]:
    """Notices become warnings. In a loop of runs, those that differ only in their details are one."""
    try:
        yield
    except (WorkflowError, OSError) as error:
        raise explained(error, context) from None
    finally:
        notices, context.notices = context.notices, []
        for notice in notices:
            if notice is UNKNOWN_MODEL and "ipykernel" in sys.modules:  # A notebook has no --model, and needs none.
                continue
            key = _workspace_folder(context), getattr(notice, "template", notice) if each_kind_once else notice
            if key not in _warned:
                _warned.add(key)
                warnings.warn(context.tell(notice), stacklevel=_callers_level())


def _workspace_folder(context: Context) -> str:
    try:
        return find_workspace(context.folder).folder
    except (WorkflowError, OSError):
        return ""


def _callers_level() -> int:
    """A warning points at the user's line, through however many of our methods it came."""
    level = 1
    while sys._getframe(level).f_globals.get("__name__") in (__name__, "contextlib", _IN_PYTHON):
        level += 1
    return level
