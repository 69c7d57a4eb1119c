"""Starting, finishing and dropping a task, with any claim on it respected."""

from __future__ import annotations

from ...core.errors import WorkflowError
from ...core.text import Message
from ...store import marks
from ...store.transaction import Transaction
from ...tasks import model as tasks
from ...tasks import rules as changes
from ...tasks.model import Task
from . import claims, leases
from .board import SharedBoard
from .situation import look


def move_by_hand(tx: Transaction, task: Task, status: str) -> bool:
    """An edit is a person's word, so it ends the claim. It counts even where the board cannot be reached."""
    situation = look(tx.project, tx.state)
    lease = situation.lease(task)
    if not lease or lease.status != leases.HELD or status == "doing" or task.status not in tasks.OPEN:
        return False
    freed = leases.cancelled(lease, situation.now)
    changes.set_status(tx, task.id, status, links={"spent": {"seconds": round(freed.until - freed.since)}})

    def free(board: leases.Board) -> None:
        if board.get(task.id, lease).token == lease.token:
            board[task.id] = freed

    values = {"ref": task.ref, "file": tx.edited_file, "holder": lease.holder}
    tx.notices.add(Message("{ref} was changed by hand in {file}, which ends the claim of {holder}", **values))
    try:
        if not tx.is_preview:
            SharedBoard(tx.project).change(free)
    except WorkflowError:
        tx.notices.add(
            Message("other clones could not be told, so they see {ref} as held until its lease expires", **values)
        )
    return True


def move_claimed(tx: Transaction, task: Task, status: str, name: str | None, token: str | None, tokens: int) -> bool:
    """Reopening is a person's word, which no claim forbids."""
    id, situation = task.id, look(tx.project, tx.state, fresh=status != "dropped")
    history = marks.about(tx.state, "task", id)
    lease, ref = situation.lease(task), task.ref
    if status == "todo":
        if lease and lease.status == leases.HELD:
            claims.end_claim(tx, task, leases.FREED, None, None, tokens)
        if lease:
            tx.mark("task.reopened", task.title, ref, links={"task": id})
        return lease is not None
    is_held = lease is not None and lease.status == leases.HELD and task.status in tasks.OPEN and not task.blocked
    own_start = next((mark for mark in history if mark.kind == "task.started" and mark.links.get("as") == name), None)
    has_claimed = token or ("lease" in own_start.links if own_start else lease and lease.holder == name)
    is_repeat = not lease and (task.status, task.owner) == ("done", name)
    if status == "done" and name and (is_held or has_claimed) and not is_repeat:
        claims.end_claim(tx, task, leases.DONE, name, token, tokens)
        return True
    if lease and is_held and status == "doing" and lease.holder == name:
        leases.renewed(lease, lease.holder, token, situation.now)  # Only to raise if it has expired.
        return True
    if lease and is_held:
        advice = Message(
            "the holder adds --as {holder}; a person runs `workflow task cancel {ref}` first",
            holder=lease.holder,
            ref=ref,
        )
        raise WorkflowError("claimed", "{holder} has claimed {ref}", advice, holder=lease.holder, ref=ref)
    if lease and lease.status == leases.DONE and task.status in tasks.OPEN and status != "dropped":
        raise WorkflowError(
            "claimed",
            "{holder} has done {ref}",
            "pull that work, or `workflow task reopen {ref}`",
            holder=lease.holder,
            ref=ref,
        )
    return False
