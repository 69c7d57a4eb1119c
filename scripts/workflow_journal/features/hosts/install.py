"""`setup`: put a host's parts in place, refresh them, or take them out."""

from __future__ import annotations

import os
from contextlib import nullcontext, suppress

from ...core.errors import Problem, WorkflowError
from ...core.files import ancestors, make_local_folder, read_bytes, replace
from ...core.records import Record
from ...core.text import Message
from ...journal import append
from ...store.project import Project
from ...workspace.layout import CACHE, LOCK
from ...workspace.paths import note_own_files, within
from .parts import Part
from .plan import hook_files, plan
from .receipt import RECEIPT, Receipt


class Result(Record):
    changed: dict[str, str]  # Each path, and whether it was `created`, `updated` or `removed`.
    customised: list[str]
    problems: list[Problem]


def set_up(project: Project, host: str, *, remove: bool = False, dry_run: bool = False) -> Result:
    """A file that cannot be read or written is left alone and reported, and the rest goes ahead."""
    with nullcontext() if dry_run else append.locked(project.workspace.path(LOCK)):
        receipt, result = Receipt(project.workspace), Result({}, [], [])
        try:
            for part, is_wanted in _steps(project, host, receipt, remove):
                try:
                    _apply(project.workspace.root, part, is_wanted, receipt, result, dry_run)
                except (ValueError, RecursionError, OSError, WorkflowError) as error:
                    again = f"`workflow setup {host}{' --remove' * remove}`"
                    result.problems.append(
                        unreadable(part.path, error, Message("mend that, then run {again} again", again=again))
                    )
        finally:
            receipt.hosts = receipt.hosts - {host} if remove and not result.problems else receipt.hosts | {host}
            if not dry_run:
                receipt.save()
                _account_for(project, [*result.changed])
    return result


def unreadable(path: str, error: Exception, next_step: str) -> Problem:
    cause = error.cause if isinstance(error, WorkflowError) else getattr(error, "strerror", None) or str(error)
    return Problem(
        "host-file",
        path,
        getattr(error, "lineno", 1),
        Message("this file was left alone: {cause}", cause=cause),
        next_step,
    )


def _account_for(project: Project, paths: list[str]) -> None:
    workspace = project.workspace
    if paths:
        make_local_folder(workspace.path(CACHE))
        note_own_files(workspace, [workspace.path(RECEIPT), *(os.path.join(workspace.root, path) for path in paths)])


def _steps(project: Project, host: str, receipt: Receipt, remove: bool) -> list[tuple[Part, bool]]:
    needed, spare = plan(project, host, receipt)
    if not remove:
        return [(part, True) for part in needed] + [(part, False) for part in spare]
    in_use = {part.path for other in receipt.hosts - {host} for part in plan(project, other, receipt)[0]}
    parts = {part.path: part for part in (*hook_files(host), *needed, *spare)}
    return [(part, False) for path, part in parts.items() if path not in in_use]


def _apply(root: str, part: Part, is_wanted: bool, receipt: Receipt, result: Result, dry_run: bool) -> None:
    path, real_root = os.path.realpath(os.path.join(root, part.path)), os.path.realpath(root)
    if not within(real_root, path):
        if is_wanted:
            raise ValueError("a link leads from it out of the project")
        return
    exists, content = os.path.exists(path), read_bytes(path)
    note = dict(receipt.notes.get(part.path, {"existed": True} if exists and not content.strip() else {}))
    outcome = part.add(content, note) if is_wanted else part.remove(content, note)
    if outcome.customised:
        result.customised.append(part.path)
    if outcome.content != content:
        stays = bool(outcome.content or note.get("existed"))
        if stays and not dry_run:
            replace(path, outcome.content)
        elif not dry_run:
            _delete(real_root, path)
        result.changed[part.path] = "removed" if not stays else "updated" if exists else "created"
    if is_wanted and note:
        receipt.notes[part.path] = note
    else:
        receipt.notes.pop(part.path, None)


def _delete(root: str, path: str) -> None:
    """With the folders that this leaves empty."""
    os.remove(path)
    with suppress(OSError):
        for folder in ancestors(os.path.dirname(path)):
            if folder == root:
                break
            os.rmdir(folder)
