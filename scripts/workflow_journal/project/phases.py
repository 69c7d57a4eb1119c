"""Naming and closing phases."""

from __future__ import annotations

from ..errors import BadInput
from ..records import Json
from ..state import overview, tasks
from .batch import MAX_TITLE, Batch
from .project import Project
from .write import write


def name_phase(batch: Batch, name: str) -> None:
    if not name.strip():
        raise BadInput("empty-text", "the phase's name is empty", 'try `workflow phase name "Clean the data"`')
    batch.mark("phase.named", batch.admit("the name", name, MAX_TITLE), str(batch.phase))


def close_phase(project: Project, next_name: str | None = None) -> Json:
    """Open tasks carry on. Unmet criteria are named, and do not stop the close."""

    def decide(batch: Batch) -> Json:
        from .project_types import project_type

        closing = overview.phase(batch.state)
        unmet = [item.text for item in overview.items(batch.state, "criterion") if not item.met]
        planned = project_type(project.workspace.header.type, project.say).phases[closing["number"] :]
        name = batch.admit("the name", next_name or (planned[0] if planned else ""), MAX_TITLE)
        batch.mark("phase.closed", closing["name"], str(closing["number"]))
        batch.mark("phase.opened", name, str(closing["number"] + 1))
        carried = sum(tasks.count(batch.state, status) for status in tasks.OPEN)
        return {
            "closed": closing["number"],
            "phase": batch.phase,
            "name": name,
            "unmet": unmet,
            "carried": carried,
        }

    closed = write(project, decide)
    home = "SELECT source FROM copies WHERE kind = 'phase.closed' AND phase = ?"
    source = project.read(lambda state: state.value(home, closed["closed"]))
    is_archive = source.startswith(project.workspace.name("experiments"))
    return {"archive": project.workspace.shown(source) if is_archive else None, **closed}
