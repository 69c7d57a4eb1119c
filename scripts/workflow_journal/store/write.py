"""The one way into the journal."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from zlib import crc32

from ..core.errors import WorkflowError
from ..core.files import signature, slug
from ..core.registry import contributions
from ..core.text import Message
from ..journal import append
from ..journal.entry import random_id
from ..journal.header import read_header
from ..journal.writer import join, write_entry
from ..workspace.git_setup import register_with_git
from ..workspace.layout import JOURNAL, LOCK, TEAM_FOLDER
from .cache import Appended, State, unknown_task
from .project import EditedFile, Project
from .transaction import Transaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

_ATTEMPTS = 20


def write(project: Project, decide: Callable[[Transaction], T]) -> T:
    """Record what `decide` adds to the transaction. If it raises, no file changes. It may be called again."""
    if project.transaction:
        return decide(project.transaction)
    decisions: list[T] = []
    _Write(project, lambda tx: decisions.append(decide(tx))).run()
    return decisions[-1]


class _Write:
    def __init__(self, project: Project, decide: Callable[[Transaction], None]) -> None:
        self._project, self._decide = project, decide
        self._edited: list[EditedFile] = []
        self._saved: Transaction | None = None

    def _transaction(self, state: State, lock: int) -> None:
        """The whole write path. It starts again from the top if the cache or a file changes under it."""
        state.begin_writing()
        self._project.catch_up(state)
        if not self._saved:  # Once the append is whole the entries exist, whatever happens next.
            tx = self._decided(state)
            append.confirm_lock(self._project.workspace.path(LOCK), lock)
            self._repair(state, tx)
            self._append(state, tx)
        self._archive(state)
        for after_write in contributions("after_write"):
            after_write(self._project, state, self._edited)

    def run(self) -> None:
        project = self._project
        project.keep_cache()
        try:
            for _ in range(_ATTEMPTS):
                with suppress(append.Overtaken), append.locked(project.workspace.path(LOCK)) as lock:
                    project.cache.run(lambda state: self._transaction(state, lock))
                    register_with_git(project)
                    break
            else:
                raise OSError(Message("another program keeps changing the journal"))
        except (OSError, sqlite3.Error) as error:
            if not self._saved:
                raise WorkflowError(
                    "not-saved",
                    "nothing was saved: cannot write in {folder}: {error}",
                    "free some space, check the folder's permissions or close what holds the file, then try again",
                    folder=project.workspace.folder,
                    error=error,
                ) from None
            project.notify(Message("saved, but the rest has to wait for the next write: {error}", error=error))
        for follow_up in self._saved.after_saving if self._saved else ():
            follow_up()

    def _decided(self, state: State) -> Transaction:
        """Hand edits first, then the caller's entries. The state forgets both until they are in the journal."""
        self._edited, tx = self._project.edited_projections(state), Transaction(self._project, state)
        state.outside = cache(self._project.outside_task)
        with state.undone(), tx.opened():
            for take_edits in contributions("take_edits") if self._edited else ():
                take_edits(tx, self._edited)
            self._decide(tx)
        state.outside = unknown_task  # A projection follows from this journal alone.
        return tx

    def _repair(self, state: State, tx: Transaction) -> None:
        if tx.rewrites or state.value(
            "SELECT 1 FROM sources WHERE damaged NOTNULL UNION ALL SELECT 1 FROM copies WHERE NOT live"
            " UNION ALL SELECT 1 FROM mark_problems WHERE rule = 'missed-redaction'"
        ):
            from .repair import repair

            repair(self._project, state, tx.rewrites)

    def _append(self, state: State, tx: Transaction) -> None:
        project, workspace, name = self._project, self._project.workspace, JOURNAL
        if not workspace.has_header and not read_header(workspace.path(JOURNAL)):
            project.catch_up(state, self._add_text(state, JOURNAL, workspace.header.line()))
        project.workspace = workspace._replace(has_header=True)
        pieces = [*filter(None, [tx.restored]), *(write_entry(entry, project.say) for entry in tx.entries)]
        if pieces and workspace.is_team:
            name = _own_file(project)
        appended = self._add_text(state, name, join(pieces)) if pieces else None
        self._saved = tx
        for notice in sorted(tx.notices, key=project.say):
            project.notify(notice)
        project.catch_up(state, appended)

    def _add_text(self, state: State, name: str, text: str) -> Appended | None:
        path = self._project.workspace.path(name)
        before = state.value("SELECT signature FROM sources WHERE name = ?", name) or ""
        size = append.append(path, text, before)
        after = signature(path)
        return Appended(name, before, after) if after.startswith(f"{size} ") else None

    def _archive(self, state: State) -> None:
        """A close takes effect when its mark is written. Moving the phase out can wait for any later write."""
        closed = state.value("SELECT 1 FROM copies WHERE kind = 'phase.closed' AND source = ?", JOURNAL)
        if closed and not self._project.workspace.is_team:
            from .archive import archive_closed_phases

            archive_closed_phases(self._project, state)


def _own_file(project: Project) -> str:
    """With `init --team`, each clone and branch appends to a file of its own, which plain git merges."""
    branch = project.repository.branch() if project.repository else "local"
    memo, key = f"team-{crc32(branch.encode(errors='replace')):08x}", f"{project.workspace.folder} {branch}"
    name = project.memo.get(memo, key, str)
    # A branch that was deleted and made again must not reuse a name that another pull request adds.
    if not name or not os.path.exists(project.workspace.path(name)):
        name = f"{TEAM_FOLDER}/{slug(branch.removeprefix('refs/heads/'))}-{random_id()[:6]}.md"
        project.memo.put(memo, key, name)
    return name
