"""Tasks: questions about them, their lines, and the model that the one in hand calls for."""

from __future__ import annotations

import json
from collections.abc import Container, Sequence

from ..commands.reply import CLIPPED, Shape
from ..core.errors import BadInput
from ..core.records import Record
from ..core.registry import contributions
from ..core.text import LINE_LENGTH, Language, clip, recognised
from ..journal import kinds
from ..journal.entry import Entry, read_ref
from ..phases import model as phases
from ..store import marks
from ..store.cache import State
from ..store.project import Project
from ..workspace.settings import TIERS, Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal


CRITICALITY_SIGNS = {"high": "🔴", "medium": "🟡", "low": "🟢"}
OPEN = ("doing", "todo")

# Our own reasons to block a task. The journal holds them filled in, so their wording is part of its format.
OUTCOME_UNKNOWN = "{holder} may have caused its side effects, and the outcome is unknown"
OUT_OF_ATTEMPTS = "{count} attempts did not finish it"

# A task that a cherry-pick left behind holds nothing up. One in another workspace has a `|` in its link.
_WAITS = (
    "SELECT 1 FROM needs LEFT JOIN tasks AS other ON other.id = needed WHERE task = tasks.id"
    " AND CASE WHEN instr(needed, '|') THEN status_outside(needed) ELSE other.status END IN ('todo', 'doing')"
)


class Task(Record):
    ref: str
    title: str
    status: Literal["todo", "doing", "done", "dropped"]
    criticality: Literal["high", "medium", "low"] | None
    owner: str | None
    phase: int
    id: str
    blocked: str | None  # Why it waits for a person.
    covers: list[str]  # Requirements.
    paths: list[str]
    checks: list[str]
    after: list[str]
    waiting_for: list[str]  # Those of `after` that are still open.
    skills: tuple[str, ...] = ()
    role: str | None = None
    tier: Literal["strong", "standard", "light"] | None = None
    minutes: int | None = None
    side_effects: bool = False
    lease_expired: bool | None = None  # Known only where the claims were looked at.

    @property
    def is_ticket(self) -> bool:
        """Whether it says what would prove it."""
        return bool(self.covers or self.paths or self.checks)


TASK_REF = Shape(str, pattern="^T[0-9]")
TASK = Shape(Task, "task", {"ref": TASK_REF, **CLIPPED})


def find(state: State, ref: str) -> Task:
    return task(state, task_id(state, ref))


def task_id(state: State, ref: str) -> str:
    ids = state.tasks_called(read_ref(ref))
    if not ids:
        raise BadInput("unknown-ref", "there is no task {ref}", "run `workflow task list --all` to see them", ref=ref)
    if len(ids) > 1:
        twins = " and ".join("{0.ref} ({0.title})".format(task(state, id)) for id in ids)
        raise BadInput(
            "ambiguous-ref", "two branches both made {ref}: {twins}", "name one of them in full", ref=ref, twins=twins
        )
    return ids[0]


def task(state: State, id: str) -> Task:
    return _tasks(state, "id = ?", id)[0]


def with_status(state: State, status: str, limit: int = -1) -> list[Task]:
    """Open tasks oldest first, finished ones newest first."""
    order = "key" if status in OPEN else "changed DESC"
    return _tasks(state, f"status = ? ORDER BY {order} LIMIT ?", status, limit)


def finished(state: State, phase: int | None, since: str | None) -> list[Task]:
    """Those that are done, and were last finished in that phase and from then on. Oldest first."""
    last: dict[str, Entry] = {}
    for mark in sorted(marks.of_kind(state, kinds.TASK_DONE), key=lambda mark: mark.key):
        last |= dict.fromkeys(
            [mark.links["task"]] if "task" in mark.links else state.tasks_called(mark.fields["ref"]), mark
        )
    ids = [id for id, mark in last.items() if phase in (None, mark.phase) and (mark.time or "") >= (since or "")]
    return _tasks(state, "status = 'done' AND id IN (SELECT value FROM json_each(?)) ORDER BY changed", json.dumps(ids))


