"""A local folder of bounded size, from which the oldest files go first."""

from __future__ import annotations

import os
from contextlib import suppress

from ..core.files import make_local_folder, read_bytes, replace
from .checkout import Checkout

_TALLY = ".bytes"  # What has been added, so that no write has to list the folder.
_BLOCK = 4096


class Shelf:
    def __init__(self, checkout: Checkout, name: str, limit: int) -> None:
        self._places = [os.path.join(top, name) for top in checkout.record_folders]
        self._limit = limit

    def find(self, name: str) -> str | None:
        return next(filter(os.path.exists, (os.path.join(place, name) for place in self._places)), None)

    def folder(self) -> str:
        """The one that takes new files."""
        with suppress(OSError):
            make_local_folder(self._places[0])
            if os.access(self._places[0], os.W_OK):
                return self._places[0]
        make_local_folder(self._places[1])
        return self._places[1]

    def put(self, name: str, content: bytes) -> str:
        replace(path := os.path.join(self.folder(), name), content, durable=False)
        self.count(path)
        return path

    def count(self, path: str) -> None:
        """For a file that was put here. Two writers may lose a count, which only delays the next clearing."""
        tally = os.path.join(folder := os.path.dirname(path), _TALLY)
        before = read_bytes(tally).strip()
        total = (int(before) if before.isdigit() else 0) + os.path.getsize(path) + _BLOCK
        with open(os.open(tally, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
            file.write(b"%20d" % (self._cleared(folder) if total > self._limit else total))

    def _cleared(self, folder: str) -> int:
        with os.scandir(folder) as entries:
            files = [(entry.stat(), entry.path) for entry in entries if not entry.name.startswith(".")]
        kept, is_full = 0, False
        for stat, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
            is_full = is_full or kept + stat.st_size > self._limit * 3 // 4
            if is_full:
                with suppress(OSError):
                    os.remove(path)
            else:
                kept += stat.st_size + _BLOCK
        return kept
