"""Requirements and the tasks that cover them."""

from __future__ import annotations

from collections import defaultdict

from ...core.records import Json
from ...events import model as history
from ...store import marks
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction
from ...tasks import model as tasks
from ...tasks import rules as changing
from .model import BINDING, PRIORITIES
from .spec.text import shortened
from .work import requirements

_EVENTS = 10


def tasks_by_requirement(state: State) -> dict[str, list[Json]]:
    covering = defaultdict(list)
    for task in tasks.every_task(state):
        for id in {id.upper() for id in task["covers"]} if task["status"] != "dropped" else ():
            covering[id].append(task)
    return covering


def affected(state: State, id: str, covering: list[Json]) -> Json:
    """The tasks for a requirement, the last runs of their checks, and the events that tell of either."""
    checks = dict.fromkeys(check for task in covering if task["status"] != "todo" for check in task["checks"])
    runs = [run for check in checks for run in marks.about(state, "run", check, limit=1)]
    topics = [*(("task", task["id"]) for task in covering), ("tag", id), ("tag", id.lower())]
    rows = sorted({n for topic in topics for n in history.mentioning(state, *topic, _EVENTS)})
    return {
        "tasks": [task["ref"] for task in covering],
        "receipts": [marks.receipt_ref(run.id) for run in runs],
        "events": [history.event(state, n)["ref"] for n in rows],
    }


def proposals(project: Project, state: State) -> list[Json]:
    """One task for each requirement that has none, musts first."""
    covering = tasks_by_requirement(state)
    uncovered = [one for one in requirements(project, state) if one.type in BINDING and one.id not in covering]
    return [
        {"ref": None, "title": shortened(one.text), "covers": [one.id], "priority": one.priority}
        for one in sorted(uncovered, key=lambda one: PRIORITIES.index(one.priority))
    ]


def add_proposals(tx: Transaction) -> list[Json]:
    proposed = proposals(tx.project, tx.state)
    ids = [changing.add(tx, one["title"], terms={"covers": one["covers"]}) for one in proposed]
    return [one | tasks.task(tx.state, id) for one, id in zip(proposed, ids, strict=True)]
