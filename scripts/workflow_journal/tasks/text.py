"""Tasks in words."""

from __future__ import annotations

from ..core.language import Language
from ..core.text import LINE_LENGTH, clip
from .model import CRITICALITY_SIGNS, Task


def task_line(task: Task, length: int = LINE_LENGTH) -> str:
    parts = (task.ref, CRITICALITY_SIGNS.get(task.criticality or ""), clip(task.title, length))
    return " ".join(filter(None, parts))


def task_detail(task: Task, say: Language) -> str:
    waits = task.waiting_for and say("after {refs}", refs=", ".join(task.waiting_for))
    owner = task.owner and clip(task.owner, 40)
    blocked = task.blocked and say("blocked") + say(": ") + clip(task.blocked, 120)
    details = "; ".join(str(one) for one in (waits, owner, task.lease_expired and say("lease expired"), blocked) if one)
    return details.replace("(", "[").replace(")", "]")


def task_summary(task: Task, say: Language) -> str:
    statuses = {"todo": say("todo"), "doing": say("doing"), "done": say("done"), "dropped": say("dropped")}
    detail = task_detail(task, say)
    return f"[{statuses[task.status]}] {task_line(task)}" + (f" ({detail})" if detail else "")
