"""What the journal says of past runs, and whether that still holds."""

from __future__ import annotations

from functools import cached_property

from ...commands.reply import TIME, Shape
from ...core.errors import BadInput
from ...core.files import read_bytes
from ...core.records import Record
from ...core.text import Language, Message, recognised
from ...journal.entry import Entry
from ...journal.kinds import RUN_PASSED
from ...store import marks
from ...store.cache import State
from ...store.project import Project
from ...workspace.fingerprints import PROMPT_BYTES
from ...workspace.git import GitFailed
from ...workspace.layout import CACHE
from .declared import Declared, declared_commands
from .trees import TooMuchToRead, Tree, current_tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

# A receipt's `trouble` is stored as one of these, filled in, so their wording is part of the journal's format.
NOT_STARTED = "`{program}` could not start: {why}"
TIMED_OUT = "timed out after {seconds} s"
WROTE_ELSEWHERE = "files outside its `writes` changed while it ran: {paths}"
_TROUBLES = (NOT_STARTED, TIMED_OUT, WROTE_ELSEWHERE)


class Receipt(Record):
    """One run of a declared command."""

    ref: str
    id: str
    command: str
    time: str | None
    author: str | None
    verdict: Literal["PASS", "FAIL"]
    exit_code: int | None  # None if it never started, or was stopped.
    duration: float  # In seconds.
    trouble: str  # Why it failed whatever its exit code, if it did.
    inputs: dict[str, str]
    command_digest: str
    tree_digest: str
    commit: str | None
    stale: bool  # Its files or its declaration changed since, or may have.
    unchecked: bool = False  # Its files could not be looked at.

    @property
    def summary(self) -> ReceiptSummary:
        return ReceiptSummary(self.ref, self.command, self.verdict, self.stale, self.unchecked)


class ReceiptSummary(Record):
    ref: str
    command: str
    verdict: Literal["PASS", "FAIL"]
    stale: bool
    unchecked: bool = False


RECEIPT = Shape(
    Receipt,
    "receipt",
    {
        "ref": Shape(str, pattern="^R"),
        "time": TIME,
        "exit_code": (Shape(int, minimum=None), None),  # A signal gives a negative one.
        "output?": str,
        "replay?": str,
        "argv?": [str],
        "cwd?": str,
    },
    description="One run of a declared command. `duration` is in seconds.",
)
RECEIPT_SUMMARY = Shape(ReceiptSummary, "receipt_summary")


def output_path(project: Project, id: str) -> str:
    return project.workspace.path(f"{CACHE}/runs/{id}.log")


def output_tail(project: Project, id: str, lines: int = 40, size: int = 4000) -> str:
    kept = read_bytes(output_path(project, id))[-size:].decode(errors="ignore")
    return "\n".join(kept.rstrip().split("\n")[-lines:])


def as_receipt(mark: Entry, stale: bool = False) -> Receipt:
    links = mark.links
    return Receipt(
        ref=marks.receipt_ref(mark.id),
        id=mark.id,
        command=links["about"],
        time=mark.time,
        author=mark.author,
        verdict="PASS" if mark.kind == RUN_PASSED else "FAIL",
        exit_code=links["exit"],
        duration=links["seconds"],
        trouble=recognised(links.get("trouble", ""), _TROUBLES, ours=["why"]),
        inputs=links.get("inputs", {}),
        command_digest=links["command"],
        tree_digest=links["tree"],
        commit=links.get("head"),
        stale=stale,
    )


def ending(receipt: Receipt, say: Language) -> str:
    return say(receipt.trouble) or say("exit {code}", code=receipt.exit_code)


class Receipts:
    """Looks at the files once, and only if there is a receipt to judge."""

    def __init__(self, project: Project, state: State, *, only_shown: bool = False) -> None:
        """If they are `only_shown`, files that cannot be looked at promptly leave them unchecked, and stop nothing."""
        self._project, self._state, self._only_shown = project, state, only_shown
        self._digests: dict[str, str] = {}

    @cached_property
    def commands(self) -> dict[str, Declared]:
        return declared_commands(self._project)

    @cached_property
    def tree(self) -> Tree:
        return current_tree(self._project)

    @cached_property
    def _tree_if_known(self) -> Tree | None:
        if not self._only_shown:
            return self.tree
        try:
            return current_tree(self._project, PROMPT_BYTES)
        except (GitFailed, TooMuchToRead) as error:
            self._project.notify_unknown(Message("whether checks still hold"), error)
            return None

    def of(self, mark: Entry) -> Receipt:
        is_current = self._is_current(mark)
        return as_receipt(mark, stale=not is_current)._replace(unchecked=is_current is None)

    def latest(self, name: str) -> Receipt | None:
        """Of the whole command: the last run on the files as they are now, or else the last run."""
        runs = [mark for mark in marks.about(self._state, "run", name, limit=50) if not mark.links.get("inputs")]
        return self.of(next(filter(self._is_current, runs), runs[0])) if runs else None

    def of_checks(self) -> list[Receipt]:
        """The latest of each command that is still declared, failures first."""
        names = [name for name in marks.subjects(self._state, "run") if name in self.commands]
        return sorted(filter(None, map(self.latest, names)), key=lambda one: (one.verdict, not one.stale))

    def find(self, ref: str) -> Receipt:
        """By its reference, or the latest run of the command with that name."""
        found = marks.about(self._state, "run", ref, limit=1) or marks.with_id(self._state, "run", ref[1:].lower())
        if not found:
            raise BadInput("unknown-ref", "there is no event, task or receipt {ref}", "run `workflow events`", ref=ref)
        return self.of(found[0])

    def _is_current(self, mark: Entry) -> bool | None:
        command = self.commands.get(mark.links["about"])
        if not command or command.digest != mark.links["command"]:
            return False
        if not (tree := self._tree_if_known):
            return None
        if command.name not in self._digests:
            self._digests[command.name] = tree.digest_for(command, list(self.commands.values()))
        return bool(self._digests[command.name] == mark.links["tree"])
