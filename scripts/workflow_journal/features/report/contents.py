"""Everything that the page shows, as the data that its script reads."""

from __future__ import annotations

from functools import cache
from typing import Any, TypeVar, cast

from ...core.masking import mask
from ...core.numbers import with_short_numbers
from ...core.records import Json
from ...core.text import Language, Message, command_line
from ...events.model import fingerprints, matching, reason_given
from ...events.stale import freshness, read_thoroughly
from ...events.text import commit_of, ending
from ...journal.event import FIELD_LABELS, PROSE_FIELDS, Event
from ...journal.params import write_params
from ...phases import model as phases
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from ...workspace.fingerprints import Fingerprints
from ..deck.figures import picture_as_logged, picture_left_out, versions_in
from ..deck.listed import Unusable, Version
from ..deck.pictures import data_url
from ..deck.readings import Series, as_plotted, series_among
from ..deck.source import masked_params
from .sections import SECTIONS

T = TypeVar("T")

BUDGET_BYTES = 10_000_000  # For pictures. With 10,000 events beside them, the report still fits in a 25 MB mail.
_NAMED_FAILURES = 5
_UNSHOWN = ("id", "number", "values", "unlogged", "supersedes", "sweep")


def contents(project: Project) -> Json:
    def gather(state: State, files: Fingerprints) -> tuple[list[Event], list[Json], list[list[Version]], Json]:
        with freshness(project, state, files) as fresh:
            events = [fresh.event(row) for row in matching(state)]
        described = [_described(event, state, project.say) for event in events]
        pictures = [versions_in(event, fingerprints(state, event)) if event.artifacts else [] for event in events]
        return events, described, pictures, _overview(project, state, events)

    events, described, pictures, overview = _without_secrets(read_thoroughly(project, gather))
    mentions = {one: event.ref for event, own in zip(events[::-1], pictures[::-1], strict=True) for one in own}
    places = {version: place for place, version in enumerate(mentions)}
    in_force = [event for event in events if not (event.retracted or event.superseded_by)]
    return {
        **overview,
        "events": [
            _lean(event._asdict() | words | _rounded(event) | {"pictures": [places[version] for version in own]})
            for event, words, own in zip(events, described, pictures, strict=True)
        ],
        "trends": [_trend(series) for series in series_among(in_force) if series[1:] or series[0][1].steps[1:]],
        "pictures": _gallery(project, mentions),
        "fields": [(name, project.say(FIELD_LABELS[name])) for name in PROSE_FIELDS],
    }


def _described(event: Event, state: State, say: Language) -> Json:
    """What the page would otherwise have to work out, or put into words."""
    described = {
        "reason": (event.retracted or event.dead_end) and reason_given(state, event),
        "doubted": event.doubted,
        "params": event.params and write_params(masked_params(event.params)),
        "command": command_line(event.command or ()),
        "execution": ending(event, say),
        "commit": commit_of(event, say),
    }
    return _lean(described)


def _rounded(event: Event) -> Json:
    """For lists. The event in full has its metrics as they were recorded."""
    short = with_short_numbers(event.metrics)
    return {} if short == event.metrics else {"short_metrics": short}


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
        if isinstance(value, Event | Version):
            return type(value)(*map(walk, value))
        return [walk(inner) for inner in value] if isinstance(value, list | tuple) else value

    return cast(T, walk(found))


def _trend(series: Series) -> Json:
    """A reading is an event's ref and its values, which are several for `9 s → 2 s`."""
    values, first = iter(as_plotted(step for _, metric in series for step in metric.steps)), series[0][1]
    readings = [(event.ref, [next(values).number for _ in metric.steps]) for event, metric in series]
    last = first.steps[-1]
    return {"label": first.label, "prefix": last.prefix, "suffix": last.suffix, "readings": readings}


def _gallery(project: Project, mentions: dict[Version, str]) -> list[Json]:
    """Each picture's `path`, with its `url` or `why` it is left out. The first have first claim on the budget."""
    gallery: list[Json] = []
    room, failures = BUDGET_BYTES, []
    for version, ref in mentions.items():
        try:
            url = data_url(picture_as_logged(project, version))
        except Unusable as reason:
            failures.append(picture_left_out(ref, version.path, reason))
            gallery.append({"path": version.path, "why": project.say(reason.args[0])})
            continue
        room -= len(url)
        if room < 0:
            most, rest = BUDGET_BYTES // 10**6, list(mentions)[len(gallery) :]
            full = Message(
                "pictures may take {most} MB, so the oldest {count} are left out", most=most, count=len(rest)
            )
            project.notify(full)
            gallery += [{"path": one.path, "why": project.say(full)} for one in rest]
            break
        gallery.append({"path": version.path, "url": url})
    for failure in failures[:_NAMED_FAILURES]:
        project.notify(failure)
    if unnamed := failures[_NAMED_FAILURES:]:
        project.notify(Message("left out {count} more pictures; the report marks each", count=len(unnamed)))
    return gallery
