"""What the journal holds of specs and gate runs. The brief loads this, so it reads only marks."""

from __future__ import annotations

import os
from itertools import takewhile
from zlib import crc32

from ...core.language import Language
from ...core.records import Json, Record
from ...journal.entry import Entry
from ...store import marks
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction
from ...tasks import model as tasks

PRIORITIES = ("must", "should", "may")  # Strongest first.


BINDING = ("requirement", "constraint")  # The types that ask for work. The others have the priority `may`.

MOST_ROUNDS = 3
_FIRST_COVERING = (
    "SELECT id FROM tasks WHERE status IN ('doing', 'todo') AND json_extract(terms, '$.covers') NOTNULL"
    " ORDER BY status, key LIMIT 1"
)


class Criterion(Record):
    text: str
    line: int


class Requirement(Record):
    id: str
    text: str
    priority: str
    file: str  # From the project root.
    line: int
    criteria: list[Criterion]
    type: str = "requirement"  # Or constraint, non-goal, assumption or open-decision.
    since: str = ""  # The key of the mark that gave it this wording. Evidence from before is about another.


def criteria_of(requirement: Requirement) -> list[str]:
    return [criterion.text for criterion in requirement.criteria]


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


def failures(state: State, task: Json) -> list[Entry]:
    """The task's gate runs since it last passed one or was unblocked, newest first."""
    history = marks.about(state, "task", task["id"])[::-1]
    blocked = max((mark.key for mark in history if mark.kind == "task.blocked"), default="")
    freed = next((mark.key for mark in history if blocked and mark.key > blocked and mark.kind != "task.edited"), "")
    runs = marks.about(state, "gate", task["id"])
    return list(takewhile(lambda run: run.kind == "gate.failed" and run.key > freed, runs))


def is_fixing(state: State, task: Json) -> bool:
    """Whether its last gate failed. The next is then a round of fixes, by whatever name it is called."""
    return any(run.kind == "gate.failed" for run in marks.about(state, "gate", task["id"], limit=1))


def failed_rounds(state: State, task: Json) -> int:
    return min(MOST_ROUNDS, sum(run.links["stage"] == "fix" for run in failures(state, task)))


def stage_line(state: State, say: Language) -> str:
    """Where the work stands, and so which gate comes next."""
    covering = state.value(_FIRST_COVERING)
    if covering and (task := tasks.task(state, covering))["status"] == "doing":
        if task["blocked"]:
            return f"fix {task['ref']}, {say('blocked')}"
        if is_fixing(state, task):
            return f"fix {task['ref']}, " + say(
                "round {n} of {most}", n=failed_rounds(state, task) + 1, most=MOST_ROUNDS
            )
        return f"impl {task['ref']}"
    worded = state.value("SELECT max(key) FROM subjects WHERE family = 'requirement'") or ""
    for stage in ("spec", "plan"):
        last = marks.about(state, "gate", stage, limit=1)
        if not last or last[0].key < worded:
            return stage
        if last[0].kind == "gate.failed":
            return f"{stage}, {say('its gate failed')}"
    return "impl" if covering else "trace"


class Skipped(Record):
    file: str
    line: int
    reason: str
    text: str


class Reading(Record):
    requirements: list[Requirement]  # An id is the one written in the file, or empty.
    skipped: list[Skipped]


def path_of(project: Project, file: str) -> str:
    return os.path.join(project.workspace.root, file)
