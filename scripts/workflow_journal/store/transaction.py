"""The one way into the journal. The entries of a write reach it together or not at all."""

from __future__ import annotations

import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache

from ..core.errors import BadInput, WorkflowError
from ..core.files import signature
from ..core.masking import mask
from ..core.records import Json
from ..core.registry import contributions
from ..core.text import Message, as_message
from ..journal import append
from ..journal.entry import Entry, random_id, read_header, sort_key, with_text
from ..journal.kinds import EVENT, PHASE_CLOSED, TASK_ADDED, MarkKind
from ..journal.markup import LINTER_OFF, join, write_entry
from ..workspace.git import config_version
from ..workspace.layout import JOURNAL, LOCK
from . import clone, marks, parts
from .cache import Appended, State, unknown_task
from .project import EditedFile, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")


MAX_TITLE, MAX_FIELD, MAX_ENTRY, MAX_LIST = 2_000, 100_000, 250_000, 1_000

_ATTEMPTS = 20


class Transaction:
    """A mark takes effect in `state` at once, so that each decision sees the ones before it."""

    def __init__(self, project: Project, state: State, is_preview: bool = False) -> None:
        self.project, self.state = project, state
        self.is_preview = is_preview  # It will not be saved, so nothing outside `state` may change.
        self.entries: list[Entry] = []
        state.unsaved = self.entries
        self.notices: set[str] = set()  # Told only once it is saved.
        self.after_saving: list[Callable[[], object]] = []  # Run once, when the lock is free again.
        self.rewrites: dict[str, str] = {}  # Journal file -> its new text. Only a redaction has any.
        self.restored = ""  # Entries that vanished, to be appended as they were.
        self.needs_format = 1  # The lowest whose readers get all of these entries right.
        self.edited_file = ""  # The projection whose hand edits are being taken in.
        self.next_id: str | None = None  # Set where two clones must arrive at the same entry.
        self.phase = state.current_phase()
        self.now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._author = None if is_preview else project.author
        last = state.last_entry()
        here = (state.last_number("events"), state.last_number("tasks"), last.counter if last else 0)
        self._before = clone.handed_out(project)
        self._event_number, self.task_number, self._counter = map(max, here, self._before)

    @property
    def numbers(self) -> clone.Numbers:
        """Only those that the clone has handed out. One that was typed may be a slip, and be corrected."""
        kinds = {entry.kind for entry in self.entries}
        event = self._event_number if EVENT in kinds else self._before.event
        return clone.Numbers(event, self.task_number if TASK_ADDED in kinds else self._before.task, self._counter)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Meanwhile the project's reads and writes join this transaction."""
        self.project.transaction = self
        try:
            yield
        finally:
            self.project.transaction = None

    def event(self, fields: Json, links: Json, time: str | None = None, author: str | None = None) -> Entry:
        fields = {name: self._admit_field(name, value) for name, value in fields.items() if value}
        if (size := len(str(fields))) > MAX_ENTRY:
            raise _too_long("the event", size, MAX_ENTRY)
        self._event_number += 1
        return self._add(EVENT, self._event_number, fields, links, time or self.now, author or self._author)

    def mark(self, kind: MarkKind, text: str = "", ref: str = "", detail: str = "", links: Json | None = None) -> Entry:
        fields = {"ref": ref, "text": self.admit("the text", text), "detail": self.admit("the detail", detail)}
        number = int(ref.removeprefix("T").partition("-")[0] or 0)
        links = with_text(links or {}, lambda text: self.admit("a value", text))
        mark = self._add(kind, number, fields, links, self.now, self._author)
        marks.step(self.state, mark)
        self.task_number = number if kind == TASK_ADDED else self.task_number
        self.phase = self.state.current_phase() if kind.startswith("phase.") else self.phase
        return mark

    def admit(self, name: str, text: str, limit: int = MAX_FIELD) -> str:
        """`text` as the journal will hold it. `name` is a phrase for what it is."""
        if len(text) > limit:
            raise _too_long(name, len(text), limit)
        try:
            text.encode()
        except UnicodeEncodeError:
            cause = "{name} holds bytes that are not valid Unicode"
            raise BadInput("bad-text", cause, "pass it as UTF-8", name=as_message(name)) from None
        text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
        if not text or not self.project.masks_secrets:
            return text
        masked, kinds = mask(text)
        self.notices.update(Message("masked {kind} before saving", kind=Message(kind)) for kind in kinds)
        return masked

    def _admit_field(self, name: str, value: str | list[str]) -> str | list[str]:
        if name == "commit" and not str(value).strip("0123456789abcdef"):  # It spares loading the shapes of tokens.
            return value
        if isinstance(value, str):
            return self.admit(phrase_for(name), value, MAX_TITLE if name == "title" else MAX_FIELD)
        if len(value) > MAX_LIST:
            cause = Message("{count:,} {name} are more than {limit:,}", count=len(value), name=name, limit=MAX_LIST)
            raise BadInput("too-long", cause, "name fewer, or a folder")
        return [text for item in value if (text := self.admit(_phrase_for_item(name), item))]

    def _add(self, kind: str, number: int, fields: Json, links: Json, time: str, author: str | None) -> Entry:
        self._counter += 1
        id, self.next_id = self.next_id or random_id(), None
        key = sort_key(self._counter, time, id)
        self.entries.append(Entry(id, kind, number, self._counter, time, self.phase, author, fields, links, key))
        return self.entries[-1]


