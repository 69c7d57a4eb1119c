"""task next, renew and cancel; budget; mail."""

from __future__ import annotations

from datetime import timedelta

from ...commands.operation import find_operation, operation
from ...commands.options import ALL, COUNT, DURATION, REF, TEXT, agent_option, argument, flag, option
from ...commands.reply import TIME, Reply, Shape, View, lazy_listing
from ...core.records import Record
from ...phases import items
from ...phases.items import ITEM_LIST, item_list
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import write
from ...tasks import model as tasks
from ...tasks.model import TASK, TASK_REF, task_summary
from ...tasks.operations import LEASE_ID, ONE_TASK, TASK_ARGUMENT, change_task, task_reply
from .contributions import look

_LEASE = option("lease", "how long it holds, such as 10m (default: 30m)", DURATION)


class Readiness(Record):
    ref: str
    title: str
    why_not: str | None


_CLAIM = Shape(
    {"holder": str, "lease_id": str, "expires": TIME, "attempt": int, "renew": [str], "done": [str], "cancel": [str]},
    "claim",
    description="`renew`, `done` and `cancel` are the arguments of those calls.",
)
_BUDGET = Shape(
    {
        "limits": {"tokens?": int, "seconds?": int, "attempts?": int},
        "spent": {"tokens": int, "seconds": int, "attempts": int},
    },
    "budget",
)
_NEXT_TASK = Shape(
    {
        "task": (TASK, None),
        "tasks?": [Shape(Readiness, more={"ref": TASK_REF})],
        "left_out?": int,
        "claim?": _CLAIM,
        "goal?": str,
        "rules?": [str],
        "mail?": [str],
        "budget?": _BUDGET,
        "context?": str,
        "skills?": [{"name": str, "path": (str, None), "sha256": (str, None)}],
    },
    description="A claim adds a work order. --why, or no task being ready, adds `tasks`.",
    dependentRequired={"tasks": ["left_out"], "claim": ["goal", "rules", "mail", "budget", "context", "skills"]},
)


@operation(
    "task next",
    "Show the first task that is ready, or claim it",
    agent_option("the agent that would do it (default: WORKFLOW_AGENT)"),
    flag("claim", "take it, under a lease; the JSON is a whole work order"),
    option("task", "with --claim: this task, and no other", REF),
    flag("why", "say why each open task is not ready"),
    _LEASE,
    ALL,
    exclusive=[("claim", "why")],
    answer=_NEXT_TASK,
    writes=True,
)
def next_task(
    project: Project, view: View, agent: str | None, claim: bool, task: str | None, why: bool, lease: timedelta | None
) -> Reply:
    if (task is not None or lease) and not claim:
        raise find_operation("task next").usage_error("--task and --lease go with --claim")
    if claim:
        from . import claims
        from .model import holder_name
        from .work_order import lease_reply, work_order

        if claimed := claims.claim(project, holder_name(agent), _seconds(lease), task):
            return (work_order if view.as_json else lease_reply)(project, *claimed)

    def query(state: State) -> Reply:
        best = None if claim else next(iter(tasks.offered(project, state, 1, agent)), None)
        if best and not why:
            return task_reply(project, best)
        first = task_summary(best, project.say) if best else project.say("No task is ready.")
        listed = _obstacles(project, state, view if why else view._replace(reserved=8500), agent)
        return Reply({"task": best, **listed.data}, f"{first}\n{listed.text}" if tasks.open_ids(state) else first)

    return project.read(query)


def _obstacles(project: Project, state: State, view: View, name: str | None) -> Reply:
    from .model import agent

    situation, who, say = look(project, state), agent(project.settings, name) if name else None, project.say

    def load(id: str) -> Readiness:
        task = tasks.task(state, id)
        return Readiness(task.ref, task.title, situation.obstacle(task, who) or None)

    def line(row: Readiness) -> str:
        return row.ref + say(": ") + (say(row.why_not) if row.why_not else say("ready"))

    return lazy_listing(view, "tasks", tasks.open_ids(state), load, line)


