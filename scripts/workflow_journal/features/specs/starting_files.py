"""The project's files as they were when a task was started."""

from __future__ import annotations

import os
from datetime import datetime

from ...changes.tree import repository_of
from ...core.records import Json
from ...journal.entry import Entry
from ...store import marks
from ...store.cache import State
from ...store.project import Project
from ...workspace.git import git, git_text
from ..checks.trees import Files, Tree, current_tree, differing, tree_at

_UNKNOWN_CONTENT = "?"


def start_of(state: State, task: Json) -> Entry | None:
    """Pausing or blocking a task does not move its start. Only taking it up again after it was finished does."""
    start = None
    for mark in marks.about(state, "task", task["id"]):
        if mark.kind == "task.started":
            start = mark
        elif start and mark.kind in ("task.done", "task.dropped"):
            break
    return start


def note_files_at_start(project: Project, task: Json) -> None:
    """To be called when `task` has just been started."""
    if start := project.read(lambda state: start_of(state, task)):
        project.memo.get(f"outset-{task['id']}", start.id, lambda: current_tree(project).files)


def files_at_start(project: Project, task: Json, start: Entry, now: Tree) -> Files:
    """This checkout's own note is exact. Without one, the times of commits and files tell, to the second."""
    return project.memo.get(f"outset-{task['id']}", start.id, lambda: _by_the_clock(project, start, now))


def _by_the_clock(project: Project, start: Entry, now: Tree) -> Files:
    second = int(datetime.fromisoformat(start.time).timestamp()) if start.time else 0
    if repository_of(project):
        files = tree_at(project, _commit_before(project, start, second)) or {}
    else:
        files = dict.fromkeys(now.files, _UNKNOWN_CONTENT)
    root = project.workspace.root
    earlier = {path for path in differing(files, now.files) if _last_touched(os.path.join(root, path)) < second}
    kept = {path: content for path, content in files.items() if path not in earlier}
    return kept | {path: now.files[path] for path in earlier if path in now.files}


def _commit_before(project: Project, start: Entry, second: int) -> str:
    """Of two things in one second, a commit that holds the mark came after it."""
    root, journals = project.workspace.root, [source.path for source in project.workspace.sources()]
    for commit in git_text(root, "rev-list", "--first-parent", "-n", "9", f"--min-age={second}", "HEAD").split():
        if git(root, "grep", "-qF", f"wf {start.id} ", commit, "--", *journals) is None:
            return commit
    return ""


def _last_touched(path: str) -> float:
    """Deleting a file touches its folder."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    stat = os.lstat(path)
    return max(stat.st_mtime, stat.st_ctime)
