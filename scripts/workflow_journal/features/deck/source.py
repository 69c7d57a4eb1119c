"""All that a deck is made from, read from the journal in one go."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from ... import version03
from ...brief.subprojects import rollup_table
from ...core.errors import BadInput
from ...core.masking import mask
from ...core.records import Record
from ...core.text import Language
from ...events.model import event_row, fingerprints, latest_phase_with_events, matching, reason_given
from ...events.stale import freshness, read_thoroughly
from ...journal.event import Event
from ...phases import model as phases
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from ...workspace.fingerprints import Fingerprints
from ...workspace.project_types import project_type
from ..experiments.ranking import directions
from ..specs.trace.text import coverage_slides
from .doubts import Criterion, Rerun, read_criteria, rerun_of
from .masking import Masker
from .selection import Selection
from .sweeps import Sweep, read_sweep, sweeps_among, with_comparisons


class Listing(Record):
    """A table from outside the events, which gets a slide ahead of the open items."""

    title: str
    rows: list[list[str]]  # The header first. A cell that starts with ✓, ▲ or × takes that verdict's colour.
    kicker: str = ""


class Outlook(Record):
    """What lies ahead today. The deck of a phase that later work has followed has none."""

    blockers: list[str]
    questions: list[str]
    tasks: list[str]


class Source(Record):
    title: str
    group: str
    goal: str
    selection: Selection
    events: list[Event]  # Those in force, oldest first.
    fingerprints: dict[str, dict[str, str]]  # Of each event's files as it was logged. These three are by its id.
    replaced: dict[str, list[Event]]  # The events that it supersedes.
    reruns: dict[str, Rerun]
    sweeps: list[Sweep]
    criteria: list[Criterion]
    finished: list[tasks.Task]  # In the deck's period, oldest first.
    open_tasks: set[str]  # Their refs.
    outlook: Outlook
    say: Language
    listings: tuple[Listing, ...] = ()


def read_source(project: Project, selection: Selection) -> Source:
    masked = Masker()

    def gather(state: State, files: Fingerprints) -> Source:
        only, since, tags = selection.phase or None, selection.since or None, list(selection.tags)
        starters = project_type(project.workspace.header.type, project.say).tasks  # Our words, not the project's plan.
        finished = [task for task in tasks.finished(state, only, since) if task.title not in starters]
        with freshness(project, state, files) as fresh:
            load = cache(lambda n: masked.event(fresh.event(n)))
            standing = [one for one in map(load, matching(state, tags=tags, phase=only, since=since)) if one.in_force]
            events = with_comparisons(
                [_with_reason(state, one) for one in standing if version03.SETUP_TAG not in one.tags]
            )
            worked_on = {event.task for event in events}
            finished = [task for task in finished if not tags or task.ref in worked_on]
            if not (standing or finished):
                raise _nothing_to_present(selection)
            phase = only or (events[-1].phase if events and since else state.current_phase())
            criteria = read_criteria(state, phase, load)
            reruns = {one.id: found for one in events if one.stale and (found := rerun_of(state, one, load))}
            replaced = {event.id: _replaced(state, event, load) for event in events if event.supersedes}

        def implied(name: str) -> str:
            return next(filter(None, (criterion.direction(name) for criterion in criteria)), "")

        told, annotated = directions(project), [event for event in events if event.params and not event.sweep]
        is_current = phase >= (latest_phase_with_events(state) or 0)
        return Source(
            title=project.settings.value("deck", "title") or _title(project, state, selection, phase),
            group=project.settings.value("deck", "group"),
            goal=phases.goal(state),
            selection=selection,
            events=events,
            fingerprints={event.id: fingerprints(state, event) for event in events if event.artifacts},
            replaced=replaced,
            reruns=reruns,
            sweeps=[read_sweep(state, runs, annotated, told, implied) for runs in sweeps_among(events)],
            criteria=criteria,
            finished=finished,
            open_tasks={task.ref for status in tasks.OPEN for task in tasks.with_status(state, status)},
            outlook=_outlook(state, starters) if is_current else Outlook([], [], []),
            say=project.say,
            listings=(*(Listing(*slide) for slide in coverage_slides(project, state)), *_subprojects(project)),
        )

    return read_thoroughly(project, gather)


def _replaced(state: State, event: Event, load: Callable[[int], Event]) -> list[Event]:
    """Oldest first, with whatever the failures among them superseded in their turn."""
    found: dict[str, Event] = {}
    refs = list(event.supersedes_all)
    for ref in refs:
        with suppress(BadInput):  # A typed event may name one that is not there.
            earlier = load(event_row(state, ref))
            if earlier.id not in found and earlier.verdict in ("FAIL", "WARN"):
                refs += earlier.supersedes_all
            found[earlier.id] = earlier
    return list(found.values())[::-1]


def _with_reason(state: State, event: Event) -> Event:
    """Why it was closed as a dead end."""
    reason = event.dead_end and mask(reason_given(state, event))[0]
    if not reason or reason == event.title:  # With none given, the mark repeats the title.
        return event
    return event._replace(body=f"{reason}\n{event.body}".strip()) if event.cause else event._replace(cause=reason)


def _title(project: Project, state: State, selection: Selection, phase: int) -> str:
    name = phases.phase(state, phase).name if selection.phase or selection.since else ""
    parts = (project.workspace.header.project, "" if name == version03.SETUP_PHASE else name)
    return project.say(": ").join(filter(None, parts))


def _outlook(state: State, starters: list[str]) -> Outlook:
    held = tasks.blocked(state, -1)
    upcoming = tasks.with_status(state, "doing") + tasks.ready(state, -1)
    return Outlook(
        [*phases.texts(state, "blocker"), *(f"{task.title} — {task.blocked}" for task in held)],
        phases.texts(state, "question"),
        [task.title for task in upcoming if task.title not in starters and not task.blocked],
    )


def _subprojects(project: Project) -> list[Listing]:
    rows = rollup_table(project)
    return [Listing(project.say("Where the sub-projects stand"), rows)] if rows else []


def _nothing_to_present(selection: Selection) -> BadInput:
    phase, tags = selection.phase, " and ".join(selection.tags)
    if selection.since:
        advice = "give an earlier --since, or leave out --tag and --phase"
        return BadInput("no-events", "nothing to present was logged since {since}", advice, since=selection.since)
    if tags:
        return BadInput(
            "no-events",
            "phase {phase} has no events in force with the tag {tags}"
            if phase
            else "the journal has no events in force with the tag {tags}",
            "see the tags in experiments/INDEX.md, or add --all",
            phase=phase,
            tags=tags,
        )
    return BadInput(
        "no-events",
        "phase {phase} has no events in force, so there is nothing to present"
        if phase
        else "the journal has no events in force, so there is nothing to present",
        'record one with `workflow log "Title"`, or choose a phase with --phase',
        phase=phase,
    )
