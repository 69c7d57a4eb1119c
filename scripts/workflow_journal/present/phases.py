"""A phase of the journal, as the source of a deck."""

from __future__ import annotations

from ..errors import BadInput
from ..guards.stale import freshness
from ..project.project import Project
from ..state import history, overview, tasks
from ..state.cache import State
from .source import Source

_NEXT_TASKS = 5


def phase_source(project: Project, number: int | None = None) -> Source:
    """By default, the latest phase that has events."""

    def gather(state: State) -> Source:
        phase = number or history.latest_phase_with_events(state)
        rows = history.matching(state, phase=phase) if phase else []
        if not phase or not rows:
            where = f"phase {number}" if number else "the journal"
            raise BadInput("no-events", f"{where} has no events to present", 'record one: `workflow log "Title"`')
        upcoming = tasks.with_status(state, "doing", _NEXT_TASKS) + tasks.ready(state, _NEXT_TASKS)
        with freshness(project, state) as fresh:
            events = [{**event, "stale": event["unlogged"]} for event in map(fresh.event, rows)]
        return Source(
            project=project.workspace.header.project,
            author=project.author or "",
            goal=overview.goal(state),
            phase=phase,
            phase_name=overview.phase(state, phase)["name"],
            events=events,
            next_tasks=[task["title"] for task in upcoming[:_NEXT_TASKS]],
            blockers=overview.texts(state, "blocker"),
            questions=overview.texts(state, "question"),
            root=project.workspace.root,
            folder=project.workspace.path("_ppt_workspace"),
            say=project.say,
        )

    return project.read(gather)
