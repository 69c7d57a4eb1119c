"""A project's files: how the journal names them, and how their content is recognised."""

from __future__ import annotations

import json
import os
from binascii import crc32
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from ..core.files import read_bytes, relative
from .layout import CACHE, Workspace

ABSENT = "-"
SAMPLED = "~"  # Starts the fingerprint of a file that was not read whole.
WHOLE_FILE_BYTES = 8 << 20
_SAMPLE_BYTES, _SAMPLES = 1 << 16, 8

_FOLDER_FILES = 200
FileState = list[str]  # A file's version and its fingerprint.


class WholeName(str):
    """A file's name that came as one item of a list, so that no comma in it parts it."""


def named_files(root: str, given: Iterable[str]) -> Iterator[str]:
    """A name that is on disk stands for itself. Otherwise commas part names, and a pattern stands for its matches."""
    for text in filter(str.strip, given):
        is_whole = isinstance(text, WholeName) or ("," not in text and "，" not in text) or _is_there(root, text)
        for name in [text] if is_whole else filter(str.strip, text.replace("，", ",").split(",")):
            is_pattern = ("*" in name or "?" in name) and not _is_there(root, name)
            yield from (is_pattern and _matches(root, name.strip())) or [name]


def _is_there(root: str, typed: str) -> bool:
    return os.path.lexists(os.path.join(root, stored_path(root, typed)))


def _matches(root: str, pattern: str) -> list[str]:
    """No shell has expanded it on Windows, nor for MCP or Python."""
    from glob import glob

    pattern = pattern.replace("[", "[[]")  # Brackets are common in names, as in `app/[id]/page.tsx`.
    here = [os.getcwd()] if within(root, os.path.join(os.getcwd(), "_")) else []
    found = (
        glob(pattern.replace("\\", "/").replace("\0", ""), root_dir=base, recursive=True) for base in (*here, root)
    )
    return sorted(next(filter(None, found), []))


def stored_path(root: str, typed: str) -> str:
    """From the root, with forward slashes. A relative path starts at the working folder if the file is there."""
    typed = typed.strip().replace("\\", "/")
    for base in (os.getcwd(), root):
        path = os.path.join(base, typed)
        if (inside := within(root, path)) and (base == root or os.path.lexists(path)):
            return inside
    return typed


def within(root: str, path: str) -> str | None:
    """`path` from `root`, if it is there. The root may have been reached through a link."""
    for resolve in (os.path.abspath, os.path.realpath):
        top, full = os.path.join(resolve(root), ""), resolve(path.replace("\0", ""))
        if os.path.normcase(full).startswith(os.path.normcase(top)):
            return full[len(top) :].replace(os.sep, "/")
    return None


def really_within(root: str, path: str) -> str | None:
    """As `within`, but by where links lead, so that none leads out."""
    return within(os.path.realpath(root), os.path.realpath(path))


def fingerprint(path: str) -> str | None:
    """None for a folder, or for a file that cannot be read. Line ends do not count in text."""
    if not os.path.isfile(path):
        return None if os.path.exists(path) else ABSENT
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size <= WHOLE_FILE_BYTES:
                return fingerprint_of(file.read())
            crc = size & 0xFFFFFFFF
            for sample in range(_SAMPLES):
                file.seek((size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
                crc = crc32(file.read(_SAMPLE_BYTES), crc)
            return f"{SAMPLED}{crc:08x}"
    except OSError:
        return None


def fingerprint_of(content: bytes) -> str:
    is_text = b"\0" not in content[:8000]  # The same test as git's.
    return format(crc32(content.replace(b"\r\n", b"\n") if is_text else content), "08x")


def version_of(stat: os.stat_result) -> str:
    return f"{stat.st_mtime_ns} {stat.st_size} {stat.st_ctime_ns}"


def version(path: str) -> str:
    """Empty if there is no such file."""
    try:
        return version_of(os.lstat(path))
    except (OSError, ValueError):
        return ""


def file_state(root: str, path: str) -> FileState:
    full = os.path.join(root, path)
    return [version(full), fingerprint(full) or ""]


def folder_states(root: str, folder: str) -> dict[str, FileState]:
    inside = (os.path.join(at, name) for at, _, names in os.walk(os.path.join(root, folder)) for name in names)
    paths = (relative(path, root) for path in islice(inside, _FOLDER_FILES))
    return {path: file_state(root, path) for path in paths}


def note_files(workspace: Workspace, states: dict[str, FileState]) -> None:
    """These files are accounted for as they are now. A note is cheaper than rewriting the snapshot."""
    with suppress(OSError), open(_notes_path(workspace), "ab") as file:
        file.write(json.dumps(states, ensure_ascii=False).encode(errors="replace") + b"\n")


def note_own_files(workspace: Workspace, paths: list[str]) -> None:
    """What we write outside the workspace is no unlogged change."""
    names = [workspace.shown(path) for path in paths]
    note_files(workspace, {name: file_state(workspace.root, name) for name in names})


def noted_files(workspace: Workspace) -> dict[str, FileState]:
    states: dict[str, FileState] = {}
    for line in read_bytes(_notes_path(workspace)).splitlines():
        with suppress(ValueError, TypeError):
            states.update(json.loads(line))
    return states


def clear_noted_files(workspace: Workspace) -> None:
    with suppress(OSError):
        os.remove(_notes_path(workspace))


def _notes_path(workspace: Workspace) -> str:
    return workspace.path(f"{CACHE}/sightings.txt")
