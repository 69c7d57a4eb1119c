"""The recorded requirements that are in force."""

from __future__ import annotations

from ...project.project import Project
from ...state.cache import State
from ..model import Requirement
from .recorded import recorded


def requirements(project: Project, state: State) -> list[Requirement]:
    return list(recorded(state).in_force.values())
