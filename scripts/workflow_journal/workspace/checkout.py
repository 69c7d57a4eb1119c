"""A workspace as one call finds it: its settings, its repository, and who is at work in it."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from functools import cached_property

from ..core.context import Context
from ..core.files import names_in, read_bytes, signature
from ..core.language import Language, language
from .git import Repository, config_version, find_repository, git_text
from .layout import CACHE, JOURNAL, Workspace
from .memo import Memo
from .paths import within
from .settings import Settings, load_settings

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

    @property
    def tell(self) -> Language:
        """As `say`, with commands spelled the way that the caller ran us. Not for text that goes into a file."""
        return Language(self.say.code, self.context.program)

    @property
    def memo(self) -> Memo:
        return Memo(self.cache_folder)

    def notify(self, notice: str) -> None:
        self.context.notify(notice)

    def wrote(self, path: str) -> str:
        return self.say("Wrote {path}", path=within(self.workspace.root, path) or path)

    @cached_property
    def settings(self) -> Settings:
        settings = load_settings(self.workspace, self.memo)
        for problem in settings.problems:
            self.notify(problem.text)
        return settings

    @cached_property
    def repository(self) -> Repository | None:
        return find_repository(self.workspace.folder)

    @cached_property
    def author(self) -> str | None:
        def ask_git() -> str:
            return git_text(self.workspace.folder, "config", "user.name")

        named: str = self.settings.value("author")
        return named or self.memo.get("author", config_version(self.repository), ask_git) or None

    def model_at_work(self, named: str | None) -> str | None:
        at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
        return named or os.environ.get("WORKFLOW_MODEL") or ("human" if at_terminal else self._reported_model())

    def _reported_model(self) -> str | None:
        """Any live session could be the caller, so they must all name the same model."""
        sessions, live = os.path.join(self.workspace.path(CACHE), SESSIONS), set()
        for session in names_in(sessions):
            report = os.path.join(sessions, session, REPORT)
            with suppress(OSError):
                if abs(time.time() - os.path.getmtime(report)) < _LIVE_SECONDS:
                    live.add(read_bytes(report).decode(errors="replace"))
        return live.pop() or None if len(live) == 1 else None
