"""Which of a project's files are none of our business."""

from __future__ import annotations

import os
from collections.abc import Callable

from ..core.files import read_bytes
from .checkout import Checkout
from .git import git

_TOOL_CACHES = frozenset(
    {".venv", "node_modules", "__pycache__", ".tox", ".ipynb_checkpoints", ".hypothesis", ".coverage"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".eslintcache", ".cache"}
)
# Outside git nothing else says that these are built.
_BUILT_FOLDERS = {".git", ".hg", ".svn", ".idea", ".vscode", ".Rproj.user", ".next"}
_TEMPORARY_STARTS = ("~$", ".~lock.", ".#", ".goutputstream-")
_TEMPORARY_ENDS = (
    "~",
    ".swp",
    ".swo",
    ".swx",
    ".tmp",
    ".workflow-tmp",
    "___jb_tmp___",
    "___jb_old___",
    ".crswap",
    ".pyc",
)
_TEMPORARY_NAMES = (".DS_Store", "Thumbs.db", "desktop.ini", "4913")  # Vim probes a folder with that last one.


def is_temporary(path: str) -> bool:
    """What editors, Office and file managers leave behind."""
    name = path.rpartition("/")[2]
    autosave = name.startswith("#") and name.endswith("#")
    return autosave or name.startswith(_TEMPORARY_STARTS) or name.endswith(_TEMPORARY_ENDS) or name in _TEMPORARY_NAMES


def is_tool_cache(path: str) -> bool:
    """What merely running a test or a linter leaves behind."""
    return ".egg-info/" in path or path.startswith("venv/") or not _TOOL_CACHES.isdisjoint(path.split("/"))


def ignored_among(checkout: Checkout, paths: list[str]) -> set[str]:
    """`paths` start at the project root."""
    root = checkout.workspace.root
    if not checkout.repository:
        ignores = rules_outside_git(root)
        return {path for path in paths if ignores(path)}
    answer = git(root, "check-ignore", "-z", "--stdin", stdin=b"\0".join(map(os.fsencode, paths))) if paths else None
    return set(os.fsdecode(answer or b"").split("\0")) - {""}


def rules_outside_git(root: str) -> Callable[[str], bool]:
    """The usual build folders, and the root's .gitignore. A folder's path ends with a slash."""
    from ..core.managed_block import without_block

    def is_built(path: str) -> bool:
        at_top = path.startswith(("build/", "dist/", "target/"))
        return at_top or is_tool_cache(path) or not _BUILT_FOLDERS.isdisjoint(path.split("/")[:-1])

    rules = os.path.join(root, ".gitignore")
    if not without_block(read_bytes(rules), "#").strip():
        return is_built
    from pathspec import GitIgnoreSpec

    from ..core.encoding import read_any_text

    spec = GitIgnoreSpec.from_lines(read_any_text(rules).split("\n"))
    return lambda path: is_built(path) or spec.match_file(path)
