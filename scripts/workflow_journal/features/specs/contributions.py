"""What specs add to tasks, the brief, `show`, `context`, `handoff` and `approve`."""

from __future__ import annotations

from ...commands.reply import (
    Reply,
)
from ...core.errors import BadInput
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction
from ...tasks.model import Task
from .rounds import stage_line


def stage(project: Project, state: State) -> str:
    return stage_line(state, project.say)


def note_starting_files(project: Project, task: Task) -> None:
    from .outset import note_outset

    note_outset(project, task)


def show_requirement(project: Project, state: State, ref: str) -> Reply | None:
    from .telling import shown_requirement

    return Reply(*shown) if (shown := shown_requirement(project, state, ref)) else None


def approvable(tx: Transaction, what: str, files: list[str]) -> tuple[str, str, str] | None:
    """A command that is itself called spec is meant only while no change of the spec waits."""
    from ..checks.declared import declared_commands
    from .spec.changes import SUBJECT, compare
    from .spec.recording import named_files
    from .spec.telling import losses_text

    if what != SUBJECT:
        return None
    comparison = compare(tx.project, tx.state, named_files(tx.project, tx.state, files) if files else [])
    if comparison.digest:
        return SUBJECT, comparison.digest, losses_text(tx.project, comparison)
    if SUBJECT in declared_commands(tx.project):
        return None
    raise BadInput("nothing-to-approve", "no requirement is dropped or softened", "run `workflow spec diff` to see")
