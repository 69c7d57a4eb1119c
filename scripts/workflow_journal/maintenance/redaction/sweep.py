"""One redaction, through every workspace and file in its reach, with an account of what it could not do."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...core.encoding import decode
from ...core.errors import Problem, WorkflowError
from ...core.files import read_bytes, replace
from ...core.registry import contributions
from ...core.text import Message, bare_reason
from ...events import model as events
from ...journal import append
from ...journal.event import Event
from ...store.clone import lock_worktrees
from ...store.originals import Originals
from ...store.project import Project
from ...workspace.git import find_repository
from ...workspace.layout import JOURNAL, LOCK, Workspace
from ...workspace.outputs import remembered_outputs
from ...workspace.paths import within
from ..rebuild import forget_cache
from . import places
from .files import BUILT, redacted
from .journals import is_in_journal, redact_journals
from .secret import Secret

_BUILD_AGAIN = Message("delete it, and build it again")
_TRY_AGAIN = Message("make it readable, and redact again")


class Sweep:
    def __init__(self, project: Project, secret: Secret) -> None:
        self._project, self._secret = project, secret
        self._stated: str = project.settings.value("encoding")
        self._done: set[str] = set()
        self.events: list[Event] = []
        self.changed: set[str] = set()
        self.with_pictures: set[str] = set()
        self.problems: dict[str, Problem] = {}  # The first of each file.

    def run(self) -> None:
        """This project and its sub-projects are changed. Other checkouts are only searched: someone works there."""
        project = self._project
        self._redact(project)
        below, outputs = places.workspaces_and_outputs(project, self._failed)
        others = [*places.workspaces_above(project, self._failed), *places.in_other_worktrees(project, self._failed)]
        for workspace in sorted(below, key=lambda one: one.root):
            if self._is_in_our_checkout(workspace.folder):
                self._visit(workspace, may_change=True)
                with Project(workspace, project.context) as part:
                    others += places.in_other_worktrees(part, self._failed)
            else:
                others.append(workspace)
        for path in outputs:
            if self._is_in_our_checkout(os.path.dirname(path)):
                self._redact_file(path)
        for workspace in others:
            self._visit(workspace, may_change=False)
        for path in places.kept_in_the_clone(project):
            self._redact_file(path)

    def _redact(self, project: Project) -> None:
        held = set(self._journals_holding(project.workspace))  # Any write removes what another worktree has redacted.
        ids, changed = redact_journals(project, self._secret)
        holding = set(self._journals_holding(project.workspace))
        self.changed.update(map(self._shown, [*filter(os.path.exists, held - holding), *changed]))
        # SQLite and its search index keep deleted text in free pages, so only a new cache is clean.
        forget_cache(project)
        with append.locked(project.workspace.path(LOCK)), lock_worktrees(project):
            for path in places.derived_files(project, self._failed):
                self._redact_file(path)
            project.read(lambda state: Originals(project, state).remember_redactions(), edits=False)
        for path in self._outputs(project):
            self._redact_file(path)
        for path in sorted(holding):
            cause = Message("it is part of the project's name or of an author's, which stay")
            self._note(path, "still-there", cause, Message("change it there in an editor"))
        found = project.read(lambda state: [events.with_id(state, id) for id in ids])
        name = "" if project is self._project else self._shown(project.workspace.root)
        self.events += [one._replace(project=name, ref=f"{name}#{one.ref}") if name else one for one in found if one]

    def _visit(self, workspace: Workspace, *, may_change: bool) -> None:
        """Redacting is a write, so a workspace that does not hold the text is left just as it is."""
        try:
            with Project(workspace, self._project.context) as project:
                paths = [*places.derived_files(project, self._failed), *self._outputs(project)]
                holders = [*self._journals_holding(workspace), *filter(self._holds, paths)]
                if holders and may_change:
                    self._redact(project)
                elif holders:
                    files = ", ".join(dict.fromkeys(within(workspace.root, path) or path for path in holders))
                    cause = Message("this is another checkout or project, and it holds it in {files}", files=files)
                    advice = Message('run `workflow -C {folder} redact "THE SECRET"`', folder=workspace.root)
                    self._note(workspace.folder, "still-there", cause, advice)
        except (WorkflowError, OSError) as error:
            self._failed(workspace.path(JOURNAL), error)

    def _outputs(self, project: Project) -> Iterator[str]:
        try:
            paths = remembered_outputs(project)
        except OSError as error:
            self._failed(error.filename, error)
            return
        for path in paths:
            try:
                os.stat(path)
                yield path
            except (FileNotFoundError, NotADirectoryError):
                if not within(project.workspace.root, path):  # Inside, it is found under any name.
                    project.notify(Message("{path} is gone; if it was moved, it may still hold the text", path=path))
            except OSError as error:
                self._failed(path, error)

    def _journals_holding(self, workspace: Workspace) -> Iterator[str]:
        for path in (source.path for source in workspace.sources()):
            try:
                content = read_bytes(path)
                is_utf8 = (text := content.decode(errors="ignore")).encode() == content
                if is_in_journal(text if is_utf8 else decode(content, self._shown(path), self._stated), self._secret):
                    yield path
            except (WorkflowError, OSError, ImportError) as error:
                self._failed(path, error)
        if self._secret.is_in(workspace.header.project):
            yield workspace.path(JOURNAL)

    def _holds(self, path: str) -> bool:
        return path not in self._done and self._without_secret(path) is not None

    def _redact_file(self, path: str) -> None:
        if path in self._done:
            return
        self._done.add(path)
        if not (found := self._without_secret(path)):
            return
        content, still_holds = found
        try:
            if content is not None and any(is_open(path) for is_open in contributions("is_open")):
                raise OSError(Message("it is open in PowerPoint or LibreOffice"))
            if content is not None:
                replace(path, content)
                self.changed.add(self._shown(path))
        except OSError as error:
            cause = Message("it holds the text, and cannot be changed: {why}", why=bare_reason(error))
            self._note(path, "still-there", cause, Message("close it or make it writable, and redact again"))
        if still_holds:
            advice = (
                _BUILD_AGAIN if path.lower().endswith(BUILT) else Message("take it out by hand, or delete the file")
            )
            self._note(path, "still-there", Message("it holds the text where that cannot be removed safely"), advice)

    def _without_secret(self, path: str) -> tuple[bytes | None, bool] | None:
        """For a file that holds the text: its new content, if any, and whether that still does."""
        try:
            if not os.path.getsize(path):  # Lock files are empty, and closing one would free the lock that we hold.
                return None
            outcome = redacted(path, content := read_bytes(path), self._secret, self._stated)
        except (WorkflowError, OSError, ValueError, ImportError) as error:
            self._failed(path, error)
            return None
        if outcome.has_pictures:
            self.with_pictures.add(self._shown(path if path.lower().endswith(BUILT) else os.path.dirname(path)))
        new = None if outcome.content == content else outcome.content
        return (new, outcome.still_holds) if new is not None or outcome.still_holds else None

    def _failed(self, path: str, error: Exception) -> None:
        why, advice = bare_reason(error), _BUILD_AGAIN if isinstance(error, ValueError) else _TRY_AGAIN
        if isinstance(error, WorkflowError):
            why, advice = error.cause, error.next_step
        self._note(path, "not-searched", Message("it may still hold the text: {why}", why=why), advice)

    def _note(self, path: str, rule: str, cause: str, next_step: str) -> None:
        self.problems.setdefault(shown := self._shown(path), Problem(rule, shown, 1, cause, next_step))

    def _is_in_our_checkout(self, folder: str) -> bool:
        return not self._project.repository or find_repository(folder) == self._project.repository

    def _shown(self, path: str) -> str:
        return self._project.shown(os.path.normpath(path))
