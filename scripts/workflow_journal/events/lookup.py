"""events, search, why and show."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from ..commands.operation import operation
from ..commands.options import ALL, COUNT, NAMES, REF, WORDS, argument, option
from ..commands.reply import Reply, Shape, View, bounded, lazy_listing, to_json
from ..core.errors import BadInput
from ..core.registry import contributions
from ..core.text import Message
from ..journal.entry import read_ref
from ..journal.event import Event, is_figure
from ..journal.spelling import read_tags, read_verdict
from ..store import search
from ..store.cache import State
from ..store.project import Project
from ..tasks import model as tasks
from ..tasks.model import TASK, task_summary
from ..workspace.fingerprints import ABSENT, Fingerprints
from ..workspace.paths import stored_path
from . import model as events
from .model import EVENT_SHAPE
from .since import SINCE, start_of
from .stale import Freshness, freshness, read_thoroughly
from .text import headline, hit, in_full

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

_NOTE_HITS = 5
_EVENT_LIST = Shape(bounded({"events": [EVENT_SHAPE]}), "event_list")


@operation(
    "events",
    "List events, oldest first",
    option("tag", "with all of these tags", NAMES, default=(), flags=["--tag", "--tags"]),
    option("file", "that list this file, or one in this folder", metavar="FILE"),
    option("phase", "of this phase", COUNT),
    option("verdict", "PASS, WARN or FAIL"),
    SINCE,
    ALL,
    answer=_EVENT_LIST,
    example="--tag aws --since 2027-01-01",
)
def list_events(
    project: Project,
    view: View,
    tag: list[str],
    file: str | None,
    phase: int | None,
    verdict: str | None,
    since: str | None,
) -> Reply:
    wanted = read_verdict(verdict)[0] if verdict else None
    if verdict and not wanted:
        raise BadInput("bad-value", "`{given}` is no verdict", "use PASS, WARN or FAIL", given=verdict)
    start = start_of(since)

    def query(state: State) -> Reply:
        root = project.workspace.root
        files = events.files_called(state, stored_path(root, file), root) if file else None
        tags = read_tags(",".join(tag))
        rows = events.matching(state, tags=tags, files=files, phase=phase, verdict=wanted, since=start)
        with freshness(project, state) as fresh:
            return lazy_listing(view, "events", rows, fresh.event, partial(headline, say=project.say), keep_last=True)

    return project.read(query)


@operation(
    "why",
    "Show the events that list a file, newest first",
    argument("file", "a path, a folder or just a file's name", required=True),
    ALL,
    answer=_EVENT_LIST,
    example="src/clean.py",
)
def why(project: Project, view: View, file: str) -> Reply:
    path = stored_path(project.workspace.root, file)

    def query(holder: Project, name: str, state: State, files: Fingerprints) -> Reply:
        called = events.files_called(state, path.removeprefix(f"{name}/"), holder.workspace.root)
        return _hits(holder, state, view, events.matching(state, files=called)[::-1], name, files)

    if name := project.subproject_holding(path):
        with project.subproject(name) as nearest:
            if (reply := read_thoroughly(nearest, partial(query, nearest, name))).data["events"]:
                return reply
    return read_thoroughly(project, partial(query, project, ""))


@operation(
    "search",
    "Find what was learned before, best first",
    argument("words", "a few words, or a question", WORDS, required=True),
    ALL,
    answer=Shape(_EVENT_LIST, more={"notes": [{"kind": str, "ref": str, "text": str}]}),
    example="blocked download",
)
def search_journal(project: Project, view: View, words: str) -> Reply:
    """Events best first, from sub-projects too, and apart from them the few tasks and notes that match best."""

    def query(state: State) -> Reply:
        event_rows, mark_rows = search.search(state, words)
        notes = search.notes(state, mark_rows, _NOTE_HITS)
        room = view._replace(reserved=len(to_json(notes).encode()))
        if project.subprojects:
            hits = _hits_with_subprojects(project, state, room, words)
        else:
            hits = _hits(project, state, room, event_rows)
        lines = [f"{note['ref'] or project.say(note['kind'])}: {note['text']}" for note in notes]
        return Reply(
            {**hits.data, "notes": notes},
            "\n".join([hits.text, *lines] if hits.data["events"] or not lines else lines),
        )

    return project.read(query)


@operation(
    "show",
    "Show one event or task in full",
    argument("ref", "an event such as 12, or a task such as T7", REF, required=True),
    answer=Shape(
        {
            "event?": EVENT_SHAPE,
            "task?": TASK,
            "receipt?": Shape(None, "receipt"),
            "requirement?": Shape(None, "traced_requirement"),
        },
        description="What REF names. An event that a run gave its verdict also has that `receipt`.",
        anyOf=[{"required": [key]} for key in ("event", "task", "receipt", "requirement")],
    ),
    example="1",
)
def show(project: Project, ref: str) -> Reply:
    def query(state: State, files: Fingerprints) -> Reply:
        if not read_ref(ref).removeprefix("T").partition("-")[0].isdecimal():
            return _show_named(project, state, ref)
        if read_ref(ref).startswith("T"):
            task = tasks.find(state, ref)
            return Reply({"task": task}, task_summary(task, project.say))
        with freshness(project, state, files) as fresh:
            event = fresh.event(events.event_row(state, ref))
            remarks = _where_figures_are(project, fresh, events.fingerprints(state, event), event)
        reason = events.reason_given(state, event) if event.retracted or event.dead_end else ""
        reply = Reply(
            {"event": event}, "\n".join([in_full(event, project.say, reason, remarks), *_local_files(project, event)])
        )
        if event.receipt:
            run = _show_named(project, state, event.receipt)
            return Reply({**reply.data, **run.data}, f"{reply.text}\n\n{run.text}")
        return reply

    return read_thoroughly(project, query)


def _where_figures_are(project: Project, fresh: Freshness, logged: dict[str, str], event: Event) -> dict[str, str]:
    """For each that is no longer as it was logged."""
    remarks, say = {}, project.say
    for path in event.artifacts:
        if is_figure(path) and logged.get(path, ABSENT) != ABSENT and fresh.differs(path, logged[path]):
            from ..workspace.versions import copy_as_logged

            with project.doing_without(Message("earlier versions of files")):
                copy = copy_as_logged(project, path, logged[path])
                gone = say("the version that was logged is neither kept here nor in git")
                remarks[path] = say("as logged: {path}", path=project.shown(copy)) if copy else gone
    return remarks


def _local_files(project: Project, event: Event) -> Iterator[str]:
    for local_files in contributions("local_files") if event.execution else ():
        yield from local_files(project, event)


def _show_named(project: Project, state: State, ref: str) -> Reply:
    """A requirement or a receipt. The last to be asked refuses what nobody knows."""
    replies: Iterator[Reply | None] = (show(project, state, ref) for show in contributions("show", state.has_marks))
    return next(filter(None, replies))


def _hits(
    project: Project, state: State, view: View, rows: list[int], name: str = "", files: Fingerprints | None = None
) -> Reply:
    with freshness(project, state, files) as fresh:
        return lazy_listing(view, "events", rows, lambda n: _from(name, fresh.event(n)), partial(hit, say=project.say))


def _hits_with_subprojects(project: Project, state: State, view: View, words: str) -> Reply:
    """Scores from different journals do not compare, so each one's best comes before any one's second."""

    def look(name: str, query: Callable[[Project, State], T]) -> T:
        if not name:
            return query(project, state)
        with project.subproject(name) as other:
            return other.read(partial(query, other))

    def load(row: tuple[int, str, int]) -> Event:
        def event(holder: Project, state: State) -> Event:
            with freshness(holder, state) as fresh:
                return _from(row[1], fresh.event(row[2]))

        return look(row[1], event)

    def ranked(find: Callable[[State, str], list[tuple[int, bool]]]) -> list[tuple[int, str, int]]:
        found = {name: look(name, lambda _, state: find(state, words)) for name in ("", *project.subprojects)}
        return sorted(
            (rank, name, n) for name, rows in found.items() for rank, (n, is_event) in enumerate(rows) if is_event
        )

    rows = ranked(search.exactly) or ranked(search.loosely)
    return lazy_listing(view, "events", rows, load, partial(hit, say=project.say))


def _from(name: str, event: Event) -> Event:
    """As the parent of the sub-project with this name refers to it."""
    return event._replace(project=name, ref=f"{name}{'#' if event.number else '/'}{event.ref}") if name else event