@operation(
    "task renew",
    "Keep a task that `task next --claim` gave you",
    TASK_ARGUMENT,
    agent_option("its holder (default: WORKFLOW_AGENT)"),
    LEASE_ID,
    _LEASE,
    answer={"task": TASK, "claim": _CLAIM},
    example="T3 --as builder",
    writes=True,
)
def renew(project: Project, ref: str, agent: str | None, lease_id: str | None, lease: timedelta | None) -> Reply:
    from . import claims
    from .model import holder_name
    from .work_order import lease_reply

    return lease_reply(project, *claims.renew(project, ref, holder_name(agent), lease_id, _seconds(lease)))


@operation(
    "task cancel",
    "End a claim without finishing the task",
    TASK_ARGUMENT,
    argument("reason", "why it is given back", default=""),
    agent_option("its holder; a person leaves this out (default: WORKFLOW_AGENT)"),
    LEASE_ID,
    option("tokens", "how many the attempt took", COUNT, default=0),
    answer=ONE_TASK,
    example="T3",
    writes=True,
)
def cancel(project: Project, ref: str, reason: str, agent: str | None, lease_id: str | None, tokens: int) -> Reply:
    from .claims import end_claim
    from .leases import FREED
    from .model import holder_name

    name = holder_name(agent) if lease_id else agent
    return change_task(project, ref, lambda tx, task: end_claim(tx, task, FREED, name, lease_id, tokens, reason))


@operation(
    "budget",
    "Limit a task's or the phase's tokens, time and attempts",
    option("task", "default: the open phase", REF),
    option("tokens", "as agents report them when they finish", COUNT),
    option("time", "under claims, such as 8h", DURATION),
    option("attempts", "how many claims", COUNT),
    flag("clear", "lift every limit"),
    answer={"budget": _BUDGET},
    example="--tokens 500000",
    writes=True,
)
def budget(
    project: Project, task: str | None, tokens: int | None, time: timedelta | None, attempts: int | None, clear: bool
) -> Reply:
    from . import model as budgets

    seconds = max(1, round(time.total_seconds())) if time else None
    given = zip(budgets.MEASURES, (tokens, seconds, attempts), strict=True)
    limits, say = {measure: limit for measure, limit in given if limit or clear}, project.say

    def scope(state: State) -> str | None:
        return tasks.task_id(state, task) if task else None

    if limits:
        write(project, lambda tx: budgets.set_budget(tx, scope(tx.state), limits))
    found = project.read(lambda state: budgets.budget(state, scope(state), state.current_phase()))
    lines = [f"{say(name)}{say(': ')}{spent:,} / {found.limits.get(name, '∞')}" for name, spent in found.spent.items()]
    return Reply({"budget": found}, "\n".join(lines))


@operation(
    "mail",
    "Send a note to an agent's brief, or read and acknowledge",
    argument("text", "a note to send"),
    option("to", "whose brief it shows in, until they acknowledge it", metavar="NAME"),
    agent_option("who sends it, or whose mail to list (default: WORKFLOW_AGENT)"),
    option("ack", "by number or some words (default: all)", TEXT._replace(words="?"), metavar="WHICH"),
    ALL,
    exclusive=[("to", "ack")],
    answer=ITEM_LIST,
    example='"Use v2" --to builder',
    writes=True,
)
def mail(project: Project, view: View, text: str | None, to: str | None, agent: str | None, ack: str | None) -> Reply:
    from .model import holder_name

    if (text is None) != (to is None):
        raise find_operation("mail").usage_error("sending takes both TEXT and --to")
    box = f"mail:{to or holder_name(agent)}"
    if text is not None:
        write(project, lambda tx: items.put(tx, box, f"{text} — {agent}" if agent else text))
    elif ack is not None:
        write(project, lambda tx: items.resolve(tx, box, ack or "all", "cleared"))
    return item_list(project, view, box)


def _seconds(lease: timedelta | None) -> float | None:
    return lease.total_seconds() if lease else None