def offered(project: Project, state: State, limit: int, agent: str | None = None) -> list[Task]:
    """The tasks to take next, best first, for every view that suggests one. Claims may withhold some."""
    if not agent and not project.has_claims:
        return ready(state, limit)
    [ready_tasks] = contributions("ready_tasks")
    return list(ready_tasks(project, state, limit, agent))


def ready(state: State, limit: int) -> list[Task]:
    """As far as the journal alone tells."""
    return _tasks(state, f"status = 'todo' AND blocked ISNULL AND NOT EXISTS ({_WAITS}) ORDER BY key LIMIT ?", limit)


def in_progress(project: Project, state: State, limit: int = -1) -> list[Task]:
    """With what their claims tell of them."""
    doing = with_status(state, "doing", limit)
    for annotate in contributions("tasks_in_progress") if any(task.owner for task in doing) else ():
        doing = annotate(project, state, doing)
    return doing


def blocked(state: State, limit: int) -> list[Task]:
    return _tasks(state, "blocked NOTNULL ORDER BY key LIMIT ?", limit)


def blockers(state: State, most_tasks: int = -1) -> list[str]:
    """Those that someone recorded, then each task that waits for a person, after its reference."""
    return phases.texts(state, "blocker") + [f"{one.ref} {one.blocked}" for one in blocked(state, most_tasks)]


def every_task(state: State) -> list[Task]:
    return _tasks(state, "1 ORDER BY key")


def in_hand(state: State) -> Task | None:
    """The task started last, or else the one to start next."""
    found = _tasks(state, "status = 'doing' ORDER BY changed DESC LIMIT 1") or ready(state, 1)
    return found[0] if found else None


def open_ids(state: State, ready_only: bool = False, among: Container[str] | None = None) -> list[str]:
    """Oldest first. A claim can lapse, so one in progress may be ready too."""
    is_ready = f"AND blocked ISNULL AND NOT EXISTS ({_WAITS})" if ready_only else ""
    ids = state.column(f"SELECT id FROM tasks WHERE status IN ('todo', 'doing') {is_ready} ORDER BY key")
    return ids if among is None else [id for id in ids if id in among]


def ids_by_urgency(state: State) -> list[str]:
    unfinished = state.column("SELECT id FROM tasks WHERE status IN ('doing', 'todo') ORDER BY status, key")
    return unfinished + state.column("SELECT id FROM tasks WHERE status IN ('done', 'dropped') ORDER BY changed DESC")


def count(state: State, status: str) -> int:
    return int(state.value("SELECT count(*) FROM tasks WHERE status = ?", status))


def needed_by(state: State, id: str) -> list[str]:
    """All that it waits for, directly or not, as far as this journal tells."""
    return state.column(
        "WITH RECURSIVE chain (id) AS (SELECT needed FROM needs WHERE task = ?"
        " UNION SELECT needed FROM needs JOIN chain ON task = chain.id) SELECT id FROM chain",
        id,
    )


def exists(state: State, id: str) -> bool:
    return bool(state.value("SELECT 1 FROM tasks WHERE id = ?", id))


def was_added_by(state: State, id: str, counter: int) -> bool:
    return bool(state.value("SELECT counter <= ? FROM tasks WHERE id = ?", counter, id))


def is_unchanged_since(state: State, id: str, counter: int) -> bool:
    """A key starts with the counter."""
    return bool(state.value("SELECT changed < ? FROM tasks WHERE id = ?", f"{counter + 1:010d}", id))


