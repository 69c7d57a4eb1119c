"""The shortest plan for the open tasks, and what can be had without a solver: a draft and a lower bound."""

from __future__ import annotations

import json
from collections import Counter
from hashlib import sha256

from ...core import __version__
from ...core.records import Record, plain
from ...core.text import Language
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as task_queries
from ...tasks.model import Task
from ..claims.model import declared_agents
from .model import Plan, Schedule, Slot, Step, Unplanned, Work, gather, length_of, violations
from .solving.answers import refuse_if_wrong

_DRAFT_TASKS = 300  # Comparing paths takes the square of this, and a report must not wait for it.


class Run(Record):
    """What `schedule` last found."""

    alike: int | None
    basis: str  # A digest of the tasks and the agents that it planned for.
    found: Schedule


def open_tasks(state: State) -> list[Task]:
    return [task_queries.task(state, id) for id in task_queries.open_ids(state)]


def shortest(project: Project, alike: int | None, seconds: float) -> Schedule:
    """It is kept in the cache for the report: a plan follows from the journal, and is no fact of its own."""
    tasks = project.read(open_tasks)
    work = gather(project, tasks, alike)
    plan, bound = draft(work), simple_bound(work)
    if length_of(plan) > bound:
        from .search import improve

        plan, bound = improve(work, plan, bound, seconds)
    found = _checked(tasks, work, plan, bound)
    project.memo.put("schedule", __version__, plain(Run(alike, _basis(project, tasks), found)))
    return found


def last_run(project: Project) -> Run | None:
    if not (kept := project.memo.kept("schedule", __version__)):
        return None
    found = kept["found"]
    found["unplanned"] = [Unplanned(**one) for one in found["unplanned"]]
    found["plan"] = [Step(**one) for one in found["plan"]]
    return Run(kept["alike"], kept["basis"], Schedule(**found))


def still_fits(project: Project, run: Run, tasks: list[Task]) -> bool:
    return run.basis == _basis(project, tasks)


def quick(project: Project, tasks: list[Task], alike: int | None) -> Schedule:
    """Checked like any other, but without a search."""
    work = gather(project, tasks, alike, _DRAFT_TASKS)
    return _checked(tasks, work, draft(work), simple_bound(work))


def outcome(found: Schedule, say: Language) -> str:
    figures = {"length": clock(found.length), "bound": clock(found.bound)}
    if found.status == "optimal":
        return say("optimal: the plan takes {length}, which is also the proven lower bound", **figures)
    return say("feasible: the plan takes {length}, and the proven lower bound is {bound}", **figures)


def clock(minutes: int) -> str:
    return f"{minutes // 60}h{minutes % 60:02}"


def _checked(tasks: list[Task], work: Work, plan: Plan, bound: int) -> Schedule:
    plan, critical = tightened(work, plan)
    length, titles = length_of(plan), {task.ref: task.title for task in tasks}
    refuse_if_wrong(list(violations(work, plan, length, bound)))
    in_order = sorted(plan, key=lambda ref: (plan[ref].start, work.agents.index(plan[ref].agent)))
    return Schedule(
        status="optimal" if length == bound else "feasible",
        length=length,
        bound=bound,
        checked=True,
        agents=work.agents,
        critical_path=critical,
        defaulted=[task.ref for task in tasks if task.ref in plan and not task.minutes],
        unplanned=[Unplanned(ref, work.unplanned[ref]) for ref in titles if ref in work.unplanned],
        plan=[Step(ref, titles[ref], *plan[ref], ref in critical) for ref in in_order],
    )


def _basis(project: Project, tasks: list[Task]) -> str:
    return sha256(json.dumps([plain(tasks), declared_agents(project.settings)], sort_keys=True).encode()).hexdigest()


def draft(work: Work) -> Plan:
    """Whenever an agent is free, it takes the ready job with the longest chain still behind it."""
    tails, rivals = _tails(work), work.rivals()
    waiting = sorted(work.jobs, key=lambda ref: (not work.jobs[ref].running, -tails[ref]))
    demand = Counter(agent for job in work.jobs.values() for agent in job.agents)
    plan: Plan = {}
    now = 0
    while waiting:
        active = {ref for ref, slot in plan.items() if slot.end > now}
        free, done = set(work.agents) - {plan[ref].agent for ref in active}, plan.keys() - active
        for ref in waiting:
            job = work.jobs[ref]
            if not free.isdisjoint(job.agents) and done.issuperset(job.after) and active.isdisjoint(rivals[ref]):
                agent = min((agent for agent in job.agents if agent in free), key=demand.__getitem__)
                plan[ref] = Slot(agent, now, now + job.minutes)
                free.remove(agent)
                active.add(ref)
        waiting, now = [ref for ref in waiting if ref not in plan], min(plan[ref].end for ref in active)
    return plan


def simple_bound(work: Work) -> int:
    """No plan beats the longest chain, the work on one path, or a group's own work shared out evenly."""
    loads: Counter[frozenset[str]] = Counter({frozenset(work.agents): 0})
    for job in work.jobs.values():
        loads[frozenset(job.agents)] += job.minutes
    shares = (-(-sum(load for some, load in loads.items() if some <= group) // len(group)) for group in loads)
    paths = (sum(work.jobs[ref].minutes for ref in group) for group in work.clashes)
    return max([*_tails(work).values(), *shares, *paths])


def tightened(work: Work, plan: Plan) -> tuple[Plan, list[str]]:
    """The same order with no needless wait, and its critical path: jobs back to back from 0 to the end."""
    rivals = work.rivals()
    tight: Plan = {}
    held_by: dict[str, str | None] = {}
    latest: dict[str, list[str]] = {}  # Of each agent.
    for ref in sorted(work.jobs, key=lambda ref: (plan[ref].start, work.agents.index(plan[ref].agent))):
        job, agent = work.jobs[ref], plan[ref].agent
        before = [*job.after, *sorted(rivals[ref] & tight.keys()), *latest.get(agent, ())]
        held_by[ref] = cause = max(before, key=lambda other: tight[other].end, default=None)
        start = tight[cause].end if cause else 0
        tight[ref], latest[agent] = Slot(agent, start, start + job.minutes), [ref]
    path, step = [], max(tight, key=lambda ref: tight[ref].end, default=None)
    while step:
        path.append(step)
        step = held_by[step]
    return tight, path[::-1]


def _tails(work: Work) -> dict[str, int]:
    """From each job's start to the end of the longest chain that waits for it."""
    tails = dict.fromkeys(work.jobs, 0)
    for ref, job in reversed(work.jobs.items()):
        tails[ref] += job.minutes
        for earlier in job.after:
            tails[earlier] = max(tails[earlier], tails[ref])
    return tails
