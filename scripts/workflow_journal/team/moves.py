"""Starting, finishing and dropping a task, with any claim on it respected."""

from __future__ import annotations

from ..errors import WorkflowError
from ..project import tasks as changes
from ..project.batch import Batch
from ..project.project import Project
from ..records import Json
from ..state import marks, tasks


def move_task(
    project: Project, ref: str, status: str, name: str | None = None, token: str | None = None, tokens: int = 0
) -> Json:
    def change(batch: Batch, id: str) -> None:
        if not _ends_a_claim(batch, id, status, name, token, tokens):
            is_news = tokens and tasks.task(batch.state, id)["status"] != status
            changes.move(batch, id, status, name, {"spent": {"tokens": tokens}} if is_news else None)

    task = changes.change_task(project, ref, change)
    note_start(project, task)
    return task


def note_start(project: Project, task: Json) -> None:
    """A ticket's gates measure its change from the files as they are now. A plain task pays nothing."""
    if task["status"] == "doing" and (task["covers"] or task["paths"] or task["checks"]):
        from ..gates.outset import note_outset

        note_outset(project, task)


def _ends_a_claim(batch: Batch, id: str, status: str, name: str | None, token: str | None, tokens: int) -> bool:
    """Also raises where someone's claim forbids the move. Reopening is a person's word, which no claim forbids."""
    from .board import is_in_use

    history = marks.about(batch.state, "task", id)
    if not is_in_use(batch.project) and not any("lease" in mark.links for mark in history):
        return False
    from . import claims, leases
    from .situation import look

    task, situation = tasks.task(batch.state, id), look(batch.project, batch.state)
    lease = situation.lease(task)
    if status == "todo" and lease:
        if lease.status == leases.HELD:
            claims.end_claim(batch, task, leases.FREED, None, None, tokens)
        batch.mark("task.reopened", task["title"], task["ref"], links={"task": id})
        return True
    is_held = lease is not None and lease.status == leases.HELD and task["status"] in tasks.OPEN and not task["blocked"]
    started = next((mark for mark in history if mark.kind == "task.started" and mark.links.get("as") == name), None)
    has_claimed = token or (started and "lease" in started.links) or (lease and lease.holder == name)
    if (
        status == "done"
        and name
        and (is_held or has_claimed)
        and (lease or task["status"] != "done" or task["owner"] != name)
    ):
        claims.end_claim(batch, task, leases.DONE, name, token, tokens)
        return True
    if lease and is_held and not (status == "doing" and lease.holder == name):
        advice = f"the holder adds --as {lease.holder}; a person runs `workflow task cancel {task['ref']}` first"
        raise WorkflowError("claimed", f"{lease.holder} has claimed {task['ref']}", advice)
    return False
