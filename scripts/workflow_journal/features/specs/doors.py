"""How to reach a project from where the user stands, for the commands that a ticket or a gate quotes."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress

from ...core.errors import WorkflowError
from ...store.project import Project
from ...workspace.layout import find_workspace
from ...workspace.paths import within


def door_to(project: Project) -> str:
    """With `-C`, unless it is the project that the working folder leads to."""
    with suppress(WorkflowError):
        if find_workspace().folder == project.workspace.folder:
            return project.context.program
    root = project.workspace.root
    return f"{project.context.program} -C {shlex.quote(within(os.curdir, root) or root.replace(os.sep, '/'))}"
