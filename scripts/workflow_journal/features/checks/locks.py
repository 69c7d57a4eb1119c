"""Commands whose effects clash wait for each other, in any process."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from zlib import crc32

from ...core.files import read_bytes, replace, slug
from ...core.records import Json
from ...journal.append import locked
from ...store.project import Project
from ...workspace.globs import may_overlap
from ...workspace.layout import CACHE
from .declared import Declared, is_read, paths_of

WAIT_SECONDS = 300


@contextmanager
def holding_locks(project: Project, command: Declared, others: list[Declared], wait: float) -> Iterator[None]:
    """A named lock is one file. Paths cannot be, so each pair of commands whose paths clash has one."""
    wanted: dict[str, bool] = {}  # Lock file -> whether sharing it will do.
    for effect in command.get("effects"):
        if effect.get("lock"):
            path = _file(project, effect["lock"], effect.get("scope", "worktree"))
            wanted[path] = wanted.get(path, True) and _is_shared(effect)
    for other in others:
        pairs = ((mine, theirs) for mine in _claims(command) for theirs in _claims(other))
        if any(may_overlap(mine[0], theirs[0]) and not (mine[1] and theirs[1]) for mine, theirs in pairs):
            wanted[_file(project, " and ".join(sorted((command.name, other.name))))] = False
    deadline = time.monotonic() + wait
    with ExitStack() as stack:
        for path, shared in sorted(wanted.items()):  # One order for all, so that none can deadlock.
            os.makedirs(os.path.dirname(path), exist_ok=True)
            stack.enter_context(locked(path, max(0, deadline - time.monotonic()), shared))
        _note_busy(project, command, command.get("timeout_seconds"))
        stack.callback(_note_busy, project, command, 0)
        yield


def was_busy(project: Project, command: Declared, since: float) -> bool:
    """Whether it ran at some time since then. What it may write is then no other command's doing."""
    with suppress(ValueError):
        return bool(command.writes) and float(read_bytes(_file(project, command.name) + ".until")) >= since
    return False


def _note_busy(project: Project, command: Declared, seconds: float) -> None:
    if command.writes:
        replace(_file(project, command.name) + ".until", str(time.time() + seconds).encode(), durable=False)


def _claims(command: Declared) -> list[tuple[str, bool]]:
    """Each path pattern, and whether it is only a shared read."""
    if not command.get("effects"):
        return [(pattern, False) for pattern in command.writes]
    return [(p, _is_shared(effect)) for effect in command.get("effects") for p in command.from_root(paths_of(effect))]


def _is_shared(effect: Json) -> bool:
    return is_read(effect) and effect.get("concurrency", "shared") == "shared"


def _file(project: Project, name: str, scope: str = "worktree") -> str:
    folder = project.workspace.path(f"{CACHE}/locks")
    if scope == "repository" and project.repository:
        folder = os.path.join(project.repository.common_dir, "workflow-locks")
    elif scope == "host":
        folder = os.path.join(os.path.expanduser("~"), ".cache", "workflow-locks")
    return os.path.join(folder, f"{slug(name)}-{crc32(name.encode()):08x}")
