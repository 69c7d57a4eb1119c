"""Edits to the projections become marks: for good in a write, and for the moment in a read."""

from __future__ import annotations

import os

from ..errors import WorkflowError
from ..files import read_bytes, signature
from ..records import Record
from ..state.cache import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .batch import Batch
    from .project import Project

PROJECTION_NAMES = ("CHECKPOINT.md", "TASKS.md", "PROJECT_STATE.md", "INDEX.md")


class Touched(Record):
    """A projection that is not as we last left it."""

    name: str
    signature: str
    content: bytes
    unreadable: list[tuple[int, str]]  # The line of each edit that could not be taken in, and why.


def touched_projections(project: Project, state: State) -> list[Touched]:
    rendered = dict(state.rows("SELECT name, signature FROM rendered"))
    touched = []
    for name in PROJECTION_NAMES:
        path = project.workspace.path(name)
        if (now := signature(path)) and now != rendered.get(name) and not os.path.islink(path):
            content = read_bytes(path)  # A power cut can leave it all zeros, which is nobody's edit.
            touched.append(Touched(name, now, content if content.strip(b"\0") else b"", []))
    return touched


def absorb_hand_edits(batch: Batch, touched: list[Touched]) -> None:
    for projection in touched:
        from .absorb import absorb

        try:
            absorb(batch, projection)
        except (WorkflowError, ImportError) as error:
            reason = error.cause if isinstance(error, WorkflowError) else "its encoding needs charset-normalizer"
            projection.unreadable.append((1, reason))
        for line, reason in projection.unreadable:
            batch.project.notify(f"{projection.name}:{line}: this edit was not taken in: {reason}")
