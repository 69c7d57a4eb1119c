"""Starting, finishing and dropping a task, with any claim on it respected."""

from __future__ import annotations

from ...core.errors import BadInput, WorkflowError
from ...core.records import Json
from ...store import marks
from ...store.fold import STATUS_AFTER
from ...store.project import Project
from ...store.transaction import Transaction
from ...tasks import model as tasks
from ...tasks import rules as changes


def move_task(
    project: Project, ref: str, status: str, name: str | None = None, token: str | None = None, tokens: int = 0
) -> Json:
    if status not in STATUS_AFTER.values():
        raise BadInput("bad-value", f"`{status}` is no status", "use todo, doing, done or dropped")

    def change(tx: Transaction, id: str) -> None:
        if not _ends_a_claim(tx, id, status, name, token, tokens):
            is_news = tokens and tasks.task(tx.state, id)["status"] != status
            changes.move(tx, id, status, name, {"spent": {"tokens": tokens}} if is_news else None)

    task = changes.change_task(project, ref, change)
    note_start(project, task)
    return task


def note_start(project: Project, task: Json) -> None:
    """A ticket's gates measure its change from the files as they are now. A plain task pays nothing."""
    if task["status"] == "doing" and (task["covers"] or task["paths"] or task["checks"]):
        from ..specs.outset import note_outset

        note_outset(project, task)


def _ends_a_claim(tx: Transaction, id: str, status: str, name: str | None, token: str | None, tokens: int) -> bool:
    """Also raises where someone's claim forbids the move. Reopening is a person's word, which no claim forbids."""
    from .board import is_in_use

    history = marks.about(tx.state, "task", id)
    if not is_in_use(tx.project) and not any("lease" in mark.links for mark in history):
        return False
    from . import claims, leases
    from .situation import look

    task, situation = tasks.task(tx.state, id), look(tx.project, tx.state, fresh=status != "dropped")
    lease, ref = situation.lease(task), task["ref"]
    if status == "todo":
        if lease and lease.status == leases.HELD:
            claims.end_claim(tx, task, leases.FREED, None, None, tokens)
        if lease:
            tx.mark("task.reopened", task["title"], ref, links={"task": id})
        return lease is not None
    is_held = lease is not None and lease.status == leases.HELD and task["status"] in tasks.OPEN and not task["blocked"]
    own_start = next((mark for mark in history if mark.kind == "task.started" and mark.links.get("as") == name), None)
    has_claimed = token or ("lease" in own_start.links if own_start else lease and lease.holder == name)
    is_repeat = not lease and (task["status"], task["owner"]) == ("done", name)
    if status == "done" and name and (is_held or has_claimed) and not is_repeat:
        claims.end_claim(tx, task, leases.DONE, name, token, tokens)
        return True
    if lease and is_held and status == "doing" and lease.holder == name:
        leases.renewed(lease, lease.holder, token, situation.now)  # Only to raise if it has expired.
        return True
    if lease and is_held:
        advice = f"the holder adds --as {lease.holder}; a person runs `workflow task cancel {ref}` first"
        raise WorkflowError("claimed", f"{lease.holder} has claimed {ref}", advice)
    if lease and lease.status == leases.DONE and task["status"] in tasks.OPEN and status != "dropped":
        raise WorkflowError(
            "claimed", f"{lease.holder} has done {ref}", f"pull that work, or `workflow task reopen {ref}`"
        )
    return False
