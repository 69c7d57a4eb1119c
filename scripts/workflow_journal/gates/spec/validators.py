"""The mechanical checks of `gate spec`."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ...errors import Problem
from ...project.project import Project
from ...records import Record
from ...state.cache import State
from ..model import Requirement
from .current import requirements


class Spec(Record):
    requirements: list[Requirement]


def spec_for_gate(project: Project, state: State) -> Spec:
    return Spec(requirements(project, state))


SPEC_VALIDATORS: list[Callable[[Spec], Iterator[Problem]]] = []
