"""File access that behaves alike on every platform."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

# Editors, indexers and virus scanners on Windows hold a file open for a moment.
_REPLACE_WAITS = (0.01, 0.05, 0.2, 0.5)


def bundled(*parts: str) -> str:
    """The path of a file that ships with us: inside the package in a wheel, at the top of a clone."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    top = os.path.join(package, "bundled")
    return os.path.join(top if os.path.isdir(top) else os.path.dirname(os.path.dirname(package)), *parts)


def read_bytes(path: str) -> bytes:
    """The file's content, or nothing if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""


def relative(path: str, start: str) -> str:
    """With forward slashes, as we store and show paths on every platform."""
    return os.path.relpath(path, start).replace(os.sep, "/")


def slug(text: str) -> str:
    """Part of a file name that every platform takes."""
    return "_".join("".join(c if c.isalnum() else " " for c in text.lower()).split())[:48]


def signature(path: str) -> str:
    """Changes whenever the file does, and is empty if there is no such file."""
    try:
        stat = os.stat(path)
    except OSError:
        return ""
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def replace(path: str, content: bytes, *, durable: bool = True) -> None:
    """Readers and crashes see the old file or the new one, never a mix. Links and modes are kept."""
    path = os.path.realpath(path) if os.path.islink(path) else path
    folder, name = os.path.split(os.path.abspath(path))
    temporary = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.workflow-tmp")
    os.makedirs(folder, exist_ok=True)
    try:
        with open(temporary, "wb") as file:
            with suppress(OSError):
                os.chmod(temporary, os.stat(path).st_mode | 0o200)
                if sys.platform == "linux" and not durable:
                    # Unless its blocks are allocated, ext4 flushes a file that replaces another: 1 ms each.
                    os.posix_fallocate(file.fileno(), 0, len(content))
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        for wait in _REPLACE_WAITS:
            with suppress(PermissionError):
                os.replace(temporary, path)
                break
            time.sleep(wait)
        else:
            os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.remove(temporary)
        raise
    if durable:
        _sync_folder(folder)


def _sync_folder(folder: str) -> None:
    with suppress(OSError):  # Windows and some network drives cannot open or sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def keep_copy(path: str, content: bytes) -> str:
    """Store `content` at `path`, or at the first free `name.2.ext`, unless it is there already."""
    stem, extension = os.path.splitext(path)
    attempt = 1
    while os.path.exists(path) and read_bytes(path) != content:
        attempt += 1
        path = f"{stem}.{attempt}{extension}"
    replace(path, content)
    return path


def ancestors(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def make_local_folder(folder: str) -> None:
    """A folder for local files, which git ignores even where the workspace has no .gitignore."""
    if not os.path.exists(ignore := os.path.join(folder, ".gitignore")):
        replace(ignore, b"*\n", durable=False)
