"""Changing tasks."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..errors import BadInput, WorkflowError
from ..records import Json
from ..state import overview, tasks
from ..state.fold import STATUS_AFTER
from ..state.tasks import CRITICALITY_SIGNS
from .batch import MAX_TITLE, Batch
from .project import Project
from .write import write

_MARK_FOR = {status: kind for kind, status in STATUS_AFTER.items()}
_CRITICALITIES = {
    **{name: name for name in CRITICALITY_SIGNS},
    **{sign: name for name, sign in CRITICALITY_SIGNS.items()},
    **dict(zip(("red", "yellow", "green"), CRITICALITY_SIGNS, strict=True)),
    "none": None,
}


def add_task(
    project: Project, title: str, after: Sequence[str] = (), criticality: str | None = None, terms: Json | None = None
) -> Json:
    return write(project, lambda batch: tasks.task(batch.state, add(batch, title, after, criticality, terms)))


def move_task(project: Project, ref: str, status: str, owner: str | None = None) -> Json:
    return change_task(project, ref, lambda batch, id: move(batch, id, status, owner))


def change_task(project: Project, ref: str, change: Callable[[Batch, str], None]) -> Json:
    def decide(batch: Batch) -> Json:
        id = tasks.task_id(batch.state, ref)
        change(batch, id)
        return tasks.task(batch.state, id)

    return write(project, decide)


def add(
    batch: Batch, title: str, after: Sequence[str] = (), criticality: str | None = None, terms: Json | None = None
) -> str:
    """Returns the new task's id."""
    title, sign = split_sign(title)
    links, detail = _particulars(batch, None, after or None, criticality or sign, terms)
    ref = f"T{overview.last_number(batch.state, 'tasks') + 1}"
    return batch.mark("task.added", _title(batch, title), ref, detail, links).id


def edit(
    batch: Batch,
    id: str,
    title: str | None = None,
    after: Sequence[str] | None = None,
    criticality: str | None = None,
    terms: Json | None = None,
) -> None:
    """`after` replaces what the task waits for, and each of `terms` replaces that term. None removes one."""
    task = tasks.task(batch.state, id)
    title = task["title"] if title is None else _title(batch, title)
    links, detail = _particulars(batch, id, after, criticality, terms)
    if title != task["title"] or any(task.get(name) != value for name, value in links.items()):
        batch.mark("task.edited", title, task["ref"], detail, {"task": id, **links})


def move(batch: Batch, id: str, status: str, owner: str | None = None, links: Json | None = None) -> None:
    task = tasks.task(batch.state, id)
    owner = batch.admit("the name", owner or "", MAX_TITLE) or (task["owner"] if status != "todo" else None)
    if task["blocked"] and status in ("doing", "done"):
        cause = f"{task['ref']} waits for a person: {task['blocked']}"
        raise WorkflowError("blocked", cause, f"once that is settled, run `workflow task reopen {task['ref']}`")
    if (status, owner) == (task["status"], task["owner"]) and not task["blocked"] and not links:
        return
    if task["waiting_for"] and status in ("doing", "done"):
        waits = ", ".join(task["waiting_for"])
        batch.notices.add(batch.project.say("{ref} was waiting for {others}", ref=task["ref"], others=waits))
    links = {"task": id, **({"as": owner} if owner else {}), **(links or {})}
    batch.mark(_MARK_FOR[status], task["title"], task["ref"], owner or "", links)


def block(batch: Batch, id: str, reason: str) -> None:
    """Hand a task back to a person. Reopening or dropping it ends that."""
    batch.mark("task.blocked", reason, tasks.task(batch.state, id)["ref"], links={"task": id})


def split_sign(text: str) -> tuple[str, str | None]:
    """A title, and the criticality that a coloured dot in front of it stands for."""
    text = text.strip()
    return (text[1:].strip(), _CRITICALITIES[text[0]]) if text[:1] in CRITICALITY_SIGNS.values() else (text, None)


def _title(batch: Batch, title: str) -> str:
    if not title.strip():
        raise BadInput("empty-title", "the task's title is empty", 'try `workflow task add "Download the data"`')
    return batch.admit("the title", title, MAX_TITLE)


def _particulars(
    batch: Batch, id: str | None, after: Sequence[str] | None, criticality: str | None, terms: Json | None
) -> tuple[Json, str]:
    """A mark's links, and the same for a reader."""
    links: Json = {}
    details = []
    if criticality:
        if criticality.lower() not in _CRITICALITIES:
            raise BadInput("bad-value", f"`{criticality}` is no criticality", "use high, medium, low or none")
        links["criticality"] = _CRITICALITIES[criticality.lower()]
        details.append(CRITICALITY_SIGNS.get(links["criticality"], ""))
    if after is not None:
        links["after"] = list(dict.fromkeys(tasks.task_id(batch.state, ref) for ref in after))
        refs = [tasks.task(batch.state, needed)["ref"] for needed in links["after"]]
        for needed, ref in zip(links["after"], refs, strict=True):
            if id and (needed == id or tasks.depends_on(batch.state, needed, id)):
                own = tasks.task(batch.state, id)["ref"]
                raise BadInput("cycle", f"{own} cannot wait for {ref}, which waits for {own}", f"leave {ref} out")
        details.append(batch.project.say("after {refs}", refs=", ".join(refs)) if refs else "")
    if terms:
        links["terms"] = terms
        details += [
            f"{name} {', '.join(value) if isinstance(value, list) else value}" for name, value in terms.items() if value
        ]
    return links, " ".join(filter(None, details))