def in_cycles(state: State) -> list[str]:
    """One open task of each cycle."""
    from graphlib import CycleError, TopologicalSorter

    graph: dict[str, list[str]] = {}
    unfinished = "SELECT task, needed FROM needs JOIN tasks ON id = task WHERE status IN ('todo', 'doing')"
    for id, needed in state.rows(unfinished):
        graph.setdefault(id, []).append(needed)
    found = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            found.append(error.args[1][0])
            del graph[found[-1]]
        else:
            return found


def _tasks(state: State, condition: str, *parameters: object) -> list[Task]:
    columns = "ref, title, status, criticality, owner, phase, id, blocked, terms"
    return [_loaded(state, row) for row in state.rows(f"SELECT {columns} FROM tasks WHERE {condition}", *parameters)]


def _loaded(state: State, row: Sequence[Any]) -> Task:
    ref, title, status, criticality, owner, phase, id, blocked, stored_terms = row
    terms = json.loads(stored_terms)
    needs = state.rows("SELECT ref, status FROM needs JOIN tasks ON id = needed WHERE task = ? ORDER BY key", id)
    needs += map(state.outside, state.column("SELECT needed FROM needs WHERE task = ? AND instr(needed, '|')", id))
    return Task(
        *(ref, title, status, criticality, owner, phase, id),
        blocked=blocked and recognised(blocked, (OUTCOME_UNKNOWN, OUT_OF_ATTEMPTS)),
        covers=terms.get("covers", []),
        paths=terms.get("paths", []),
        checks=terms.get("checks", []),
        after=[other for other, _ in needs],
        waiting_for=[other for other, its_status in needs if its_status in OPEN],
        skills=tuple(terms.get("skills", ())),
        **{name: terms[name] for name in ("role", "tier", "minutes", "side_effects") if name in terms},
    )


def task_line(task: Task, length: int = LINE_LENGTH) -> str:
    parts = (task.ref, CRITICALITY_SIGNS.get(task.criticality or ""), clip(task.title, length))
    return " ".join(filter(None, parts))


def task_detail(task: Task, say: Language) -> str:
    waits = task.waiting_for and say("after {refs}", refs=", ".join(task.waiting_for))
    owner = task.owner and clip(task.owner, 40)
    blocked = task.blocked and say("blocked") + say(": ") + clip(task.blocked, 120)
    details = "; ".join(str(one) for one in (waits, owner, task.lease_expired and say("lease expired"), blocked) if one)
    return details.replace("(", "[").replace(")", "]")


def task_summary(task: Task, say: Language) -> str:
    statuses = {"todo": say("todo"), "doing": say("doing"), "done": say("done"), "dropped": say("dropped")}
    detail = task_detail(task, say)
    return f"[{statuses[task.status]}] {task_line(task)}" + (f" ({detail})" if detail else "")


class Suggestion(Record):
    model: str
    tier: str | None = None  # Any model of this tier will do. None where one model is pinned.
    task: str | None = None


def suggestion(settings: Settings, state: State) -> Suggestion | None:
    if pinned := state.fact(kinds.MODEL_PINNED):
        return Suggestion(pinned)
    task = in_hand(state)
    if not task or not task.criticality:
        return None
    tier = tier_for(settings, state, task.criticality)
    models = settings.value("models", tier)
    return Suggestion(models[0], tier, task.ref) if models else None


def tier_for(settings: Settings, state: State, criticality: str) -> str:
    """From the row of `[policy]` that names the open phase, by name or number, or else from `default`."""
    phase = phases.phase(state)
    rows = {name.casefold(): row for name, row in settings.given.get("policy", {}).items()}
    names = (phase.name.casefold(), str(phase.number), "default")
    chosen = [rows[name][criticality] for name in names if criticality in rows.get(name, ())]
    tier = str(chosen[0] if chosen else settings.value("policy", "default", criticality))
    if tier not in TIERS:
        raise BadInput(
            "bad-settings",
            "workflow.toml: [policy] names no tier `{tier}`",
            "use {tiers}",
            tier=tier,
            tiers=", ".join(TIERS),
        )
    return tier
