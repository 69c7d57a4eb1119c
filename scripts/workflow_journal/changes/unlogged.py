"""Files that changed with no event to account for it."""

from __future__ import annotations

import os
from itertools import filterfalse

from ..core.errors import WorkflowError, missing_library
from ..core.records import Record
from ..core.text import Message, clip
from ..events import model as events
from ..events.stale import read_thoroughly
from ..store.cache import State
from ..store.project import Project
from ..workspace.fingerprints import ABSENT, SAMPLED, Fingerprints, fingerprint_of, version
from ..workspace.git import Repository, blob_contents, commit_named
from ..workspace.ignore import ignored_among, is_temporary, rules_outside_git
from ..workspace.paths import among
from ..workspace.snapshot import Snapshot
from . import tree

_CHANGED_FILES = Message("changed files")
_RENAME_CANDIDATES = 200


class Changes(Record):
    added: list[str]
    modified: list[str]
    deleted: list[str]
    renamed: dict[str, str]  # Old path -> new. Both are in the lists above too.
    unread: list[str]  # Too large to compare this time, so they may have changed.

    def by_path(self) -> dict[str, str]:
        """What happened to each, with a rename told once."""
        lists = {"added": self.added, "modified": self.modified, "deleted": self.deleted}
        kinds = {path: kind for kind, paths in lists.items() for path in paths}
        for old, new in self.renamed.items():
            del kinds[old], kinds[new]
            kinds[f"{old} → {new}"] = "renamed"
        return dict(sorted(kinds.items()))


def unlogged_changes(
    project: Project, state: State, files: Fingerprints, *, renames: bool = True, status: tree.Status | None = None
) -> Changes:
    """Looking leaves the list as it is."""
    snapshot, root, repository = Snapshot(project), project.workspace.root, tree.repository_of(project)
    candidates = _in_git(project, repository, snapshot, status) if repository else _outside_git(project, snapshot)
    changes, earlier = Changes([], [], [], {}, []), {}
    for path, blob in sorted(candidates.items()):
        if project.subproject_holding(path):
            continue
        known, now = snapshot.files.get(path), version(os.path.join(root, path))
        if known and known[0] == now:
            snapshot.changed |= bool(snapshot.committed.pop(path, None))
            continue
        logged = events.logged_content(state, path, project.workspace.root)
        accounted = [content for content in (known and known[1], logged) if content]
        if any(not content.startswith(SAMPLED) and (content != ABSENT or not now) for content in accounted):
            if (found := files.state(path))[1] in accounted:
                snapshot.put(path, found)
                snapshot.committed.pop(path, None)
                continue
            if not found[1] and path in files.unread:
                changes.unread.append(path)
                continue
        existed = accounted[0] != ABSENT if known and accounted else bool(blob or known or set(accounted) - {ABSENT})
        if now or existed:
            (changes.deleted if not now else changes.modified if existed else changes.added).append(path)
            earlier[path] = accounted[0] if accounted else blob
    if renames and 0 < len(changes.deleted) <= _RENAME_CANDIDATES and 0 < len(changes.added) <= _RENAME_CANDIDATES:
        changes.renamed.update(_renames(project, changes, earlier))
    snapshot.save()
    return changes


def all_changes(project: Project, *, renames: bool = True) -> Changes:
    """However large the files that must be read to tell."""
    return read_thoroughly(project, lambda state, files: unlogged_changes(project, state, files, renames=renames))


def accept_changes(project: Project, only: list[str]) -> Changes:
    """Stop reporting the changes to these files or folders, or with none named, all. Returns them."""
    found, root = all_changes(project, renames=False), project.workspace.root
    added, modified, deleted = (among(root, paths, only) if only else paths for paths in found[:3])
    snapshot = Snapshot(project)
    _take_in(project, snapshot, [*added, *modified, *deleted])
    snapshot.save()
    return Changes(added, modified, deleted, {}, [])


