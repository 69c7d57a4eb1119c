"""Changing tasks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..errors import BadInput, WorkflowError
from ..records import Json
from ..state import overview, tasks
from ..state.fold import STATUS_AFTER
from ..state.tasks import CRITICALITY_SIGNS
from . import family
from .batch import MAX_TITLE, Batch
from .policy import TIERS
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
        needed = dict(_needed(batch, ref) for ref in after)
        links["after"], refs = list(needed), list(needed.values())
        for link, ref in needed.items():
            if id and _leads_to(batch, link, id):
                own = tasks.task(batch.state, id)["ref"]
                raise BadInput("cycle", f"{own} cannot wait for {ref}, which waits for {own}", f"leave {ref} out")
        details.append(batch.project.say("after {refs}", refs=", ".join(refs)) if refs else "")
    if terms:
        if terms.get("tier") not in (None, *TIERS):
            raise BadInput("bad-value", f"there is no tier `{terms['tier']}`", f"use {', '.join(TIERS)}")
        links["terms"] = terms
        details += [
            f"{name} {', '.join(value) if isinstance(value, list) else value}" for name, value in terms.items() if value
        ]
    return links, " ".join(filter(None, details))


def _needed(batch: Batch, ref: str) -> tuple[str, str]:
    """The link to a task here or in another workspace, and its reference."""
    holder, local = family.route(batch.project, ref)
    if holder is batch.project:
        id = tasks.task_id(batch.state, local)
        return id, tasks.task(batch.state, id)["ref"]
    with holder:
        link = family.outside_id(
            batch.project, holder, holder.read(lambda state: tasks.task_id(state, local), edits=False)
        )
    return link, batch.state.outside(link)[0]


def _leads_to(batch: Batch, link: str, id: str) -> bool:
    """Whether waiting for `link` is waiting for our task `id`, through any number of workspaces."""
    pending, own = [(batch.project, link)], batch.project.workspace.folder
    seen: set[tuple[str, str]] = set()
    while pending:
        holder, link = pending.pop()
        path, _, task = link.rpartition("|")
        holder = family.subproject(holder, path) if path else holder
        if (holder.workspace.folder, task) not in seen:
            needs = partial(tasks.needed_by, id=task)
            chain = needs(batch.state) if holder.workspace.folder == own else holder.read(needs, edits=False)
            seen.update((holder.workspace.folder, one) for one in (task, *chain))
            pending += [(holder, one) for one in chain if "|" in one]
    return (own, id) in seen
