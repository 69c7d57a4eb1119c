"""The files that the state is read from."""

from __future__ import annotations

from ..files import signature
from ..records import Record
from .cache import State


class Source(Record):
    name: str  # Relative to the workspace.
    path: str
    phase: int = 0  # Of an archive. Other files start in the phase after the last archive.
    legacy: bool = False


class Appended(Record):
    """Our own append, which spares hashing the file to learn that the rest is unchanged."""

    name: str
    before: str
    after: str


def is_current(state: State, sources: list[Source]) -> bool:
    known = dict(state.rows("SELECT name, signature FROM sources"))
    return known == {source.name: signature(source.path) for source in sources}
