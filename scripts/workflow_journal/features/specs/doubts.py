"""Why a pass may prove less than it seems to. The gates and the trace ask the same questions."""

from __future__ import annotations

from functools import cache, cached_property
from itertools import product

from ...core.records import Json
from ...journal import kinds
from ...journal.entry import Entry
from ...store import marks
from ...tasks.model import Task
from ...workspace.globs import matches, may_overlap
from ..checks.reasons import is_code, reasons_for
from .model import key_of_task, start_of
from .work import Work

_TICKET_TERMS = {"covers", "paths", "checks"}
_NOW = "\U0010ffff"  # After every key.


class Doubts:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._watched, self._evaded = cache(self._watched_by), cache(self._evaded_failures)

    def beginning(self, task: Task) -> str:
        """The key that a run must come after. Checks are shared, and say nothing of work that had not begun."""
        state = self._work.state
        if start := start_of(state, task):
            return start.key
        edits = (mark for mark in marks.about(state, "task", task.id) if _TICKET_TERMS & {*mark.links.get("terms", ())})
        return next((mark.key for mark in edits), "") or key_of_task(state, task)

    def unwatched(self, task: Task, is_built: bool) -> list[str]:
        """The ticket's files or paths that could change without making any of its checks stale."""
        commands, paths = self._work.receipts.commands, task.paths
        checks = tuple(name for name in task.checks if name in commands)
        watched = [list(commands[name].paths) for name in checks]
        if not watched or not all(watched):
            return []
        seen, unseen_source = self._watched(checks)
        if task.covers and (missed := [path for path in unseen_source if matches(path, paths)]):
            return missed
        if any(matches(path, paths) for path in seen):
            return []
        is_blind = paths and not any(overlap(own, paths) for own in watched)
        return list(paths or ["**"]) if is_blind or (is_built and not seen) else []

    def evaded_failure(self, task: Task, check: str) -> Entry | None:
        """A run whose failure lasted into the task, and was answered only by declaring the check otherwise."""
        return next((run for run, lasted_until in self._evaded(check) if lasted_until > self.beginning(task)), None)

    @cached_property
    def unrecorded(self) -> dict[str, Json]:
        """By id, the recorded requirements that the spec files have since changed or dropped."""
        work = self._work
        if not work.record.in_force:
            return {}
        return work.project.memo.get("spec-unrecorded", work.spec_version, self._compared)

    def _compared(self) -> dict[str, Json]:
        from .spec.changes import compare

        return {
            before.id: {"kind": kind, "is_loss": bool(loss)}
            for kind, _, before, loss in compare(self._work.project, self._work.state).changes
            if before and kind not in ("renamed", "moved")
        }

    def _watched_by(self, checks: tuple[str, ...]) -> tuple[set[str], list[str]]:
        """The files that they watch, and the source files that they do not. A test's change undoes no requirement."""
        commands, files = self._work.receipts.commands, self._work.receipts.tree.files
        seen = {path for path in files if any(matches(path, commands[name].paths) for name in checks)}
        return seen, sorted(path for path in files.keys() - seen if is_code(path) and is_product(path))

    def _evaded_failures(self, check: str) -> list[tuple[Entry, str]]:
        """Each with the key of the next run. An approval answers for its declaration even once it has expired."""
        state, command = self._work.state, self._work.receipts.commands.get(check)
        approved = {mark.links.get("digest") for mark in marks.about(state, "approval", f"run {check}")}
        if not command:
            return []
        answering, following, found = {command.digest}, _NOW, []
        for run in (run for run in marks.about(state, "run", check) if not run.links.get("inputs")):
            if run.kind == kinds.RUN_PASSED:
                answering.add(run.links["command"])
            elif run.links["command"] not in answering and not answering & approved and _found_fault(run):
                found.append((run, following))
            following = run.key
        return found


def is_product(path: str) -> bool:
    """Neither a test nor documentation."""
    return reasons_for(path)[:1] not in (["test_change"], ["docs_change"])


def overlap(these: list[str], those: list[str]) -> bool:
    return any(may_overlap(*pair) for pair in product(these, those) if not any(p.startswith("!") for p in pair))


def _found_fault(run: Entry) -> bool:
    """One that could not start, or only wrote outside its `writes`, tells of its declaration and not of the work."""
    could_not_start = run.links["exit"] is None and not run.links["seconds"]
    return not could_not_start and not (run.links["exit"] == 0 and run.links.get("trouble"))
