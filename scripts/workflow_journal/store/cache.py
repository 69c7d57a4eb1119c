"""The SQLite file that holds the state. It is disposable, so any trouble with it ends in a new one."""

from __future__ import annotations

import json
import os
import sqlite3
from binascii import crc32
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from ..core.errors import WorkflowError
from ..core.files import make_local_folder
from ..core.records import Record
from ..core.text import Message
from ..journal.entry import REDACTED, Entry
from ..journal.event import FIELD_LABELS
from ..journal.kinds import MARKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, TypeVar

    T = TypeVar("T")


# Everything in them follows from the journal files, apart from what `rendered` and `local` note of this checkout.
TABLES = """
-- What has been read.
CREATE TABLE sources (name TEXT PRIMARY KEY, signature, phase, settled, crc, place, damaged) WITHOUT ROWID;
CREATE TABLE flaws (source, line, rule, found);
CREATE TABLE copies (
    n INTEGER PRIMARY KEY, id, kind, key, counter, phase, source, line, text, entry,
    live, -- The one copy of its id that counts.
    gone  -- Not seen yet in the catch-up under way.
);
CREATE INDEX copies_by_id ON copies (id);
CREATE INDEX copies_by_place ON copies (source, line);
CREATE INDEX live_copies ON copies (key) WHERE live;
CREATE INDEX live_marks ON copies (key) WHERE live AND kind NOT IN ('event', 'legacy');
CREATE INDEX spare_copies ON copies (id) WHERE NOT live;
CREATE INDEX closes ON copies (source) WHERE kind = 'phase.closed';
CREATE INDEX gone_copies ON copies (gone) WHERE gone;
CREATE TABLE rendered (name TEXT PRIMARY KEY, signature, crc, basis) WITHOUT ROWID;
CREATE TABLE local (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Events, which may arrive in any order.
CREATE TABLE events (
    n INTEGER PRIMARY KEY, id, key, number, ref, phase, time, title, verdict, model,
    sweep,   -- Of a run.
    params,
    numbers, -- JSON: the values in its metrics, if it has any.
    retracted DEFAULT 0, superseded_by, in_force DEFAULT 1, dead_end DEFAULT 0
);
CREATE INDEX events_by_key ON events (key);
CREATE INDEX events_by_number ON events (number);
CREATE INDEX events_by_phase ON events (phase, number);
CREATE INDEX troubles ON events (key) WHERE in_force AND verdict IN ('FAIL', 'WARN') AND NOT dead_end;
CREATE INDEX decisions ON events (key) WHERE sweep = '';
CREATE INDEX events_by_model ON events (key) WHERE model NOT IN ('', 'human', 'unknown');
CREATE TABLE answers (n, target, wording, kind, PRIMARY KEY (n, target)) WITHOUT ROWID;
CREATE INDEX answers_by_target ON answers (target);
CREATE TABLE mentions (
    kind, name, key, n, content,
    is_output, -- A run does not rest on what it wrote.
    PRIMARY KEY (kind, name, key, n)
) WITHOUT ROWID;
CREATE TABLE topics (
    kind, name, label, count, latest, refs,
    content, -- A file's fingerprint in the latest event that lists it.
    result,  -- That event's reference, while it is in force and rests on the file.
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
CREATE INDEX topics_by_age ON topics (kind, latest);
CREATE VIRTUAL TABLE words USING fts5 (title, topics, rest, content='', tokenize='porter unicode61');

-- Marks, folded in order.
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, key, counter, number, ref, title, status, criticality, owner, phase, changed,
    terms,  -- JSON: what a ticket or a claim asks beyond that, such as `covers` or `role`.
    blocked -- Why it waits for a person.
);
CREATE INDEX tasks_by_number ON tasks (number);
CREATE INDEX tasks_by_status ON tasks (status, key);
CREATE INDEX tasks_by_change ON tasks (status, changed);
CREATE INDEX blocked_tasks ON tasks (key) WHERE blocked NOTNULL;
CREATE TABLE needs (task, needed, PRIMARY KEY (task, needed)) WITHOUT ROWID;
CREATE TABLE items (id, key, kind, text, phase, met DEFAULT 0);
CREATE INDEX items_by_kind ON items (kind, key);
CREATE TABLE phases (number INTEGER PRIMARY KEY, name DEFAULT '', opened, closed);
CREATE TABLE facts (name TEXT PRIMARY KEY, value, key) WITHOUT ROWID;
CREATE TABLE subjects (family, subject, key, id, PRIMARY KEY (family, subject, key)) WITHOUT ROWID;
CREATE TABLE spending (task, phase, tokens, seconds, attempts);
CREATE INDEX spending_by_task ON spending (task);
CREATE TABLE mark_problems (id, rule, found);
"""

