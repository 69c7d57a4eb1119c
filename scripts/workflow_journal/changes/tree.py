"""Which files may differ from the baseline. In a repository git knows; elsewhere we walk the tree."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..core.errors import WorkflowError
from ..store.project import Project
from ..workspace.fingerprints import version_of
from ..workspace.git import GitFailed, Repository, git_in_background, search_git
from ..workspace.ignore import is_temporary, rules_outside_git

Status = Callable[[], bytes]  # Waits for a `git status` that was started earlier.
MAX_FILES = 300_000


def repository_of(project: Project) -> Repository | None:
    """A repository that ignores the whole project, such as one of dotfiles, says nothing about it."""
    repository, root = project.repository, project.workspace.root
    if repository is None or repository.top == root:
        return repository
    ignored = project.memo.get(
        "ignored", project.git_config_version, lambda: bool(search_git(root, "check-ignore", "."))
    )
    return None if ignored or len(repository.top) > len(root) else repository


def walk(project: Project) -> Iterator[tuple[str, str]]:
    """The path and version of each file outside git that is ours to watch."""
    root, count = project.workspace.root, 0
    ignores, folders = rules_outside_git(root), [""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(os.path.join(root, folder)) as listing:
                entries = list(listing)
        except OSError:
            continue
        if (count := count + len(entries)) > MAX_FILES:
            raise WorkflowError(
                "too-many-files",
                "{root} holds over {limit:,} files",
                "list the bulky folders in .gitignore",
                root=root,
                limit=MAX_FILES,
            )
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + "/" * is_folder
            if project.workspace.owns(path) or is_temporary(path) or ignores(path):
                continue
            if is_folder:
                folders.append(path)
                continue
            try:
                yield path, version_of(entry.stat(follow_symlinks=False))
            except OSError:
                continue  # It vanished as we looked.


def start_status(project: Project, timeout: float | None = None) -> Status | None:
    """A caller that has other work starts this first, since git then runs beside it."""
    with suppress(GitFailed):  # `git_status` will meet that again.
        return _status(project, timeout) if repository_of(project) else None
    return None


def _status(project: Project, timeout: float | None = None) -> Status:
    options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all")
    root = project.workspace.root
    return git_in_background(root, "status", *options, "--untracked-files=all", "--", ".", timeout=timeout)


def git_status(project: Project, repository: Repository, started: Status | None) -> tuple[str, dict[str, str]]:
    """HEAD, and each file that differs from it with its blob there, if any."""
    output = (started or _status(project))()
    # A merge that waits for its commit has staged what it brought. This ref is a file in every format of refs.
    merging = os.path.exists(os.path.join(repository.git_dir, "MERGE_HEAD"))
    head, start = "", prefix_length(project, repository)
    blobs: dict[str, str] = {}
    for line in os.fsdecode(output).split("\0"):
        if line.startswith("? "):
            blobs.setdefault(line[2 + start :], "")
        elif line.startswith("1 ") and not (merging and line[3] == "."):
            *_, blob, _, path = line.split(" ", 8)
            blobs[path[start:]] = blob if blob.strip("0") else ""
        elif line.startswith("# branch.oid "):
            head = line.rpartition(" ")[2]
    return head, blobs


def prefix_length(project: Project, repository: Repository) -> int:
    """How much of a path from the repository's top leads to the project."""
    return len(os.path.join(project.workspace.root, "")) - len(os.path.join(repository.top, ""))
