"""Which tasks are ready for whom, and why the others are not."""

from __future__ import annotations

import time
from datetime import datetime
from functools import cached_property
from itertools import islice

from ...core.text import Message
from ...journal import kinds
from ...journal.entry import Entry
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from ...tasks.model import Task
from . import leases
from .leases import HELD, Board, Lease
from .model import Agent, exhausted, limits_of, task_history


class Situation:
    """The journal and the board together, at one moment."""

    def __init__(self, project: Project, state: State, board: Board, skew: float) -> None:
        self._project, self._state, self._board, self._skew = project, state, board, skew
        self.now, self._phase = time.time(), state.current_phase()

    def round(self, id: str) -> int:
        return sum(
            mark.kind == kinds.TASK_REOPENED and "lease" not in mark.links for mark in task_history(self._state, id)
        )

    def lease(self, task: Task) -> Lease | None:
        """If the board has lost a claim, or is another clone's, the journal still tells of its first term."""
        id, start = task.id, self._start(task)
        lease = leases.current(self._board, id, self.round(id)) if id in self._board else None
        if not start or "lease" not in start.links or (lease and lease.attempt >= start.links["attempt"]):
            return lease
        holder, token, length, attempt = map(start.links.__getitem__, ("as", "lease", "length", "attempt"))
        since = datetime.fromisoformat(start.time or "").timestamp()
        return Lease(holder, token, since, since + length, length, attempt, self.round(id), task.paths)

    def was_started_by_hand(self, task: Task) -> bool:
        start = self._start(task)
        return task.status == "doing" and not (start and "lease" in start.links)

    def _start(self, task: Task) -> Entry | None:
        history = task_history(self._state, task.id) if task.status == "doing" else []
        return next((mark for mark in history if mark.kind == kinds.TASK_STARTED), None)

    def has_lapsed(self, lease: Lease | None) -> bool:
        return lease is not None and lease.status == HELD and not lease.is_live(self.now, self._skew)

    def needs_a_person(self, task: Task, lease: Lease | None) -> str:
        """After an attempt that did not finish it."""
        if not lease:
            return ""
        if task.side_effects:
            return Message(tasks.OUTCOME_UNKNOWN, holder=lease.holder)
        is_last = lease.attempt >= self._project.settings.value("team", "max_attempts")
        if is_last and "attempts" not in limits_of(self._state, task.id, self._phase):
            return Message(tasks.OUT_OF_ATTEMPTS, count=lease.attempt)
        return ""

    def obstacle(self, task: Task, who: Agent | None) -> str:
        """Why it is not ready, if it is not."""
        if task.status not in tasks.OPEN:
            return Message("it is {status}", status=Message(task.status))
        if task.blocked:
            return Message("it waits for a person: {blocked}", blocked=task.blocked)
        if task.waiting_for:
            return Message("it waits for {tasks}", tasks=", ".join(task.waiting_for))
        lease = self.lease(task)
        if self.was_started_by_hand(task):
            return Message("{owner} has started it", owner=task.owner or Message("someone"))
        lacking = who.lacks(task) if who else ""
        return (
            leases.obstacle(lease, self.now, self._skew)
            or self.needs_a_person(task, lease)
            or exhausted(self._state, None, self._phase)
            or exhausted(self._state, task.id, self._phase)
            or (lacking and Message("it asks for {lacking}", lacking=lacking))
            or self._path_clash(task)
        )

    def ready(self, who: Agent | None, limit: int) -> list[Task]:
        """The oldest with no obstacle. Tasks are loaded one at a time, since these are usually the first."""
        candidates = (tasks.task(self._state, id) for id in tasks.open_ids(self._state, ready_only=True))
        return list(islice((task for task in candidates if not self.obstacle(task, who)), limit))

    @cached_property
    def _held_paths(self) -> list[tuple[str, str, str]]:
        """Task, holder and pattern. A ticket's paths may have grown since it was claimed."""
        live = {
            id: lease
            for id, lease in self._board.items()
            if lease.is_live(self.now, self._skew) and not self._is_finished(id)
        }
        held = [
            (id, lease.holder, p) for id, lease in live.items() if lease.round >= self.round(id) for p in lease.paths
        ]
        for task in tasks.with_status(self._state, "doing"):
            if task.id in live or self.was_started_by_hand(task):
                held += [(task.id, task.owner or task.ref, pattern) for pattern in task.paths]
        return held

    def _path_clash(self, task: Task) -> str:
        if not task.paths:
            return ""
        from ...workspace.globs import may_overlap

        for id, holder, pattern in self._held_paths:
            if id != task.id and any(may_overlap(own, pattern) for own in task.paths):
                return Message("{holder} holds {pattern}", holder=holder, pattern=pattern)
        return ""

    def _is_finished(self, id: str) -> bool:
        """Another clone's task may not be in this journal yet."""
        return tasks.exists(self._state, id) and tasks.task(self._state, id).status not in tasks.OPEN
