"""A named person's yes, to one exact content, for a while. It is a record, not authentication."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

from ...core.errors import BadInput
from ...core.records import Json
from ...store import marks
from ...store.cache import State
from ...store.transaction import MAX_TITLE, Transaction


def approve(tx: Transaction, subject: str, digest: str, person: str, lasts: timedelta) -> Json:
    if not person.strip():
        raise BadInput("bad-value", "an approval needs the name of the person who gives it", "add --by NAME")
    until = (datetime.fromisoformat(tx.now) + lasts).isoformat()
    links = {"about": subject, "digest": digest, "until": until, "as": tx.admit("the name", person, MAX_TITLE)}
    tx.mark("approval.given", subject, detail=f"{links['as']}, → {until[:10]}", links=links)
    return {"subject": subject, "digest": digest, "by": links["as"], "expires": until}


def approver(state: State, subject: str, digest: str) -> str | None:
    """Who approved exactly this, if that still holds."""
    for mark in marks.about(state, "approval", subject):
        if mark.links.get("digest") == digest and datetime.fromisoformat(mark.links["until"]) > datetime.now(UTC):
            return str(mark.links["as"])
    return None
