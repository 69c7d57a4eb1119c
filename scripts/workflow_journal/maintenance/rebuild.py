"""Everything but the journal, made again."""

from __future__ import annotations

from ..store.commit import write
from ..store.project import Project


def rebuild(project: Project) -> int:
    """Returns the number of events."""
    forget_cache(project)
    write(project, lambda tx: None)
    return int(project.read(lambda state: state.value("SELECT count(*) FROM events")))


def forget_cache(project: Project) -> None:
    """The old cache may hold the only copy of a vanished entry, so it catches up once more."""
    if project.cache.run(lambda state: state.value("SELECT 1 FROM sources")):
        project.read(lambda state: None)
        project.cache.discard()
