"""One call: who makes it, through what, and what they are told along the way."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from .text import Language, command_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")


class Context:
    def __init__(
        self,
        folder: str | None = None,
        *,
        agent: str | None = None,
        model: str | None = None,
        program: str = "workflow",
        as_json: bool = False,
        is_command_line: bool = False,
        ask: Callable[[str], str | None] = lambda question: None,
    ) -> None:
        self.folder = folder  # Where to look for the workspace from.
        self.agent, self.model = agent or os.environ.get("WORKFLOW_AGENT") or None, model
        self._program = program
        self.folder_words: list[str] = []  # `-C DIR`, once printed commands must lead to another workspace.
        self.as_json = as_json  # Whether the caller reads an answer's data, or its text.
        self.is_command_line = is_command_line
        self.ask = ask  # Gives None where there is nobody to ask.
        self.language = ""  # Its code, once that is known.
        self.notices: list[str] = []
        self.show_notices: Callable[[], None] = lambda: None  # For those that should not wait for long work to end.
        self.is_cancelled = False  # Another thread sets this to stop long work.

    @property
    def program(self) -> str:
        """How a command that we print starts: as the caller ran us."""
        return f"{self._program} {command_line(self.folder_words)}".rstrip()

    @property
    def tell(self) -> Language:
        return Language(self.language or "en", self.program)

    def notify(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)


class Progress:
    """How far a long job has come. Anyone may say; only the command line, at a terminal, looks."""

    doing = ""
    share: float | None = None  # From 0 to 1, where that is known.
    is_paused = False  # While a person is being asked something.


def counted(items: Sequence[T], doing: str) -> Iterator[T]:
    Progress.doing = doing
    for done, item in enumerate(items):
        Progress.share = done / len(items)
        yield item
    Progress.doing, Progress.share = "", None
