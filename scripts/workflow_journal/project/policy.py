"""Which model the work in hand calls for."""

from __future__ import annotations

from ..errors import BadInput
from ..records import Record
from ..state import overview, tasks
from ..state.cache import State
from .batch import Batch
from .settings import DEFAULTS, Settings

TIERS = tuple(DEFAULTS["models"])  # Strongest first.


class Suggestion(Record):
    model: str
    tier: str | None = None  # Any model of this tier will do. None where one model is pinned.
    task: str | None = None


def suggestion(settings: Settings, state: State) -> Suggestion | None:
    if pinned := overview.fact(state, "model.pinned"):
        return Suggestion(pinned)
    task = tasks.in_hand(state)
    if not task or not task["criticality"]:
        return None
    tier = tier_for(settings, state, task["criticality"])
    models = settings.value("models", tier)
    return Suggestion(models[0], tier, task["ref"]) if models else None


def record_models(batch: Batch, in_use: str | None, next_model: str | None) -> None:
    if in_use and in_use != overview.model_in_use(batch.state):
        batch.mark("model.used", in_use)
    pin = "" if next_model == "auto" else next_model
    if pin is not None and pin != overview.fact(batch.state, "model.pinned"):
        batch.mark("model.pinned", pin)


def tier_for(settings: Settings, state: State, criticality: str) -> str:
    """From the row of `[policy]` that names the open phase, by name or number, or else from `default`."""
    phase = overview.phase(state)
    rows = {name.casefold(): row for name, row in settings.given.get("policy", {}).items()}
    names = (phase["name"].casefold(), str(phase["number"]), "default")
    chosen = [rows[name][criticality] for name in names if criticality in rows.get(name, ())]
    tier = str(chosen[0] if chosen else settings.value("policy", "default", criticality))
    if tier not in TIERS:
        raise BadInput("bad-settings", f"workflow.toml: [policy] names no tier `{tier}`", f"use {', '.join(TIERS)}")
    return tier
