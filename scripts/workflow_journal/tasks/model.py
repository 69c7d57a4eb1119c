"""Questions about tasks."""

from __future__ import annotations

import json
from collections.abc import Container

from ..core.errors import BadInput
from ..core.records import Json
from ..journal.entry import read_ref
from ..store.cache import State
from ..store.fold import tasks_called

CRITICALITY_SIGNS = {"high": "🔴", "medium": "🟡", "low": "🟢"}
OPEN = ("doing", "todo")

# A task that a cherry-pick left behind holds nothing up. One in another workspace has a `|` in its link.
_WAITS = (
    "SELECT 1 FROM needs LEFT JOIN tasks AS other ON other.id = needed WHERE task = tasks.id"
    " AND CASE WHEN instr(needed, '|') THEN status_outside(needed) ELSE other.status END IN ('todo', 'doing')"
)


def task_id(state: State, ref: str) -> str:
    ids = tasks_called(state, read_ref(ref))
    if not ids:
        raise BadInput("unknown-ref", f"there is no task {ref}", "run `workflow task list --all` to see them")
    if len(ids) > 1:
        twins = " and ".join("{ref} ({title})".format(**task(state, id)) for id in ids)
        raise BadInput("ambiguous-ref", f"two branches both made {ref}: {twins}", "name one of them in full")
    return ids[0]


def task(state: State, id: str) -> Json:
    return _tasks(state, "id = ?", id)[0]


def with_status(state: State, status: str, limit: int = -1) -> list[Json]:
    """Open tasks oldest first, finished ones newest first."""
    order = "key" if status in OPEN else "changed DESC"
    return _tasks(state, f"status = ? ORDER BY {order} LIMIT ?", status, limit)


def ready(state: State, limit: int) -> list[Json]:
    return _tasks(state, f"status = 'todo' AND blocked ISNULL AND NOT EXISTS ({_WAITS}) ORDER BY key LIMIT ?", limit)


def blocked(state: State, limit: int) -> list[Json]:
    return _tasks(state, "blocked NOTNULL ORDER BY key LIMIT ?", limit)


def every_task(state: State) -> list[Json]:
    return _tasks(state, "1 ORDER BY key")


def in_hand(state: State) -> Json | None:
    """The task started last, or else the one to start next."""
    found = _tasks(state, "status = 'doing' ORDER BY changed DESC LIMIT 1") or ready(state, 1)
    return found[0] if found else None


def open_ids(state: State, ready_only: bool = False, among: Container[str] | None = None) -> list[str]:
    """Oldest first. A claim can lapse, so one in progress may be ready too."""
    ready = f"AND blocked ISNULL AND NOT EXISTS ({_WAITS})" if ready_only else ""
    ids = state.column(f"SELECT id FROM tasks WHERE status IN ('todo', 'doing') {ready} ORDER BY key")
    return ids if among is None else [id for id in ids if id in among]


def ids_by_urgency(state: State) -> list[str]:
    unfinished = state.column("SELECT id FROM tasks WHERE status IN ('doing', 'todo') ORDER BY status, key")
    return unfinished + state.column("SELECT id FROM tasks WHERE status IN ('done', 'dropped') ORDER BY changed DESC")


def count(state: State, status: str) -> int:
    return int(state.value("SELECT count(*) FROM tasks WHERE status = ?", status))


def needed_by(state: State, id: str) -> list[str]:
    """All that it waits for, directly or not, as far as this journal tells."""
    return state.column(
        "WITH RECURSIVE chain (id) AS (SELECT needed FROM needs WHERE task = ?"
        " UNION SELECT needed FROM needs JOIN chain ON task = chain.id) SELECT id FROM chain",
        id,
    )


def _tasks(state: State, condition: str, *parameters: object) -> list[Json]:
    names = ("ref", "title", "status", "criticality", "owner", "phase", "id", "blocked", "terms")
    rows = state.rows(f"SELECT {', '.join(names)} FROM tasks WHERE {condition}", *parameters)
    found = [dict(zip(names, row, strict=True)) for row in rows]
    for one in found:
        one |= {"covers": [], "paths": [], "checks": [], **json.loads(one.pop("terms"))}
        needs = state.rows(
            "SELECT ref, status FROM needs JOIN tasks ON id = needed WHERE task = ? ORDER BY key", one["id"]
        )
        needs += map(
            state.outside, state.column("SELECT needed FROM needs WHERE task = ? AND instr(needed, '|')", one["id"])
        )
        one["after"] = [ref for ref, _ in needs]
        one["waiting_for"] = [ref for ref, status in needs if status in OPEN]
    return found


def in_cycles(state: State) -> list[str]:
    """One open task of each cycle."""
    from graphlib import CycleError, TopologicalSorter

    graph: dict[str, list[str]] = {}
    unfinished = "SELECT task, needed FROM needs JOIN tasks ON id = task WHERE status IN ('todo', 'doing')"
    for id, needed in state.rows(unfinished):
        graph.setdefault(id, []).append(needed)
    found = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            found.append(error.args[1][0])
            del graph[found[-1]]
        else:
            return found
