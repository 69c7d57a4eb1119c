"""Bringing the journal up to date with the spec files."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ....core.errors import BadInput, WorkflowError
from ....store.cache import State
from ....store.project import Project
from ....store.transaction import Transaction
from ....tasks import rules
from ....tasks.model import every_task
from ....workspace.paths import stored_path, within
from ...checks.permissions import approver
from ..model import no_spec, path_of, record_drop, record_file, record_requirement, spec_files
from .changes import SUBJECT, Comparison, compare, is_reworded
from .text import losses_text


def named_files(project: Project, state: State, typed: Sequence[str]) -> list[str]:
    """The files as the journal names them. With none named, there must be a spec already."""
    known = spec_files(state)
    if not typed and not known:
        raise no_spec()
    return list(dict.fromkeys(_named_file(project, name, known) for name in typed))


def _named_file(project: Project, typed: str, known: list[str]) -> str:
    file = stored_path(project.workspace.root, typed)
    path = path_of(project, file)
    if file not in known and not os.path.isfile(path):
        raise BadInput("no-file", "there is no file {file}", "name a Markdown file in the project", file=typed)
    if not within(project.workspace.root, path):
        raise BadInput(
            "outside", "{file} is outside the project", "copy it in, so that every clone can read it", file=typed
        )
    if file in known:
        return file
    # Windows and macOS take spec.md for SPEC.md, which must not count twice.
    same = (one for one in known if os.path.exists(other := path_of(project, one)) and os.path.samefile(other, path))
    return next(same, file)


def record_spec(tx: Transaction, files: Sequence[str]) -> Comparison:
    project = tx.project
    comparison = compare(project, tx.state, files)
    new_files = [file for file in files if file not in comparison.record.files]
    if comparison.digest and not approver(tx.state, SUBJECT, comparison.digest):
        raise WorkflowError(
            "needs-approval",
            "nothing was recorded, because this asks less than before:\n{losses}",
            "put them back, or have a person run `workflow approve {subject} --by NAME`, then add it again",
            losses=losses_text(project, comparison),
            subject=[SUBJECT, *new_files],
        )
    for file in new_files:
        record_file(tx, file)
    renamed = {}
    for kind, one, before, _ in comparison.changes:
        if kind == "removed":
            record_drop(tx, one)
            continue
        if before and before.id != one.id:
            record_drop(tx, before, successor=one.id)
            renamed[before.id] = one.id
        record_requirement(tx, one._replace(since=before.since if before and not is_reworded(before, one) else ""))
    for file in comparison.record.files:
        if not os.path.isfile(path_of(project, file)):
            record_file(tx, file, gone=True)
    _follow_renames(tx, renamed)
    return comparison


def _follow_renames(tx: Transaction, renamed: dict[str, str]) -> None:
    for task in every_task(tx.state) if renamed else ():
        covers = [renamed.get(id.upper(), id) for id in task.covers]
        if covers != task.covers:
            rules.edit(tx, task, terms={"covers": covers})
