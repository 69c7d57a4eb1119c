"""What the journal says of past runs, and whether that still holds."""

from __future__ import annotations

from functools import cached_property

from ...core.errors import BadInput
from ...core.files import read_bytes
from ...core.language import Language
from ...core.records import Json
from ...journal.entry import Entry
from ...store import marks
from ...store.cache import State
from ...store.project import Project
from ...workspace.layout import CACHE
from .declared import Declared, declared_commands
from .trees import Tree, current_tree


def output_path(project: Project, id: str) -> str:
    return project.workspace.path(f"{CACHE}/runs/{id}.log")


def output_tail(project: Project, id: str, lines: int = 40, size: int = 4000) -> str:
    kept = read_bytes(output_path(project, id))[-size:].decode(errors="ignore")
    return "\n".join(kept.rstrip().split("\n")[-lines:])


def as_receipt(mark: Entry, stale: bool = False) -> Json:
    links = mark.links
    return {
        "ref": marks.receipt_ref(mark.id),
        "id": mark.id,
        "command": links["about"],
        "time": mark.time,
        "author": mark.author,
        "verdict": "PASS" if mark.kind == "run.passed" else "FAIL",
        "exit_code": links["exit"],
        "duration": links["seconds"],
        "trouble": links.get("trouble", ""),
        "inputs": links.get("inputs", {}),
        "command_digest": links["command"],
        "tree_digest": links["tree"],
        "commit": links.get("head"),
        "stale": stale,
    }


def ending(receipt: Json, say: Language) -> str:
    return say(receipt["trouble"]) or say("exit {code}", code=receipt["exit_code"])


class Receipts:
    """Looks at the files once, and only if there is a receipt to judge."""

    def __init__(self, project: Project, state: State, tree: Tree | None = None) -> None:
        self._project, self._state, self._given_tree = project, state, tree
        self._digests: dict[str, str] = {}

    @cached_property
    def commands(self) -> dict[str, Declared]:
        return declared_commands(self._project)

    @cached_property
    def tree(self) -> Tree:
        return self._given_tree or current_tree(self._project)

    def of(self, mark: Entry) -> Json:
        return as_receipt(mark, stale=not self._is_current(mark))

    def latest(self, name: str) -> Json | None:
        """Of the whole command: the last run on the files as they are now, or else the last run."""
        runs = [mark for mark in marks.about(self._state, "run", name, limit=50) if not mark.links.get("inputs")]
        return self.of(next(filter(self._is_current, runs), runs[0])) if runs else None

    def of_checks(self) -> list[Json]:
        """The latest of each command that is still declared, failures first."""
        names = [name for name in marks.subjects(self._state, "run") if name in self.commands]
        return sorted(filter(None, map(self.latest, names)), key=lambda one: (one["verdict"], not one["stale"]))

    def find(self, ref: str) -> Json:
        """By its reference, or the latest run of the command with that name."""
        found = marks.about(self._state, "run", ref, limit=1) or marks.with_id(self._state, "run", ref[1:].lower())
        if not found:
            raise BadInput("unknown-ref", "there is no event, task or receipt {ref}", "run `workflow events`", ref=ref)
        return self.of(found[0])

    def _is_current(self, mark: Entry) -> bool:
        command = self.commands.get(mark.links["about"])
        if not command or command.digest != mark.links["command"]:
            return False
        if command.name not in self._digests:
            self._digests[command.name] = self.tree.digest_for(command, list(self.commands.values()))
        return bool(self._digests[command.name] == mark.links["tree"])
