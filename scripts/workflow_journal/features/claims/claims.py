"""Handing out tasks under leases. The board decides who holds what, and the journal records how it ended."""

from __future__ import annotations

from zlib import crc32

from ...core.errors import BadInput, WorkflowError
from ...core.records import Json
from ...core.text import Message
from ...journal.entry import derived_id, random_id
from ...store import marks
from ...store.project import Project
from ...store.transaction import MAX_TITLE, Transaction
from ...store.write import write
from ...tasks import model as tasks
from ...tasks import rules as changes
from ...tasks.model import Task
from . import leases
from .board import SharedBoard
from .leases import DONE, HELD, Board, Lease
from .model import agent
from .situation import Situation, look


def claim(
    project: Project, name: str, length: float | None = None, ref: str | None = None
) -> tuple[Json, Lease] | None:
    """The task named, or else the best ready one that suits this agent, now theirs."""
    shared, token, who = SharedBoard(project), random_id(), agent(project.settings, name)
    length = length or project.settings.value("team", "lease_seconds")

    def decide(tx: Transaction) -> tuple[Json, Lease] | None:
        holder = tx.admit("the name", name, MAX_TITLE)

        def choose(board: Board) -> tuple[Json, Lease] | None:
            situation = Situation(project, tx.state, board, shared.skew)
            _record_endings(tx, situation, board)
            # A push can succeed and yet report failure, and a write can start again. Neither makes a second claim.
            if id := next((id for id, lease in board.items() if lease.token == token), None):
                return tasks.task(tx.state, id), board[id]
            task = tasks.find(tx.state, ref) if ref else next(iter(situation.ready(who, 1)), None)
            if not task:
                return None
            if ref and (obstacle := situation.obstacle(task, who)):
                advice = "run `workflow task next --why`"
                raise WorkflowError("not-ready", "{ref} cannot be claimed: {why}", advice, ref=task.ref, why=obstacle)
            now, round = situation.now, situation.round(task.id)
            new = Lease(holder, token, now, now + length, length, 1, round, task.paths, HELD, _home(project))
            board[task.id] = leases.granted(situation.lease(task), new)
            return task, board[task.id]

        if not (chosen := shared.change(choose)):
            return None
        task, lease = chosen
        links = {"lease": token, "length": lease.length, "attempt": lease.attempt, "spent": {"attempts": 1}}
        changes.set_status(tx, task.id, "doing", holder, links)
        return tasks.task(tx.state, task.id), lease

    return write(project, decide)


def renew(project: Project, ref: str, name: str, token: str | None, length: float | None) -> tuple[Json, Lease]:
    """Only the board changes."""
    shared = SharedBoard(project)

    def decide(tx: Transaction) -> tuple[Json, Lease]:
        task = tasks.task(tx.state, tasks.task_id(tx.state, ref))

        def extend(board: Board) -> Lease:
            situation = Situation(project, tx.state, board, shared.skew)
            held = situation.lease(task) if task.status in tasks.OPEN else None
            board[task.id] = leases.renewed(held, name, token, situation.now, length)._replace(paths=task.paths)
            return board[task.id]

        return task, shared.change(extend)

    return write(project, decide)


def end_claim(
    tx: Transaction, task: Task, status: str, name: str | None, token: str | None, tokens: int, reason: str = ""
) -> None:
    """DONE takes the holder. FREED is the holder giving it back or, with no name, a person cancelling it."""
    project, shared = tx.project, SharedBoard(tx.project)

    def end(board: Board) -> tuple[Situation, Lease]:
        situation = Situation(project, tx.state, board, shared.skew)
        lease = situation.lease(task)
        if name or status == DONE:
            board[task.id] = leases.finished(lease, name or "", token, situation.now, status)
        elif lease and lease.status == HELD:
            board[task.id] = leases.cancelled(lease, situation.now)
        else:
            raise BadInput("no-claim", "nobody holds {ref}", "run `workflow task next --why`", ref=task.ref)
        return situation, board[task.id]

    situation, lease = shared.change(end)
    _record_ending(tx, situation, task.id, lease, reason or project.say("cancelled"), tokens)


def _record_endings(tx: Transaction, situation: Situation, board: Board) -> None:
    """Leases that lapsed, and results that reached the board just before their writer died."""
    home = _home(tx.project)
    for id in tasks.open_ids(tx.state, among=board.keys()):
        lease = situation.lease(tasks.task(tx.state, id))
        if lease and (situation.has_lapsed(lease) or (lease.status != HELD and lease.home == home)):
            _record_ending(tx, situation, id, lease, tx.project.say("lease expired"))


def _record_ending(tx: Transaction, situation: Situation, id: str, lease: Lease, reason: str, tokens: int = 0) -> None:
    """Its id follows from the lease, so an ending that is told twice, or by two clones, counts once."""
    ending, task = derived_id("ending", lease.token), tasks.task(tx.state, id)
    if tx.state.value("SELECT 1 FROM subjects WHERE family = 'task' AND subject = ? AND id = ?", id, ending):
        return
    spent = {"seconds": round(lease.until - lease.since), **({"tokens": tokens} if tokens else {})}
    links, tx.next_id = {"task": id, "lease": lease.token, "spent": spent}, ending
    if lease.status == DONE:
        tx.mark("task.done", task.title, task.ref, lease.holder, {**links, "as": lease.holder})
        return
    tx.mark("task.reopened", task.title, task.ref, f"{lease.holder}, {reason}", links)
    if why := task.blocked or situation.needs_a_person(task, lease):
        changes.block(tx, id, why)


def _home(project: Project) -> str:
    from socket import gethostname

    place = f"{gethostname()} {project.workspace.folder} {project.repository and project.repository.branch()}"
    return f"{crc32(place.encode(errors='replace')):08x}"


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
            end_claim(tx, task, leases.FREED, None, None, tokens)
        if lease:
            tx.mark("task.reopened", task.title, ref, links={"task": id})
        return lease is not None
    is_held = lease is not None and lease.status == leases.HELD and task.status in tasks.OPEN and not task.blocked
    own_start = next((mark for mark in history if mark.kind == "task.started" and mark.links.get("as") == name), None)
    has_claimed = token or ("lease" in own_start.links if own_start else lease and lease.holder == name)
    is_repeat = not lease and (task.status, task.owner) == ("done", name)
    if status == "done" and name and (is_held or has_claimed) and not is_repeat:
        end_claim(tx, task, leases.DONE, name, token, tokens)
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
