"""Answers that take longer to work out than a daily command may, kept until what they came from changes."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress

from ..core.files import make_local_folder, read_bytes, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    T = TypeVar("T")


class Memo:
    def __init__(self, folder: str | None) -> None:
        """With no folder, nothing is kept."""
        self._folder = folder

    def get(self, name: str, key: str, work_out: Callable[[], T]) -> T:
        value: T | None = self.kept(name, key)
        if value is None:
            self.put(name, key, value := work_out())
        return value

    def kept(self, name: str, key: str) -> Any:
        if self._folder:
            with suppress(ValueError, TypeError, OSError):
                kept_key, kept = json.loads(read_bytes(os.path.join(self._folder, f"{name}.json")))
                return kept if kept_key == key else None
        return None

    def put(self, name: str, key: str, value: object) -> None:
        if self._folder:
            with suppress(OSError):
                make_local_folder(self._folder)
                content = json.dumps([key, value], ensure_ascii=False).encode(errors="surrogateescape")
                replace(os.path.join(self._folder, f"{name}.json"), content, durable=False)
