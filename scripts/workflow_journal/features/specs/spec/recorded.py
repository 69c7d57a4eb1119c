"""The spec as the journal holds it. Nothing here reads a spec file."""

from __future__ import annotations

from zlib import crc32

from ....core.records import Record
from ....journal.entry import Entry
from ....store import marks
from ....store.cache import State
from ....store.transaction import Transaction
from ..model import Criterion, Requirement


class Recorded(Record):
    files: list[str]
    in_force: dict[str, Requirement]  # By id, at the lines that they had when they were recorded.
    dropped: dict[str, str]  # Id -> its last wording.
    version: int  # Changes whenever the rest does.


def recorded(state: State) -> Recorded:
    latest = {mark.links["about"]: mark for mark in marks.of_family(state, "requirement")}
    return Recorded(
        spec_files(state),
        {id: _requirement(mark) for id, mark in latest.items() if mark.kind == "requirement.set"},
        {id: mark.fields["text"] for id, mark in latest.items() if mark.kind == "requirement.dropped"},
        crc32("".join(mark.id for mark in latest.values()).encode()),
    )


def spec_files(state: State) -> list[str]:
    gone = {mark.links["about"]: mark.links.get("gone") for mark in marks.of_family(state, "spec")}
    return [file for file in gone if not gone[file]]


def record_file(tx: Transaction, file: str, *, gone: bool = False) -> None:
    detail = tx.project.say("gone") if gone else ""
    tx.mark("spec.recorded", file, detail=detail, links={"about": file, **({"gone": True} if gone else {})})


def record_requirement(tx: Transaction, one: Requirement) -> None:
    links = {
        "about": one.id,
        "priority": one.priority,
        "file": one.file,
        "line": one.line,
        "criteria": [list(criterion) for criterion in one.criteria],
        "type": one.type,
        **({"since": one.since} if one.since else {}),  # A move or a new priority leaves the wording as old as it was.
    }
    tx.mark("requirement.set", one.text, detail=f"{one.id}, {one.priority}", links=links)


def record_drop(tx: Transaction, one: Requirement, successor: str = "") -> None:
    detail = f"{one.id} → {successor}" if successor else one.id
    tx.mark("requirement.dropped", one.text, detail=detail, links={"about": one.id})


def _requirement(mark: Entry) -> Requirement:
    links = mark.links
    return Requirement(
        links["about"],
        mark.fields["text"],
        links["priority"],
        links["file"],
        links["line"],
        [Criterion(text, line) for text, line in links["criteria"]],
        links["type"],
        links.get("since", mark.key),
    )
