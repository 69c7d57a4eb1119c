"""The lock that writers take, and the append that no crash can leave half counted."""

from __future__ import annotations

import io
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..core.errors import WorkflowError
from ..core.files import signature
from .lines import UNFINISHED
from .markup import spacing

LOCK_WAIT_SECONDS = 120
_TAIL_BYTES = 4096


class Overtaken(Exception):
    """An editor, git or another writer changed a file after we read it. The write starts again."""


@contextmanager
def locked(path: str, wait: float = LOCK_WAIT_SECONDS, shared: bool = False) -> Iterator[int]:
    """Yield the lock file's inode. The system frees an SQLite transaction when its holder dies."""
    connection = sqlite3.connect(path, timeout=wait, isolation_level=None)
    try:
        inode = os.stat(path).st_ino
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN" if shared else "BEGIN EXCLUSIVE")
        connection.execute("PRAGMA user_version")  # A read is what takes a shared lock.
    except (sqlite3.Error, FileNotFoundError) as error:
        connection.close()
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_BUSY":
            raise WorkflowError(
                "locked",
                "another command has held {path} for {wait:.0f} s; nothing was saved",
                "let it finish or end it, then try again",
                path=path,
                wait=wait,
            ) from None
        if name in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            os.truncate(path, 0)
        elif os.path.exists(path):
            raise
        raise Overtaken from error
    try:
        yield inode
    finally:
        connection.close()


def confirm_lock(path: str, inode: int) -> None:
    """`git clean` can delete the lock from under its holder, and the next writer then makes a new one."""
    if not signature(path).endswith(f" {inode}"):
        raise Overtaken


def append(path: str, text: str, known_signature: str) -> int:
    """Add `text` in the file's own line ends, and return the new size once it is on disk.

    Its first byte goes in last. Until then `UNFINISHED` stands there, which tells every reader, in any
    copy of the file, that what follows does not count.
    """
    if signature(path) != known_signature:
        raise Overtaken
    with _unbuffered(path, "a+") as file:
        start = file.seek(0, os.SEEK_END)
        file.seek(max(0, start - _TAIL_BYTES))
        tail = file.read().decode(errors="replace")
        line_end = "\r\n" if tail[: tail.rfind("\n") + 1].endswith("\r\n") else "\n"
        lead = spacing(tail.replace("\r\n", "\n"), text)
        payload = (lead + UNFINISHED + text[1:]).replace("\n", line_end).encode()
        try:
            written = 0
            while written < len(payload):
                written += file.write(payload[written:])
            os.fsync(file.fileno())
            end = file.tell()
            _finish(path, end - len(payload) + payload.index(UNFINISHED.encode()), text[0], file.fileno())
        except (OSError, KeyboardInterrupt):
            with suppress(OSError):
                file.truncate(start)
            raise
    return end


@contextmanager
def _unbuffered(path: str, mode: str) -> Iterator[io.FileIO]:
    file = io.FileIO(path, mode)
    try:
        yield file
    finally:
        with suppress(OSError):  # What was synced is saved, and must not be reported otherwise.
            file.close()


def _finish(path: str, offset: int, first: str, appended_to: int) -> None:
    with _unbuffered(path, "r+") as file:
        file.seek(offset)
        if not os.path.sameopenfile(file.fileno(), appended_to) or file.read(1) != UNFINISHED.encode():
            raise Overtaken
        file.seek(offset)
        file.write(first.encode())
        os.fsync(file.fileno())
