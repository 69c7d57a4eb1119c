"""retract and dead-end: what is said of an event after it was logged."""

from __future__ import annotations

from ..commands.operation import operation
from ..commands.options import REF, argument
from ..commands.reply import Reply
from ..core.errors import BadInput
from ..journal import kinds
from ..journal.entry import read_refs
from ..journal.event import Event
from ..store.project import Project
from ..store.transaction import Transaction, write
from .model import EVENT_SHAPE, find, link_to, with_id
from .text import headline


@operation(
    "retract",
    "Withdraw a wrong event; history keeps it",
    argument("ref", "the event's number", REF, required=True),
    argument("reason", "what was wrong with it", default=""),
    answer={"event": EVENT_SHAPE, "events": [EVENT_SHAPE]},
    example='1 "Wrong input file"',
    writes=True,
)
def retract(project: Project, ref: str, reason: str) -> Reply:
    def decide(tx: Transaction) -> str:
        event = find(tx.state, ref)
        if not event.retracted:
            tx.mark(kinds.EVENT_RETRACTED, reason or event.title, event.ref, links=link_to(tx.state, event))
        return event.id

    id = write(project, decide)
    event = project.read(lambda state: with_id(state, id))
    return Reply({"event": event, "events": [event]}, project.say("Retracted {event}", event=event.line()))


@operation(
    "dead-end",
    "Close a failure as tried, with no gain; it is still recalled",
    argument("ref", "the event's number, or several with commas", REF, required=True),
    argument("reason", "why it is not worth another try", default=""),
    answer={"events": [EVENT_SHAPE]},
    example='1 "Too little data for it"',
    writes=True,
)
def dead_end(project: Project, ref: str, reason: str) -> Reply:
    def decide(tx: Transaction) -> list[Event]:
        events = [find(tx.state, one) for one in read_refs(ref) or [ref]]
        for event in events:
            if event.retracted or event.superseded_by:
                cause = "event {ref} is retracted or superseded, so it is no open problem"
                raise BadInput("not-in-force", cause, "run `workflow show {ref}`", ref=event.ref)
            if not event.dead_end:
                tx.mark(kinds.DEAD_END, reason or event.title, event.ref, links=link_to(tx.state, event))
                tx.needs_format = 2  # An earlier reader takes the mark for damage.
        return events

    closed = write(project, decide)
    events = project.read(lambda state: [with_id(state, event.id) for event in closed])
    return Reply({"events": events}, "\n".join(headline(event, project.say) for event in events))
