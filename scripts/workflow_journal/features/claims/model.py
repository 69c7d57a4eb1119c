"""The agents that workflow.toml declares, and what the journal holds of budgets and attempts."""

from __future__ import annotations

from ...core.errors import BadInput
from ...core.records import Record
from ...core.text import Message, joined
from ...journal import kinds
from ...journal.entry import Entry
from ...store import marks
from ...store.cache import State
from ...store.transaction import Transaction
from ...tasks import model as tasks
from ...tasks.model import Task
from ...workspace.settings import TIERS, Settings

# How each measure of a budget is told once it is spent.
_SPENT = {
    "tokens": "{spent:,} of {limit:,} tokens",
    "seconds": "{spent:,} of {limit:,} seconds",
    "attempts": "{spent:,} of {limit:,} attempts",
}
MEASURES = tuple(_SPENT)


class Agent(Record):
    name: str
    role: str
    skills: list[str]
    tier: str | None

    def lacks(self, task: Task) -> str:
        """What the task asks for and this agent is not declared to have. A stronger tier will do."""
        missing = []
        if task.role and task.role.casefold() != self.role.casefold():
            missing.append(Message("the role {role}", role=task.role))
        missing += [Message("the skill {skill}", skill=skill) for skill in task.skills if skill not in self.skills]
        if task.tier and self.tier not in TIERS[: TIERS.index(task.tier) + 1]:
            missing.append(Message("a {tier} model", tier=task.tier))
        return joined(", ", missing)


class Budget(Record):
    limits: dict[str, int]  # By measure. One that is not limited is left out.
    spent: dict[str, int]


def holder_name(given: str | None) -> str:
    if not (name := (given or "").strip()):
        raise BadInput("usage", "this needs the agent's name", "add --as NAME, or set WORKFLOW_AGENT")
    return name


def agent(settings: Settings, name: str) -> Agent:
    """One that is not declared can take any task that asks for nothing."""
    role, skills, model, tier = (settings.value("agents", name, key) for key in ("role", "skills", "model", "tier"))
    if tier and tier not in TIERS:
        cause = Message("workflow.toml: agent {name} has no tier `{tier}`", name=name, tier=tier)
        raise BadInput("bad-settings", cause, "use {tiers}", tiers=", ".join(TIERS))
    if model and not tier:
        from ...changes.drift import tier_of

        tier = tier_of(settings, model)
    return Agent(name, role, skills, tier or None)


def declared_agents(settings: Settings) -> list[Agent]:
    return [agent(settings, name) for name in settings.given.get("agents", ())]


def set_budget(tx: Transaction, task_id: str | None, limits: dict[str, int | None]) -> None:
    """For the task, or else for the open phase. None lifts a limit, and one not named stays."""
    limits = {**limits_of(tx.state, task_id, tx.phase), **limits}
    kept = {measure: limit for measure, limit in limits.items() if limit is not None}
    scope = tasks.task(tx.state, task_id).ref if task_id else tx.project.say("Phase {number}", number=tx.phase)
    words = ", ".join(f"{limit:,} {tx.project.say(measure)}" for measure, limit in kept.items())
    tx.mark(kinds.BUDGET_SET, f"{scope} — {words or '∞'}", links={"about": task_id or str(tx.phase), "limits": kept})


def budget(state: State, task_id: str | None, phase: int) -> Budget:
    column, value = ("task", task_id) if task_id else ("phase", phase)
    [sums] = state.rows(
        f"SELECT total(tokens), total(seconds), total(attempts) FROM spending WHERE {column} = ?", value
    )
    return Budget(limits_of(state, task_id, phase), dict(zip(MEASURES, map(round, sums), strict=True)))


def limits_of(state: State, task_id: str | None, phase: int) -> dict[str, int]:
    latest = marks.about(state, "budget", task_id or str(phase), limit=1)
    return latest[0].links["limits"] if latest else {}


def exhausted(state: State, task_id: str | None, phase: int) -> str:
    """Which limits have been reached, if any."""
    if not limits_of(state, task_id, phase):
        return ""
    limits, spent = budget(state, task_id, phase)
    over = [
        Message(_SPENT[name], spent=spent[name], limit=limit) for name, limit in limits.items() if spent[name] >= limit
    ]
    if not over:
        return ""
    amounts = joined(", ", over)
    return Message(
        "its budget is spent: {amounts}" if task_id else "the phase’s budget is spent: {amounts}", amounts=amounts
    )


def has_mark(state: State, task_id: str, mark_id: str) -> bool:
    query = "SELECT 1 FROM subjects WHERE family = 'task' AND subject = ? AND id = ?"
    return bool(state.value(query, task_id, mark_id))


def task_history(state: State, task_id: str) -> list[Entry]:
    """Newest first, with the marks of hand edits that are in force and not yet in the journal."""
    own = [mark for mark in reversed(state.unsaved) if mark.links.get("task") == task_id]
    unsaved = [mark for mark in own if has_mark(state, task_id, mark.id) and state.counter_of(mark.id) is None]
    return unsaved + marks.about(state, "task", task_id)
