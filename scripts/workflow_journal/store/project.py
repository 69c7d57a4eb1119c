"""An open workspace: its settings, its state, and what the user should be told along the way."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache, cached_property

from ..core.files import read_bytes, signature
from ..core.language import language
from ..core.records import Record
from ..workspace.checkout import Memo
from ..workspace.git import Repository, config_version, find_repository, git_text
from ..workspace.layout import CACHE, JOURNAL, PROJECTION_NAMES, Workspace
from ..workspace.settings import Settings, load_settings
from .cache import Appended, Cache, State, is_current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")


# Reading someone else's journal leaves nothing behind, unless it is too long to read at every command.
_READ_AFRESH_BYTES = 1 << 17


class EditedFile(Record):
    """A projection that is not as we last left it."""

    name: str
    signature: str
    content: bytes
    unreadable: list[tuple[int, str]]  # The line of each edit that could not be taken in, and why.


def edited_projections(project: Project, state: State) -> list[EditedFile]:
    rendered = dict(state.rows("SELECT name, signature FROM rendered"))
    touched = []
    for name in PROJECTION_NAMES:
        path = project.workspace.path(name)
        if (now := signature(path)) and now != rendered.get(name) and not os.path.islink(path):
            content = read_bytes(path)  # A power cut can leave it all zeros, which is nobody's edit.
            touched.append(EditedFile(name, now, content if content.strip(b"\0") else b"", []))
    return touched


class Project:
    def __init__(self, workspace: Workspace, door: str = "workflow") -> None:
        """`door` is how the user called us, for hints to repeat."""
        self.workspace, self.door = workspace, door
        self.say = language(workspace.header.lang)
        self.notices: list[str] = []
        size = int(signature(workspace.path(JOURNAL)).partition(" ")[0] or 0)
        self._open(keep=workspace.has_header or size > _READ_AFRESH_BYTES or os.path.isdir(workspace.path(CACHE)))

    def _open(self, keep: bool) -> None:
        self.cache_folder = self.workspace.path(CACHE) if keep else None
        self.cache, self.memo = Cache(self.cache_folder), Memo(self.cache_folder)

    def __enter__(self) -> Project:
        return self

    def __exit__(self, *failure: object) -> None:
        self.cache.close()

    def keep_cache(self) -> None:
        if not self.cache_folder:
            self.cache.close()
            self._open(keep=True)

    def notify(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    @cached_property
    def settings(self) -> Settings:
        settings = load_settings(self.workspace, self.memo)
        for problem in settings.problems:
            self.notify(str(problem))
        return settings

    @cached_property
    def repository(self) -> Repository | None:
        return find_repository(self.workspace.folder)

    @cached_property
    def author(self) -> str | None:
        def ask_git() -> str:
            return git_text(self.workspace.folder, "config", "user.name")

        return (
            self.settings.value("author") or self.memo.get("author", config_version(self.repository), ask_git) or None
        )

    @cached_property
    def subprojects(self) -> dict[str, str]:
        from ..workspace.subprojects import sub_workspaces

        return sub_workspaces(self)

    def sibling(self, workspace: Workspace) -> Project:
        """Another workspace, opened for the same caller."""
        other = Project(workspace, self.door)
        other.notices = self.notices
        return other

    def outside_task(self, link: str) -> tuple[str, str]:
        from ..workspace.subprojects import outside_task

        return outside_task(self, link)

    def read(self, query: Callable[[State], T], edits: bool = True) -> T:
        """Answer from the journal and from hand edits that it does not hold yet. No tracked file changes."""

        def job(state: State) -> T:
            if not is_current(state, self.workspace.sources()):
                state.begin_writing()
                self.catch_up(state)
                state.commit()
                state.execute("BEGIN")
            self._mention_damage(state)
            state.outside = cache(self.outside_task)
            if touched := edits and edited_projections(self, state):
                from ..projections.hand_edits import absorb_hand_edits
                from .transaction import Transaction

                state.begin_writing()
                absorb_hand_edits(Transaction(self, state, author=None), touched)
            answer = query(state)
            state.rollback()
            return answer

        return self.cache.run(job)

    def catch_up(self, state: State, appended: Appended | None = None) -> None:
        from .catch_up import catch_up

        flaws = "SELECT source, rule, found FROM flaws"
        known_flaws = set(state.rows(flaws))
        vanished = catch_up(state, self.workspace.sources(), appended)
        branch = self.repository.branch() if self.repository else ""
        last_branch = state.value("SELECT value FROM local WHERE name = 'branch'")
        if vanished:
            from .vanished import keep_vanished

            keep_vanished(self, vanished, switched_from=last_branch if last_branch != branch else None)
        if last_branch != branch:
            state.do("REPLACE INTO local VALUES ('branch', ?)", branch)
        if not known_flaws.issuperset(state.rows(flaws)):
            from .problems import flaws_in_text

            first, *others = flaws_in_text(self, state, besides=known_flaws)
            self.notify(str(first) + (f"\n  `workflow check` lists {len(others)} more" if others else ""))

    def _mention_damage(self, state: State) -> None:
        if state.value("SELECT 1 FROM sources WHERE damaged NOTNULL") or os.path.isdir(self.vanished_folder):
            from .problems import damaged_files, vanished_entries

            for problem in (*damaged_files(self, state), *vanished_entries(self, state)):
                self.notify(str(problem))

    @property
    def vanished_folder(self) -> str:
        return os.path.join(self.workspace.path(CACHE), "vanished")
