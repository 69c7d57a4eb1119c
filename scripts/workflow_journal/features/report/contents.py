"""Everything that the page shows, as the data that its script reads."""

from __future__ import annotations

from functools import cache
from typing import Any

from ...core.language import _table
from ...core.masking import mask
from ...core.records import Json, plain
from ...events import model as history
from ...events.stale import freshness
from ...journal.event import FIELD_LABELS, PROSE_FIELDS
from ...phases import model as phases
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from .gallery import gallery
from .sections import SECTIONS
from .trends import trends

_UNSHOWN = ("id", "number")


def contents(project: Project) -> Json:
    found = _without_secrets(project.read(lambda state: _gather(project, state)))
    return {
        **found,
        "trends": trends(found["events"]),
        "pictures": gallery(project, found["events"]),
        "fields": [(name, project.say(FIELD_LABELS[name])) for name in PROSE_FIELDS],
        "phrases": _table(project.say.code, "phrases")
        | {k: v[0] for k, v in _table(project.say.code, "words").items()},
    }


def _gather(project: Project, state: State) -> Json:
    with freshness(project, state) as fresh:
        events = [plain(fresh.event(n)) for n in history.matching(state)]
    for event in events:
        event["retraction"] = event["retracted"] and history.retraction_reason(
            state, history.with_id(state, event["id"])
        )
    phase = phases.phase(state)._asdict()
    numbers = sorted({phase["number"], *(event["phase"] for event in events)})
    return {
        "project": project.workspace.header.project,
        "goal": phases.goal(state),
        "phase": phase,
        "phases": [phases.phase(state, number)._asdict() for number in numbers],
        "criteria": [{"text": item.text, "met": item.met} for item in phases.items(state, "criterion")],
        **{f"{kind}s": phases.texts(state, kind) for kind in ("rule", "blocker", "question", "note")},
        "events": [_lean(event) for event in events],
        "tasks": [_lean(plain(tasks.task(state, id))) for id in tasks.ids_by_urgency(state)],
        "sections": [section for make in SECTIONS if (section := make(project, state))],
    }


def _lean(record: Json) -> Json:
    return {name: value for name, value in record.items() if value and name not in _UNSHOWN}


def _without_secrets(found: Json) -> Json:
    """Typed entries were never masked, and a report gets passed around."""
    masked = cache(mask)

    def walk(value: Any) -> Any:
        if isinstance(value, str):
            return masked(value)[0]
        if isinstance(value, dict):
            return {name: walk(inner) for name, inner in value.items()}
        return [walk(inner) for inner in value] if isinstance(value, list | tuple) else value

    return dict(walk(found))
