"""task add, edit, list, and the moves between statuses."""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from ..commands.operation import operation
from ..commands.options import ALL, COUNT, DURATION, FLAG, NAMES, REF, agent_option, argument, option
from ..commands.reply import Reply, Shape, View, bounded, lazy_listing
from ..core.records import Json
from ..store.cache import State
from ..store.project import Project
from ..store.transaction import Transaction, write
from . import model as tasks
from . import rules
from .model import TASK, Task, task_summary

ONE_TASK = Shape({"task": TASK}, "one_task")
TASK_ARGUMENT = argument("ref", "a task such as T7", REF, required=True)
LEASE_ID = option("lease_id", "from the claim; refuses if that lease has ended", metavar="ID")
_PARTICULARS = (
    option("after", "the tasks that it waits for, or none", NAMES, metavar="REF"),
    option("criticality", "high (🔴), medium (🟡), low (🟢) or none", metavar="LEVEL"),
    option("covers", "the requirements that it builds, or none", NAMES, metavar="IDS"),
    option("paths", "the files that it may change, or none", NAMES, metavar="GLOBS"),
    option("checks", "the declared commands that prove it, or none", NAMES, flags=["--check"], metavar="NAMES"),
    option("skills", "the skills that an agent needs to claim it, or none", NAMES, metavar="NAMES"),
    option("role", "the role that an agent needs to claim it, or none", metavar="ROLE"),
    option("tier", "the least model that may claim it: strong, standard, light or none", metavar="TIER"),
    option("estimate", "how long it should take, such as 90m or 2d", DURATION),
    option(
        "side_effects", "it acts outside, so it is never retried", FLAG, flags=["--side-effects", "--no-side-effects"]
    ),
)


def task_reply(project: Project, task: Task) -> Reply:
    return Reply({"task": task}, task_summary(task, project.say))


def change_task(project: Project, ref: str, change: Callable[[Transaction, Task], object]) -> Reply:
    """Answers with the task as `change` left it."""

    def decide(tx: Transaction) -> Task:
        task = tasks.find(tx.state, ref)
        change(tx, task)
        return tasks.task(tx.state, task.id)

    return task_reply(project, write(project, decide))


@operation(
    "task add",
    "Add a task",
    argument("title", required=True),
    *_PARTICULARS,
    answer=ONE_TASK,
    example='"Clean the March data" --after T1 --criticality high',
    writes=True,
)
def add(project: Project, title: str, after: list[str] | None, criticality: str | None, **terms: object) -> Reply:
    def decide(tx: Transaction) -> Task:
        return tasks.task(tx.state, rules.add(tx, title, _refs(after) or (), criticality, _terms(terms)))

    return task_reply(project, write(project, decide))


@operation(
    "task edit",
    "Change a task's title, criticality or what it waits for",
    TASK_ARGUMENT,
    option("title", "its new wording"),
    *_PARTICULARS,
    answer=ONE_TASK,
    example="T2 --after T1",
    writes=True,
)
def edit(
    project: Project, ref: str, title: str | None, after: list[str] | None, criticality: str | None, **terms: object
) -> Reply:
    return change_task(
        project, ref, lambda tx, task: rules.edit(tx, task, title, _refs(after), criticality, _terms(terms))
    )


def move(project: Project, status: str, ref: str, agent: str | None, lease_id: str | None, tokens: int) -> Reply:
    return change_task(project, ref, lambda tx, task: rules.move(tx, task, status, agent or None, lease_id, tokens))


COMMAND_FOR_STATUS = {"doing": "task start", "done": "task done", "dropped": "task drop", "todo": "task reopen"}
for _status, _summary in (
    ("doing", "Start a task"),
    ("done", "Finish a task"),
    ("dropped", "Give a task up"),
    ("todo", "Put a task back among those to do"),
):
    operation(
        COMMAND_FOR_STATUS[_status],
        _summary,
        TASK_ARGUMENT,
        agent_option("who is doing it (default: WORKFLOW_AGENT)"),
        LEASE_ID,
        option("tokens", "how many it took, for budgets", COUNT, default=0),
        answer=ONE_TASK,
        example="T1",
        writes=True,
        fixed={"status": _status},
    )(move)


@operation("task list", "List tasks, open ones first", ALL, answer=bounded({"tasks": [TASK]}))
def list_tasks(project: Project, view: View) -> Reply:
    """In that order, the bound cuts finished ones."""

    def query(state: State) -> Reply:
        line = partial(task_summary, say=project.say)
        return lazy_listing(view, "tasks", tasks.ids_by_urgency(state), partial(tasks.task, state), line)

    return project.read(query)


def _refs(after: list[str] | None) -> list[str] | None:
    return after and [ref for ref in after if ref != "none"]


def _terms(given: Json) -> Json:
    """Those that were given. None removes one."""
    terms: Json = {}
    for name, value in given.items():
        if isinstance(value, timedelta):
            terms["minutes"] = max(1, round(value.total_seconds() / 60))
        elif value is not None:
            terms[name] = None if value in (["none"], "none", False) else value
    return terms
