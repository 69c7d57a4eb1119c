"""Which model is calling."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress

from ..core.files import names_in, read_bytes
from ..store.project import Project
from .layout import CACHE

# Hooks keep each session's model in CACHE/SESSIONS/<session>/REPORT. It is empty if the host names none.
SESSIONS, REPORT = "sessions", "model"
_LIVE_SECONDS = 30 * 60


def model_at_work(project: Project, named: str | None) -> str | None:
    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    return named or os.environ.get("WORKFLOW_MODEL") or ("human" if at_terminal else _reported(project))


def _reported(project: Project) -> str | None:
    """Any live session could be the caller, so they must all name the same model."""
    sessions, live = os.path.join(project.workspace.path(CACHE), SESSIONS), set()
    for session in names_in(sessions):
        report = os.path.join(sessions, session, REPORT)
        with suppress(OSError):
            if abs(time.time() - os.path.getmtime(report)) < _LIVE_SECONDS:
                live.add(read_bytes(report).decode(errors="replace"))
    return live.pop() or None if len(live) == 1 else None
