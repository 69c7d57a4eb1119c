"""Marks. Some are folded into the state in order, and a step reads nothing but its entry and the state so far.

Others, such as receipts and approvals, are looked up by `links["about"]`, their subject.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable

from ..journal import kinds
from ..journal.entry import REDACTED, Entry, suffixed
from ..journal.kinds import MarkKind
from .cache import FOLDED_FROM_MARKS, State, load_entry

_WRITTEN = "FROM subjects JOIN copies USING (id) WHERE live AND family = ?"

STATUS_AFTER: dict[str, str] = {
    kinds.TASK_STARTED: "doing",
    kinds.TASK_DONE: "done",
    kinds.TASK_DROPPED: "dropped",
    kinds.TASK_REOPENED: "todo",
}


def is_mark(entry: Entry) -> bool:
    return entry.kind not in (kinds.EVENT, kinds.LEGACY)


def is_evidence(mark: Entry) -> bool:
    """Only as we wrote it. What a typed or edited mark says is just a claim."""
    return "about" in mark.links and mark.origin in ("written", "redacted")


def receipt_ref(id: str) -> str:
    return f"R{id[:6]}"


def about(state: State, family: str, subject: str, limit: int = -1) -> list[Entry]:
    """Newest first. The family is what comes before the dot in a mark's kind."""
    rows = state.column(
        f"SELECT entry {_WRITTEN} AND subject = ? ORDER BY subjects.key DESC LIMIT ?", family, subject, limit
    )
    return list(map(load_entry, rows))


def of_family(state: State, family: str) -> list[Entry]:
    """Oldest first."""
    return list(map(load_entry, state.column(f"SELECT entry {_WRITTEN} GROUP BY id ORDER BY subjects.key", family)))


def of_kind(state: State, kind: MarkKind) -> list[Entry]:
    """Also those that name no subject."""
    return list(map(load_entry, state.column("SELECT entry FROM copies WHERE live AND kind = ?", kind)))


def with_id(state: State, family: str, start: str) -> list[Entry]:
    """Those whose id starts so. It takes six characters to mean one."""
    if len(start) < 6:
        return []
    rows = state.column("SELECT entry FROM copies WHERE id BETWEEN ?1 AND ?1 || '~' AND live", start)
    return [mark for mark in map(load_entry, rows) if mark.kind.startswith(f"{family}.") and is_evidence(mark)]


def subjects(state: State, family: str) -> list[str]:
    """Steps from one to the next, so that the cost does not grow with the marks about each."""
    found, following = [""], "SELECT min(subject) FROM subjects WHERE family = ? AND subject > ?"
    while subject := state.value(following, family, found[-1]):
        found.append(subject)
    return found[1:]


def folded_up_to(state: State) -> str:
    return state.value("SELECT key FROM facts WHERE name = 'marks'") or ""


def fold_marks(state: State, from_start: bool) -> None:
    if from_start:
        for table in FOLDED_FROM_MARKS:
            state.do(f"DELETE FROM {table}")
    new = "SELECT entry FROM copies WHERE live AND kind NOT IN ('event', 'legacy') AND key > ? ORDER BY key"
    before = folded_up_to(state)
    for (stored,) in state.execute(new, (before,)):
        step(state, load_entry(stored))
    if from_start or folded_up_to(state) != before:
        state.do("UPDATE rendered SET basis = NULL")


def step(state: State, mark: Entry) -> None:
    family = mark.kind.partition(".")[0]
    if apply := _STEPS.get(family):
        apply(state, mark)
    if is_evidence(mark):
        named = mark.links["about"]
        for subject in named if isinstance(named, list) else [named]:
            state.do("REPLACE INTO subjects VALUES (?, ?, ?, ?)", family, subject, mark.key, mark.id)
    if wording := _redacted_original(state, mark):
        state.do("INSERT INTO mark_problems VALUES (?, 'missed-redaction', ?)", mark.id, wording)
    state.do("REPLACE INTO facts VALUES ('marks', ?, ?)", mark.counter, mark.key)


def _redacted_original(state: State, mark: Entry) -> str | None:
    """A mark repeats the words of what it changes. Another branch may have redacted those meanwhile."""
    id = mark.links.get("task") or mark.links.get("item") or mark.links.get("answers")
    n = id and state.value("SELECT n FROM copies WHERE id = ? AND live AND instr(text, ?)", id, REDACTED)
    if not n or REDACTED in mark.fields["text"]:
        return None
    fields = state.entry(n).fields
    wording: str = fields.get("title") or fields["text"]
    same_around = ".+?".join(map(re.escape, wording.split(REDACTED)[:4]))
    is_copy = wording.replace(REDACTED, "").strip() or not mark.kind.startswith("event.")
    return wording if REDACTED in wording and is_copy and re.match(same_around, mark.fields["text"], re.S) else None


