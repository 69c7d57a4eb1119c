"""Where leases live: in a git ref that worktrees and clones swap atomically, or without git, in a local file."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress

from ...core.errors import BadInput, WorkflowError
from ...core.files import names_in, read_bytes, replace, slug
from ...core.text import Message
from ...store.project import Project
from ...workspace.git import git, git_text
from ...workspace.layout import CACHE
from .leases import HELD, Board, Lease

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

_NETWORK_SECONDS, _RETRY_SECONDS = 30, 20
_KEPT_SECONDS = 30 * 86400  # By then every clone has the outcome in its journal.


class SharedBoard:
    """Change it only under the workspace's lock, which is all that guards the local file."""

    def __init__(self, project: Project) -> None:
        self._project, self._repository = project, project.repository
        self._folder, self._file = project.workspace.folder, project.workspace.path(f"{CACHE}/claims.json")
        self.remote: str = project.settings.value("team", "remote")
        self.skew: int = project.settings.value("team", "skew_seconds") if self.remote else 0
        inside = os.path.relpath(self._folder, self._repository.top) if self._repository else ""
        self._ref = f"refs/workflow/claims/{slug(inside) or 'top'}"

    def last_seen(self) -> Board:
        """Without going to the network."""
        return self._read()[1]

    def change(self, decide: Callable[[Board], T]) -> T:
        """`decide` edits the board in place. If someone else changed it meanwhile, it is called again."""
        deadline = time.monotonic() + _RETRY_SECONDS
        while True:
            if self.remote:
                self._fetch()
            version, board = self._read()
            before = dict(board)
            decision = decide(board)
            if board == before or self._swap(version, board):
                return decision
            if time.monotonic() > deadline:
                raise self._unreachable(Message("it kept refusing the update"))
            from random import uniform

            time.sleep(uniform(0.01, 0.1))

    def _read(self) -> tuple[str, Board]:
        stored = (
            git_text(self._folder, "for-each-ref", "--format=%(objectname) %(contents)", self._ref)
            if self._repository
            else ""
        )
        version, _, message = stored.partition(" ")
        board = _parsed(message.partition("\n")[2])
        for id, lease in () if self.remote else _parsed(read_bytes(self._file)).items():
            board[id] = max(lease, board.get(id, lease), key=_recency)
        return version, board

    def _swap(self, version: str, board: Board) -> bool:
        kept = {id: lease for id, lease in board.items() if lease.until > time.time() - _KEPT_SECONDS}
        commit = self._repository and self._commit(json.dumps(kept))
        if commit and self.remote:
            lease = f"--force-with-lease={self._ref}:{version}"
            options = ("--quiet", "--no-verify", "--no-follow-tags", "--no-signed", lease)
            pushed = self._over_network("push", *options, self.remote, f"{commit}:{self._ref}")
            return pushed and git(self._folder, "update-ref", self._ref, commit) is not None
        if commit:
            return git(self._folder, "update-ref", self._ref, commit, version) is not None
        # A sandbox may keep .git read-only. The file will do, as long as no other checkout has to see it.
        if self.remote or (self._repository and names_in(os.path.join(self._repository.common_dir, "worktrees"))):
            raise WorkflowError(
                "no-claim", "claims are kept in git, which cannot be written here", "allow writes to .git"
            )
        replace(self._file, json.dumps(kept).encode())
        return True

    def _commit(self, board: str) -> str:
        """Without a parent, so that old boards are garbage and the ref has no history to fetch."""
        identity = ("-c", "user.name=workflow", "-c", "user.email=workflow@localhost")
        tree = git_text(self._folder, "mktree")
        commit = tree and git(
            self._folder, *identity, "commit-tree", "--no-gpg-sign", tree, stdin=f"Task claims\n\n{board}".encode()
        )
        return commit.decode().strip() if commit else ""

    def _fetch(self) -> None:
        if self.remote not in git_text(self._folder, "remote").split():
            raise BadInput(
                "bad-settings", "workflow.toml: git has no remote `{remote}`", "see `git remote`", remote=self.remote
            )
        # A pattern, because asking for a ref that nobody has pushed yet would be an error.
        claims = "+refs/workflow/claims/*:refs/workflow/claims/*"
        if not self._over_network(
            "fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", self.remote, claims
        ):
            raise self._unreachable(Message("it could not be reached"))

    def _over_network(self, command: str, *arguments: str) -> bool:
        return git(self._folder, command, "--recurse-submodules=no", *arguments, timeout=_NETWORK_SECONDS) is not None

    def _unreachable(self, why: Message) -> WorkflowError:
        if self.remote:
            cause = Message(
                "claims are kept by the remote `{remote}`, and {why}; nothing was recorded", remote=self.remote, why=why
            )
        else:
            cause = Message("claims are kept by git, and {why}; nothing was recorded", why=why)
        return WorkflowError("no-claim", cause, "try again later")


def _parsed(stored: str | bytes) -> Board:
    with suppress(ValueError, TypeError, AttributeError):
        return {id: Lease(*values) for id, values in json.loads(stored).items()}
    return {}


def _recency(lease: Lease) -> tuple[int, int, bool, float]:
    return lease.round, lease.attempt, lease.status != HELD, lease.until
