"""The journal from a notebook or a script.

    from workflow_journal import log
    log("Dropout helps", metrics={"accuracy": "91.2%"}, verdict="PASS", artifacts=["curve.png"])

Failures raise `WorkflowError`. Notices arrive as warnings.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Literal, Required, TypedDict, Unpack, cast

from .brief.brief import brief
from .brief.context import DEFAULT_BUDGET, context
from .commands.reply import View
from .events import log as events
from .events import lookup
from .features.claims.moves import move_task
from .store.project import Project
from .tasks import model as queries
from .tasks import rules as tasks
from .workspace.caller import model_at_work
from .workspace.layout import find_workspace

Path = str | os.PathLike[str]
Verdict = Literal["PASS", "WARN", "FAIL"]
_ALL = View(everything=True)


class Fields(TypedDict, total=False):
    phenomenon: str
    cause: str
    action: str
    verify: str
    metrics: str | Mapping[str, object]
    verdict: Verdict
    slides: str | Sequence[str]
    tags: str | Sequence[str]
    artifacts: Path | Sequence[Path]
    model: str
    task: str
    supersedes: str | int


class NewEvent(Fields, total=False):
    title: Required[str]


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
    verdict: Verdict | None
    slides: list[str]
    artifacts: list[str]
    tags: list[str]
    model: str
    stale: list[str]
    superseded_by: str | None
    retracted: bool


class Task(TypedDict):
    ref: str
    title: str
    status: Literal["todo", "doing", "done", "dropped"]
    criticality: Literal["high", "medium", "low"] | None
    after: list[str]


class Journal:
    """The workspace at or above `folder`, or the working folder. It holds no file open between calls."""

    def __init__(self, folder: Path | None = None, *, model: str | None = None) -> None:
        self._folder, self._model = find_workspace(os.fspath(folder) if folder else None).folder, model

    def log(self, title: str, **fields: Unpack[Fields]) -> Event:
        return self.log_many([{"title": title, **fields}])[0]

    def log_many(self, new: Iterable[NewEvent]) -> list[Event]:
        """All or nothing, and far faster than one at a time."""
        with self._open() as project:
            logged = events.log_events(project, list(map(dict, new)), model_at_work(project, self._model))
            return cast(list[Event], logged)

    def retract(self, ref: str | int, reason: str = "") -> Event:
        with self._open() as project:
            return cast(Event, events.retract(project, str(ref), reason))

    def brief(self) -> str:
        with self._open() as project:
            return str(brief(project, model_at_work(project, self._model))["text"])

    def context(
        self, words: str = "", *, task: str | None = None, file: str | None = None, budget: int = DEFAULT_BUDGET
    ) -> str:
        with self._open() as project:
            return context(project, words, task, file, budget).text

    def events(
        self,
        *,
        tag: str | None = None,
        phase: int | None = None,
        verdict: Verdict | None = None,
        since: str | date | None = None,
    ) -> list[Event]:
        with self._open() as project:
            found = lookup.events(
                project, _ALL, tag=tag, phase=phase, verdict=verdict, since=str(since) if since else None
            )
            return cast(list[Event], found.data["events"])

    def search(self, words: str) -> list[Event]:
        """The best hits, best first."""
        with self._open() as project:
            return cast(list[Event], lookup.search(project, View(), words).data["events"])

    def why(self, file: Path) -> list[Event]:
        with self._open() as project:
            return cast(list[Event], lookup.why(project, _ALL, os.fspath(file)).data["events"])

    def tasks(self) -> list[Task]:
        with self._open() as project:
            return cast(list[Task], lookup.task_list(project, _ALL).data["tasks"])

    def next_task(self) -> Task | None:
        with self._open() as project:
            return cast(Task | None, next(iter(project.read(lambda state: queries.ready(state, 1))), None))

    def add_task(self, title: str, *, after: Sequence[str] = (), criticality: str | None = None) -> Task:
        with self._open() as project:
            return cast(Task, tasks.add_task(project, title, [after] if isinstance(after, str) else after, criticality))

    def move_task(self, ref: str, status: Literal["todo", "doing", "done", "dropped"]) -> Task:
        with self._open() as project:
            return cast(Task, move_task(project, ref, status))

    @contextmanager
    def _open(self) -> Iterator[Project]:
        with Project(find_workspace(self._folder)) as project:
            yield project
        for notice in project.notices:
            warnings.warn(notice, stacklevel=4)


def log(title: str, **fields: Unpack[Fields]) -> Event:
    """Log one event in the workspace of the working folder."""
    return Journal().log(title, **fields)
