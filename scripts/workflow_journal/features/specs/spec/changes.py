"""How the spec files differ from what is recorded."""

from __future__ import annotations

from collections.abc import Sequence

from ....core.records import Record
from ....journal.entry import derived_id
from ....store.cache import State
from ....store.project import Project
from ..model import BINDING, Requirement, criteria_of
from .identity import Identified, identify
from .reading import Skipped, read_files
from .recorded import Recorded, recorded
from .softening import softening

SUBJECT = "spec"  # Of an approval.
KINDS = ("removed", "softened", "changed", "renamed", "moved", "added")


class Change(Record):
    kind: str
    subject: Requirement  # As it is now, or as it was before it was removed.
    before: Requirement | None
    loss: str = ""  # What the spec no longer asks. Any loss needs approval.


class Comparison(Record):
    files: list[str]
    record: Recorded
    found: list[Identified]
    skipped: list[Skipped]
    changes: list[Change]

    @property
    def losses(self) -> list[Change]:
        return [change for change in self.changes if change.loss]

    @property
    def digest(self) -> str | None:
        """Of the losses: what each was, and what it becomes. Lines and other changes are no part of it."""
        states = [
            (_content(one.subject), one.before and (one.before.since, _content(one.before))) for one in self.losses
        ]
        return derived_id(*sorted(states, key=repr)) if states else None


def compare(project: Project, state: State, new_files: Sequence[str] = ()) -> Comparison:
    """All the files are read together, or a move from one to another would look like a drop."""
    record = recorded(state)
    files = list(dict.fromkeys([*record.files, *new_files]))
    reading = read_files(project, files)
    found = identify(reading.requirements, record)
    added = [one.now for one in found if not one.before and one.now.type in BINDING]
    changes = [change for one in found if (change := _change(project, one.before, one.now, added))]
    kept = {one.before.id for one in found if one.before}
    remaining = {_demand(one.now) for one in found}
    for one in record.in_force.values():
        if one.id not in kept:
            is_loss = one.type in BINDING and _demand(one) not in remaining  # Deleting a duplicate loses nothing.
            changes.append(Change("removed", one, one, project.say("dropped") if is_loss else ""))
    return Comparison(files, record, found, reading.skipped, sorted(changes, key=lambda one: KINDS.index(one.kind)))


def is_reworded(before: Requirement, now: Requirement) -> bool:
    return (before.text, criteria_of(before)) != (now.text, criteria_of(now))


def _content(one: Requirement) -> tuple[str, ...]:
    return one.id, one.type, *_demand(one)


def _demand(one: Requirement) -> tuple[str, ...]:
    return one.priority, one.text, *criteria_of(one)


def _change(project: Project, before: Requirement | None, now: Requirement, added: list[Requirement]) -> Change | None:
    if not before:
        return Change("added", now, None)
    if _content(before)[1:] != _content(now)[1:]:
        loss = softening(project.say, before, now, added) if before.type in BINDING else ""
        return Change("softened" if loss else "changed", now, before, loss)
    if before.id != now.id:
        return Change("renamed", now, before)
    return Change("moved", now, before) if before.file != now.file else None
