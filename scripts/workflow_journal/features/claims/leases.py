"""Who holds which task. This is the whole protocol: no clock, file or git, so a simulation can drive it."""

from __future__ import annotations

from ...core.errors import WorkflowError
from ...core.records import Record
from ...core.text import Message

HELD, DONE, FREED = "held", "done", "freed"


class Lease(Record):
    holder: str
    token: str  # New for each claim, so a holder's earlier self cannot pass for it.
    since: float
    until: float
    length: float
    attempt: int
    round: int  # How often a person had reopened the task. Reopening it again voids the lease.
    paths: list[str]
    status: str = HELD
    home: str = ""  # The checkout that holds it.

    def is_live(self, now: float, skew: float = 0) -> bool:
        """Its holder gives it up at `until`, and others wait out the skew, so no two clocks both see it as theirs."""
        return self.status == HELD and now < self.until + skew


Board = dict[str, Lease]  # By task id: the latest lease on each.


def current(board: Board, id: str, round: int) -> Lease | None:
    lease = board.get(id)
    return lease if lease and lease.round >= round else None


def obstacle(lease: Lease | None, now: float, skew: float) -> str:
    """Why a task with this lease cannot be claimed, if it cannot."""
    if lease and lease.status == DONE:
        return Message("{holder} has done it; pull or merge that work", holder=lease.holder)
    return Message("{holder} holds it", holder=lease.holder) if lease and lease.is_live(now, skew) else ""


def granted(earlier: Lease | None, claim: Lease) -> Lease:
    return claim._replace(attempt=earlier.attempt + 1, round=max(claim.round, earlier.round)) if earlier else claim


def renewed(lease: Lease | None, holder: str, token: str | None, now: float, length: float | None = None) -> Lease:
    held = require_live(lease, holder, token, now)
    return held._replace(until=now + (length or held.length), length=length or held.length)


def finished(lease: Lease | None, holder: str, token: str | None, now: float, status: str) -> Lease:
    """Saying so twice changes nothing."""
    if lease and lease.status == status and _is_theirs(lease, holder, token):
        return lease
    return require_live(lease, holder, token, now)._replace(status=status, until=now)


def cancelled(lease: Lease, now: float) -> Lease:
    """By a person, who need not be its holder."""
    return lease._replace(status=FREED, until=min(lease.until, now))


def _is_theirs(lease: Lease, holder: str, token: str | None) -> bool:
    return lease.holder == holder and token in (None, lease.token)


def require_live(lease: Lease | None, holder: str, token: str | None, now: float) -> Lease:
    if lease and _is_theirs(lease, holder, token) and lease.is_live(now):
        return lease
    if lease and _is_theirs(lease, holder, token):
        cause = Message("your lease expired" if lease.status == HELD else "your claim has ended")
    elif lease:
        cause = Message("it was claimed by {holder} under another lease", holder=lease.holder)
    else:
        cause = Message("you hold no claim on it")
    raise WorkflowError("lease-lost", cause, "stop working on it, and claim anew with `workflow task next --claim`")
