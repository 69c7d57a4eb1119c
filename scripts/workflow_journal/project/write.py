"""The one way into the journal."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from ..errors import WorkflowError
from ..files import signature
from ..journal import store
from ..journal.writer import join, write_entry
from ..state.cache import State, unknown_task
from ..state.sources import Appended
from .batch import Batch
from .git_setup import register_with_git
from .hand_edits import Touched, absorb_hand_edits, touched_projections
from .project import Project
from .refresh import refresh_projections
from .workspace import JOURNAL, LOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

_ATTEMPTS = 20


def write(project: Project, decide: Callable[[Batch], T]) -> T:
    """Record what `decide` adds to the batch. If it raises, no file changes. It may be called again."""
    project.keep_cache()
    saved: list[T] = []
    touched: list[Touched] = []

    def transaction(state: State) -> None:
        state.begin_writing()
        project.catch_up(state)
        appended = None
        if not saved:  # Once the append is whole the entries exist, whatever then happens to the cache.
            touched[:] = touched_projections(project, state)
            state.outside = cache(project.outside_task)
            batch = Batch(project, state, project.author)
            state.execute("SAVEPOINT deciding")
            absorb_hand_edits(batch, touched)
            decision = decide(batch)
            state.execute("ROLLBACK TO deciding")
            store.confirm_lock(project.workspace.path(LOCK), lock)
            _repair(project, state, batch)
            appended = _append(project, state, batch)
            saved.append(decision)
            project.notices += sorted(batch.notices)
        project.catch_up(state, appended)
        _archive(project, state)
        state.outside = unknown_task  # A projection follows from this journal alone.
        refresh_projections(project, state, touched)

    try:
        for _ in range(_ATTEMPTS):
            with suppress(store.Overtaken), store.locked(project.workspace.path(LOCK)) as lock:
                project.cache.run(transaction)
                register_with_git(project)
                return saved[0]
        raise OSError("another program keeps changing the journal")
    except (OSError, sqlite3.Error) as error:
        if not saved:
            raise WorkflowError(
                "not-saved",
                f"nothing was saved: cannot write in {project.workspace.folder}: {error}",
                "free some space, check the folder's permissions or close what holds the file, then try again",
            ) from None
        project.notify(f"saved, but the rest has to wait for the next write: {error}")
        return saved[0]


def _append(project: Project, state: State, batch: Batch) -> Appended | None:
    pieces = [*filter(None, [batch.restored]), *(write_entry(entry, project.say) for entry in batch.entries)]
    if not project.workspace.has_header:
        _add_header(project, state)
    if not pieces:
        return None
    name = JOURNAL
    if project.workspace.is_team:
        from .team import own_file

        name = own_file(project)
    return _append_text(project, state, name, join(pieces))


def _add_header(project: Project, state: State) -> None:
    from ..journal.header import read_header

    if not read_header(project.workspace.path(JOURNAL)):
        project.catch_up(state, _append_text(project, state, JOURNAL, project.workspace.header.line()))
    project.workspace = project.workspace._replace(has_header=True)


def _append_text(project: Project, state: State, name: str, text: str) -> Appended | None:
    path = project.workspace.path(name)
    before = state.value("SELECT signature FROM sources WHERE name = ?", name) or ""
    size = store.append(path, text, before)
    after = signature(path)
    return Appended(name, before, after) if after.startswith(f"{size} ") else None


def _repair(project: Project, state: State, batch: Batch) -> None:
    suspect = "SELECT 1 FROM sources WHERE damaged NOTNULL UNION ALL SELECT 1 FROM copies WHERE NOT live"
    suspect += " UNION ALL SELECT 1 FROM misfits WHERE rule = 'missed-redaction'"
    if batch.rewrites or state.value(suspect):
        from .repair import repair

        repair(project, state, batch.rewrites)


def _archive(project: Project, state: State) -> None:
    """A close takes effect when its mark is written. Moving the phase out can wait for any later write."""
    closed = state.value("SELECT 1 FROM copies WHERE kind = 'phase.closed' AND source = ?", JOURNAL)
    if closed and not project.workspace.is_team:
        from .archive import archive_closed_phases

        archive_closed_phases(project, state)
