"""The entries of one write. They reach the journal together or not at all."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache

from ..core.errors import BadInput
from ..core.masking import mask
from ..core.records import Json
from ..core.text import Message, as_message
from ..journal.entry import Entry, random_id, sort_key, with_text
from ..journal.kinds import EVENT, MarkKind
from . import fold
from .cache import State
from .project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

MAX_TITLE, MAX_FIELD, MAX_ENTRY, MAX_LIST = 2_000, 100_000, 250_000, 1_000


class Transaction:
    """A mark takes effect in `state` at once, so that each decision sees the ones before it."""

    def __init__(self, project: Project, state: State, is_preview: bool = False) -> None:
        self.project, self.state = project, state
        self.is_preview = is_preview  # It will not be saved, so nothing outside `state` may change.
        self.entries: list[Entry] = []
        state.unsaved = self.entries
        self.notices: set[str] = set()  # Told only once it is saved.
        self.after_saving: list[Callable[[], object]] = []
        self.rewrites: dict[str, str] = {}  # Journal file -> its new text. Only a redaction has any.
        self.restored = ""  # Entries that vanished, to be appended as they were.
        self.edited_file = ""  # The projection whose hand edits are being taken in.
        self.next_id: str | None = None  # Set where two clones must arrive at the same entry.
        self.phase = state.current_phase()
        self.now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._author = None if is_preview else project.author
        self._counter = last.counter if (last := state.last_entry()) else 0
        self._event_number = state.last_number("events")

    @contextmanager
    def opened(self) -> Iterator[None]:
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
        fold.step(self.state, mark)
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
        if not text or not self.project.settings.value("mask_secrets"):
            return text
        masked, kinds = mask(text)
        self.notices.update(Message("masked {kind} before saving", kind=Message(kind)) for kind in kinds)
        return masked

    def _admit_field(self, name: str, value: str | list[str]) -> str | list[str]:
        if isinstance(value, str):
            return self.admit(_field_name(name), value, MAX_TITLE if name == "title" else MAX_FIELD)
        if len(value) > MAX_LIST:
            cause = Message("{count:,} {name} are more than {limit:,}", count=len(value), name=name, limit=MAX_LIST)
            raise BadInput("too-long", cause, "name fewer, or a folder")
        return [text for item in value if (text := self.admit(_field_name(name, is_list=True), item))]

    def _add(self, kind: str, number: int, fields: Json, links: Json, time: str, author: str | None) -> Entry:
        self._counter += 1
        id, self.next_id = self.next_id or random_id(), None
        key = sort_key(self._counter, time, id)
        self.entries.append(Entry(id, kind, number, self._counter, time, self.phase, author, fields, links, key))
        return self.entries[-1]


def _too_long(name: str, size: int, limit: int) -> BadInput:
    cause = Message(
        "{name} has {size:,} characters, and the limit is {limit:,}", name=as_message(name), size=size, limit=limit
    )
    return BadInput("too-long", cause, "put the bulk in a file, and list that with --artifacts")


@cache
def _field_name(name: str, is_list: bool = False) -> Message:
    return (
        Message("one of the {field}", field=Message(name)) if is_list else Message("the {field}", field=Message(name))
    )
