"""The last verified tree, and the shortcuts that were taken since."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from ...changes.tree import repository_of
from ...core.errors import Problem
from ...core.files import names_in, read_bytes, replace
from ...core.records import Record
from ...store import marks
from ...store.cache import State
from ...store.project import Project
from ...workspace.git import ask_git, blob_contents, commit_named
from ...workspace.layout import CACHE, JOURNAL
from ...workspace.settings import settings_path
from .declared import declared_commands
from .trees import Files, Tree, current_tree, differing, digest_of, tree_at

PROFILES = ("edit", "commit", "release")  # Each is stricter than the one before.
OWED = "owed"  # In place of the digest of a check that was called for, and did not run.
MAX_SOURCE_BYTES = 1 << 20
_MAX_COPIES, _COMMITS_TRIED = 5000, 20


class Baseline(Record):
    files: Files
    commands: dict[str, str] | None = None  # Their digests then. None if nothing was ever verified.


def baseline(project: Project, state: State, profile: str) -> Baseline:
    """This checkout's own record is exact. Another clone starts from a commit with just the verified files."""
    with suppress(ValueError, TypeError):
        return Baseline(*json.loads(read_bytes(_path(project, f"{profile}.json"))))
    if not repository_of(project) or not commit_named(project.workspace.root, "HEAD"):
        return Baseline({})
    workspace = project.workspace
    verified = {mark.links["tree"]: mark.links["digests"] for mark in marks.about(state, "tree", profile, limit=50)}
    recent = ask_git(workspace.root, "rev-list", f"-{_COMMITS_TRIED}", "HEAD", "--").split() if verified else []
    for files in filter(None, (tree_at(project, commit.decode()) for commit in recent)):
        if digest_of(files) in verified:
            return Baseline(files, verified[digest_of(files)])
    options = ("-1", "--no-show-signature", "--format=%H", "--diff-filter=A", "--")
    began = ask_git(workspace.root, "log", *options, workspace.path(JOURNAL), settings_path(workspace)).decode().strip()
    return Baseline(tree_at(project, began or "HEAD") or {})


def keep_baseline(project: Project, tree: Tree, verified: Baseline, profiles: tuple[str, ...]) -> None:
    """With a copy of each source file that git has none of, so that later changes to its lines can be found."""
    from .quality import is_inspected

    for profile in profiles:
        replace(_path(project, f"{profile}.json"), json.dumps(verified).encode(), durable=False)
    for path in [path for path in tree.uncommitted if path in verified.files and is_inspected(path)][:_MAX_COPIES]:
        copy = _path(project, f"{verified.files[path]}.txt")
        if not os.path.exists(copy) and (content := source_bytes(project, path)) is not None:
            replace(copy, content, durable=False)
    records = b"".join(read_bytes(_path(project, f"{profile}.json")) for profile in PROFILES)
    for name in names_in(_path(project, "")):
        if name.endswith(".txt") and name[:-4].encode() not in records:
            os.remove(_path(project, name))


def earlier_contents(project: Project, files: Files) -> dict[str, bytes]:
    """Those that can still be had."""
    copies = {path: _path(project, f"{content}.txt") for path, content in files.items()}
    contents = {path: read_bytes(copy) for path, copy in copies.items() if os.path.exists(copy)}
    in_git = [path for path in files if path not in contents and len(files[path]) >= 40]
    blobs = blob_contents(project.workspace.root, [files[path] for path in in_git]) if in_git else iter(())
    return contents | {path: content for path, content in zip(in_git, blobs, strict=False) if content is not None}


def source_bytes(project: Project, path: str) -> bytes | None:
    full = os.path.join(project.workspace.root, path)
    is_source = os.path.isfile(full) and not os.path.islink(full) and os.path.getsize(full) <= MAX_SOURCE_BYTES
    return read_bytes(full) if is_source else None


def _path(project: Project, name: str) -> str:
    return project.workspace.path(f"{CACHE}/verified/{name}")


def shortcuts_since(project: Project, base: Baseline, files: Files, changed: list[str]) -> list[Problem]:
    """With no earlier tree at all, nothing is a change."""
    if not changed or not (base.files or base.commands is not None):
        return []
    from .quality import FileChange, find_shortcuts, is_inspected

    paths = list(filter(is_inspected, changed))
    before = earlier_contents(project, {path: base.files[path] for path in paths if path in base.files})
    after = {path: source_bytes(project, path) for path in paths if path in files}
    readable = [p for p in paths if (p in before or p not in base.files) and (p not in files or after[p] is not None)]
    return find_shortcuts([FileChange(path, before.get(path), after.get(path)) for path in readable])


def unverified_shortcuts(project: Project, base: Baseline | None = None) -> list[Problem]:
    """Since `base`, or else since the last verified tree."""
    base = base or project.read(lambda state: baseline(project, state, "edit"))
    files = current_tree(project).without_outputs(list(declared_commands(project).values()))
    return shortcuts_since(project, base, files, differing(base.files, files))
