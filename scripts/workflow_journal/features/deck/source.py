"""Everything that a deck is made from, read from the journal in one go."""

from __future__ import annotations

from ...brief.subprojects import rollup_table
from ...core.errors import BadInput
from ...core.language import Language
from ...core.masking import mask
from ...core.records import Json, Record
from ...events import model as history
from ...events.stale import freshness
from ...journal.event import PROSE_FIELDS
from ...phases import model as phases
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from ...workspace.project_types import project_type
from ..specs.trace.text import coverage_slides
from .selection import Selection

_NEXT_TASKS = 5


class Listing(Record):
    """A table from outside the events, which gets a slide ahead of the open items."""

    title: str
    rows: list[list[str]]  # The header first. A cell that starts with ✓, ▲ or × takes that verdict's colour.
    kicker: str = ""


class Source(Record):
    project: str
    author: str
    group: str
    goal: str
    selection: Selection
    phase_name: str
    events: list[Json]  # Those in force, oldest first.
    criteria: list[tuple[str, bool]]  # And whether each is met.
    finished_tasks: set[str]  # Their refs.
    next_tasks: list[str]
    blockers: list[str]
    questions: list[str]
    say: Language
    listings: tuple[Listing, ...] = ()


def read_source(project: Project, selection: Selection) -> Source:
    def gather(state: State) -> Source:
        phase = selection.phase or state.current_phase()
        rows = history.matching(state, phase=selection.phase or None, tags=list(selection.tags))
        with freshness(project, state) as fresh:
            events = [event for event in map(fresh.event, rows) if not (event["retracted"] or event["superseded_by"])]
        if not events:
            raise _nothing_to_present(selection)
        starters = project_type(project.workspace.header.type, project.say).tasks  # Our words, not the project's plan.
        upcoming = tasks.with_status(state, "doing", _NEXT_TASKS) + tasks.ready(state, _NEXT_TASKS + len(starters))
        return Source(
            project=project.workspace.header.project,
            author=project.author or "",
            group=project.settings.value("deck", "group"),
            goal=phases.goal(state),
            selection=selection,
            phase_name=phases.phase(state, phase)["name"] if selection.phase else "",
            events=list(map(_presentable, events)),
            criteria=[(item.text, item.met) for item in phases.items(state, "criterion", phase=phase)],
            finished_tasks={task["ref"] for status in ("done", "dropped") for task in tasks.with_status(state, status)},
            next_tasks=[task["title"] for task in upcoming if task["title"] not in starters][:_NEXT_TASKS],
            blockers=phases.texts(state, "blocker"),
            questions=phases.texts(state, "question"),
            say=project.say,
            listings=(*(Listing(*slide) for slide in coverage_slides(project, state)), *_subprojects(project)),
        )

    return project.read(gather)


def _subprojects(project: Project) -> list[Listing]:
    rows = rollup_table(project)
    return [Listing(project.say("Where the sub-projects stand"), rows)] if rows else []


def _presentable(event: Json) -> Json:
    """An event that was typed by hand has never been through the mask."""
    texts = {name: mask(event[name])[0] for name in ("title", "body", "verdict_note", *PROSE_FIELDS)}
    takeaways = [mask(takeaway)[0] for takeaway in event["slides"] if takeaway.strip()]
    return {**event, **texts, "slides": takeaways, "stale": event["unlogged"]}


def _nothing_to_present(selection: Selection) -> BadInput:
    where = f"phase {selection.phase}" if selection.phase else "the journal"
    if selection.tags:
        cause = f"{where} has no events in force with the tag {' and '.join(selection.tags)}"
        return BadInput("no-events", cause, "see the tags in experiments/INDEX.md, or add --all")
    cause = f"{where} has no events in force, so there is nothing to present"
    return BadInput("no-events", cause, 'record one with `workflow log "Title"`, or choose a phase with --phase')
