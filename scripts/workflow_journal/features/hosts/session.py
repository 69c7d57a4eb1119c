"""What a session has been told. Each note is an empty file, which only one of two racing hooks can create."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from zlib import crc32

from ...core.files import make_local_folder, names_in, read_bytes, replace
from ...workspace.checkout import REPORT, SESSIONS

_MOST_SESSIONS, _MOST_NOTES = 32, 500
_SAID, _OWED = "said-", "brief-owed"


class Session:
    def __init__(self, cache_folder: str | None, name: str) -> None:
        """Without a folder that can be written, nothing is remembered."""
        self._folder = ""
        if cache_folder:
            with suppress(OSError):
                self._folder = _open(cache_folder, _digest(name))

    def is_news(self, thing: str) -> bool:
        return len(names_in(self._folder)) < _MOST_NOTES and self._note(_SAID + _digest(thing))

    def is_repeat(self, thing: str, seconds: int) -> bool:
        """Whether `thing` last counted in this span of `seconds`, or in the one before."""
        prefix, span = f"at-{_digest(thing)}-", int(time.time() // seconds)
        earlier = [name for name in names_in(self._folder) if name.startswith(prefix) and name != f"{prefix}{span}"]
        if f"{prefix}{span - 1}" in earlier:
            return True
        for name in earlier:
            self._drop(name)
        return not self._note(f"{prefix}{span}")

    def forget_what_was_said(self) -> None:
        for name in names_in(self._folder):
            if name.startswith(_SAID):
                self._drop(name)

    def owe_brief(self) -> None:
        self._note(_OWED)

    def take_owed_brief(self) -> bool:
        return self._drop(_OWED)

    def reported_model(self) -> str:
        return self._folder and read_bytes(os.path.join(self._folder, REPORT)).decode(errors="replace")

    def report_model(self, model: str) -> None:
        if self._folder:
            with suppress(OSError):
                replace(os.path.join(self._folder, REPORT), model.encode(), durable=False)

    def end(self) -> None:
        self._drop(REPORT)

    def _note(self, name: str) -> bool:
        """False if it was there already."""
        try:
            if self._folder:
                open(os.path.join(self._folder, name), "xb").close()
        except OSError as error:
            return not isinstance(error, FileExistsError)
        return True

    def _drop(self, name: str) -> bool:
        with suppress(OSError):
            if self._folder:
                os.remove(os.path.join(self._folder, name))
                return True
        return False


def _digest(text: str) -> str:
    return format(crc32(text.encode()), "08x")


def _open(cache_folder: str, name: str) -> str:
    """A new session takes the place of the one that has been idle longest."""
    sessions = os.path.join(cache_folder, SESSIONS)
    folder = os.path.join(sessions, name)
    if os.path.islink(cache_folder) or os.path.islink(sessions) or os.path.islink(folder):
        return ""  # A repository can ship links, and old notes get deleted.
    if not os.path.isdir(folder):
        make_local_folder(cache_folder)
        os.makedirs(folder, exist_ok=True)
        with suppress(OSError):  # Another hook is clearing them too.
            folders = [entry for entry in os.scandir(sessions) if entry.is_dir(follow_symlinks=False)]
            for idle in sorted(folders, key=lambda entry: -entry.stat().st_mtime_ns)[_MOST_SESSIONS:]:
                for note in names_in(idle.path):
                    os.remove(os.path.join(idle.path, note))
                os.rmdir(idle.path)
    return folder
