"""With `init --team`, each clone and branch appends to a file of its own, which plain git merges."""

from __future__ import annotations

import os
from zlib import crc32

from ..files import slug
from ..journal.entry import random_id
from .project import Project
from .workspace import TEAM_FOLDER


def own_file(project: Project) -> str:
    branch = project.repository.branch() if project.repository else "local"
    memo, key = f"team-{crc32(branch.encode(errors='replace')):08x}", f"{project.workspace.folder} {branch}"
    name = project.memo.get(memo, key, str)
    # A branch that was deleted and made again must not reuse a name that another pull request adds.
    if not name or not os.path.exists(project.workspace.path(name)):
        name = f"{TEAM_FOLDER}/{slug(branch.removeprefix('refs/heads/'))}-{random_id()[:6]}.md"
        project.memo.put(memo, key, name)
    return name
