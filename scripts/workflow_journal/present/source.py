"""Everything that a deck is made from."""

from __future__ import annotations

from ..language import Language
from ..records import Json, Record


class Source(Record):
    project: str
    author: str
    goal: str
    phase: int
    phase_name: str
    events: list[Json]  # The phase's events, oldest first.
    next_tasks: list[str]
    blockers: list[str]
    questions: list[str]
    root: str  # The project root, which an event's artifacts are relative to.
    folder: str  # The absolute path of _ppt_workspace, which may not exist yet.
    say: Language
