"""Tasks, events and phases in one line each, as every view shows them."""

from __future__ import annotations

from ..journal.escapes import clip
from ..language import Language
from ..records import Json
from ..state.tasks import CRITICALITY_SIGNS

LINE_LENGTH = 400


def phase_line(phase: Json, say: Language) -> str:
    name = f" — {clip(phase['name'], LINE_LENGTH)}" if phase["name"] else ""
    return say("Phase {number}", number=phase["number"]) + name


def task_line(task: Json, length: int = LINE_LENGTH) -> str:
    parts = (task["ref"], CRITICALITY_SIGNS.get(task["criticality"]), clip(task["title"], length))
    return " ".join(filter(None, parts))


def task_detail(task: Json, say: Language) -> str:
    waits = task["waiting_for"] and say("after {refs}", refs=", ".join(task["waiting_for"]))
    owner = task["owner"] and clip(task["owner"], 40)
    blocked = task["blocked"] and say("blocked") + say(": ") + clip(task["blocked"], 120)
    return (
        "; ".join(filter(None, (waits, owner, task.get("lease_expired") and say("lease expired"), blocked)))
        .replace("(", "[")
        .replace(")", "]")
    )


def event_line(event: Json, length: int = LINE_LENGTH) -> str:
    ref = event["ref"] if event["number"] is None or "project" in event else f"#{event['ref']}"
    return " ".join(filter(None, (ref, event["verdict"], clip(event["title"], length))))


def standing(event: Json, say: Language) -> str:
    """Why this event no longer holds, if it does not."""
    if event["retracted"]:
        return say("retracted")
    return say("superseded by #{ref}", ref=event["superseded_by"]) if event["superseded_by"] else ""


def staleness(event: Json, say: Language) -> str:
    files = clip(", ".join(event["unlogged"]), 120)
    return say("stale: {files} changed since, so this may no longer hold", files=files) if files else ""


def subproject_line(part: Json, say: Language) -> str:
    """Trouble first, because a long line is cut from its end."""
    blocker = part["blockers"] and say("Blocker") + say(": ") + clip(part["blockers"][0], 100)
    failures = part["failures"] and f"{part['failures']} FAIL"
    tasks = say("{count} open tasks", count=part["open_tasks"])
    latest = part["latest"] and f"{part['name']}#{part['latest']['ref']} {clip(part['latest']['title'], 100)}"
    phase = say("Phase {number}", number=part["phase"])
    return f"{part['name']}{say(': ')}" + "; ".join(filter(None, (blocker, failures, phase, tasks, latest)))
