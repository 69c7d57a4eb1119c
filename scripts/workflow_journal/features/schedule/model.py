"""What there is to schedule, and the rules that any plan for it must keep."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise
from typing import Literal

from ...core.errors import BadInput
from ...core.records import Record
from ...core.text import Message
from ...store.project import Project
from ...tasks.model import Task
from ...workspace.globs import may_overlap
from ..claims.model import declared_agents

DEFAULT_MINUTES = 60
MAX_TASKS, MAX_AGENTS = 1_000, 100


class Job(Record):
    minutes: int
    after: list[str]
    agents: list[str]  # Those who may do it.
    running: bool  # Under way, so it starts at 0.


class Slot(Record):
    agent: str
    start: int
    end: int


Plan = dict[str, Slot]


class Work(Record):
    agents: list[str]
    jobs: dict[str, Job]  # By reference, each after all that it waits for.
    clashes: list[list[str]]  # No two jobs of one list may run at once.
    unplanned: dict[str, str]  # Reference -> why.

    def rivals(self) -> dict[str, set[str]]:
        """For each job, those that share a path with it."""
        found: dict[str, set[str]] = {ref: set() for ref in self.jobs}
        for group in self.clashes:
            for ref in group:
                found[ref].update(group)
        return {ref: others - {ref} for ref, others in found.items()}


class Step(Record):
    """A slot as it is shown."""

    ref: str
    title: str
    agent: str
    start: int
    end: int
    critical: bool


class Unplanned(Record):
    ref: str
    reason: str


class Schedule(Record):
    """A plan that was checked. Times are minutes from the start."""

    status: Literal["optimal", "feasible"]
    length: int
    bound: int
    checked: bool
    agents: list[str]
    critical_path: list[str]
    defaulted: list[str]  # Tasks without an estimate.
    unplanned: list[Unplanned]
    plan: list[Step]


def gather(project: Project, tasks: list[Task], alike: int | None, limit: int = MAX_TASKS) -> Work:
    """`alike` agents suit every task, and stand in for the declared ones."""
    say, by_ref = project.say, {task.ref: task for task in tasks}
    declared = [] if alike else declared_agents(project.settings)
    owners = list(dict.fromkeys(filter(None, map(_owner, tasks))))
    _within(len(tasks), limit, "{count:,} open tasks")
    _within(alike or len(declared), MAX_AGENTS, "{count:,} agents")
    team = [one.name for one in declared] or _seats(project, owners, alike or len(owners) or 1)
    order, cycles = _in_order({ref: task.waiting_for for ref, task in by_ref.items()})
    jobs: dict[str, Job] = {}
    unplanned = {ref: say("in a cycle: {tasks}", tasks=" → ".join(cycle)) for cycle in cycles for ref in cycle}
    for task in (by_ref[ref] for ref in order if ref in by_ref and ref not in unplanned):
        suited = [one.name for one in declared if not one.lacks(task)] if declared else team
        agents = [_owner(task)] if _owner(task) else suited
        if task.blocked:
            unplanned[task.ref] = say("blocked: {reason}", reason=task.blocked)
        elif missing := [ref for ref in task.waiting_for if ref not in jobs]:
            unplanned[task.ref] = say("waits for {tasks}, outside this plan", tasks=", ".join(missing))
        elif not agents:
            nearest = min((one.lacks(task) for one in declared), key=len)
            unplanned[task.ref] = say("no agent suits it; the nearest lacks {what}", what=nearest)
        else:
            jobs[task.ref] = Job(task.minutes or DEFAULT_MINUTES, task.waiting_for, agents, False)
    clashes = _clashes({ref: by_ref[ref].paths for ref in jobs}, limit)
    work = Work(list(dict.fromkeys(team + owners)), jobs, clashes, unplanned)
    _mark_running(work, [task for task in tasks if task.status == "doing" and task.ref in jobs])
    return work


def _owner(task: Task) -> str:
    return (task.status == "doing" and task.owner) or ""


def _seats(project: Project, owners: list[str], count: int) -> list[str]:
    """Whoever is at work already is one of the `count`."""
    numbered = [project.say("agent {number}", number=number + 1) for number in range(count)]
    return list(dict.fromkeys(owners + numbered))[:count]


def _in_order(graph: dict[str, list[str]]) -> tuple[list[str], list[list[str]]]:
    """The references with dependencies first, and the cycles that had to be cut for that."""
    cycles: list[list[str]] = []
    while True:
        try:
            return list(TopologicalSorter(graph).static_order()), cycles
        except CycleError as error:
            cycles.append(error.args[1])
            graph = {ref: after for ref, after in graph.items() if ref not in cycles[-1]}


def _clashes(paths: dict[str, list[str]], limit: int) -> list[list[str]]:
    users: dict[str, list[str]] = defaultdict(list)
    for ref, patterns in paths.items():
        for pattern in patterns:
            if not pattern.startswith("!"):
                users[pattern].append(ref)
    _within(len(users), limit, "{count:,} different paths in the open tasks")
    pairs = (users[one] + users[other] for one, other in combinations(users, 2) if may_overlap(one, other))
    groups = {tuple(sorted(set(group))) for group in (*users.values(), *pairs)}
    return [list(group) for group in sorted(groups) if len(group) > 1]


def _mark_running(work: Work, started: list[Task]) -> None:
    """People start more than they can do at once. What cannot go on now keeps its owner and takes its turn."""
    jobs, rivals = work.jobs, work.rivals()
    busy: dict[str, str] = {}
    for ref in (task.ref for task in sorted(started, key=lambda task: not task.owner)):
        free = [agent for agent in jobs[ref].agents if agent not in busy]
        if free and not jobs[ref].after and rivals[ref].isdisjoint(busy.values()):
            busy[free[0]] = ref
            jobs[ref] = jobs[ref]._replace(agents=free[:1], running=True)


def _within(count: int, limit: int, counted: str) -> None:
    if count > limit:
        cause = Message(
            "there are {things}, and a schedule takes at most {limit:,}",
            things=Message(counted, count=count),
            limit=limit,
        )
        raise BadInput("too-long", cause, "split the work into sub-projects")


def violations(work: Work, plan: Plan, length: int, bound: int) -> Iterator[str]:
    """Like the checker of `solve`, this shares no code with what made the plan."""
    if odd := plan.keys() ^ work.jobs.keys():
        yield f"{', '.join(sorted(odd))}: missing from the plan, or no part of the work"
        return
    for ref, job in work.jobs.items():
        agent, start, end = plan[ref]
        if start < 0 or end - start != job.minutes or (job.running and start):
            yield f"{ref} cannot run from {start} to {end}"
        if agent not in job.agents:
            yield f"{ref} is not for {agent}"
        yield from (f"{ref} starts before {earlier} ends" for earlier in job.after if start < plan[earlier].end)
    lanes = [[ref for ref in plan if plan[ref].agent == agent] for agent in work.agents]
    for group in (*lanes, *work.clashes):
        for one, other in pairwise(sorted(group, key=lambda ref: plan[ref].start)):
            if plan[one].end > plan[other].start:
                yield f"{one} and {other} overlap"
    if length != max((slot.end for slot in plan.values()), default=0) or bound > length:
        yield f"the length {length} or the bound {bound} does not fit the plan"


def length_of(plan: Plan) -> int:
    return max((slot.end for slot in plan.values()), default=0)
