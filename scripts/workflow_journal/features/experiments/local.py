"""What this clone alone knows of its runs: their output and patches, their commands, and which are under way."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from ...core.errors import WorkflowError
from ...core.files import make_local_folder, names_in, signature
from ...journal.append import Overtaken, locked
from ...journal.event import Event
from ...store.project import Project
from ...workspace.layout import CACHE
from ...workspace.shelf import Shelf

ALL_RUNS_BYTES = 1_000_000_000
_STARTING_SECONDS = 5  # A run locks its marker well within this.


def run_files(project: Project) -> Shelf:
    return Shelf(project, "runs", ALL_RUNS_BYTES)


def patch_of(project: Project, event: Event) -> str | None:
    return run_files(project).find(f"{event.id}.patch")


def where_kept(project: Project, event: Event) -> Iterator[str]:
    say = project.say
    for label, path in (
        (say("Output"), run_files(project).find(f"{event.id}.log")),
        (say("Patch"), patch_of(project, event)),
    ):
        if path:
            yield label + say(": ") + project.shown(path)


def note_command(project: Project, folder: str, words: list[str]) -> None:
    with suppress(OSError):
        commands, digest = _commands(project), _digest(project, folder, words)
        if not commands.find(digest):
            commands.put(digest, b"")


def has_run(project: Project, folder: str, words: list[str]) -> bool:
    return bool(_commands(project).find(_digest(project, folder, words)))


def _commands(project: Project) -> Shelf:
    return Shelf(project, "commands", 400_000_000)  # Each counts as a block, so this is about 100,000.


def _digest(project: Project, folder: str, words: list[str]) -> str:
    """The folder's own identity counts, so a note that came along in an archive or a commit vouches for nothing."""
    from hashlib import sha256

    home = project.repository.common_dir if project.repository else project.workspace.folder
    return sha256(ascii([os.stat(home).st_ino, folder, words]).encode()).hexdigest()[:32]


class Presence:
    """A marker for as long as a run lasts, by which the runs of one work tree know of each other."""

    def __init__(self, project: Project, id: str, stack: ExitStack) -> None:
        if project.repository and os.access(project.repository.git_dir, os.W_OK):  # Its sub-projects share that.
            self._folder = os.path.join(project.repository.git_dir, "workflow", "running")
        else:
            make_local_folder(project.workspace.path(CACHE))
            self._folder = project.workspace.path(f"{CACHE}/running")
        os.makedirs(self._folder, exist_ok=True)
        for name in names_in(self._folder):
            _clear_if_dead(os.path.join(self._folder, name))
        stack.callback(remove, marker := os.path.join(self._folder, id))
        stack.enter_context(locked(marker))
        self.started = os.stat(marker).st_mtime_ns  # By the file system's own clock.
        self._id, self._version = id, signature(self._folder)
        self._began_alone = names_in(self._folder) == [id]

    @property
    def was_alone(self) -> bool:
        """Any other that came or went has changed the folder."""
        return self._began_alone and signature(self._folder) == self._version and names_in(self._folder) == [self._id]


def _clear_if_dead(marker: str) -> None:
    with suppress(OSError, WorkflowError, Overtaken):
        if time.time() - os.path.getmtime(marker) > _STARTING_SECONDS:
            with locked(marker, wait=0):
                pass
            os.remove(marker)


def remove(path: str) -> None:
    with suppress(OSError):
        os.remove(path)
