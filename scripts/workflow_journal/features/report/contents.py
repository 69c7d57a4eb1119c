"""Everything that the page shows, as the data that its script reads."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import Any, TypeVar, cast

from ...core.masking import mask
from ...core.records import Json
from ...core.text import Message
from ...events.model import matching, reason_given
from ...events.stale import freshness, read_thoroughly
from ...journal.event import FIELD_LABELS, PROSE_FIELDS, Event
from ...phases import model as phases
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from ...workspace.fingerprints import Fingerprints
from ..deck.artifacts import PICTURE_NAME, Unusable, listed_path, picture_left_out, read_picture
from ..deck.metrics import read_metrics
from ..deck.pictures import data_url
from .sections import SECTIONS

T = TypeVar("T")

BUDGET_BYTES = 10_000_000  # For pictures. With 10,000 events beside them, the report still fits in a 25 MB mail.
_NAMED_FAILURES = 5
_UNSHOWN = ("id", "number")


def contents(project: Project) -> Json:
    def gather(state: State, files: Fingerprints) -> tuple[list[Event], list[str], Json]:
        with freshness(project, state, files) as fresh:
            events = [fresh.event(row) for row in matching(state)]
        retractions = [reason_given(state, event) if event.retracted else "" for event in events]
        return events, retractions, _overview(project, state, events)

    events, retractions, overview = _without_secrets(read_thoroughly(project, gather))
    return {
        **overview,
        "events": [
            _lean(event._asdict() | {"retraction": why}) for event, why in zip(events, retractions, strict=True)
        ],
        "trends": _trends(events),
        "pictures": _gallery(project, events),
        "fields": [(name, project.say(FIELD_LABELS[name])) for name in PROSE_FIELDS],
    }


def _overview(project: Project, state: State, events: list[Event]) -> Json:
    phase = phases.phase(state)
    numbers = sorted({phase.number, *(event.phase for event in events)})
    return {
        "project": project.workspace.header.project,
        "goal": phases.goal(state),
        "phase": phase._asdict(),
        "phases": [phases.phase(state, number)._asdict() for number in numbers],
        "criteria": [{"text": item.text, "met": item.met} for item in phases.items(state, "criterion")],
        **{f"{kind}s": phases.texts(state, kind) for kind in ("rule", "blocker", "question", "note")},
        "tasks": [_lean(tasks.task(state, id)._asdict()) for id in tasks.ids_by_urgency(state)],
        "sections": [section for make in SECTIONS if (section := make(project, state))],
    }


def _lean(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value and name not in _UNSHOWN}


def _without_secrets(found: T) -> T:
    """Entries that were typed by hand have never been masked, and a report gets passed around."""
    masked = cache(mask)

    def walk(value: Any) -> Any:
        if isinstance(value, str):
            return masked(value)[0]
        if isinstance(value, dict):
            return {name: walk(inner) for name, inner in value.items()}
        if isinstance(value, Event):
            return Event(*map(walk, value))
        return [walk(inner) for inner in value] if isinstance(value, list | tuple) else value

    return cast(T, walk(found))


def _trends(events: list[Event]) -> list[Json]:
    """Metrics that recur with the same label and unit, the most measured first.

    A reading is an event's ref and its values, which are several for `9 s → 2 s`.
    """
    found: dict[tuple[str, tuple[str, str]], Json] = {}
    for event in events:
        if not event.metrics or event.retracted or event.superseded_by:
            continue
        metrics = [metric for metric in read_metrics(event.metrics)[0] if metric.label and metric.steps]
        keys = [(metric.label.casefold(), metric.steps[-1].unit) for metric in metrics]
        uses = Counter(keys)
        for key, metric in zip(keys, metrics, strict=True):
            if uses[key] == 1:  # Twice in one event, a label names two things.
                last = metric.steps[-1]
                new = {"label": metric.label, "prefix": last.prefix, "suffix": last.suffix, "readings": []}
                found.setdefault(key, new)["readings"].append((event.ref, [step.number for step in metric.steps]))
    lines = [trend for trend in found.values() if sum(len(values) for _, values in trend["readings"]) > 1]
    return sorted(lines, key=lambda trend: -len(trend["readings"]))


def _gallery(project: Project, events: list[Event]) -> list[tuple[str, str | None]]:
    """Each picture's path and URL, or None if it is left out. The newest events have first claim on the budget."""
    mentions = {path: event.ref for event in reversed(events) for path in event.artifacts}
    urls: dict[str, str | None] = dict.fromkeys(filter(PICTURE_NAME.search, mentions))
    root, room, failures = project.workspace.root, BUDGET_BYTES, []
    for place, path in enumerate(urls):
        try:
            url = data_url(read_picture(listed_path(root, path), root))
        except Unusable as reason:
            failures.append(picture_left_out(mentions[path], path, reason))
            continue
        room -= len(url)
        if room < 0:
            most, count = BUDGET_BYTES // 10**6, len(urls) - place
            project.notify(
                Message("pictures may take {most} MB, so the oldest {count} are left out", most=most, count=count)
            )
            break
        urls[path] = url
    for failure in failures[:_NAMED_FAILURES]:
        project.notify(failure)
    if unnamed := failures[_NAMED_FAILURES:]:
        project.notify(Message("left out {count} more pictures; the report marks each", count=len(unnamed)))
    return list(urls.items())
