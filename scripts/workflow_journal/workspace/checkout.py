"""A workspace as one call finds it: its settings, its repository, and who is at work in it."""

from __future__ import annotations

import json
import os
import time
from binascii import crc32
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from ..core import __version__
from ..core.context import Context
from ..core.errors import WorkflowError
from ..core.files import make_local_folder, names_in, read_bytes, relative, replace, signature, slug
from ..core.system import is_at_terminal
from ..core.text import Language, Message, language
from .git import GitFailed, Repository, ask_git, commit_named, config_version, find_repository, search_git
from .layout import CACHE, JOURNAL, Workspace, find_workspace
from .paths import within
from .settings import Settings, settings_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    T = TypeVar("T")


# Hooks keep each session's model in CACHE/SESSIONS/<session>/REPORT. It is empty if the host names none.
SESSIONS, REPORT = "sessions", "model"
_LIVE_SECONDS = 30 * 60

# Reading someone else's journal leaves nothing behind, unless it is too long to read at every command.
_READ_AFRESH_BYTES = 1 << 17


class Checkout:
    def __init__(self, workspace: Workspace, context: Context | None = None) -> None:
        self.workspace, self.context = workspace, context or Context()
        self.say = language(workspace.header.lang)
        self.context.language = self.context.language or self.say.code
        size = int(signature(workspace.path(JOURNAL)).partition(" ")[0] or 0)
        keeps = workspace.has_header or size > _READ_AFRESH_BYTES or os.path.isdir(workspace.path(CACHE))
        self.cache_folder = workspace.path(CACHE) if keeps else None
        self.unknown: dict[Message, WorkflowError] = {}  # What could not be found out, and why.

    @property
    def tell(self) -> Language:
        """As `say`, with commands spelled the way that the caller ran us. Not for text that goes into a file."""
        return Language(self.say.code, self.context.program)

    @property
    def memo(self) -> Memo:
        return Memo(self.cache_folder)

    def notify(self, notice: str) -> None:
        self.context.notify(notice)

    def notify_unknown(self, what: Message, error: WorkflowError) -> None:
        """For a job that goes on without it."""
        self.unknown[what] = error
        self.notify(Message("not known: {what}; {error}", what=what, error=error))

    @contextmanager
    def doing_without(self, what: Message) -> Iterator[None]:
        """If git fails in the block, say that `what` is not known, and go on after it."""
        try:
            yield
        except GitFailed as failure:
            self.notify_unknown(what, failure)

    def unknown_lines(self) -> list[str]:
        """For a text that is read without its notices. One line to a cause."""
        by_cause: dict[Message, list[str]] = {}
        for what, error in self.unknown.items():
            by_cause.setdefault(error.cause, []).append(self.say(what))
        return [self.say("{what}; {why}", what=self.say(", ").join(by_cause[why]), why=why) for why in by_cause]

    def lead_hints_here(self) -> None:
        """Give printed commands `-C`, unless the working folder leads to this workspace."""
        root = self.workspace.root
        self.context.folder_words = ["-C", within(os.curdir, root) or root.replace(os.sep, "/")]
        with suppress(WorkflowError):
            if find_workspace().folder == self.workspace.folder:
                self.context.folder_words = []

    def shown(self, path: str) -> str:
        """From the root, if it is in the project."""
        return within(self.workspace.root, path) or path

    def wrote(self, path: str) -> str:
        return self.say("Wrote {path}", path=self.shown(path))

    @cached_property
    def settings(self) -> Settings:
        """Those with problems are read each time, so that the problems can be told in any language."""
        path = settings_path(self.workspace)
        if not (version := signature(path)):
            return Settings({}, [])
        if (kept := self.memo.kept("settings", key := f"{__version__} sound {version}")) is not None:
            return Settings(kept, [])
        from .settings_file import read_settings

        settings = read_settings(path, self.workspace.shown(path))
        for problem in settings.problems:
            self.notify(problem.text)
        if not settings.problems:
            self.memo.put("settings", key, settings.given)
        return settings

    @cached_property
    def masks_secrets(self) -> bool:
        with suppress(WorkflowError):  # Settings that cannot be read must not stop a read, nor let a secret through.
            return bool(self.settings.value("mask_secrets"))
        return True

    @cached_property
    def repository(self) -> Repository | None:
        return find_repository(self.workspace.folder)

    @cached_property
    def kept_folder(self) -> str:
        """For local records that the journal cannot give again. Worktrees share it, and `git clean` spares it."""
        if not self.repository:
            return self.workspace.path(f"{CACHE}/kept")
        inside = slug(place := relative(self.workspace.folder, self.repository.top))
        return os.path.join(self.repository.common_dir, "workflow", f"{inside}-{crc32(os.fsencode(place)):08x}")

    @property
    def record_folders(self) -> tuple[str, str]:
        """Where local records may be. The second is for a sandbox that keeps .git read-only."""
        return self.kept_folder, self.workspace.path(CACHE)

    @property
    def vanished_folders(self) -> list[str]:
        """Those that may hold this worktree's vanished entries. New ones go to the last."""
        in_cache = self.workspace.path(f"{CACHE}/vanished")
        if not self.repository:
            return [in_cache]
        worktree = os.path.basename(self.repository.git_dir).lstrip(".")
        return [in_cache, os.path.join(self.kept_folder, f"vanished-{worktree}")]

    @cached_property
    def git_config_version(self) -> str:
        return config_version(self.repository)

    @cached_property
    def author(self) -> str | None:
        def ask() -> str:
            return search_git(self.workspace.folder, "config", "user.name").decode(errors="replace").strip()

        named: str = self.settings.value("author") or os.environ.get("GIT_AUTHOR_NAME", "")
        try:
            return named or self.memo.get("author", self.git_config_version, ask) or None
        except GitFailed as failure:
            if failure.status:  # Where there is no git, no name was ever given to it.
                self.notify_unknown(Message("the author"), failure)
            return None

    def commit(self) -> str:
        """Empty outside git, before the first commit, and where git gives no answer."""
        if self.repository:
            with self.doing_without(Message("the commit")):
                top = self.repository.top
                return self.memo.get("commit", self.repository.commit_version, lambda: commit_named(top, "HEAD"))
        return ""

    @property
    def has_claims(self) -> bool:
        """Whether a board of claims may exist. git is asked only once refs were packed, or a reftable changed."""
        if self.settings.value("team", "remote") or os.path.exists(self.workspace.path(f"{CACHE}/claims.json")):
            return True
        if not self.repository:
            return False
        folder, names = self.repository.common_dir, ("refs/workflow", "packed-refs", "reftable")
        loose, *others = (signature(os.path.join(folder, name)) for name in names)
        if loose or not any(others):
            return bool(loose)

        def ask() -> bool:
            return bool(ask_git(self.workspace.folder, "for-each-ref", "--count=1", "refs/workflow/"))

        with self.doing_without(Message("claims")):
            return self.memo.get("has-claims", " ".join(others), ask)
        return False

    def model_at_work(self, named: str | None) -> str | None:
        return named or os.environ.get("WORKFLOW_MODEL") or ("human" if is_at_terminal() else self._reported_model())

    def _reported_model(self) -> str | None:
        """Any live session could be the caller, so they must all name the same model."""
        sessions, live = os.path.join(self.workspace.path(CACHE), SESSIONS), set()
        for session in names_in(sessions):
            report = os.path.join(sessions, session, REPORT)
            with suppress(OSError):
                if abs(time.time() - os.path.getmtime(report)) < _LIVE_SECONDS:
                    live.add(read_bytes(report).decode(errors="replace"))
        return live.pop() or None if len(live) == 1 else None


class Memo:
    """Answers that take longer to work out than a daily command may, kept until what they came from changes."""

    def __init__(self, folder: str | None) -> None:
        """With no folder, nothing is kept."""
        self._folder = folder

    def get(self, name: str, key: str, work_out: Callable[[], T]) -> T:
        value: T | None = self.kept(name, key)
        if value is None:
            self.put(name, key, value := work_out())
        return value

    def kept(self, name: str, key: str) -> Any:
        if self._folder:
            with suppress(ValueError, TypeError, OSError):
                kept_key, kept = json.loads(read_bytes(os.path.join(self._folder, f"{name}.json")))
                return kept if kept_key == key else None
        return None

    def put(self, name: str, key: str, value: object) -> None:
        if self._folder:
            with suppress(OSError):
                make_local_folder(self._folder)
                content = json.dumps([key, value], ensure_ascii=False).encode(errors="surrogateescape")
                replace(os.path.join(self._folder, f"{name}.json"), content, durable=False)
