"""How the spec files differ from what is recorded."""

from __future__ import annotations

from ...project.project import Project
from ...state.cache import State


def pending_approval(project: Project, state: State) -> str | None:
    """The digest of the drops and softenings that wait for approval."""
    return None