@cache
def phrase_for(field: str) -> Message:
    return Message("the {field}", field=Message(field))


@cache
def _phrase_for_item(field: str) -> Message:
    return Message("one of the {field}", field=Message(field))


def _too_long(name: str, size: int, limit: int) -> BadInput:
    cause = Message(
        "{name} has {size:,} characters, and the limit is {limit:,}", name=as_message(name), size=size, limit=limit
    )
    return BadInput("too-long", cause, "put the bulk in a file, and list that with --artifacts")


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

    def run(self) -> None:
        project = self._project
        project.keep_cache()
        try:
            for _ in range(_ATTEMPTS):
                with (
                    suppress(append.Overtaken),
                    append.locked(project.workspace.path(LOCK)) as lock,
                    clone.lock_worktrees(project),
                ):
                    project.cache.run(lambda state: self._attempt(state, lock))
                    _register_once(project)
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

    def _attempt(self, state: State, lock: int) -> None:
        """The whole write path. It starts again from the top if the cache or a file changes under it."""
        state.begin_writing()
        if not self._project.is_current(state):
            self._project.catch_up(state)
        if not self._saved:  # Once the append is whole the entries exist, whatever happens next.
            tx = self._decided(state)
            append.confirm_lock(self._project.workspace.path(LOCK), lock)
            self._repair(state, tx)
            self._append(state, tx)
        self._archive(state)
        for after_write in contributions("after_write"):
            after_write(self._project, state, self._edited)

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
        other_needs = (
            "SELECT 1 FROM mark_problems WHERE rule = 'missed-redaction'"
            " UNION ALL SELECT 1 FROM flaws WHERE rule = 'conflicted-copy'"
        )
        if tx.rewrites or state.has_damage() or state.value(other_needs) or state.unscrubbed_ids():
            from .repair import repair

            repair(self._project, state, tx.rewrites)

    def _append(self, state: State, tx: Transaction) -> None:
        project, workspace = self._project, self._project.workspace
        if not workspace.has_header and not read_header(workspace.path(JOURNAL)):
            project.catch_up(state, self._add_text(state, JOURNAL, f"{workspace.header.line()}{LINTER_OFF}\n"))
        project.workspace = workspace._replace(has_header=True)
        if tx.needs_format > workspace.header.format:
            from .repair import raise_format

            raise_format(project, state, tx.needs_format)
        text = join([*filter(None, [tx.restored]), *(write_entry(entry, project.say) for entry in tx.entries)])
        name = text and parts.destination(project, state)
        appended = self._add_text(state, name, text) if text else None
        appended = appended._replace(masked_bytes=len(text.encode())) if appended and not tx.restored else appended
        self._saved = tx
        if text:
            clone.note_write(project, text, tx.numbers)
        if name == JOURNAL and tx.entries:
            state.set_local(parts.LAST_IN_JOURNAL, tx.entries[-1].id)
        for notice in sorted(tx.notices, key=project.say):
            project.notify(notice)
        project.catch_up(state, appended)

    def _add_text(self, state: State, name: str, text: str) -> Appended | None:
        path, before = self._project.workspace.path(name), state.signature_of(name)
        if name != JOURNAL and not before:
            parts.create(path, text)
            return Appended(name, before, signature(path))
        size = append.append(path, text, before)
        after = signature(path)
        return Appended(name, before, after) if after.startswith(f"{size} ") else None

    def _archive(self, state: State) -> None:
        """A close takes effect when its mark is written. Moving the phase out can wait for a later write or close."""
        closed = [entry for entry in self._saved.entries if entry.kind == PHASE_CLOSED] if self._saved else []
        if closed or state.value("SELECT 1 FROM copies WHERE kind = 'phase.closed' AND source = ?", JOURNAL):
            from .archive import archive

            archive(self._project, state, closed[-1] if closed else None)


def _register_once(project: Project) -> None:
    """A clone does not bring git's config along, so each one registers the merge driver at its first write."""
    if not project.repository:
        return
    git_files = [signature(project.workspace.path(name)) for name in (".gitattributes", ".gitignore")]
    setup = f"{git_files} {project.workspace.keeps_branches_apart} {sys.executable} {__file__}"
    needed = project.memo.kept("registered", f"{project.git_config_version} {setup}")
    if not isinstance(needed, list) or not all(map(os.path.exists, needed)):
        from ..workspace.git_setup import register_with_git

        needed = register_with_git(project, project.repository)
        project.memo.put("registered", f"{config_version(project.repository)} {setup}", needed)
