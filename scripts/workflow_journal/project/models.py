"""Which model is calling."""

from __future__ import annotations

import os
import sys

from .project import Project


def model_at_work(project: Project, named: str | None) -> str | None:
    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    return named or os.environ.get("WORKFLOW_MODEL") or ("human" if at_terminal else None)
