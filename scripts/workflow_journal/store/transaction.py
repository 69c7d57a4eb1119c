"""The entries of one write. They reach the journal together or not at all."""

from __future__ import annotations

from datetime import datetime

from ..core.errors import BadInput
from ..core.records import Json
from ..journal.entry import EVENT, Entry, random_id, sort_key, with_text
from ..phases import model as overview
from . import fold
from .cache import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .project import Project

MAX_TITLE, MAX_FIELD, MAX_ENTRY, MAX_LIST = 2_000, 100_000, 250_000, 1_000


class Transaction:
    """A mark takes effect in `state` at once, so that each decision sees the ones before it."""

    def __init__(self, project: Project, state: State, author: str | None) -> None:
        self.project, self.state = project, state
        self.entries: list[Entry] = []
        self.notices: set[str] = set()  # Told only once the transaction is saved.
        self.rewrites: dict[str, str] = {}  # Journal file -> its new text. Only a redaction has any.
        self.restored = ""  # Entries that vanished, to be appended as they were.
        self.phase = overview.current_phase(state)
        self.now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._author, self._counter = author, overview.last_counter(state)
        self._event_number = overview.last_number(state, "events")
        self.next_id: str | None = None  # Set where two clones must arrive at the same entry.

    def event(self, fields: Json, links: Json, time: str | None = None, author: str | None = None) -> Entry:
        fields = {name: self._admit_field(name, value) for name, value in fields.items() if value}
        if (size := len(str(fields))) > MAX_ENTRY:
            raise _too_long("the event", size, MAX_ENTRY)
        self._event_number += 1
        return self._add(EVENT, self._event_number, fields, links, time or self.now, author or self._author)

    def mark(self, kind: str, text: str = "", ref: str = "", detail: str = "", links: Json | None = None) -> Entry:
        fields = {
            "ref": ref,
            "text": self.admit("the text", text),
            "detail": self.admit("the detail", detail),
        }
        number = int(ref.removeprefix("T").partition("-")[0] or 0)
        links = with_text(links or {}, lambda text: self.admit("a value", text))
        mark = self._add(kind, number, fields, links, self.now, self._author)
        fold.step(self.state, mark)
        self.phase = overview.current_phase(self.state) if kind.startswith("phase.") else self.phase
        return mark

    def admit(self, name: str, text: str, limit: int = MAX_FIELD) -> str:
        """`text` as the journal will hold it."""
        if len(text) > limit:
            raise _too_long(name, len(text), limit)
        try:
            text.encode()
        except UnicodeEncodeError:
            raise BadInput("bad-text", f"{name} holds bytes that are not valid Unicode", "pass it as UTF-8") from None
        text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
        if not text or not self.project.settings.value("mask_secrets"):
            return text
        from ..core.masking import mask

        masked, kinds = mask(text)
        for kind in kinds:
            self.notices.add(self.project.say("masked {kind} before saving", kind=self.project.say.retell(kind)))
        return masked

    def _admit_field(self, name: str, value: str | list[str]) -> str | list[str]:
        if isinstance(value, str):
            return self.admit(f"the {name}", value, MAX_TITLE if name == "title" else MAX_FIELD)
        if len(value) > MAX_LIST:
            raise BadInput("too-long", f"{len(value):,} {name} are more than {MAX_LIST:,}", "name fewer, or a folder")
        return [text for item in value if (text := self.admit(f"one of the {name}", item))]

    def _add(self, kind: str, number: int, fields: Json, links: Json, time: str, author: str | None) -> Entry:
        self._counter += 1
        id, self.next_id = self.next_id or random_id(), None
        key = sort_key(self._counter, time, id)
        self.entries.append(Entry(id, kind, number, self._counter, time, self.phase, author, fields, links, key))
        return self.entries[-1]


def _too_long(name: str, size: int, limit: int) -> BadInput:
    return BadInput(
        "too-long",
        f"{name} has {size:,} characters, and the limit is {limit:,}",
        "put the bulk in a file, and list that with --artifacts",
    )
