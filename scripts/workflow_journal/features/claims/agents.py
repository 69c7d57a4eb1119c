"""The agents that workflow.toml declares, and which tasks suit them."""

from __future__ import annotations

from ...changes.drift import tier_of
from ...core.errors import BadInput
from ...core.records import Record
from ...tasks.model import Task
from ...workspace.settings import TIERS, Settings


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
