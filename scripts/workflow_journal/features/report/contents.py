"""Everything that the page shows, as the data that its script reads."""

from __future__ import annotations

import os
from collections import Counter
from functools import cache
from typing import Any

from ...core.language import _table
from ...core.masking import mask
from ...core.records import Json, plain
from ...core.text import Message
from ...events import model as history
from ...events.stale import freshness
from ...journal.event import FIELD_LABELS, PROSE_FIELDS
from ...phases import model as phases
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from ..deck.artifacts import PICTURE_NAME, Unusable, read_picture
from ..deck.metrics import read_metrics
from ..deck.pictures import data_url
from ..deck.slides import one_line
from .sections import SECTIONS

_UNSHOWN = ("id", "number")

BUDGET_BYTES = 10_000_000  # With 10,000 events beside them, the report still fits in a 25 MB mail.
_NAMED_FAILURES = 5


def contents(project: Project) -> Json:
    found = _without_secrets(project.read(lambda state: _gather(project, state)))
    return {
        **found,
        "trends": _trends(found["events"]),
        "pictures": _gallery(project, found["events"]),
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


def _trends(events: list[Json]) -> list[Json]:
    """The most measured first. A reading is an event's ref and its values, which are several for `9 s → 2 s`."""
    found: dict[tuple[str, tuple[str, str]], Json] = {}
    for event in events:
        if "metrics" not in event or event.get("retracted") or event.get("superseded_by"):
            continue
        metrics = [metric for metric in read_metrics(event["metrics"])[0] if metric.label and metric.steps]
        keys = [(metric.label.casefold(), metric.steps[-1].unit) for metric in metrics]
        uses = Counter(keys)
        for key, metric in zip(keys, metrics, strict=True):
            if uses[key] == 1:  # Twice in one event, a label names two things.
                last = metric.steps[-1]
                new = {"label": metric.label, "prefix": last.prefix, "suffix": last.suffix, "readings": []}
                found.setdefault(key, new)["readings"].append((event["ref"], [step.number for step in metric.steps]))
    lines = [trend for trend in found.values() if sum(len(values) for _, values in trend["readings"]) > 1]
    return sorted(lines, key=lambda trend: -len(trend["readings"]))


def _gallery(project: Project, events: list[Json]) -> list[tuple[str, str | None]]:
    """Each picture's path and URL, or None if it is left out. The newest events have first claim on the budget."""
    mentions = {path: event["ref"] for event in reversed(events) for path in event.get("artifacts", ())}
    urls: dict[str, str | None] = dict.fromkeys(filter(PICTURE_NAME.search, mentions))
    root, room, failures = project.workspace.root, BUDGET_BYTES, []
    for place, path in enumerate(urls):
        try:
            url = data_url(read_picture(os.path.join(root, path.replace("\\", "/")), root))
        except Unusable as reason:
            failures.append(
                Message(
                    "event #{mentions}: left out the picture {path}: {reason}",
                    mentions=mentions[path],
                    path=one_line(path),
                    reason=reason,
                )
            )
            continue
        room -= len(url)
        if room < 0:
            project.notify(
                Message(
                    "pictures may take {budget_bytes} MB, so the oldest {count} are left out",
                    budget_bytes=BUDGET_BYTES // 10**6,
                    count=len(urls) - place,
                )
            )
            break
        urls[path] = url
    for failure in failures[:_NAMED_FAILURES]:
        project.notify(failure)
    if unnamed := failures[_NAMED_FAILURES:]:
        project.notify(Message("left out {count} more pictures; the report marks each", count=len(unnamed)))
    return list(urls.items())