# Caches of another version are rebuilt. Tables, fields and kinds count by themselves.
# Raise the number with any change to the parser or the fold.
VERSION = crc32(repr((12, TABLES, FIELD_LABELS, list(MARKS))).encode()) >> 1
FOLDED_FROM_MARKS = ("tasks", "needs", "items", "phases", "facts", "subjects", "spending", "mark_problems")

_WAIT_SECONDS = 120  # Another command may be rebuilding it.

# Synced, so that a power cut cannot leave it wrong. What is deleted is wiped, because it may be a secret.
_PRAGMAS = """
PRAGMA journal_mode=TRUNCATE; PRAGMA synchronous=NORMAL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON;
PRAGMA cache_size=-32000
"""


class Rendered(Record):
    """A projection as we last left it."""

    signature: str = ""
    crc: int = 0
    basis: str | None = None  # What it rests on beside the entries. Folding a mark clears this.


class Appended(Record):
    """Our own append, which spares hashing the file to learn that the rest is unchanged."""

    name: str
    before: str
    after: str
    masked_bytes: int = 0  # At its end, so many were masked as they were written.


def unknown_task(link: str) -> tuple[str, str]:
    """The reference and status of another workspace's task, for whoever does not look there."""
    return f"{link.rpartition('|')[0]}/…", "todo"


