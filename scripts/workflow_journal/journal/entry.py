"""What a journal is made of: numbered events, and one-line marks for small changes of state."""

from __future__ import annotations

import os
from collections.abc import Callable

from ..records import Json, Record

EVENT = "event"

# Field -> label, in the order of writing.
FIELD_LABELS = {
    "model": "Model",
    "task": "Task",
    "supersedes": "Supersedes",
    "phenomenon": "Phenomenon",
    "cause": "Cause",
    "action": "Action",
    "verify": "Verify",
    "metrics": "Metrics",
    "verdict": "Verdict",
    "slides": "Slide",
    "artifacts": "Files",
    "tags": "Tags",
}
PROSE_FIELDS = ("phenomenon", "cause", "action", "verify", "metrics")
VERDICTS = ("PASS", "WARN", "FAIL")

# Kind -> what the mark says before its colon. Stored journals are read by these words, so they are format.
MARK_HEADS = {
    "task.added": "Task {ref} added",
    "task.edited": "Task {ref} edited",
    "task.started": "Task {ref} started",
    "task.done": "Task {ref} done",
    "task.dropped": "Task {ref} dropped",
    "task.reopened": "Task {ref} reopened",
    "task.blocked": "Task {ref} blocked",
    "phase.opened": "Phase {ref} opened",
    "phase.named": "Phase {ref} named",
    "phase.closed": "Phase {ref} closed",
    "event.retracted": "Event {ref} retracted",
    "goal.set": "Goal",
    "goal.cleared": "Goal cleared",
    "rule.set": "Rule",
    "rule.cleared": "Rule lifted",
    "blocker.set": "Blocker",
    "blocker.cleared": "Blocker cleared",
    "question.set": "Question",
    "question.cleared": "Question closed",
    "note.set": "Note",
    "note.cleared": "Note cleared",
    "criterion.set": "Criterion",
    "criterion.met": "Criterion met",
    "criterion.cleared": "Criterion dropped",
    "model.used": "Model in use",
    "model.pinned": "Next model",
    "text.redacted": "Text redacted",
    "run.passed": "Run passed",
    "run.failed": "Run failed",
    "tree.verified": "Verified",
    "approval.given": "Approved",
    "spec.recorded": "Spec",
    "requirement.set": "Requirement",
    "requirement.dropped": "Requirement dropped",
    "assumption.set": "Assumption",
    "regime.set": "Regime",
    "gate.passed": "Gate passed",
    "gate.failed": "Gate failed",
    "review.recorded": "Review",
    "review.skipped": "Review skipped",
    "finding.closed": "Finding closed",
    "mail.set": "Mail",
    "mail.cleared": "Mail read",
    "budget.set": "Budget",
    "file.adopted": "File adopted",
}

REDACTED = "[REDACTED]"
_OWN_LINKS = (
    "task",
    "item",
    "answers",
    "after",
    "entries",
    "receipt",
    "lease",
    "command",
    "tree",
    "head",
    "digest",
    "until",
)
_ID_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"


class Entry(Record):
    id: str
    kind: str
    number: int  # Of the event, or of what a mark names. 0 if it names nothing.
    counter: int  # One more than the highest that its writer saw. A typed entry shares the one above.
    time: str | None
    phase: int
    author: str | None
    fields: Json  # What a reader sees: an event's fields, or a mark's `ref` and `text`.
    links: Json  # What only the comment holds: ids, fingerprints and the like.
    key: str = ""  # Entries fold in the order of their keys, in every clone.
    origin: str = "written"  # Or "edited" or "redacted" since we wrote it, or "typed" by hand.


def with_text(links: Json, change: Callable[[str], str]) -> Json:
    """`links` with `change` made to every text of the user's in them. Ids and digests are left alone."""

    def changed(value: object) -> object:
        if isinstance(value, dict):
            return {change(key): changed(item) for key, item in value.items()}
        return change(value) if isinstance(value, str) else [*map(changed, value)] if isinstance(value, list) else value

    return {name: value if name in _OWN_LINKS else changed(value) for name, value in links.items()}


def random_id() -> str:
    return _as_id(os.urandom(10))


def derived_id(*parts: object) -> str:
    """The same id wherever and whenever it is derived from the same parts."""
    from hashlib import blake2s

    return _as_id(blake2s(repr(parts).encode(), digest_size=10).digest())


def _as_id(ten_bytes: bytes) -> str:
    return "".join([_ID_DIGITS[byte % 32] for byte in ten_bytes])
