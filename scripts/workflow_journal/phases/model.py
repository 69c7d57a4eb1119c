"""Where the project stands: its phase, its lists and its latest entry."""

from __future__ import annotations

from ..core.language import Language
from ..core.records import Json, Record
from ..core.text import LINE_LENGTH, clip
from ..store.cache import State


class Item(Record):
    id: str
    text: str
    met: bool


def current_phase(state: State) -> int:
    """A typed or cherry-picked entry can be the only sign that a phase began."""
    number: int = state.value(
        "SELECT max(1, coalesce((SELECT max(number + (closed IS NOT NULL)) FROM phases), 1),"
        " coalesce((SELECT max(phase) FROM events), 1),"
        " coalesce((SELECT phase FROM sources WHERE name = 'JOURNAL.md'), 1))"
    )
    return number


def phase(state: State, number: int | None = None) -> Json:
    number = number or current_phase(state)
    row = state.rows("SELECT name, opened, closed FROM phases WHERE number = ?", number)
    name, opened, closed = row[0] if row else (_archived_name(state, number), None, None)
    return {"number": number, "name": name, "opened": opened, "closed": closed}


def _archived_name(state: State, number: int) -> str:
    """Version 0.3 kept a closed phase's name in the name of its file."""
    source = state.value("SELECT source FROM events JOIN copies USING (n) WHERE events.phase = ?", number) or ""
    return str(source.partition(f"/phase{number}_")[2].removesuffix(".md").replace("_", " "))


def items(state: State, kind: str, newest: int = -1, phase: int = 0) -> list[Item]:
    """Oldest first. Criteria are those of `phase`, or else of the open one."""
    rows = state.rows(
        "SELECT id, text, met FROM items WHERE kind = ? AND phase = ? ORDER BY key DESC LIMIT ?",
        *(kind, phase or current_phase(state) if kind == "criterion" else 0, newest),
    )
    return [Item(id, text, bool(met)) for id, text, met in reversed(rows)]


def texts(state: State, kind: str, newest: int = -1) -> list[str]:
    return [item.text for item in items(state, kind, newest)]


def mail(state: State, to: str | None) -> list[Json]:
    """What is not acknowledged yet: one agent's, or with no name, everyone's. Oldest first."""
    rows = state.rows("SELECT substr(kind, 6), text FROM items WHERE kind BETWEEN 'mail:' AND 'mail;' ORDER BY key")
    return [{"to": name, "text": text} for name, text in rows if to in (None, name)]


def goal(state: State) -> str:
    return "".join(texts(state, "goal"))


def fact(state: State, name: str) -> str:
    return str(state.value("SELECT value FROM facts WHERE name = ?", name) or "")


def model_in_use(state: State) -> str | None:
    """The model of the latest event or report that names one."""
    model: str | None = state.value(
        "SELECT * FROM (SELECT model, key FROM events WHERE model NOT IN ('', 'human', 'unknown')"
        " ORDER BY key DESC LIMIT 1) UNION ALL SELECT value, key FROM facts WHERE name = 'model.used'"
        " ORDER BY key DESC"
    )
    return model


def last_counter(state: State) -> int:
    return state.value("SELECT counter FROM copies WHERE live ORDER BY key DESC LIMIT 1") or 0


def last_time(state: State) -> str | None:
    last = state.value("SELECT n FROM copies WHERE live ORDER BY key DESC LIMIT 1")
    return state.entry(last).time if last else None


def last_number(state: State, table: str) -> int:
    return state.value(f"SELECT max(number) FROM {table}") or 0


def phase_line(phase: Json, say: Language) -> str:
    name = f" — {clip(phase['name'], LINE_LENGTH)}" if phase["name"] else ""
    return say("Phase {number}", number=phase["number"]) + name
