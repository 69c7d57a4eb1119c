"""Marks that are looked up rather than folded, such as receipts and approvals. `links["about"]` is their subject."""

from __future__ import annotations

from ..journal.entry import Entry
from ..journal.kinds import MarkKind
from .cache import State, load_entry

_WRITTEN = "FROM subjects JOIN copies USING (id) WHERE live AND family = ?"


def about(state: State, family: str, subject: str, limit: int = -1) -> list[Entry]:
    """Newest first. The family is what comes before the dot in a mark's kind."""
    rows = state.column(
        f"SELECT entry {_WRITTEN} AND subject = ? ORDER BY subjects.key DESC LIMIT ?", family, subject, limit
    )
    return list(map(load_entry, rows))


def of_family(state: State, family: str) -> list[Entry]:
    """Oldest first."""
    return list(map(load_entry, state.column(f"SELECT entry {_WRITTEN} GROUP BY id ORDER BY subjects.key", family)))


def with_id(state: State, family: str, start: str) -> list[Entry]:
    """Those whose id starts so. It takes six characters to mean one."""
    rows = (
        state.column("SELECT entry FROM copies WHERE id BETWEEN ?1 AND ?1 || '~' AND live", start)
        if len(start) > 5
        else []
    )
    return [mark for mark in map(load_entry, rows) if mark.kind.startswith(f"{family}.") and is_evidence(mark)]


def subjects(state: State, family: str) -> list[str]:
    """Steps from one to the next, so that the cost does not grow with the marks about each."""
    found, following = [""], "SELECT min(subject) FROM subjects WHERE family = ? AND subject > ?"
    while subject := state.value(following, family, found[-1]):
        found.append(subject)
    return found[1:]


def is_evidence(mark: Entry) -> bool:
    """Only as we wrote it. What a typed or edited mark says is just a claim."""
    return "about" in mark.links and mark.origin in ("written", "redacted")


def receipt_ref(id: str) -> str:
    return f"R{id[:6]}"


def of_kind(state: State, kind: MarkKind) -> list[Entry]:
    """Also those that name no subject."""
    return list(map(load_entry, state.column("SELECT entry FROM copies WHERE live AND kind = ?", kind)))
