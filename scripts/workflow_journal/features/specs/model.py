"""What the journal holds of specs and gate runs. The brief loads this, so it reads only marks."""

from __future__ import annotations

import os
from binascii import crc32
from itertools import takewhile

from ...core.errors import BadInput
from ...core.records import Record
from ...journal import kinds
from ...journal.entry import Entry
from ...store import marks
from ...store.cache import State
from ...tasks import model as tasks
from ...tasks.model import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...store.project import Project
    from ...store.transaction import Transaction

PRIORITIES = ("must", "should", "may")  # Strongest first.
BINDING = ("requirement", "constraint")  # The types that ask for work. The others have the priority `may`.

MOST_ROUNDS = 3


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
        {id: _requirement(mark) for id, mark in latest.items() if mark.kind == kinds.REQUIREMENT_SET},
        {id: mark.fields["text"] for id, mark in latest.items() if mark.kind == kinds.REQUIREMENT_DROPPED},
        crc32("".join(mark.id for mark in latest.values()).encode()),
    )


def spec_files(state: State) -> list[str]:
    gone = {mark.links["about"]: mark.links.get("gone") for mark in marks.of_family(state, "spec")}
    return [file for file in gone if not gone[file]]


def record_file(tx: Transaction, file: str, *, gone: bool = False) -> None:
    detail = tx.project.say("gone") if gone else ""
    tx.mark(kinds.SPEC_RECORDED, file, detail=detail, links={"about": file, **({"gone": True} if gone else {})})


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
    tx.mark(kinds.REQUIREMENT_SET, one.text, detail=f"{one.id}, {one.priority}", links=links)


def record_drop(tx: Transaction, one: Requirement, successor: str = "") -> None:
    detail = f"{one.id} → {successor}" if successor else one.id
    tx.mark(kinds.REQUIREMENT_DROPPED, one.text, detail=detail, links={"about": one.id})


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


def failures(state: State, task: Task) -> list[Entry]:
    """The task's gate runs since it last passed one or was unblocked, newest first."""
    history = marks.about(state, "task", task.id)[::-1]
    blocked = max((mark.key for mark in history if mark.kind == kinds.TASK_BLOCKED), default="")
    freed = next(
        (mark.key for mark in history if blocked and mark.key > blocked and mark.kind != kinds.TASK_EDITED), ""
    )
    runs = marks.about(state, "gate", task.id)
    return list(takewhile(lambda run: run.kind == kinds.GATE_FAILED and run.key > freed, runs))


def is_fixing(state: State, task: Task) -> bool:
    """Whether its last gate failed. The next is then a round of fixes, by whatever name it is called."""
    return any(run.kind == kinds.GATE_FAILED for run in marks.about(state, "gate", task.id, limit=1))


def failed_rounds(state: State, task: Task) -> int:
    return min(MOST_ROUNDS, sum(run.links["stage"] == "fix" for run in failures(state, task)))


class Skipped(Record):
    """Text of a spec that was not taken for a requirement."""

    file: str
    line: int
    reason: str
    text: str


class Reading(Record):
    requirements: list[Requirement]  # An id is the one written in the file, or empty.
    skipped: list[Skipped]


def path_of(project: Project, file: str) -> str:
    return os.path.join(project.workspace.root, file)


def start_of(state: State, task: Task) -> Entry | None:
    """Pausing or blocking a task does not move its start. Only taking it up again after it was finished does."""
    start = None
    for mark in marks.about(state, "task", task.id):
        if mark.kind == kinds.TASK_STARTED:
            start = mark
        elif start and mark.kind in (kinds.TASK_DONE, kinds.TASK_DROPPED):
            break
    return start


def key_of_task(state: State, task: Task) -> str:
    """Of the mark that added it."""
    return str(state.value("SELECT key FROM tasks WHERE id = ?", task.id))


def key_of_last_requirement(state: State) -> str:
    return state.value("SELECT max(key) FROM subjects WHERE family = 'requirement'") or ""


def first_covering_task(state: State) -> Task | None:
    """Of the open tasks that cover a requirement: the oldest in progress, or else the oldest."""
    id = state.value(
        "SELECT id FROM tasks WHERE status IN ('doing', 'todo') AND json_extract(terms, '$.covers') NOTNULL"
        " ORDER BY status, key LIMIT 1"
    )
    return tasks.task(state, id) if id else None


def no_spec() -> BadInput:
    return BadInput("no-spec", "there is no spec", "run `workflow spec add FILE`")