def take_baseline(project: Project) -> None:
    """The first look sets it, so that had best be now. But a first commit may yet bring in the whole project."""
    with project.doing_without(_CHANGED_FILES):
        if not tree.repository_of(project) or commit_named(project.workspace.root, "HEAD"):
            project.read(lambda state: changes_if_known(project, state, Fingerprints(project)))


def changes_if_known(
    project: Project, state: State, files: Fingerprints, status: tree.Status | None = None
) -> Changes | None:
    """For callers whose own job must go on when the tree cannot be scanned."""
    try:
        changes = unlogged_changes(project, state, files, renames=False, status=status)
    except (WorkflowError, ImportError) as error:
        project.notify_unknown(_CHANGED_FILES, missing_library(error) if isinstance(error, ImportError) else error)
        return None
    if changes.unread:
        cause = Message("too much to read now: {files}", files=clip(", ".join(changes.unread), 100))
        project.notify_unknown(Message("some changed files"), WorkflowError("unread", cause, "run `workflow changes`"))
    return changes


def _in_git(project: Project, repository: Repository, snapshot: Snapshot, status: tree.Status | None) -> dict[str, str]:
    """Each path that may have changed, and its blob in the baseline."""
    head, candidates = tree.git_status(project, repository, status)
    moved = snapshot.head != head
    if moved or snapshot.history.version != repository.head_version:
        from .commits import follow_commits

        follow_commits(project, repository, snapshot, head)
    candidates |= {path: before for path, (before, _, *here) in snapshot.committed.items() if any(here)}
    # git has nothing to say of these: they are as in HEAD, or ignored, or were untracked and are gone.
    quiet = [path for path in snapshot.files if path not in candidates]
    root = project.workspace.root
    existed = [] if moved else [path for path in quiet if snapshot.files[path][0]]
    gone = {path for path in existed if not version(os.path.join(root, path))}
    candidates |= dict.fromkeys(gone - ignored_among(project, list(gone)), "")
    for path in quiet:
        if (moved or path in gone) and path not in candidates:
            snapshot.put(path, None)
    # A path that ends in a slash is another repository, which has its own history.
    return {
        path: blob
        for path, blob in candidates.items()
        if not (project.workspace.owns(path) or is_temporary(path) or path.endswith("/"))
    }


def _outside_git(project: Project, snapshot: Snapshot) -> dict[str, str]:
    versions, root = dict(tree.walk(project)), project.workspace.root
    if not snapshot.exists or snapshot.head is not None:
        snapshot.head, snapshot.changed = None, True
        _take_in(project, snapshot, [path for path in versions if path not in snapshot.files and project.cache_folder])
    if not project.cache_folder:
        return {}
    differing = [path for path, now in versions.items() if snapshot.files.get(path, ("",))[0] != now]
    unseen = [path for path in snapshot.files.keys() - versions.keys() if not version(os.path.join(root, path))]
    unseen = [path for path in unseen if not project.workspace.owns(path)]
    return dict.fromkeys([*differing, *filterfalse(rules_outside_git(root), unseen)], "")


def _take_in(project: Project, snapshot: Snapshot, paths: list[str]) -> None:
    """Files past the limit are taken in unread, so a touch of one counts as a change."""
    files = Fingerprints(project)
    for path in paths:
        snapshot.put(path, files.state(path))


def _renames(project: Project, changes: Changes, earlier: dict[str, str]) -> dict[str, str]:
    """`earlier` has a fingerprint for a deleted file that we knew, and a blob for one that only git did."""
    root, files = project.workspace.root, Fingerprints(project)
    in_git = [path for path in changes.deleted if len(earlier[path]) >= 40]
    contents = blob_contents(root, [earlier[path] for path in in_git]) if in_git else iter(())
    earlier = earlier | dict(zip(in_git, (fingerprint_of(content or b"") for content in contents), strict=False))
    new = {files.state(path)[1]: path for path in changes.added}
    new.pop(fingerprint_of(b""), None)  # All empty files are alike.
    return {path: new.pop(earlier[path]) for path in changes.deleted if earlier[path] and earlier[path] in new}
