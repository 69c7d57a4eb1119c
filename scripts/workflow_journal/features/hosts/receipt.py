"""What `setup` wrote, so that any clone can later tell our files from the user's changes to them."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from ...core.errors import WorkflowError
from ...core.files import read_bytes, replace
from ...core.records import Json
from ...workspace.layout import Workspace
from .table import HOSTS

RECEIPT = ".workflow_setup.json"


class Receipt:
    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.path(RECEIPT)
        try:
            self._saved = json.loads(read_bytes(self._path) or '{"hosts": [], "files": {}}')
            self.hosts = {name for name in self._saved["hosts"] if name in HOSTS}
            self.notes: dict[str, Json] = {path: dict(note) for path, note in self._saved["files"].items()}
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            next_step = "restore it from git, or delete it and run `workflow setup HOST` again"
            raise WorkflowError(
                "bad-receipt", "{receipt} is damaged", next_step, receipt=workspace.shown(RECEIPT)
            ) from None

    def save(self) -> None:
        """A line for each file, so that git can merge it."""
        if not self.hosts:
            with suppress(FileNotFoundError):
                os.remove(self._path)
        elif self._saved != {"hosts": sorted(self.hosts), "files": self.notes}:
            lines = ",\n".join(f"  {json.dumps(path)}: {json.dumps(self.notes[path])}" for path in sorted(self.notes))
            replace(self._path, f'{{"hosts": {json.dumps(sorted(self.hosts))}, "files": {{\n{lines}\n}}}}\n'.encode())
