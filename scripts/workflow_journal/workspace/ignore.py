"""Which of a project's files are none of our business."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress

from ..core.files import ancestors, read_bytes, relative
from .checkout import Checkout
from .git import GitFailed, search_git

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
_SECRET_NAME = (
    r"(?i)(?:^|/)(?:\.env[^/]*|\.ssh|\.aws|\.gnupg|\.git|keys|token\.(?:json|txt)|(?:token|key)s?\.csv)(?:/|$)"
    r"|(?:^|/)(?:\.netrc|\.npmrc|\.pypirc|\.pgpass|kaggle\.json|id_(?:rsa|ecdsa|ed25519))$|\.(?:env|pem|key|p12|pfx)$"
    r"|(?<![a-z])(?:secrets?|credentials?|passwords?|(?:access|api|private)[ _-]?keys?)(?![a-z])"
)


def is_secret_file(path: str) -> bool:
    return bool(re.search(_SECRET_NAME, path))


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
    try:
        return _ignored_by_git(root, paths) if paths else set()
    except GitFailed:
        # git refuses the lot over one path behind a link or in a submodule. If it refuses any path, it is at fault.
        _ignored_by_git(root, [".gitignore"])
        return {path for path in paths if _is_ignored_where_it_is(os.path.join(root, path))}


def _ignored_by_git(folder: str, paths: list[str]) -> set[str]:
    answer = search_git(folder, "check-ignore", "-z", "--stdin", stdin=b"\0".join(map(os.fsencode, paths)))
    return set(os.fsdecode(answer).split("\0")) - {""}


def _is_ignored_where_it_is(path: str) -> bool:
    """What git will not even be asked about, it does not track."""
    folder = next(filter(os.path.isdir, ancestors(os.path.dirname(path))))
    try:
        return bool(_ignored_by_git(folder, [f"./{relative(path, folder)}"]))
    except GitFailed:
        return True


def is_built(path: str) -> bool:
    at_top = path.startswith(("build/", "dist/", "target/"))
    return at_top or is_tool_cache(path) or not _BUILT_FOLDERS.isdisjoint(path.split("/")[:-1])


def rules_outside_git(root: str) -> Callable[[str], bool]:
    """The usual build folders, and the root's .gitignore. A folder's path ends with a slash."""
    from ..core.managed_block import without_block

    rules = os.path.join(root, ".gitignore")
    if not without_block(read_bytes(rules), "#").strip():
        return is_built
    from pathspec import GitIgnoreSpec

    from ..core.encoding import read_roughly

    def is_pattern(line: str) -> bool:
        """To git, a line that ends in a backslash, or a lone `!`, matches nothing."""
        with suppress(ValueError, re.error):
            return GitIgnoreSpec.from_lines([line]) is not None
        return False

    spec = GitIgnoreSpec.from_lines(filter(is_pattern, read_roughly(rules).split("\n")))
    return lambda path: is_built(path) or spec.match_file(path)
