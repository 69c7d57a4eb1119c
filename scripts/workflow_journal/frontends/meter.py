"""A line that shows a command is still at work, once it has taken a while."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..core.context import Progress

_QUIET_SECONDS, _BAR = 1.0, 20


@contextmanager
def meter(command: str) -> Iterator[None]:
    ended = threading.Event()
    drawer = threading.Thread(target=_draw, args=(command, ended), daemon=True)
    drawer.start()
    try:
        yield
    finally:
        ended.set()
        drawer.join()


def _draw(command: str, ended: threading.Event) -> None:
    start, width = time.monotonic(), 0
    while not ended.wait(0.2 if width else _QUIET_SECONDS):
        if not Progress.is_paused:
            share, doing = Progress.share, "".join(filter(str.isprintable, Progress.doing or command))
            bar = "" if share is None else f"[{'#' * round(share * _BAR):<{_BAR}}] {share:.0%} "
            line = f"{doing} {bar}{time.monotonic() - start:.0f} s"[:78]
            print(f"\r{line:<{width}}", end="", file=sys.stderr, flush=True)
            width = max(width, len(line.encode()))  # Bytes, because a Chinese character is two columns wide.
    if width:
        print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)
