"""The agents that workflow.toml declares, and the budgets that limit a task or a phase."""

from __future__ import annotations

from ...changes.drift import tier_of
from ...core.errors import BadInput
from ...core.records import Json, Record
from ...store import marks
from ...store.cache import State
from ...store.transaction import Transaction
from ...tasks import model as tasks
from ...tasks.model import Task
from ...workspace.settings import TIERS, Settings

MEASURES = ("tokens", "seconds", "attempts")


class Agent(Record):
    name: str
    role: str
    skills: list[str]
    tier: str | None

    def lacks(self, task: Task) -> str:
        """What the task asks for and this agent is not declared to have. A stronger tier will do."""
        missing = [f"the role {task.role}"] if task.get("role", self.role).casefold() != self.role.casefold() else []
        missing += [f"the skill {skill}" for skill in task.get("skills", ()) if skill not in self.skills]
        if task.get("tier") and self.tier not in TIERS[: TIERS.index(task.tier) + 1]:
            missing.append(f"a {task.tier} model")
        return ", ".join(missing)


def agent(settings: Settings, name: str) -> Agent:
    """One that is not declared can take any task that asks for nothing."""
    role, skills, model, tier = (settings.value("agents", name, key) for key in ("role", "skills", "model", "tier"))
    if tier and tier not in TIERS:
        raise BadInput(
            "bad-settings",
            "workflow.toml: agent {name} has no tier `{tier}`",
            "use {tiers}",
            name=name,
            tier=tier,
            tiers=", ".join(TIERS),
        )
    return Agent(name, role, skills, tier or tier_of(settings, model))


def declared_agents(settings: Settings) -> list[Agent]:
    return [agent(settings, name) for name in settings.given.get("agents", ())]


def set_budget(tx: Transaction, task_id: str | None, limits: dict[str, int | None]) -> None:
    """For the task, or else for the open phase. None lifts a limit, and one not named stays."""
    limits = {**budget(tx.state, task_id, tx.phase)["limits"], **limits}
    kept = {measure: limit for measure, limit in limits.items() if limit is not None}
    scope = tasks.task(tx.state, task_id).ref if task_id else tx.project.say("Phase {number}", number=tx.phase)
    words = ", ".join(f"{limit:,} {tx.project.say(measure)}" for measure, limit in kept.items())
    tx.mark("budget.set", f"{scope} — {words or '∞'}", links={"about": task_id or str(tx.phase), "limits": kept})


def budget(state: State, task_id: str | None, phase: int) -> Json:
    latest = marks.about(state, "budget", task_id or str(phase), limit=1)
    where = ("task = ?", task_id) if task_id else ("phase = ?", phase)
    [sums] = state.rows(
        f"SELECT total(tokens), total(seconds), total(attempts) FROM spending WHERE {where[0]}", where[1]
    )
    return {
        "limits": latest[0].links["limits"] if latest else {},
        "spent": dict(zip(MEASURES, map(round, sums), strict=True)),
    }


def exhausted(state: State, task_id: str | None, phase: int) -> str:
    """Which limit has been reached, if any."""
    if not marks.about(state, "budget", task_id or str(phase), limit=1):
        return ""
    found = budget(state, task_id, phase)
    over = [
        f"{found['spent'][name]:,} of {limit:,} {name}"
        for name, limit in found["limits"].items()
        if found["spent"][name] >= limit
    ]
    return f"{'its' if task_id else 'the phase’s'} budget is spent: {', '.join(over)}" if over else ""
