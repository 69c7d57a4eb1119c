"""How the tree differed from its commit when a run began."""

from __future__ import annotations

import os
import re
from collections.abc import Collection

from ...changes.tree import repository_of
from ...core.files import signature
from ...core.text import Message
from ...store.project import Project
from ...workspace.git import ask_git, git_in_background
from ...workspace.ignore import is_secret_file

_LARGEST_PATCH = 16 << 20
_OPTIONS = ("--numstat", "-p", "-z", "--relative", "--no-renames", "--no-ext-diff", "--no-textconv")


class Uncommitted:
    """git is asked as this is made, and works while the caller does, until `wait`."""

    def __init__(self, project: Project) -> None:
        self._project, self.commit = project, project.commit()
        self._patches: dict[str, bytes] | None = None
        self._answer = None
        with project.doing_without(Message("uncommitted changes")):
            if self.commit and repository_of(project):
                own = project.workspace.shown("")
                paths = [".", f":(exclude,literal){own}"] if own != "." else ["."]
                small = ("-c", "core.bigFileThreshold=1m")  # A larger file is named, and not quoted.
                self._answer = git_in_background(
                    project.workspace.root, *small, "diff-index", *_OPTIONS, self.commit, "--", *paths
                )

    def wait(self) -> None:
        answer, self._answer = self._answer, None
        with self._project.doing_without(Message("uncommitted changes")):
            if answer:
                self._patches = _by_file(answer())

    def apart_from(self, outputs: Collection[str], inputs: Collection[str]) -> tuple[bool | None, bytes]:
        """Whether the tree was dirty, and the patch. An untracked file counts if the run read it. No output does."""
        if self._patches is None:
            return None, b""
        changed = [path for path in self._patches if path not in outputs and not self._project.workspace.owns(path)]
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


def _by_file(output: bytes) -> dict[str, bytes]:
    """git lists the files, and then gives their patches in the same order."""
    listing, _, text = output.partition(b"\0\0")
    paths = [os.fsdecode(line.split(b"\t", 2)[2]) for line in listing.split(b"\0") if line]
    patches: dict[bytes, bytes] = {}
    for patch in re.split(rb"(?m)^(?=diff --git )", text)[1:]:
        heading = patch.partition(b"\n")[0]
        patches[heading] = patches.get(heading, b"") + patch  # A file that became a link has two.
    return dict(zip(paths, patches.values(), strict=True)) if len(paths) == len(patches) else dict.fromkeys(paths, b"")
