"""Limits on the tokens, time and attempts that a task or a phase may take."""

from __future__ import annotations

from ...core.records import Json
from ...store import marks
from ...store.cache import State
from ...store.transaction import Transaction
from ...tasks import model as tasks

MEASURES = ("tokens", "seconds", "attempts")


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
