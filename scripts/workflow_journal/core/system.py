"""What we ask of the operating system, where platforms answer differently."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Iterable, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

BATCH_FILES = (".bat", ".cmd")
_ENDINGS = (".exe",) if os.name == "nt" else ("",)


def on_path(program: str, folders: Iterable[str] | None = None, endings: Sequence[str] = _ENDINGS) -> str | None:
    """Unlike `shutil.which`, and Windows itself, never in the working folder, whose files a repository chooses."""
    if folders is None:  # `os.get_exec_path` would import `warnings`, for a hundredth of a brief.
        folders = os.environ.get("PATH", os.defpath).split(os.pathsep)
    places = filter(os.path.isabs, folders)
    paths = (os.path.join(folder, program + ending) for folder in places for ending in endings)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def windows_program(name: str, folder: str, environment: dict[str, str]) -> str | None:
    """One of the project's own files only if it is named as a file: `./gradlew` or `build.cmd`, but not `npm`."""
    endings = (".com", ".exe", *BATCH_FILES)  # All that Windows can start by itself.
    is_whole = name.lower().endswith(endings)
    if os.path.dirname(name):
        place, name = os.path.split(os.path.normpath(os.path.join(folder, name)))
        return on_path(name, [place], [""] if is_whole else [*endings, ""])
    places = [place.strip('"') for place in os.get_exec_path(environment)]
    return on_path(name, [*places, folder], [""]) if is_whole else on_path(name, places, endings)


def decoded_output(content: bytes, encoding: str) -> str:
    """Some programs write UTF-8 and others the system's `encoding`, and one command may start both kinds."""
    try:
        return content.decode().replace("\r\n", "\n")
    except UnicodeDecodeError:
        if len(lines := content.splitlines(keepends=True)) > 1:
            return "".join(decoded_output(line, encoding) for line in lines)
        return content.decode(encoding, "replace").replace("\r\n", "\n")


def is_terminal(stream: TextIO | None) -> bool:
    """Windows says `isatty` of NUL too. But Python opens that as a plain file, and a console as something else."""
    if not stream or not stream.isatty():
        return False
    buffer = getattr(stream, "buffer", None)
    return sys.platform != "win32" or not isinstance(getattr(buffer, "raw", buffer), io.FileIO)


def is_at_terminal() -> bool:
    """Whether a person can see a question and answer it."""
    return is_terminal(sys.stdin) and is_terminal(sys.stderr)


def is_closed_pipe(error: BaseException) -> bool:
    """Whether a write failed because its reader has gone. Windows calls that an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL
    return isinstance(error, BrokenPipeError) or (is_invalid and os.name == "nt")
