"""What was committed in this checkout. Pulls, merges, checkouts and resets bring nobody's unlogged work."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from itertools import pairwise

from ..core.files import signature
from ..store.project import Project
from ..workspace.fingerprints import fingerprint_of
from ..workspace.git import Repository, ask_git, blob_contents
from ..workspace.snapshot import History, Snapshot
from .tree import prefix_length

UNBORN = "(initial)"  # What `git status` calls HEAD before the first commit.
_MOVES_READ_FIRST, _MOVES_KEPT = 30, 4
_COMMITTING = ("commit:", "commit (initial)", "commit (merge)", "revert:")
_PATHS_KEPT_FOR_OTHER_BRANCHES = 5000


def follow_commits(project: Project, repository: Repository, snapshot: Snapshot, head: str) -> None:
    """Note in the snapshot what local commits changed since the last look."""
    root, message = project.workspace.root, signature(os.path.join(repository.git_dir, "COMMIT_EDITMSG"))
    now = History(repository.head_version, snapshot.history.moves, int(time.time()), message)
    elsewhere_before = {path: change for path, change in snapshot.committed.items() if not any(change[2:])}
    stayed = False
    if head != UNBORN:
        moves, unseen = _moves(root, snapshot)
        if snapshot.head and unseen is not None:
            _note(project, repository, snapshot, list(_commits_among(moves, unseen)))
            stayed = not any(_leaves(*pair) for pair in pairwise(moves[: unseen + 1]))
        elif snapshot.head and message != snapshot.history.message:
            _note(project, repository, snapshot, _own_commits(root, snapshot))
        now = now._replace(moves="".join(moves[:_MOVES_KEPT]))
    blobs = _blobs_at_head(root, list(snapshot.committed))
    for path, change in snapshot.committed.items() if stayed else ():
        # A pull that changes the same file again has our change in it still.
        is_overtaken = blobs.get(path, "") not in ("", change[1]) and change != elsewhere_before.get(path)
        if is_overtaken and not _is_accounted_for(root, snapshot, path, change[1]):
            change[1] = blobs[path]
    changed = {path: (before, after) for path, (before, after, *_) in snapshot.committed.items() if after != before}
    here = {path: [*change, "here"] for path, change in changed.items() if blobs.get(path) == change[1]}
    elsewhere = [(path, [*change, ""]) for path, change in changed.items() if path not in here]
    snapshot.committed = dict(elsewhere[-_PATHS_KEPT_FOR_OTHER_BRANCHES:]) | here
    snapshot.head, snapshot.history, snapshot.changed = head, now, True


def _moves(root: str, snapshot: Snapshot) -> tuple[list[str], int | None]:
    """HEAD's reflog, newest first, and how many of its lines are new. None if it does not reach the last look."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    seen, moves = snapshot.history.moves.split("\n")[:-1], []
    for most in (_MOVES_READ_FIRST, -1):
        lines = ask_git(root, "log", *options, f"--max-count={most}", "HEAD", "--").decode(errors="replace").split("\n")
        moves = [line + "\n" for line in lines[:-1]]
        for index, line in enumerate(lines[:-1]):
            # Several lines, because a script can make the same move twice in a second.
            if lines[index : index + len(seen)] == seen if seen else line.partition(" ")[0] == snapshot.head:
                return moves, index
        if len(moves) < most or not snapshot.head:
            break
    return moves, len(moves) if moves and snapshot.head == UNBORN else None


def _commits_among(moves: list[str], unseen: int) -> Iterator[str]:
    """Oldest first, as `git diff-tree --stdin` reads them: a second commit on the line stands for its parent."""
    for index in reversed(range(unseen)):
        commit, _, action = moves[index].split(" ", 2)
        if action.startswith(_COMMITTING):
            yield commit
        elif action.startswith("commit (amend)"):
            yield " ".join(move.partition(" ")[0] for move in moves[index : index + 2])


def _leaves(move: str, previous: str) -> bool:
    """Whether it went to other work, as against adding to ours."""
    commit, _, action = move.split(" ", 2)
    return action.startswith(("checkout:", "reset:")) and not previous.startswith(commit)


def _is_accounted_for(root: str, snapshot: Snapshot, path: str, blob: str) -> bool:
    known = snapshot.files.get(path)
    return bool(known and blob and fingerprint_of(next(blob_contents(root, [blob])) or b"") == known[1])


def _own_commits(root: str, snapshot: Snapshot) -> list[str]:
    """With no reflog, those that were made since under this user's address."""
    address = ask_git(root, "var", "GIT_COMMITTER_IDENT").partition(b"<")[2].partition(b">")[0]
    options = ("--reverse", "--topo-order", "--ignore-missing", f"--max-age={snapshot.history.time}")
    mine, earlier = ("--fixed-strings", f"--committer=<{os.fsdecode(address)}>"), f"^{snapshot.head}"
    return ask_git(root, "rev-list", *options, *mine, "HEAD", "--branches", earlier, "--").decode().split()


def _note(project: Project, repository: Repository, snapshot: Snapshot, commits: list[str]) -> None:
    if not commits:
        return
    options = ("--stdin", "--root", "-r", "-c", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-commit-id")
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    diff = ask_git(project.workspace.root, "diff-tree", *options, "--ignore-submodules", "--", ".", stdin=asked)
    fields, start = os.fsdecode(diff).split("\0"), prefix_length(project, repository)
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        # A mode and then a blob for each parent and for the commit, and a letter for what happened.
        before, *others, after = (
            blob if blob.strip("0") else "" for blob in change.split()[change.count(":") + 1 : -1]
        )
        if set(others) <= {before}:  # A merge's own work is in the files that its parents agree on.
            earlier = snapshot.committed.pop(path[start:], None)
            snapshot.committed[path[start:]] = [earlier[0] if earlier and earlier[1] == before else before, after]


def _blobs_at_head(root: str, paths: list[str]) -> dict[str, str]:
    """Empty for a path that HEAD does not have."""
    paths = [path for path in paths if "\n" not in path]
    asked = b"".join(os.fsencode(f"HEAD:./{path}\n") for path in paths)
    answers = ask_git(root, "cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines() if paths else []
    return {path: "" if b" " in blob else blob.decode() for path, blob in zip(paths, answers, strict=False)}
