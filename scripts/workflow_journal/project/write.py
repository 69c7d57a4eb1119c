"""The one way into the journal."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from ..errors import WorkflowError
from ..files import signature
from ..journal import store
from ..journal.header import read_header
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
    decisions: list[T] = []
    _Write(project, lambda batch: decisions.append(decide(batch))).run()
    return decisions[-1]


class _Write:
    def __init__(self, project: Project, decide: Callable[[Batch], None]) -> None:
        self._project, self._decide = project, decide
        self._touched: list[Touched] = []
        self._saved = False

    def _transaction(self, state: State, lock: int) -> None:
        """The whole write path. It starts again from the top if the cache or a file changes under it."""
        state.begin_writing()
        self._project.catch_up(state)
        if not self._saved:  # Once the append is whole the entries exist, whatever happens next.
            batch = self._decided(state)
            store.confirm_lock(self._project.workspace.path(LOCK), lock)
            self._repair(state, batch)
            self._append(state, batch)
        self._archive(state)
        refresh_projections(self._project, state, self._touched)

    def run(self) -> None:
        project = self._project
        project.keep_cache()
        try:
            for _ in range(_ATTEMPTS):
                with suppress(store.Overtaken), store.locked(project.workspace.path(LOCK)) as lock:
                    project.cache.run(lambda state: self._transaction(state, lock))
                    register_with_git(project)
                    return
            raise OSError("another program keeps changing the journal")
        except (OSError, sqlite3.Error) as error:
            if not self._saved:
                raise WorkflowError(
                    "not-saved",
                    f"nothing was saved: cannot write in {project.workspace.folder}: {error}",
                    "free some space, check the folder's permissions or close what holds the file, then try again",
                ) from None
            project.notify(f"saved, but the rest has to wait for the next write: {error}")

    def _decided(self, state: State) -> Batch:
        """Hand edits first, then the caller's entries. The state forgets both until they are in the journal."""
        self._touched = touched_projections(self._project, state)
        batch = Batch(self._project, state, self._project.author)
        state.outside = cache(self._project.outside_task)
        state.execute("SAVEPOINT deciding")
        absorb_hand_edits(batch, self._touched)
        self._decide(batch)
        state.execute("ROLLBACK TO deciding")
        state.outside = unknown_task  # A projection follows from this journal alone.
        return batch

    def _repair(self, state: State, batch: Batch) -> None:
        if batch.rewrites or state.value(
            "SELECT 1 FROM sources WHERE damaged NOTNULL UNION ALL SELECT 1 FROM copies WHERE NOT live"
            " UNION ALL SELECT 1 FROM misfits WHERE rule = 'missed-redaction'"
        ):
            from .upkeep.repair import repair

            repair(self._project, state, batch.rewrites)

    def _append(self, state: State, batch: Batch) -> None:
        project, workspace, name = self._project, self._project.workspace, JOURNAL
        if not workspace.has_header and not read_header(workspace.path(JOURNAL)):
            project.catch_up(state, self._add_text(state, JOURNAL, workspace.header.line()))
        project.workspace = workspace._replace(has_header=True)
        pieces = [*filter(None, [batch.restored]), *(write_entry(entry, project.say) for entry in batch.entries)]
        if pieces and workspace.is_team:
            from .branch_file import own_file

            name = own_file(project)
        appended = self._add_text(state, name, join(pieces)) if pieces else None
        self._saved = True
        project.notices += sorted(batch.notices)
        project.catch_up(state, appended)

    def _add_text(self, state: State, name: str, text: str) -> Appended | None:
        path = self._project.workspace.path(name)
        before = state.value("SELECT signature FROM sources WHERE name = ?", name) or ""
        size = store.append(path, text, before)
        after = signature(path)
        return Appended(name, before, after) if after.startswith(f"{size} ") else None

    def _archive(self, state: State) -> None:
        """A close takes effect when its mark is written. Moving the phase out can wait for any later write."""
        closed = state.value("SELECT 1 FROM copies WHERE kind = 'phase.closed' AND source = ?", JOURNAL)
        if closed and not self._project.workspace.is_team:
            from .upkeep.archive import archive_closed_phases

            archive_closed_phases(self._project, state)
