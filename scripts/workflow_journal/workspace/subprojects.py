"""Sub-projects: workspaces inside another's tree, and references such as `etl#12` and `etl/T3` between them."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from zlib import crc32

from ..core.errors import BadInput, WorkflowError
from ..core.files import ancestors, names_in, relative, signature
from .layout import CACHE, JOURNAL, Workspace, workspace_at, workspace_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..store.project import Project

_DEPTH_OUTSIDE_GIT = 6


def sub_workspaces(project: Project) -> dict[str, str]:
    """Each one's root from ours, and its workspace folder from ours. At any depth.

    Looking costs a walk of the tree, so it is redone only when git's index or the top folder changes, when
    `init` makes one, and daily.
    """
    root = project.workspace.root
    index = signature(os.path.join(project.repository.git_dir, "index")) if project.repository else ""
    top = crc32(os.fsencode(repr([name for name in names_in(root) if not name.startswith(".")])))
    return project.memo.get("family", f"{root} {index} {top} {time.time() // 86400}", lambda: _find(project))


def tell_ancestors(workspace: Workspace) -> None:
    for parent in _parents(workspace):
        with suppress(OSError):
            os.remove(parent.path(f"{CACHE}/family.json"))


def route(project: Project, ref: str) -> tuple[Project, str]:
    """The project that a reference is to, and the reference within it."""
    named = re.fullmatch(r"(.+?)(?:[#＃](\d[\w-]*)|[/\\]([Tt]\d[\w-]*))", ref.strip())
    return (relative_named(project, named[1]), named[2] or named[3]) if named else (project, ref)


def relative_named(project: Project, name: str) -> Project:
    """By its path from here or from any project above, or else by its last folder's or its own name."""
    name, known = name.replace("\\", "/").strip("/"), []
    for holder in (project, *map(project.sibling, _parents(project.workspace))):
        paths = list(holder.subprojects)
        found = [path for path in paths if path == name] or [path for path in paths if path.endswith(f"/{name}")]
        if len(found) > 1:
            raise BadInput("ambiguous-ref", f"{' and '.join(found)} are both called {name}", "give the whole path")
        if found or name in (holder.workspace.header.project, os.path.basename(holder.workspace.root)):
            other = subproject(holder, found[0]) if found else holder
            return project if other.workspace.folder == project.workspace.folder else other
        known += paths
    raise BadInput(
        "unknown-ref", f"there is no sub-project `{name}`", f"use one of: {', '.join(known[:20]) or '(none)'}"
    )


def subproject(project: Project, path: str) -> Project:
    """`path` is its root from ours."""
    workspace = workspace_of(os.path.normpath(os.path.join(project.workspace.root, path)))
    if not workspace:
        raise WorkflowError("no-workspace", f"{path} holds no workspace now", "restore it, or drop what refers to it")
    return project.sibling(workspace)


def holder_of(project: Project, path: str) -> str | None:
    """The nearest sub-project that a path from our root is in."""
    while project.subprojects and path:
        if path in project.subprojects:
            return path
        path = path.rpartition("/")[0]
    return None


def outside_id(project: Project, other: Project, id: str) -> str:
    """How our journal links to another's task."""
    return f"{relative(other.workspace.root, project.workspace.root)}|{id}"


def outside_task(project: Project, link: str) -> tuple[str, str]:
    """Its reference from here, and its status. One that cannot be found is not done."""
    path, _, id = link.rpartition("|")
    for other in _candidates(project, path):
        with suppress(WorkflowError), other:
            rows = other.read(lambda state: state.rows("SELECT ref, status FROM tasks WHERE id = ?", id), edits=False)
            name = outside_id(project, other, "")[:-1].lstrip("./") or other.workspace.header.project
            for ref, status in rows:
                return f"{name}/{ref}", status
    return f"{path}/?", "todo"


def _candidates(project: Project, path: str) -> Iterator[Project]:
    """The workspace at `path`, then every other of the family, in case its folder was renamed."""
    with suppress(WorkflowError):
        yield subproject(project, path)
    top = [project, *map(project.sibling, _parents(project.workspace))][-1]
    for name in top.subprojects:
        with suppress(WorkflowError):
            if (other := subproject(top, name)).workspace.folder != project.workspace.folder:
                yield other


def _parents(workspace: Workspace) -> list[Workspace]:
    found: list[Workspace] = []
    for folder in list(ancestors(workspace.root))[1:]:
        with suppress(WorkflowError):
            found += filter(None, [workspace_of(folder)])
    return found


def _find(project: Project) -> dict[str, str]:
    from .git import git
    from .ignore import rules_outside_git

    root, patterns = project.workspace.root, (f"*/{JOURNAL}", "*/CHECKPOINT.md")
    listed = (
        git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns)
        if project.repository
        else None
    )
    folders = {os.path.dirname(path) for path in os.fsdecode(listed or b"").split("\0") if path}
    if listed is None:
        ignores = rules_outside_git(root)
        for at, below, names in os.walk(root):
            inside = relative(at, root)
            deep = inside.count("/") >= _DEPTH_OUTSIDE_GIT
            below[:] = [name for name in below if not deep and not ignores(f"{inside}/{name}/".removeprefix("./"))]
            folders.update([inside] if JOURNAL in names else [])
    found = {}
    for folder in sorted(folders):
        with suppress(WorkflowError):
            workspace = workspace_at(os.path.normpath(os.path.join(root, folder)))
            if workspace and workspace.root != root:
                found[project.workspace.shown(workspace.root)] = folder
    return found
