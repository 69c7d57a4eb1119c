"""Notes the files that a Python process opens. A run imports this as it starts, under whichever Python it uses.

So it needs nothing of ours, and must neither fail nor change what the program does.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

RECORD, ROOTS = "WORKFLOW_OPENED", "WORKFLOW_ROOTS"  # The variables that say where to note, and below which folders.
READ, WRITE = "r", "w"

_LIBRARY = os.path.dirname(os.__file__) + os.sep
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_MOVES = ("os.rename", "os.link", "shutil.copyfile")  # `os.replace` gives the first too.
_EVENTS = frozenset(("open", "sqlite3.connect", *_MOVES))


def watch(note: Callable[[str, str], None]) -> None:
    """From now on, call `note` with READ or WRITE and the full path of each file that is opened."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS:
            return
        try:
            path = os.path.abspath(os.fsdecode(arguments[1 if event in _MOVES else 0]))
            # `tempfile` opens its folder as if to write it. Only a move makes a folder an output.
            if not is_installed(path) and not (event == "open" and os.path.isdir(path)):
                note(READ if event == "open" and not arguments[2] & _WRITING else WRITE, _source_of(path))
        except Exception:  # Such as for a descriptor, which has no path.
            return

    sys.addaudithook(hook)


def is_installed(path: str) -> bool:
    return path.startswith(_LIBRARY) or "site-packages" in path or "dist-packages" in path


def version(path: str) -> str:
    """Changes with the file. Empty for anything that is no file."""
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{stat.st_mtime_ns} {stat.st_size}" if stat.st_mode & 0o170000 == 0o100000 else ""


def _source_of(path: str) -> str:
    """A module whose bytecode is cached is imported without opening its source."""
    folder, name = os.path.split(path)
    if name.endswith(".pyc") and os.path.basename(folder) == "__pycache__":
        return os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py")
    return path


def _start(record: str, roots: tuple[str, ...]) -> None:
    seen = {(WRITE, record)}

    def note(kind: str, path: str) -> None:
        if (kind, path) not in seen and os.path.normcase(path).startswith(roots):
            seen.add((kind, path))
            descriptor = os.open(record, os.O_WRONLY | os.O_APPEND)  # Not kept open: the program may close it.
            os.write(descriptor, os.fsencode(f"{kind}\0{version(path)}\0{path}\0"))
            os.close(descriptor)

    watch(note)
    if hasattr(sys.stdout, "reconfigure"):  # It writes to our pipe, and a person waits at the other end.
        sys.stdout.reconfigure(line_buffering=True)


def _make_way() -> None:
    """For the `sitecustomize` that this one hides, if there is any."""
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


if __name__ == "sitecustomize":
    if RECORD in os.environ and hasattr(sys, "addaudithook"):
        _start(os.environ[RECORD], tuple(os.path.normcase(os.environ[ROOTS]).split(os.pathsep)))
    _make_way()
