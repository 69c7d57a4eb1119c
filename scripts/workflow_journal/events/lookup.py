"""Looking things up: events, search, why, show and the task list."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..commands.reply import Reply, View, listing, to_json
from ..core.errors import BadInput
from ..core.records import Json
from ..journal.entry import read_ref
from ..journal.spelling import read_tags, read_time, read_verdict
from ..store import marks
from ..store.cache import State
from ..store.project import Project
from ..tasks import model as tasks
from ..tasks.text import task_summary
from ..workspace import subprojects as family
from ..workspace.paths import stored_path
from . import model as history
from .stale import freshness
from .text import headline, hit, in_full

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

_NOTE_HITS = 5


def events(
    project: Project,
    view: View,
    *,
    tag: str | None = None,
    file: str | None = None,
    phase: int | None = None,
    verdict: str | None = None,
    since: str | None = None,
) -> Reply:
    wanted, start = verdict and read_verdict(verdict)[0], since and read_time(since)
    if verdict and not wanted:
        raise BadInput("bad-value", f"`{verdict}` is no verdict", "use PASS, WARN or FAIL")
    if since and not start:
        raise BadInput("bad-value", f"`{since}` is not clearly a date", "write it as 2027-01-02")

    def query(state: State) -> Reply:
        files = _files(project, state, file) if file else None
        rows = history.matching(state, tags=read_tags(tag or ""), files=files, phase=phase, verdict=wanted, since=start)
        line = partial(headline, say=project.say)
        with freshness(project, state) as fresh:
            return listing(project, view, "events", rows, fresh.event, line, keep_last=True)

    return project.read(query)


def why(project: Project, view: View, file: str) -> Reply:
    """The events that list a file, newest first."""
    path = stored_path(project.workspace.root, file)

    def query(holder: Project, name: str, state: State) -> Reply:
        files = history.files_called(state, path.removeprefix(f"{name}/"))
        return _hits(holder, state, view, history.matching(state, files=files)[::-1], name)

    if name := family.holder_of(project, path):
        with family.subproject(project, name) as nearest:
            if (reply := nearest.read(partial(query, nearest, name))).data["events"]:
                return reply
    return project.read(partial(query, project, ""))


def search(project: Project, view: View, words: str) -> Reply:
    """Events best first, from sub-projects too, and apart from them the few tasks and notes that match best."""
    from ..store.search import notes as best_notes
    from ..store.search import search as ranked

    def query(state: State) -> Reply:
        event_rows, mark_rows = ranked(state, words)
        notes = best_notes(state, mark_rows, _NOTE_HITS)
        room = view._replace(reserved=len(to_json(notes).encode()))
        hits = (
            _family_hits(project, state, room, words)
            if project.subprojects
            else _hits(project, state, room, event_rows)
        )
        lines = [f"{note['ref'] or project.say(note['kind'])}: {note['text']}" for note in notes]
        return Reply(
            {**hits.data, "notes": notes},
            "\n".join([hits.text, *lines] if hits.data["events"] or not lines else lines),
        )

    return project.read(query)


def show(project: Project, ref: str) -> Reply:
    project, ref = family.route(project, ref)

    def query(state: State) -> Reply:
        if not read_ref(ref).removeprefix("T").partition("-")[0].isdecimal():
            return _show_named(project, state, ref)
        if read_ref(ref).startswith("T"):
            task = tasks.task(state, tasks.task_id(state, ref))
            return Reply({"task": task}, task_summary(task, project.say))
        with freshness(project, state) as fresh:
            event = fresh.event(history.event_row(state, ref))
        reason = history.retraction_reason(state, event) if event["retracted"] else ""
        reply = Reply({"event": event}, in_full(event, project.say, reason))
        if event["receipt"]:
            run = _show_named(project, state, event["receipt"])
            return Reply({**reply.data, **run.data}, f"{reply.text}\n\n{run.text}")
        return reply

    return project.read(query)


def _show_named(project: Project, state: State, ref: str) -> Reply:
    from ..features.checks.receipts import Receipts
    from ..features.checks.text import receipt_in_full

    if marks.subjects(state, "spec"):
        from ..features.specs.telling import shown_requirement

        if shown := shown_requirement(project, state, ref):
            return Reply(*shown)
    receipts = Receipts(project, state)
    return receipt_in_full(project, receipts, receipts.find(ref))


def task_list(project: Project, view: View) -> Reply:
    """Open tasks first, so that the bound cuts finished ones."""

    def query(state: State) -> Reply:
        ids = tasks.ids_by_urgency(state)
        return listing(project, view, "tasks", ids, partial(tasks.task, state), partial(task_summary, say=project.say))

    return project.read(query)


def _hits(project: Project, state: State, view: View, rows: list[int], name: str = "") -> Reply:
    with freshness(project, state) as fresh:
        return listing(
            project, view, "events", rows, lambda n: _from(name, fresh.event(n)), partial(hit, say=project.say)
        )


def _family_hits(project: Project, state: State, view: View, words: str) -> Reply:
    """Scores from different journals do not compare, so each one's best comes before any one's second."""
    from ..store.search import exactly, loosely

    def look(name: str, query: Callable[[Project, State], T]) -> T:
        if not name:
            return query(project, state)
        with family.subproject(project, name) as other:
            return other.read(partial(query, other))

    def load(row: tuple[int, str, int]) -> Json:
        def event(holder: Project, state: State) -> Json:
            with freshness(holder, state) as fresh:
                return _from(row[1], fresh.event(row[2]))

        return look(row[1], event)

    def ranked(find: Callable[[State, str], list[tuple[int, bool]]]) -> list[tuple[int, str, int]]:
        found = {name: look(name, lambda _, state: find(state, words)) for name in ("", *project.subprojects)}
        return sorted(
            (rank, name, n) for name, rows in found.items() for rank, (n, is_event) in enumerate(rows) if is_event
        )

    return listing(project, view, "events", ranked(exactly) or ranked(loosely), load, partial(hit, say=project.say))


def _from(name: str, event: Json) -> Json:
    """As the parent of the sub-project with this name refers to it."""
    return (
        {**event, "project": name, "ref": f"{name}{'#' if event['number'] else '/'}{event['ref']}"} if name else event
    )


def _files(project: Project, state: State, typed: str) -> list[str]:
    return history.files_called(state, stored_path(project.workspace.root, typed))
