"""The recorded requirements that are in force, at the lines where they are now."""

from __future__ import annotations

from ....core import __version__
from ....core.records import Json
from ....store.cache import State
from ....store.project import Project
from ....workspace.paths import fingerprint
from ..model import Criterion, Requirement
from .reading import path_of
from .recorded import recorded


def requirements(project: Project, state: State) -> list[Requirement]:
    """In the order of the files. One that is no longer in them comes last, at the line where it was recorded."""
    record = recorded(state)
    if not record.in_force:
        return []
    key = repr((__version__, record.version, [(file, fingerprint(path_of(project, file))) for file in record.files]))
    places = project.memo.get("spec-places", key, lambda: _places(project, state))
    placed = [_placed(record.in_force[id], *place) for id, place in places.items()]
    return placed + [one for id, one in record.in_force.items() if id not in places]


def _places(project: Project, state: State) -> Json:
    from .changes import compare

    found = compare(project, state).found
    return {before.id: [now.file, now.line, dict(now.criteria)] for now, before, _ in found if before}


def _placed(one: Requirement, file: str, line: int, criteria_lines: dict[str, int]) -> Requirement:
    criteria = [Criterion(text, criteria_lines.get(text, line)) for text, _ in one.criteria]
    return one._replace(file=file, line=line, criteria=criteria)
