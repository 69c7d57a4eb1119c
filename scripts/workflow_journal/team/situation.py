"""Which tasks are ready for whom, and why the others are not."""

from __future__ import annotations

import time
from collections.abc import Iterator
from datetime import datetime

from ..evidence.globs import may_overlap
from ..journal.entry import Entry
from ..project.project import Project
from ..records import Json
from ..state import marks, overview, tasks
from ..state.cache import State
from . import leases
from .agents import Agent
from .board import SharedBoard
from .budgets import exhausted
from .leases import HELD, Board, Lease


class Situation:
    """The journal and the board together, at one moment."""

    def __init__(self, project: Project, state: State, board: Board, skew: float) -> None:
        self._project, self._state, self._board, self._skew = project, state, board, skew
        self.now, self._phase = time.time(), overview.current_phase(state)

    def round(self, id: str) -> int:
        return sum(mark.kind == "task.reopened" and "lease" not in mark.links for mark in self._history(id))

    def lease(self, task: Json) -> Lease | None:
        """If the board has lost a claim, or is another clone's, the journal still tells of its first term."""
        lease = leases.standing(self._board, task["id"], self.round(task["id"])) if task["id"] in self._board else None
        started = (
            next((m for m in self._history(task["id"]) if m.kind != "task.edited"), None)
            if task["status"] == "doing"
            else None
        )
        if not started or "lease" not in started.links or (lease and lease.attempt >= started.links["attempt"]):
            return lease
        since, length, links = (
            datetime.fromisoformat(started.time or "").timestamp(),
            started.links["length"],
            started.links,
        )
        return Lease(
            links["as"],
            links["lease"],
            since,
            since + length,
            length,
            links["attempt"],
            self.round(task["id"]),
            task["paths"],
        )

    def has_lapsed(self, lease: Lease | None) -> bool:
        return lease is not None and lease.status == HELD and not lease.is_live(self.now, self._skew)

    def needs_a_person(self, task: Json, lease: Lease | None) -> str:
        """After an attempt that did not finish it."""
        if lease and task.get("side_effects"):
            return f"{lease.holder} may have caused its side effects, and the outcome is unknown"
        own_limit = marks.about(self._state, "budget", task["id"], limit=1)
        if (
            lease
            and lease.attempt >= self._project.settings.value("team", "max_attempts")
            and not (own_limit and "attempts" in own_limit[0].links["limits"])
        ):
            return f"{lease.attempt} attempts did not finish it"
        return ""

    def obstacle(self, task: Json, who: Agent | None) -> str:
        """Why it is not ready, if it is not."""
        if task["blocked"]:
            return f"it waits for a person: {task['blocked']}"
        if task["waiting_for"]:
            return f"it waits for {', '.join(task['waiting_for'])}"
        lease = self.lease(task)
        if task["status"] == "doing" and not lease:
            return f"{task['owner'] or 'someone'} has started it"
        lacking = who.lacks(task) if who else ""
        return (
            leases.obstacle(lease, self.now, self._skew)
            or self.needs_a_person(task, lease)
            or exhausted(self._state, None, self._phase)
            or exhausted(self._state, task["id"], self._phase)
            or (lacking and f"it asks for {lacking}")
            or self._path_clash(task)
        )

    def open_tasks(self, ready_only: bool = False) -> Iterator[Json]:
        """Oldest first, loaded one at a time."""
        return (tasks.task(self._state, id) for id in tasks.open_ids(self._state, ready_only))

    def best(self, who: Agent | None) -> Json | None:
        return next((task for task in self.open_tasks(ready_only=True) if not self.obstacle(task, who)), None)

    def _path_clash(self, task: Json) -> str:
        for id, lease in self._board.items() if task["paths"] else ():
            clash = id != task["id"] and lease.is_live(self.now, self._skew) and lease.round >= self.round(id)
            if path := clash and next((p for p in lease.paths for own in task["paths"] if may_overlap(own, p)), ""):
                return f"{lease.holder} holds {path}"
        return ""

    def _history(self, id: str) -> list[Entry]:
        return marks.about(self._state, "task", id)


def look(project: Project, state: State) -> Situation:
    shared = SharedBoard(project)
    return Situation(project, state, shared.last_seen(), shared.skew)
