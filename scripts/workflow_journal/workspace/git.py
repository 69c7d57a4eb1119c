"""The repository around a workspace. Starting git costs a fifth of a daily command, so few of these do."""

from __future__ import annotations

import os
import time
from binascii import crc32
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ..core.errors import WorkflowError
from ..core.files import ancestors, read_bytes, signature
from ..core.records import Record
from ..core.system import on_path
from ..core.text import LINE_LENGTH, Message, clip, reason

# git tells its hooks where its repository and index are, which misleads a git that is run anywhere else.
# What `git rev-parse --local-env-vars` lists, but for the settings of `git -c`, which git too hands to a submodule.
REPOSITORY_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG"}
    | {"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE"}
    | {"GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE", "GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX"}
)
# These change what the paths that we pass mean. `git --literal-pathspecs commit`, as editors run it, sets one.
_PATH_VARIABLES = frozenset(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE"))


class GitFailed(WorkflowError):
    """git gave no answer, so what we asked is not known."""

    def __init__(self, why: str, next_step: str = "", status: int | None = None) -> None:
        """`status` is git's exit code, if it ran to its end."""
        next_step = next_step or Message("run `git status`, and mend what it reports")
        super().__init__("git-failed", Message("git failed: {why}", why=why), next_step)
        self.why, self.status = why, status


def ask_git(folder: str, *arguments: str, stdin: bytes = b"", timeout: float | None = None) -> bytes:
    """What git prints. It never asks for a password at the terminal."""
    return git_in_background(folder, *arguments, stdin=stdin, timeout=timeout)()


def git(folder: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """None if git fails or is not installed. Only for questions where that is an answer too."""
    try:
        return ask_git(folder, *arguments, stdin=stdin)
    except GitFailed:
        return None


def git_text(folder: str, *arguments: str) -> str:
    return (git(folder, *arguments) or b"").decode(errors="replace").strip()


def search_git(folder: str, *arguments: str, stdin: bytes = b"") -> bytes:
    """As `ask_git`, for the commands that exit 1 when they find nothing: check-ignore, config, grep, rev-parse -q."""
    try:
        return ask_git(folder, *arguments, stdin=stdin)
    except GitFailed as failure:
        if failure.status != 1:
            raise
        return b""


def commit_named(folder: str, name: str) -> str:
    """Empty if there is none, as with HEAD before the first commit."""
    return search_git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", name).decode().strip()


def git_in_background(
    folder: str, *arguments: str, stdin: bytes = b"", timeout: float | None = None
) -> Callable[[], bytes]:
    """Start git, and return what waits for its answer. That must be called, and only that raises `GitFailed`."""
    return _Call(folder, arguments, stdin, timeout).answer


def _environment() -> dict[str, str]:
    left_out = REPOSITORY_VARIABLES | _PATH_VARIABLES
    return {name: os.environ[name] for name in os.environ if name not in left_out} | {"GIT_TERMINAL_PROMPT": "0"}


def _command(folder: str, arguments: Sequence[str]) -> list[str]:
    if not (program := on_path("git")):
        raise GitFailed(Message("it is not on PATH"), Message("install git, or add its folder to PATH"))
    return [program, "-C", folder, "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]


def _failure(status: int | None, complaint: bytes) -> GitFailed:
    lines = complaint.decode(errors="replace").splitlines()
    said = clip(" ".join(line for line in lines if not line.startswith(("warning:", "hint:"))), LINE_LENGTH)
    return GitFailed(said or Message("exit code {code}", code=status), status=status)


class _Call:
    def __init__(self, folder: str, arguments: Sequence[str], stdin: bytes, timeout: float | None) -> None:
        from ..core.child import Child

        self._timeout = timeout
        self._outcome: bytes | GitFailed | None = None
        try:
            self._child = Child(_command(folder, arguments), _environment(), stdin, timeout)
        except (GitFailed, OSError) as error:
            self._outcome = error if isinstance(error, GitFailed) else GitFailed(reason(error))

    def answer(self) -> bytes:
        if self._outcome is None:
            self._outcome = GitFailed(Message("it was interrupted"))
            try:
                status, output, complaint = self._child.finish()
                self._outcome = output if status == 0 else _failure(status, complaint)
            except TimeoutError:
                why = Message("no answer within {seconds} seconds", seconds=self._timeout)
                self._outcome = GitFailed(why, Message("try again later"))
            except OSError as error:
                self._outcome = GitFailed(reason(error))
        if isinstance(self._outcome, GitFailed):
            raise self._outcome
        return self._outcome


class Repository(Record):
    top: str
    git_dir: str  # Of this worktree.
    common_dir: str  # What all the worktrees share.

    @property
    def may_be_sparse(self) -> bool:
        """No checkout is without this file, so most are spared asking git."""
        return os.path.exists(os.path.join(self.git_dir, "info", "sparse-checkout"))

    @property
    def head_version(self) -> str:
        """Changes whenever HEAD may have moved, or a local branch come or gone. An answer of git's keeps until then."""
        own, shared = ("HEAD", "logs/HEAD", "reftable"), ("refs/heads", "packed-refs", "reftable")
        places = ((self.git_dir, own), (self.common_dir, shared))
        return " ".join(signature(os.path.join(folder, name)) for folder, names in places for name in names)

    @property
    def commit_version(self) -> str:
        """Changes whenever HEAD names another commit, also where no reflog is kept."""
        branch = _line(self.git_dir, "HEAD").removeprefix("ref: ")
        return f"{self.head_version} {branch} {signature(os.path.join(self.common_dir, branch))}"

    def in_each_worktree(self, folder: str) -> list[str]:
        """Where each has this folder of ours, if it has it."""
        lines = os.fsdecode(ask_git(self.top, "worktree", "list", "--porcelain")).split("\n")
        tops = (line.removeprefix("worktree ") for line in lines if line.startswith("worktree "))
        return [os.path.normpath(os.path.join(top, os.path.relpath(folder, self.top))) for top in tops]


def find_repository(folder: str) -> Repository | None:
    for top in ancestors(folder):
        dot_git = os.path.join(top, ".git")
        if os.path.isdir(dot_git) and not _is_empty(dot_git):
            return Repository(top, dot_git, dot_git)
        if os.path.isfile(dot_git):  # A linked worktree or a submodule.
            git_dir = os.path.join(top, _line(top, ".git").removeprefix("gitdir: "))
            return Repository(top, git_dir, os.path.normpath(os.path.join(git_dir, _line(git_dir, "commondir"))))
    return None


def _is_empty(folder: str) -> bool:
    """Sandboxes leave such a .git behind, and git passes over it."""
    with suppress(OSError):
        return not os.path.exists(os.path.join(folder, "HEAD")) and not os.listdir(folder)
    return False


def config_version(repository: Repository | None) -> str:
    """Changes when git's settings may have: with their usual files, and daily for the ones that those include."""
    home = os.path.expanduser("~")
    files = [
        os.path.join(os.environ.get("HOME", home), ".gitconfig"),
        os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
        os.environ.get("GIT_CONFIG_GLOBAL", ""),
    ]
    if repository:
        files += [
            os.path.join(repository.common_dir, "config"),
            os.path.join(repository.git_dir, "config.worktree"),
        ]
    overrides = [f"{name}={os.environ[name]}" for name in os.environ if name.startswith("GIT_CONFIG")]
    return f"{[*map(signature, files)]} {crc32(repr(overrides).encode())} {time.time() // 86400}"


def _line(folder: str, name: str) -> str:
    return os.fsdecode(read_bytes(os.path.join(folder, name)).strip())


def blob_contents(root: str, blobs: list[str]) -> Iterator[bytes | None]:
    """None for one that git does not have."""
    output = ask_git(root, "cat-file", "--batch=%(objectsize)", stdin="\n".join(blobs).encode())
    position = 0
    while (end := output.find(b"\n", position)) > 0:
        size = output[position:end]
        position = end + 1 + (int(size) + 1 if size.isdigit() else 0)
        yield output[end + 1 : position - 1] if size.isdigit() else None
