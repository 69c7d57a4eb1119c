"""Naming and closing phases."""

from __future__ import annotations

from ..core.errors import BadInput
from ..core.records import Json
from ..store.commit import write
from ..store.project import Project
from ..store.transaction import MAX_TITLE, Transaction
from ..tasks import model as tasks
from . import model as overview


def name_phase(tx: Transaction, name: str) -> None:
    if not name.strip():
        raise BadInput("empty-text", "the phase's name is empty", 'try `workflow phase name "Clean the data"`')
    tx.mark("phase.named", tx.admit("the name", name, MAX_TITLE), str(tx.phase))


def close_phase(project: Project, next_name: str | None = None) -> Json:
    """Open tasks carry on. Unmet criteria are named, and do not stop the close."""

    def decide(tx: Transaction) -> Json:
        from ..workspace.project_types import project_type

        closing = overview.phase(tx.state)
        unmet = [item.text for item in overview.items(tx.state, "criterion") if not item.met]
        planned = project_type(project.workspace.header.type, project.say).phases[closing["number"] :]
        name = tx.admit("the name", next_name or (planned[0] if planned else ""), MAX_TITLE)
        tx.mark("phase.closed", closing["name"], str(closing["number"]))
        tx.mark("phase.opened", name, str(closing["number"] + 1))
        carried = sum(tasks.count(tx.state, status) for status in tasks.OPEN)
        return {
            "closed": closing["number"],
            "phase": tx.phase,
            "name": name,
            "unmet": unmet,
            "carried": carried,
        }

    closed = write(project, decide)
    home = "SELECT source FROM copies WHERE kind = 'phase.closed' AND phase = ?"
    source = project.read(lambda state: state.value(home, closed["closed"]))
    is_archive = source.startswith(project.workspace.name("experiments"))
    return {"archive": project.workspace.shown(source) if is_archive else None, **closed}
