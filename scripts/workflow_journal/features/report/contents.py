"""Everything that the page shows, as the data that its script reads."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.errors import WorkflowError
from ...core.numbers import with_short_numbers
from ...core.records import Json
from ...core.text import Language, Message, command_line
from ...events import model as journal
from ...events.stale import freshness, read_thoroughly
from ...events.text import commit_of, ending
from ...journal.event import FIELD_LABELS, PROSE_FIELDS, Event
from ...journal.params import write_params
from ...phases import model as phases
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from ...workspace.fingerprints import Fingerprints
from ..deck.doubts import read_criteria
from ..deck.figures import versions_in
from ..deck.listed import Version
from ..deck.masking import Masker
from .gallery import gallery_of
from .runs import run_tables
from .sections import SECTIONS
from .times import with_zone
from .trends import trends_among

_UNSHOWN = ("id", "number", "values", "unlogged", "supersedes", "sweep")


def contents(project: Project, start: str | None = None) -> Json:
    """With `start`, only the events from then on."""
    masked = Masker()

    def gather(state: State, files: Fingerprints) -> tuple[Json, list[list[Version]]]:
        events = _events(project, state, files, start, masked)
        others = [masked.event(journal.event(state, n)) for n in journal.matching(state) if n not in events]
        report = {
            **_workspace(project, state, events, project.say, masked),
            "period": start and _period(state, start, events, others),
            "trends": trends_among([*others, *events.values()], {event.ref for event in events.values()}),
            "runs": masked(run_tables(project, state, events, start)),
            "sections": masked([section for make in SECTIONS if (section := make(project, state))]),
        }
        return report, [masked(_pictures(state, event)) for event in events.values()]

    report, pictures = read_thoroughly(project, gather)
    drawn = [(event, own) for event, own in zip(report["events"], pictures, strict=True) if own]
    mentions = {version: event["ref"] for event, own in reversed(drawn) for version in own}
    places = {version: place for place, version in enumerate(mentions)}
    for event, own in drawn:
        event["pictures"] = [places[version] for version in own]
    return {
        **report,
        "subprojects": list(_subprojects(project, start, masked)),
        "pictures": gallery_of(project, mentions),
        "fields": [(name, project.say(FIELD_LABELS[name])) for name in PROSE_FIELDS],
    }


def _events(project: Project, state: State, files: Fingerprints, start: str | None, masked: Masker) -> dict[int, Event]:
    """By their rows, oldest first."""
    with freshness(project, state, files) as fresh:
        return {n: masked.event(fresh.event(n)) for n in journal.matching(state, since=start)}


def _pictures(state: State, event: Event) -> list[Version]:
    return versions_in(event, journal.fingerprints(state, event)) if event.artifacts else []


def _period(state: State, start: str, events: dict[int, Event], others: list[Event]) -> Json:
    """What the page must own up to leaving out."""
    return {
        "start": with_zone(start),
        "left_out": len(others),
        "undated": sum(not event.time for event in others),
        "unresolved": sum(n not in events for n in journal.unresolved(state)),
    }


def _workspace(project: Project, state: State, events: dict[int, Event], say: Language, masked: Masker) -> Json:
    """What the page has of the project and of each sub-project alike."""
    phase, doing = phases.phase(state), {task.id: task for task in tasks.in_progress(project, state)}
    numbers = sorted({phase.number, *(event.phase for event in events.values())})
    criteria = read_criteria(state, phase.number, lambda n: events.get(n) or masked.event(journal.event(state, n)))
    standing = {
        "project": project.workspace.header.project,
        "goal": phases.goal(state),
        "phase": phase._asdict(),
        "phases": [phases.phase(state, number)._asdict() for number in numbers],
        "criteria": [{"text": one.in_words(say), "met": one.met, "doubted": one.doubted} for one in criteria],
        "blockers": tasks.blockers(state),
        **{f"{kind}s": phases.texts(state, kind) for kind in ("rule", "question", "note")},
        "tasks": [_task(doing.get(id) or tasks.task(state, id), say) for id in tasks.ids_by_urgency(state)],
    }
    return {**masked(standing), "events": [_event(event, state, say, masked) for event in events.values()]}


def _subprojects(project: Project, start: str | None, masked: Masker) -> Iterator[Json]:
    """Whole, so that search finds in them what `workflow search` does. Their pictures stay in their own reports."""

    def read(other: Project) -> Json:
        return read_thoroughly(
            other,
            lambda state, files: _workspace(
                other, state, _events(other, state, files, start, masked), project.say, masked
            ),
        )

    for path in project.subprojects:
        try:
            with project.subproject(path) as other:
                yield {**read(other), "path": masked(path)}
        except WorkflowError as error:
            project.notify(Message("the sub-project {path} could not be read: {error}", path=path, error=error))
            yield {"path": masked(path), "unread": True}


def _event(event: Event, state: State, say: Language, masked: Masker) -> Json:
    """With what the page would otherwise have to work out, or put into words."""
    short = with_short_numbers(event.metrics)
    described = {
        "time": with_zone(event.time),
        "model": event.model != "unknown" and event.model,
        "reason": (event.retracted or event.dead_end) and masked(journal.reason_given(state, event)),
        "doubted": event.doubted,
        "params": event.params and write_params(event.params),
        "short_metrics": short != event.metrics and short,  # For lists. The event in full has them as recorded.
        "command": event.command and masked(command_line(event.command)),
        "execution": ending(event, say),
        "commit": commit_of(event, say),
    }
    return _lean(event._asdict() | described)


def _task(task: tasks.Task, say: Language) -> Json:
    return _lean(task._asdict() | {"blocked": task.blocked and say(task.blocked)})


def _lean(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value and name not in _UNSHOWN}