class State(sqlite3.Connection):
    # The reference and status of a task in another workspace, which only the caller can look up.
    outside: Callable[[str], tuple[str, str]] = staticmethod(unknown_task)
    unsaved: Sequence[Entry] = ()  # Those of the latest transaction, which `copies` lacks until it is saved.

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

    def entries_in(self, name: str) -> list[Entry]:
        """Those that a journal file holds, whether they count or are spare copies."""
        return list(map(load_entry, self.column("SELECT entry FROM copies WHERE source = ?", name)))

    def has_marks(self, family: str) -> bool:
        return bool(self.value("SELECT 1 FROM subjects WHERE family = ?", family))

    def fact(self, name: str) -> str:
        return str(self.value("SELECT value FROM facts WHERE name = ?", name) or "")

    def current_phase(self) -> int:
        """A typed or cherry-picked entry can be the only sign that a phase began."""
        number: int = self.value(
            "SELECT max(1, coalesce((SELECT max(number + (closed IS NOT NULL)) FROM phases), 1),"
            " coalesce((SELECT max(phase) FROM events), 1),"
            " coalesce((SELECT phase FROM sources WHERE name = 'JOURNAL.md'), 1))"
        )
        return number

    def last_entry(self) -> Entry | None:
        last = self.value("SELECT n FROM copies WHERE live ORDER BY key DESC LIMIT 1")
        return self.entry(last) if last else None

    def last_opening(self) -> Entry | None:
        """The mark that opened a phase most lately."""
        stored = self.value("SELECT entry FROM copies, facts WHERE name = 'opening' AND id = value AND live")
        return load_entry(stored) if stored else None

    def last_number(self, table: Literal["events", "tasks"]) -> int:
        return self.value(f"SELECT max(number) FROM {table}") or 0

    def counter_of(self, id: str) -> int | None:
        """None if no file holds this entry."""
        counter: int | None = self.value("SELECT max(counter) FROM copies WHERE id = ?", id)
        return counter

    def place_of(self, id: str) -> tuple[str, int] | None:
        """The file and the line of the copy that counts."""
        return next(iter(self.rows("SELECT source, line FROM copies WHERE id = ? AND live", id)), None)

    def tasks_called(self, ref: str) -> list[str]:
        """The ids that `T7` or `T7-k3f9` may mean."""
        number, _, suffix = ref.removeprefix("T").partition("-")
        if not number.isdecimal() or len(number) > 9:
            return []
        ids = self.column("SELECT id FROM tasks WHERE number = ? ORDER BY key", int(number))
        return [id for id in ids if id.startswith(suffix)]

    def open_task_count(self) -> int:
        return int(self.value("SELECT count(*) FROM tasks WHERE status IN ('todo', 'doing')"))

    def journal_files(self) -> list[str]:
        return self.column("SELECT name FROM sources")

    def has_damage(self) -> bool:
        """Of the kinds that any write mends."""
        return bool(self.value("SELECT 1 FROM sources WHERE damaged NOTNULL"))

    def unscrubbed_ids(self) -> list[str]:
        """Of redacted entries that have a copy which reads otherwise."""
        return self.column(
            "SELECT DISTINCT spare.id FROM copies AS spare JOIN copies AS chosen ON chosen.id = spare.id"
            " WHERE chosen.live AND NOT spare.live AND spare.text != chosen.text"
            " AND instr(CAST(chosen.text AS BLOB), CAST(? AS BLOB))",
            REDACTED,
        )

    def signature_of(self, name: str) -> str:
        """A journal file's, as it was last read."""
        return self.value("SELECT signature FROM sources WHERE name = ?", name) or ""

    def local(self, name: str) -> Any:
        return self.value("SELECT value FROM local WHERE name = ?", name)

    def set_local(self, name: str, value: object) -> None:
        if self.local(name) != value:  # Each page that changes has to be synced.
            self.do("REPLACE INTO local VALUES (?, ?)", name, value)

    def rendered(self) -> dict[str, Rendered]:
        return {name: Rendered(*row) for name, *row in self.rows("SELECT * FROM rendered")}

    def note_rendered(self, name: str, rendered: Rendered) -> None:
        self.do("REPLACE INTO rendered VALUES (?, ?, ?, ?)", name, *rendered)

    @contextmanager
    def undone(self) -> Iterator[None]:
        """Whatever changes inside is forgotten at the end."""
        self.execute("SAVEPOINT undone")
        yield
        self.execute("ROLLBACK TO undone")

    @contextmanager
    def saved(self) -> Iterator[None]:
        """Within a read: whatever changes inside is kept."""
        self.begin_writing()
        yield
        self.commit()
        self.execute("BEGIN")

    def begin_writing(self) -> None:
        """SQLite does not wait when a reading transaction turns to writing, so start over."""
        self.rollback()
        self.execute("BEGIN IMMEDIATE")


def load_entry(stored: str) -> Entry:
    return Entry(*json.loads(stored))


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

    def has_read(self) -> bool:
        return bool(self.run(lambda state: state.value("SELECT 1 FROM sources")))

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
                make_local_folder(os.path.dirname(self._path))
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
        if version not in (0, VERSION):
            raise sqlite3.DatabaseError("the cache is of another version")
        try:
            for statement in () if version else TABLES.split(";"):
                state.execute(statement)
        except sqlite3.OperationalError as error:
            if "no such module" not in str(error):
                raise
            cause = Message("the SQLite in this Python was built without FTS5, which the journal needs")
            raise WorkflowError("no-fts5", cause, "use a Python from python.org, conda-forge or uv") from None
        state.execute(f"PRAGMA user_version = {VERSION}")
