"""The shortest plan for the open tasks, and the one that a report can show."""

from __future__ import annotations

import json
from hashlib import sha256

from ...core import __version__
from ...core.language import Language
from ...core.records import Json
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as task_queries
from ..claims.agents import declared_agents
from .draft import draft, length_of, simple_bound, tightened
from .plan_check import violations
from .solving.answers import refuse_if_wrong
from .work import Plan, Work, gather

_DRAFT_TASKS = 300  # Comparing paths takes the square of this, and a report must not wait for it.


def open_tasks(state: State) -> list[Json]:
    return [task_queries.task(state, id) for id in task_queries.open_ids(state)]


def shortest(project: Project, alike: int | None, seconds: float) -> Json:
    """It is kept in the cache for the report: a plan follows from the journal, and is no fact of its own."""
    tasks = project.read(open_tasks)
    work = gather(project, tasks, alike)
    plan, bound = draft(work), simple_bound(work)
    if length_of(plan) > bound:
        from .search import improve

        plan, bound = improve(work, plan, bound, seconds)
    found = _checked(tasks, work, plan, bound)
    project.memo.put("schedule", __version__, {"alike": alike, "basis": _basis(project, tasks), "found": found})
    return found


def last_run(project: Project) -> Json:
    return project.memo.get("schedule", __version__, dict)


def still_fits(project: Project, run: Json, tasks: list[Json]) -> bool:
    return run.get("basis") == _basis(project, tasks)


def quick(project: Project, tasks: list[Json], alike: int | None) -> Json:
    """Checked like any other, but without a search."""
    work = gather(project, tasks, alike, _DRAFT_TASKS)
    return _checked(tasks, work, draft(work), simple_bound(work))


def outcome(found: Json, say: Language) -> str:
    figures = {"length": clock(found["length"]), "bound": clock(found["bound"])}
    if found["status"] == "optimal":
        return say("optimal: the plan takes {length}, which is also the proven lower bound", **figures)
    return say("feasible: the plan takes {length}, and the proven lower bound is {bound}", **figures)


def clock(minutes: int) -> str:
    return f"{minutes // 60}h{minutes % 60:02}"


def _checked(tasks: list[Json], work: Work, plan: Plan, bound: int) -> Json:
    plan, critical = tightened(work, plan)
    length, by_ref = length_of(plan), {task["ref"]: task for task in tasks}
    refuse_if_wrong(list(violations(work, plan, length, bound)))
    return {
        "status": "optimal" if length == bound else "feasible",
        "length": length,
        "bound": bound,
        "checked": True,
        "agents": work.agents,
        "critical_path": critical,
        "defaulted": [ref for ref, task in by_ref.items() if ref in plan and not task.minutes],
        "unplanned": [{"ref": ref, "reason": work.unplanned[ref]} for ref in by_ref if ref in work.unplanned],
        "plan": [
            {"ref": ref, "title": by_ref[ref]["title"], **slot._asdict(), "critical": ref in critical}
            for ref, slot in sorted(plan.items(), key=lambda item: (item[1].start, work.agents.index(item[1].agent)))
        ],
    }


def _basis(project: Project, tasks: list[Json]) -> str:
    return sha256(json.dumps([tasks, declared_agents(project.settings)], sort_keys=True).encode()).hexdigest()