def _task(state: State, mark: Entry) -> None:
    if mark.kind == kinds.TASK_ADDED:
        _add_task(state, mark)
        return
    ids = [mark.links["task"]] if "task" in mark.links else state.tasks_called(mark.fields["ref"])
    if len(ids) != 1 or not state.do("UPDATE tasks SET changed = ? WHERE id = ?", mark.key, ids[0]):
        # A mark that does not fit is for `check` to report. The fold goes on.
        state.do("INSERT INTO mark_problems VALUES (?, 'unknown-task', ?)", mark.id, mark.fields["ref"])
        return
    state.do("REPLACE INTO subjects VALUES ('task', ?, ?, ?)", ids[0], mark.key, mark.id)  # Its history.
    if spent := mark.links.get("spent"):
        amounts = map(spent.get, ("tokens", "seconds", "attempts"))
        state.do("INSERT INTO spending VALUES (?, ?, ?, ?, ?)", ids[0], mark.phase, *amounts)
    if mark.kind == kinds.TASK_EDITED:
        _describe_task(state, ids[0], mark)
    elif mark.kind == kinds.TASK_BLOCKED:
        state.do("UPDATE tasks SET blocked = ? WHERE id = ?", mark.fields["text"] or "?", ids[0])
    else:
        status = STATUS_AFTER[mark.kind]
        state.do(
            "UPDATE tasks SET status = ?, owner = ?, blocked = NULL WHERE id = ?", status, mark.links.get("as"), ids[0]
        )


def _add_task(state: State, mark: Entry) -> None:
    state.do(
        "INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, 'todo', NULL, NULL, ?, ?, '{}', NULL)",
        *(mark.id, mark.key, mark.counter, mark.number, f"T{mark.number}", mark.fields["text"]),
        *(mark.phase, mark.key),
    )
    _describe_task(state, mark.id, mark)
    twins = state.tasks_called(str(mark.number))
    for id in twins if len(twins) > 1 else ():
        state.do("UPDATE tasks SET ref = ? WHERE id = ?", suffixed(f"T{mark.number}", id), id)


def _describe_task(state: State, id: str, mark: Entry) -> None:
    if mark.fields["text"]:
        state.do("UPDATE tasks SET title = ? WHERE id = ?", mark.fields["text"], id)
    if "criticality" in mark.links:
        state.do("UPDATE tasks SET criticality = ? WHERE id = ?", mark.links["criticality"], id)
    if "terms" in mark.links:
        state.do("UPDATE tasks SET terms = json_patch(terms, ?) WHERE id = ?", json.dumps(mark.links["terms"]), id)
    if "after" in mark.links:
        state.do("DELETE FROM needs WHERE task = ?", id)
        state.executemany("REPLACE INTO needs VALUES (?, ?)", [(id, needed) for needed in mark.links["after"]])


def _item(state: State, mark: Entry) -> None:
    """Goals, rules, blockers, questions, notes, criteria and mail. Only a criterion belongs to one phase."""
    kind, _, change = mark.kind.partition(".")
    kind = f"mail:{mark.links.get('to')}" if kind == "mail" else kind
    text, phase = mark.fields["text"], mark.phase if kind == "criterion" else 0
    this = "kind = ? AND (id = ? OR (text = ? AND phase = ?))", kind, mark.links.get("item"), text, phase
    if kind == "goal":
        state.do("DELETE FROM items WHERE kind = 'goal'")
    if change == "met" or (change == "set" and "item" in mark.links):  # Setting it again unticks it, in its place.
        state.do(f"UPDATE items SET met = ? WHERE {this[0]}", change == "met", *this[1:])
        return
    state.do(f"DELETE FROM items WHERE {this[0]}", *this[1:])
    if change == "set" and text:
        state.do("INSERT INTO items VALUES (?, ?, ?, ?, ?, 0)", mark.id, mark.key, kind, text, phase)


def _phase(state: State, mark: Entry) -> None:
    state.do("INSERT OR IGNORE INTO phases (number) VALUES (?)", mark.number)
    if mark.kind == kinds.PHASE_CLOSED:
        state.do("UPDATE phases SET closed = coalesce(closed, ?) WHERE number = ?", mark.time, mark.number)
    elif mark.kind == kinds.PHASE_OPENED:
        state.do("UPDATE phases SET opened = coalesce(opened, ?) WHERE number = ?", mark.time, mark.number)
        state.do("REPLACE INTO facts VALUES ('opening', ?, ?)", mark.id, mark.key)
    # A second branch that opens or closes the same phase does not rename it.
    state.do(
        "UPDATE phases SET name = ? WHERE number = ? AND (name = '' OR ?)",
        *(mark.fields["text"], mark.number, mark.kind == kinds.PHASE_NAMED),
    )


def _fact(state: State, mark: Entry) -> None:
    state.do("REPLACE INTO facts VALUES (?, ?, ?)", mark.kind, mark.fields["text"], mark.key)


_STEPS: dict[str, Callable[[State, Entry], None]] = {
    "task": _task,
    "phase": _phase,
    "model": _fact,
    **dict.fromkeys(("goal", "rule", "blocker", "question", "note", "criterion", "mail"), _item),
}
