"""Results that may no longer hold, because a file that they rest on has changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from ..core.records import Record
from ..journal.event import Event
from ..store.cache import State
from ..store.index import fingerprints_in
from ..store.project import Project
from ..workspace.fingerprints import ABSENT, SAMPLED, FileState, Fingerprints, sample, version, with_every_file
from ..workspace.paths import on_disk
from . import model as events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

RECENT_FILES = 200  # The brief looks at this many, and at whichever have unlogged changes.
_REMEMBERED = 1000


@contextmanager
def freshness(project: Project, state: State, files: Fingerprints | None = None) -> Iterator[Freshness]:
    seen: dict[str, FileState] = project.memo.get("fingerprints", "whole", dict)
    before = dict(seen)
    yield Freshness(project, state, files or Fingerprints(project), seen)
    if seen != before:
        project.memo.put("fingerprints", "whole", dict(list(seen.items())[-_REMEMBERED:]))


def read_thoroughly(project: Project, query: Callable[[State, Fingerprints], T]) -> T:
    """As `Project.read`, for an answer that is worth reading files of any size for."""
    return with_every_file(project, lambda files: project.read(lambda state: query(state, files)))


class Results(Record):
    """Events that are the latest word on a file, newest first, each with those files."""

    stale: dict[str, list[str]]
    unchecked: dict[str, list[str]]


class Freshness:
    def __init__(self, project: Project, state: State, files: Fingerprints, seen: dict[str, FileState]) -> None:
        self._project, self._state, self._files, self._seen = project, state, files, seen
        self._root = os.path.join(project.workspace.root, "")

    def event(self, n: int) -> Event:
        """With what has become of its files."""
        event = events.event(self._state, n)
        if not event.rests_on:
            return event
        logged = fingerprints_in(self._state.entry(n))
        found = {path: self.differs(path, logged.get(path)) for path in event.rests_on}
        stale, unchecked = [path for path in found if found[path]], (path for path in found if found[path] is None)
        unlogged = [path for path in stale if self.differs(path, self._last_logged(path)) is not False]
        return event._replace(stale=stale, unlogged=unlogged, sampled=tuple(unchecked))

    def results(self, also: Iterable[str] = ()) -> Results:
        results = Results({}, {})
        for path, content, ref in events.latest_results(self._state, RECENT_FILES, also):
            # A later event may list the file under another spelling.
            if (differs := self.differs(path, content)) is not False and content == self._last_logged(path):
                (results.stale if differs else results.unchecked).setdefault(ref, []).append(path)
        return results

    def _last_logged(self, path: str) -> str | None:
        return events.logged_content(self._state, path, self._root)

    def differs(self, path: str, content: str | None) -> bool | None:
        """None if that is not known. A typed event has no fingerprints, and none counts outside the project."""
        if not content or os.path.isabs(path) or (".." in path and ".." in path.split("/")):
            return False
        if not path.isascii() and not version(self._root + path):  # It may have been logged on macOS.
            path = on_disk(self._root, path)
        full = self._root + path
        now = version(full)
        if (not now and content == ABSENT) or self._project.workspace.owns(path):
            return False
        if not now or (content == ABSENT and os.path.exists(full)):
            return True
        if path.endswith("/"):
            return found != content if (found := self._files.of_folder(path)) else None
        if content.startswith(SAMPLED):
            return None if sample(full) in (content, None) else True
        if self._seen.get(path, ("",))[0] != now or os.path.islink(full):
            self._seen.pop(path, None)
            if not (state := self._files.state(path))[1]:
                return os.path.isdir(full) or None
            self._seen[path] = state
        return self._seen[path][1] != content
