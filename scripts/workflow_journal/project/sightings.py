"""Files whose content a command has just accounted for. A note here is cheaper than rewriting the snapshot."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from itertools import islice

from ..files import read_bytes, relative
from .paths import fingerprint
from .workspace import CACHE, Workspace

_FOLDER_FILES = 200
Sighting = list[str]  # A file's version and its fingerprint.


def version_of(stat: os.stat_result) -> str:
    return f"{stat.st_mtime_ns} {stat.st_size} {stat.st_ctime_ns}"


def version(path: str) -> str:
    """Empty if there is no such file."""
    try:
        return version_of(os.lstat(path))
    except (OSError, ValueError):
        return ""


def sight(root: str, path: str) -> Sighting:
    full = os.path.join(root, path)
    return [version(full), fingerprint(full) or ""]


def sight_folder(root: str, folder: str) -> dict[str, Sighting]:
    inside = (os.path.join(at, name) for at, _, names in os.walk(os.path.join(root, folder)) for name in names)
    paths = (relative(path, root) for path in islice(inside, _FOLDER_FILES))
    return {path: sight(root, path) for path in paths}


def note_sightings(workspace: Workspace, sightings: dict[str, Sighting]) -> None:
    with suppress(OSError), open(_path(workspace), "ab") as file:
        file.write(json.dumps(sightings, ensure_ascii=False).encode(errors="replace") + b"\n")


def note_own_files(workspace: Workspace, paths: list[str]) -> None:
    """What we write outside the workspace is no unlogged change."""
    names = [workspace.shown(path) for path in paths]
    note_sightings(workspace, {name: sight(workspace.root, name) for name in names})


def noted_sightings(workspace: Workspace) -> dict[str, Sighting]:
    sightings: dict[str, Sighting] = {}
    for line in read_bytes(_path(workspace)).splitlines():
        with suppress(ValueError, TypeError):
            sightings.update(json.loads(line))
    return sightings


def clear_sightings(workspace: Workspace) -> None:
    with suppress(OSError):
        os.remove(_path(workspace))


def _path(workspace: Workspace) -> str:
    return workspace.path(f"{CACHE}/sightings.txt")
