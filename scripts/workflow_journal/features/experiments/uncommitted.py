"""How the tree differed from its commit when a run began."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable

from ...changes.tree import repository_of
from ...core.files import relative, signature
from ...core.text import Message
from ...store.project import Project
from ...workspace.git import ask_git, git_in_background
from ...workspace.ignore import is_secret_file
from ...workspace.layout import JOURNAL, PARTS, SUFFIX

_LARGEST_PATCH = 16 << 20
# A file over this size is named, and not quoted.
_SETTINGS = ("-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false")
_OPTIONS = ("-p", "--no-renames", "--no-ext-diff", "--no-textconv")


class Uncommitted:
    """git is asked as this is made, and works while the caller does, until `wait`."""

    def __init__(self, project: Project) -> None:
        self._project, self.commit = project, project.commit()
        self._patches: dict[str, bytes] | None = None
        self._answer = None
        with project.doing_without(Message("uncommitted changes")):
            if self.commit and (repository := repository_of(project)):
                paths = ("--", ".", f":(exclude,glob)**/*{SUFFIX}/**")
                self._answer = git_in_background(
                    repository.top, *_SETTINGS, "diff-index", *_OPTIONS, self.commit, *paths
                )

    def wait(self) -> None:
        answer, self._answer = self._answer, None
        with self._project.doing_without(Message("uncommitted changes")):
            if answer:
                self._patches = {from_top(self._project, path): patch for path, patch in _by_file(answer())}

    def apart_from(self, outputs: Collection[str], inputs: Collection[str]) -> tuple[bool | None, bytes]:
        """Whether the tree was dirty, and the patch. An untracked file counts if the run read it. No output does."""
        if self._patches is None:
            return None, b""
        changed = [path for path in self._patches if path not in outputs and not is_a_record(self._project, path)]
        patch = b"".join(self._patches[path] for path in changed if not is_secret_file(path))
        if len(patch) > _LARGEST_PATCH:
            patch = patch[: patch.rfind(b"\n", 0, _LARGEST_PATCH) + 1] + b"[... the rest is left out ...]\n"
        with self._project.doing_without(Message("uncommitted changes")):
            return bool(changed) or self._has_untracked(sorted(inputs)), patch
        return None, patch

    def _has_untracked(self, paths: list[str]) -> bool:
        def ask() -> bool:
            literal = [f":(literal){path}" for path in paths]
            return bool(ask_git(root, "ls-files", "--others", "--exclude-standard", "--directory", "--", *literal))

        project, root = self._project, self._project.workspace.root
        assert project.repository
        index, folders = os.path.join(project.repository.git_dir, "index"), [one for one in paths if one.endswith("/")]
        key = f"{paths} {[signature(os.path.join(root, path)) for path in (index, '.gitignore', *folders)]}"
        return bool(paths) and project.memo.get("untracked-inputs", key, ask)


def from_top(project: Project, path: str) -> str:
    """A path that git gave, from the project's root. Code that it uses may lie above that."""
    return relative(os.path.join(project.repository.top, path), project.workspace.root) if project.repository else path


def is_a_record(project: Project, path: str) -> bool:
    """Of this workspace, or of another in the repository."""
    *folders, name = path.split("/")
    return project.workspace.owns(path) or name == JOURNAL or any(one.endswith((SUFFIX, PARTS)) for one in folders)


def _by_file(output: bytes) -> Iterable[tuple[str, bytes]]:
    """A file that was only touched has no patch. Each heading is `a/PATH b/PATH`, in quotes for an odd name."""
    patches: dict[str, bytes] = {}
    for patch in re.split(rb"(?m)^(?=diff --git )", output)[1:]:
        names = patch.partition(b"\n")[0].removeprefix(b"diff --git ")
        path = os.fsdecode(names[: len(names) // 2].strip(b'"')[2:])
        patches[path] = patches.get(path, b"") + patch  # A file that became a link has two.
    return patches.items()
