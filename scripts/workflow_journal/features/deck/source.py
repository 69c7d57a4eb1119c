"""Which events a deck is about, and all else that it is made from, read from the journal in one go."""

from __future__ import annotations

from binascii import crc32
from urllib.parse import parse_qs, urlencode

from ...brief.subprojects import rollup_table
from ...core.errors import BadInput
from ...core.files import slug
from ...core.masking import MASK, is_secret, mask
from ...core.records import Json, Record
from ...core.text import Language
from ...events.model import fingerprints, matching
from ...events.stale import freshness, read_thoroughly
from ...journal.event import PROSE_FIELDS, Event
from ...journal.metrics import read_values
from ...journal.params import read_params, write_params
from ...journal.spelling import read_tags
from ...phases import model as phases
from ...store.cache import State
from ...store.project import Project
from ...tasks import model as tasks
from ...workspace.fingerprints import Fingerprints
from ...workspace.project_types import project_type
from ..experiments.ranking import directions
from ..specs.trace.text import coverage_slides
from .sweeps import Sweep, read_sweep, sweeps_among

EVERY_PHASE = 0

_NEXT_TASKS = 5


class Selection(Record):
    phase: int | None = None  # None is the latest that has events.
    tags: tuple[str, ...] = ()
    max_slides: int = 0  # 0 leaves it to the settings.

    @property
    def name(self) -> str:
        """What its files are called."""
        tags = (
            tag if slug(tag) == tag.replace("-", "_") else f"{slug(tag)}{crc32(tag.encode()):x}" for tag in self.tags
        )
        return "-".join([f"phase{self.phase}" if self.phase else "all", *tags])

    def __str__(self) -> str:
        slides = {"slides": self.max_slides} if self.max_slides else {}
        return urlencode({"phase": self.phase or "all", "tag": self.tags, **slides}, doseq=True)


def selected(phase: int | None, every_phase: bool, tags: list[str], max_slides: int) -> Selection:
    return Selection(EVERY_PHASE if every_phase else phase, tuple(sorted(read_tags(",".join(tags)))), max_slides)


def read_selection(written: str) -> Selection | None:
    values = parse_qs(written.strip())
    phase, slides = values.get("phase", [""])[0], values.get("slides", ["0"])[0]
    if not ((phase == "all" or phase.isdecimal()) and slides.isdecimal()):
        return None
    return Selection(EVERY_PHASE if phase == "all" else int(phase), tuple(values.get("tag", ())), int(slides))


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
    events: list[Event]  # Those in force, oldest first.
    fingerprints: dict[str, dict[str, str]]  # Of each event's files as it was logged, by its id.
    sweeps: list[Sweep]
    criteria: list[tuple[str, bool]]  # And whether each is met.
    finished_tasks: set[str]  # Their refs.
    next_tasks: list[str]
    blockers: list[str]
    questions: list[str]
    say: Language
    listings: tuple[Listing, ...] = ()


def read_source(project: Project, selection: Selection) -> Source:
    def gather(state: State, files: Fingerprints) -> Source:
        phase = selection.phase or state.current_phase()
        rows = matching(state, phase=selection.phase or None, tags=list(selection.tags))
        with freshness(project, state, files) as fresh:
            events = [_masked(one) for one in map(fresh.event, rows) if not (one.retracted or one.superseded_by)]
        if not events:
            raise _nothing_to_present(selection)
        starters = project_type(project.workspace.header.type, project.say).tasks  # Our words, not the project's plan.
        upcoming = tasks.with_status(state, "doing", _NEXT_TASKS) + tasks.ready(state, _NEXT_TASKS + len(starters))
        told = directions(project)
        return Source(
            project=project.workspace.header.project,
            author=project.author or "",
            group=project.settings.value("deck", "group"),
            goal=phases.goal(state),
            selection=selection,
            phase_name=phases.phase(state, phase).name if selection.phase else "",
            events=events,
            fingerprints={event.id: fingerprints(state, event) for event in events if event.artifacts},
            sweeps=[read_sweep(state, runs, told) for runs in sweeps_among(events)],
            criteria=[(item.text, item.met) for item in phases.items(state, "criterion", phase=phase)],
            finished_tasks={task.ref for status in ("done", "dropped") for task in tasks.with_status(state, status)},
            next_tasks=[task.title for task in upcoming if task.title not in starters][:_NEXT_TASKS],
            blockers=phases.texts(state, "blocker"),
            questions=phases.texts(state, "question"),
            say=project.say,
            listings=(*(Listing(*slide) for slide in coverage_slides(project, state)), *_subprojects(project)),
        )

    return read_thoroughly(project, gather)


def _subprojects(project: Project) -> list[Listing]:
    rows = rollup_table(project)
    return [Listing(project.say("Where the sub-projects stand"), rows)] if rows else []


def _masked(event: Event) -> Event:
    """An event that was typed by hand has never been masked."""
    names = ("title", "body", "verdict_note", "sweep", *PROSE_FIELDS)
    texts: Json = {name: mask(getattr(event, name))[0] for name in names}
    return event._replace(
        **texts,
        slides=[mask(takeaway)[0] for takeaway in event.slides if takeaway.strip()],
        params=masked_params(event.params),
        values=event.values if texts["metrics"] == event.metrics else read_values(texts["metrics"]),
    )


def masked_params(params: Json) -> Json:
    written = write_params({name: MASK if is_secret(name, value) else value for name, value in params.items()})
    return read_params(mask(written)[0]) if params else {}


def _nothing_to_present(selection: Selection) -> BadInput:
    phase, tags = selection.phase, " and ".join(selection.tags)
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
