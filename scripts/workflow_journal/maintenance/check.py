"""`check`: find every problem, and mend those that are safe to mend."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from ..core.encoding import decode
from ..core.errors import Problem
from ..core.files import names_in, read_bytes, replace
from ..core.masking import mask
from ..journal import append as store
from ..journal.parser import parse
from ..projections.hand_edits import absorb_hand_edits
from ..store import problems
from ..store.cache import State
from ..store.catch_up import NotUtf8
from ..store.commit import write
from ..store.project import Project, edited_projections
from ..store.repair import back_up, text_of
from ..store.transaction import Transaction
from ..store.vanished import forget_vanished, still_vanished
from ..workspace.layout import LOCK


def check(project: Project) -> list[Problem]:
    def run(state: State) -> list[Problem]:
        state.begin_writing()
        state.do("UPDATE sources SET signature = ''")  # Trust no timestamp: compare the content.
        project.catch_up(state)
        checks = (*problems.CHECKS, _secrets, _projections)
        found = [problem for check in checks for problem in check(project, state)]
        state.commit()
        return found

    try:
        found = project.cache.run(run)
    except NotUtf8 as error:
        cause = "this was saved in another encoding than UTF-8"
        found = [Problem("encoding", project.workspace.shown(error.source.name), error.line, cause, error.next_step)]
    project.notices.clear()  # They would only repeat the problems.
    return sorted([*found, *project.settings.problems], key=lambda problem: (problem.file, problem.line))


def fix(project: Project) -> None:
    """Convert encodings. Any write then mends conflicts and cut writes, and takes hand edits in."""
    converted = set()
    while True:
        try:
            write(project, _back_up_projections)
            break
        except NotUtf8 as error:
            if error.source in converted:
                raise
            converted.add(error.source)
            with store.locked(project.workspace.path(LOCK)):
                text = decode(read_bytes(error.source.path), error.source.name)
                backup = back_up(project, error.source.name)
                replace(error.source.path, text.encode())
            project.notify(f"converted {error.source.name} to UTF-8 (backup: {backup})")
    _remove_leftovers(project)


def restore(project: Project) -> int:
    """Append the entries that vanished, as they were. Returns how many."""

    def decide(tx: Transaction) -> int:
        blocks = still_vanished(project, tx.state)
        tx.restored = "".join(block.text for block in blocks)
        _drop_remnants(tx, [block.text for block in blocks if block.entry])
        return sum(block.entry is not None for block in blocks)

    count = write(project, decide)
    if count:  # Only remnants can be waiting now.
        forget_vanished(project)
    return count


def _drop_remnants(tx: Transaction, whole: list[str]) -> None:
    """What is left of an entry that lost its end would pass for a typed twin of it."""
    for name in tx.state.column("SELECT name FROM sources") if whole else ():
        blocks = parse(text_of(tx.project, name))
        typed = (block for block in blocks if block.entry and block.entry.origin == "typed")
        remnants = {b.line for b in typed if any(text.startswith(b.text.replace("\r", "").rstrip()) for text in whole)}
        if remnants:
            tx.rewrites[name] = "".join(block.text for block in blocks if block.line not in remnants)


def _back_up_projections(tx: Transaction) -> None:
    for projection in edited_projections(tx.project, tx.state):
        back_up(tx.project, projection.name, projection.content)


def _remove_leftovers(project: Project) -> None:
    """Temporary files of writers that were killed."""
    with store.locked(project.workspace.path(LOCK)):
        for folder in (project.workspace.folder, project.workspace.path("experiments")):
            for name in names_in(folder):
                if name.endswith(".workflow-tmp"):
                    with suppress(OSError):
                        os.remove(os.path.join(folder, name))


def _secrets(project: Project, state: State) -> Iterator[Problem]:
    """Masking cannot reach what a person types into the journal."""
    if project.settings.value("mask_secrets"):
        typed = "SELECT source, line, text FROM copies WHERE json_extract(entry, '$[#-1]') != 'written'"
        for source, line, text in state.execute(typed):
            masked, kinds = mask(text)
            if kinds:
                line += next(
                    n for n, (a, b) in enumerate(zip(text.split("\n"), masked.split("\n"), strict=False)) if a != b
                )
                next_step = 'revoke it, and run `workflow redact "THE SECRET"`'
                yield Problem("secret", project.workspace.shown(source), line, f"this holds {kinds[0]}", next_step)


def _projections(project: Project, state: State) -> Iterator[Problem]:
    touched = edited_projections(project, state)
    state.execute("SAVEPOINT trying")
    absorb_hand_edits(Transaction(project, state, author=None), touched)
    state.execute("ROLLBACK TO trying")
    for projection in touched:
        name = project.workspace.shown(project.workspace.name(projection.name))
        before, conflict, _ = (b"\n" + projection.content).partition(b"\n<<<<<<< ")
        if conflict:
            yield Problem(
                "conflict", name, before.count(b"\n") + 1, "git left a conflict here", "run `workflow check --fix`"
            )
        for line, reason in projection.unreadable:
            yield Problem("unreadable-edit", name, line, reason, "mend it; or just write again, which keeps a copy")
