"""What can be said about a schedule without a solver: a good plan, a lower bound, and a plan's critical path."""

from __future__ import annotations

from collections import Counter

from .work import Plan, Slot, Work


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


def length_of(plan: Plan) -> int:
    return max((slot.end for slot in plan.values()), default=0)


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
