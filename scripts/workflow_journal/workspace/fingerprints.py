"""How the content of a project's file is recognised, and which contents are accounted for."""

from __future__ import annotations

import json
import os
from binascii import crc32
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from io import BufferedReader
from itertools import islice

from ..core.context import Progress
from ..core.files import read_bytes, relative, signature
from .checkout import Checkout
from .layout import CACHE, Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

ABSENT = "-"
# Starts a fingerprint that older journals have of a large file. It can show a change, but not rule one out.
SAMPLED = "~"
PROMPT_BYTES = 256 << 20  # This much is read in about a second.
_LARGE_BYTES, _PIECE_BYTES = 8 << 20, 1 << 18
_SAMPLE_BYTES, _SAMPLES = 1 << 16, 8

_FOLDER_FILES, _REMEMBERED_FOLDERS = 200, 100
_BYTES_PER_FILE = 8 << 10  # Asking about a file takes about as long as reading this much.
FileState = list[str]  # A file's version, and its fingerprint if it was read.


class Unread(Exception):
    """Some files must be read before the work can go on."""


class Fingerprints:
    """The project's files as one command finds them. Those past its limit of bytes are left unread."""

    def __init__(self, checkout: Checkout, limit: float = PROMPT_BYTES) -> None:
        self._checkout, self._root, self._left = checkout, checkout.workspace.root, limit
        self._states: dict[str, FileState] = {}
        self._large: dict[str, list[str]] | None = None  # Path -> signature and fingerprint, from earlier commands.
        self.unread: list[str] = []

    def state(self, path: str) -> FileState:
        if path not in self._states:
            full = os.path.join(self._root, path)
            self._states[path] = [version(full), self._fingerprint(path, full) or ""]
        return self._states[path]

    def in_folder(self, folder: str) -> dict[str, FileState]:
        top = os.path.join(self._root, folder)
        inside = (os.path.join(at, name) for at, _, names in os.walk(top) for name in names)
        return {path: self.state(path) for path in (relative(one, self._root) for one in islice(inside, _FOLDER_FILES))}

    def of_folder(self, folder: str) -> str | None:
        """One fingerprint for the names and contents of all its files. Its path ends with a slash."""
        if folder not in self._states:
            self._states[folder] = ["", self._of_folder(folder) or ""]
        return self._states[folder][1] or None

    def _of_folder(self, folder: str) -> str | None:
        from .folders import files_below
        from .paths import composed

        versions, size = {}, 0
        for path, stat in files_below(self._checkout, folder):
            versions[path], size = version_of(stat), size + stat.st_size
            if not self._may_read(folder, _BYTES_PER_FILE):
                return None
        known: dict[str, str] = self._checkout.memo.kept("folders", "") or {}
        if (listing := _of_pairs(versions)) not in known and self._may_read(folder, size):
            contents = {composed(path): fingerprint(os.path.join(self._root, path)) for path in versions}
            if None not in contents.values():
                known[listing] = _of_pairs(contents)
                self._checkout.memo.put("folders", "", dict(list(known.items())[-_REMEMBERED_FOLDERS:]))
        return known.get(listing)

    def _may_read(self, path: str, size: int) -> bool:
        if size > self._left:
            self.unread.append(path)
            return False
        self._left -= size
        return True

    def require_read(self) -> None:
        if self.unread:
            raise Unread

    def read_the_rest(self) -> None:
        paths, self.unread, self._left = self.unread, [], float("inf")
        for path in paths:
            del self._states[path]
            self.of_folder(path) if path.endswith("/") else self.state(path)

    def _fingerprint(self, path: str, full: str) -> str | None:
        now = signature(full)  # Of what a link points to.
        size = int(now.partition(" ")[0]) if now and os.path.isfile(full) else 0
        if size > _LARGE_BYTES and (kept := self._kept().get(path)) and kept[0] == now:
            return kept[1]
        if not self._may_read(path, size):
            return None
        if (found := fingerprint(full)) and size > _LARGE_BYTES:
            self._kept()[path] = [now, found]
            self._checkout.memo.put("large-files", "", self._kept())  # At once, so that Ctrl-C loses little.
        return found

    def _kept(self) -> dict[str, list[str]]:
        if self._large is None:
            self._large = self._checkout.memo.kept("large-files", "") or {}
        return self._large


def with_every_file(checkout: Checkout, job: Callable[[Fingerprints], T], limit: float = PROMPT_BYTES) -> T:
    """`job` holds up writers while it runs. So if it leaves files unread, they are read apart, and it runs again."""
    files = Fingerprints(checkout, limit)
    with suppress(Unread):
        answer = job(files)
        files.require_read()
        return answer
    files.read_the_rest()
    return job(files)


def fingerprint(path: str) -> str | None:
    """None for a folder, or for a file that cannot be read. Line ends do not count in text."""
    if not os.path.isfile(path):
        return None if os.path.exists(path) else ABSENT
    try:
        with open(path, "rb") as file:
            return _digest(_pieces(file))
    except OSError:
        return None


def fingerprint_of(content: bytes) -> str:
    return _digest([content])


def _of_pairs(by_path: Mapping[str, object]) -> str:
    return fingerprint_of(ascii(sorted(by_path.items())).encode())


def _digest(pieces: Iterable[bytes]) -> str:
    crc, is_text, held = 0, None, b""
    for piece in pieces:
        if is_text is None:
            is_text = b"\0" not in piece[:8000]  # The same test as git's.
        if is_text and (held or b"\r" in piece):
            text, held = held + piece, b"\r" * piece.endswith(b"\r")  # Its line feed may start the next piece.
            piece = text.removesuffix(held).replace(b"\r\n", b"\n")
        crc = crc32(piece, crc)
    return format(crc32(held, crc), "08x")


def _pieces(file: BufferedReader) -> Iterator[bytes]:
    size, before = os.fstat(file.fileno()).st_size, (Progress.doing, Progress.share)
    while piece := file.read(_PIECE_BYTES):
        if size > _LARGE_BYTES:
            Progress.doing, Progress.share = os.path.basename(file.name), min(1, file.tell() / size)
        yield piece
    if size > _LARGE_BYTES:
        Progress.doing, Progress.share = before


def sample(path: str) -> str | None:
    """To compare with a fingerprint that is `SAMPLED`. None if the file cannot be read."""
    with suppress(OSError):
        if (size := os.path.getsize(path)) <= _LARGE_BYTES:
            return ""
        with open(path, "rb") as file:
            crc = size & 0xFFFFFFFF
            for index in range(_SAMPLES):
                file.seek((size - _SAMPLE_BYTES) * index // (_SAMPLES - 1))
                crc = crc32(file.read(_SAMPLE_BYTES), crc)
            return f"{SAMPLED}{crc:08x}"
    return None


def version_of(stat: os.stat_result) -> str:
    return f"{stat.st_mtime_ns} {stat.st_size} {stat.st_ctime_ns}"


def version(path: str) -> str:
    """Empty if there is no such file."""
    try:
        return version_of(os.lstat(path))
    except (OSError, ValueError):
        return ""


def note_files(workspace: Workspace, states: dict[str, FileState]) -> None:
    """These files are accounted for as they are now. A note is cheaper than rewriting the snapshot."""
    with suppress(OSError), open(_notes_path(workspace), "ab") as file:
        file.write(json.dumps(states, ensure_ascii=False).encode(errors="replace") + b"\n")


def note_own_files(workspace: Workspace, paths: list[str]) -> None:
    """What we write outside the workspace is no unlogged change."""
    note_files(workspace, {workspace.shown(path): [version(path), fingerprint(path) or ""] for path in paths})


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
