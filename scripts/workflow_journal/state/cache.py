"""The SQLite file that holds the state. It is disposable, so any trouble with it ends in a new one."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress

from ..files import replace
from ..journal.entry import Entry
from .schema import TABLES, VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    T = TypeVar("T")

_WAIT_SECONDS = 120  # Another command may be rebuilding it.

# Synced, so that a power cut cannot leave it wrong. What is deleted is wiped, because it may be a secret.
_PRAGMAS = "PRAGMA journal_mode=TRUNCATE; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-32000; PRAGMA secure_delete=ON"


def unknown_task(link: str) -> tuple[str, str]:
    return f"{link.rpartition('|')[0]}/…", "todo"


class State(sqlite3.Connection):
    # The reference and status of a task in another workspace, which only the caller can look up.
    outside: Callable[[str], tuple[str, str]] = staticmethod(unknown_task)

    def value(self, query: str, *parameters: object) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(query, parameters)]

    def rows(self, query: str, *parameters: object) -> list[Any]:
        return self.execute(query, parameters).fetchall()

    def do(self, statement: str, *parameters: object) -> int:
        return self.execute(statement, parameters).rowcount

    def entry(self, n: int) -> Entry:
        return load_entry(self.value("SELECT entry FROM copies WHERE n = ?", n))

    def begin_writing(self) -> None:
        """SQLite does not wait when a reading transaction turns to writing, so start over."""
        self.rollback()
        self.execute("BEGIN IMMEDIATE")


def load_entry(stored: str) -> Entry:
    return Entry(*json.loads(stored))


def make_folder(folder: str) -> None:
    """A folder for local files, which git ignores even where the workspace has no .gitignore."""
    if not os.path.exists(ignore := os.path.join(folder, ".gitignore")):
        replace(ignore, b"*\n", durable=False)


class Cache:
    def __init__(self, folder: str | None) -> None:
        """With no folder, the state lives in memory."""
        self._path = folder and os.path.join(folder, "state.sqlite")
        self._state: State | None = None

    def run(self, job: Callable[[State], T]) -> T:
        """Run `job` in a transaction: on the cache as it is, failing that on a new one, then in memory."""
        for remedy in (self.discard, self._use_memory):
            try:
                return self._attempt(job)
            except (sqlite3.DatabaseError, json.JSONDecodeError):
                remedy()
        return self._attempt(job)

    def discard(self) -> None:
        self.close()
        for suffix in ("", "-journal") if self._path else ():
            with suppress(OSError):
                os.remove(f"{self._path}{suffix}")

    def close(self) -> None:
        if self._state:
            self._state.close()
            self._state = None

    def _use_memory(self) -> None:
        self.close()
        self._path = None

    def _attempt(self, job: Callable[[State], T]) -> T:
        self._state = self._state or self._open()
        with self._state as state:
            state.execute("BEGIN")
            return job(state)

    def _open(self) -> State:
        if self._path:
            with suppress(OSError):
                make_folder(os.path.dirname(self._path))
        state = sqlite3.connect(self._path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None, factory=State)
        try:
            state.executescript(_PRAGMAS)
            state.create_function("status_outside", 1, lambda link: state.outside(link)[1])
            if state.value("PRAGMA user_version") != VERSION:
                _create(state)
        except BaseException:
            state.close()
            raise
        return state


def _create(state: State) -> None:
    with state:
        state.begin_writing()
        version = state.value("PRAGMA user_version")
        if version == 0:
            for statement in TABLES.split(";"):
                state.execute(statement)
            state.execute(f"PRAGMA user_version = {VERSION}")
        elif version != VERSION:
            raise sqlite3.DatabaseError("the cache is of another version")
