"""The files that events list, as they were then. Only the project's own are read, and no secret."""

from __future__ import annotations

import os

from ...core.files import read_bytes
from ...core.records import Record
from ...core.text import Message, bare_reason
from ...store.project import Project
from ...workspace.fingerprints import ABSENT, SAMPLED, sample
from ...workspace.git import GitFailed
from ...workspace.ignore import is_secret_file
from ...workspace.paths import really_within, within
from ...workspace.versions import version_as_logged

_MOST_MEGABYTES = 50


class Unusable(Exception):
    """Says why a file cannot be shown. Callers give a notice and go on without it."""

    def __init__(self, cause: str, /, **values: object) -> None:
        super().__init__(Message(cause, **values))


class VersionMissing(Unusable):
    """The file has changed, and what it was is not at hand."""


class Version(Record):
    """A file as an event listed it."""

    path: str
    fingerprint: str  # Empty in a typed event, for which the present file is all there is.


def listed_path(root: str, path: str) -> str:
    """Where a file that an event lists is. It may have been logged on Windows."""
    return os.path.join(root, path.replace("\\", "/"))


def read_as_logged(project: Project, version: Version) -> bytes:
    root, (path, fingerprint) = project.workspace.root, version
    full = listed_path(root, path)
    if not fingerprint:
        return read_present(full, root)
    _check_place(full, root)
    if fingerprint == ABSENT:
        raise Unusable("there was no such file when the event was logged")
    if fingerprint.startswith(SAMPLED) and sample(full) == fingerprint:
        return read_present(full, root)
    try:
        content = version_as_logged(project, path.replace("\\", "/"), fingerprint)
    except GitFailed as error:
        raise VersionMissing("git failed, so it is not known whether it has the version that was logged") from error
    if content is None:
        _check_size(os.path.getsize(full) if os.path.isfile(full) else 0)  # Then it was not even compared.
        raise VersionMissing("it has changed, and the version that was logged is neither kept here nor in git")
    _check_size(len(content))
    return content


def read_present(path: str, root: str) -> bytes:
    _check_place(path, root)
    if not os.path.isfile(path):
        raise Unusable("there is no such file")
    try:
        _check_size(os.path.getsize(path))
        return read_bytes(path)
    except OSError as error:
        raise _unreadable(error) from error


def _check_place(path: str, root: str) -> None:
    try:
        inside = really_within(root, path)
    except (OSError, ValueError) as error:
        raise _unreadable(error) from error
    if not inside:
        raise Unusable("it is outside the project; copy it in to show it")
    if is_secret_file(inside) or is_secret_file(within(root, path) or ""):
        raise Unusable("its path is that of a secret; rename it if it is none")


def _check_size(size: int) -> None:
    if size > _MOST_MEGABYTES * 1_000_000:
        raise Unusable("it is over {most} MB; save a smaller copy", most=_MOST_MEGABYTES)


def _unreadable(error: Exception) -> Unusable:
    return Unusable("it cannot be read ({error})", error=bare_reason(error))
