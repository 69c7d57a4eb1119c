"""Taking over what a project noted before it had a journal. The originals stay as they are."""

from __future__ import annotations

import codecs
import os
import re
from collections import Counter

from ..core.errors import BadInput
from ..core.files import keep_copy, names_in, read_any_text, read_bytes, replace, slug
from ..core.records import Record
from ..journal.entry import derived_id
from ..projections.todo_lists import read_todos
from ..store.cache import State
from ..store.commit import write
from ..store.project import Project
from ..store.transaction import MAX_TITLE, Transaction
from ..tasks import model as queries
from ..tasks import rules as tasks
from ..workspace.ignore import ignored_among
from ..workspace.layout import JOURNAL, PROJECTION_NAMES
from ..workspace.paths import fingerprint, really_within

MAX_SOURCE_BYTES = 8 << 20
MARKER = "# @workflow"
_FOLDERS = ("", "docs", "doc", "notes")
_NAMES = {
    "tasks": r"to[-_ ]?dos?([-_ ]?list)?|tasks|backlog|待[辦办](事[項项]|清[單单])?|任[務务](清[單单])?",
    "archive": (
        r"(.+[-_ ])?(notes?|notebook|journal|diary)([-_ ].+)?|((work|dev|lab|research|experiments?)[-_ ]?)?log"
        r"|experiments?|progress|decisions|.*([記紀记纪][錄录]|[筆笔][記记]|日[誌志記记])"
    ),
}


class Proposal(Record):
    source: str  # From the project root.
    action: str  # archive, tasks or marker
    private: bool  # git ignores it, so it is adopted only when someone says so for this very file.


def propose(project: Project) -> list[Proposal]:
    """One action for each file that has not been adopted as it now is."""
    workspace = project.workspace
    ours = {workspace.shown(workspace.name(name)).lower() for name in (JOURNAL, *PROJECTION_NAMES)}
    paths = [
        f"{folder}/{name}".lstrip("/") for folder in _FOLDERS for name in names_in(os.path.join(workspace.root, folder))
    ]
    actions = {path: action for path in paths if path.lower() not in ours and (action := _action(workspace.root, path))}
    done = project.read(_adopted) if os.path.exists(workspace.path(JOURNAL)) else set()
    private = ignored_among(project, list(actions))
    return [
        Proposal(path, action, path in private)
        for path, action in actions.items()
        if (path, fingerprint(os.path.join(workspace.root, path))) not in done
    ]


def _action(root: str, path: str) -> str | None:
    full = os.path.join(root, path)
    stem, extension = os.path.splitext(os.path.basename(path).lower())
    if not os.path.isfile(full) or not really_within(root, full):
        return None
    if path == "CLAUDE.md":
        # Claude Code would take the marker for an import of a file with that name.
        imports_a_file = os.path.isfile(os.path.join(root, "workflow"))
        return None if imports_a_file or MARKER.encode() in read_bytes(full).replace(b"\0", b"") else "marker"
    if extension not in (".md", ".markdown", ".txt", "") or "release" in stem:
        return None
    return next((action for action, names in _NAMES.items() if re.fullmatch(names, stem)), None)


def _adopted(state: State) -> set[tuple[str, str | None]]:
    marks = map(state.entry, state.column("SELECT n FROM copies WHERE live AND kind = 'file.adopted'"))
    return {(mark.fields["text"], mark.links.get("content")) for mark in marks}


def adopt(project: Project, proposal: Proposal) -> str:
    """Returns what became of it: a path, or a number of tasks."""
    path = os.path.join(project.workspace.root, proposal.source)
    if proposal.action == "marker":
        _add_marker(path)
        return proposal.source
    if os.path.getsize(path) > MAX_SOURCE_BYTES:
        raise BadInput(
            "too-long", f"{proposal.source} is over {MAX_SOURCE_BYTES >> 20} MB", "split it, or leave it out"
        )
    text = read_any_text(path)

    def decide(tx: Transaction) -> str:
        outcome = _archive(tx, proposal.source, text) if proposal.action == "archive" else _tasks(tx, text)
        tx.mark("file.adopted", proposal.source, links={"content": fingerprint(path)})
        return outcome

    return write(project, decide)


def _archive(tx: Transaction, source: str, text: str) -> str:
    workspace = tx.project.workspace
    masked = tx.admit(source, text, limit=MAX_SOURCE_BYTES) + "\n"
    path = workspace.path(f"experiments/phase1_legacy_{slug(os.path.splitext(source)[0])}.md")
    if masked.encode().startswith(read_bytes(path).rstrip()):  # The notes have only grown since.
        replace(path, masked.encode())
    return workspace.shown(keep_copy(path, masked.encode()))


def _tasks(tx: Transaction, text: str) -> str:
    """Ids follow from the wording, so a list that has grown since adds only its new lines."""
    repeats: Counter[str] = Counter()
    added = 0
    for title, status in read_todos(text):
        repeats[title] += 1
        id = derived_id("adopted", title, repeats[title])
        if not tx.state.value("SELECT 1 FROM tasks WHERE id = ?", id):
            tx.next_id = id
            tasks.add(tx, title if len(title) <= MAX_TITLE else title[: MAX_TITLE - 1] + "…")
            added += 1
        taken_before = tx.state.value("SELECT 1 FROM copies WHERE id = ?", derived_id(id, status))
        if status and not taken_before and queries.task(tx.state, id)["status"] == "todo":
            tx.next_id = derived_id(id, status)
            tasks.move(tx, id, status)
            tx.next_id = None
    return tx.project.say("{count} tasks", count=added)


def _add_marker(path: str) -> None:
    """In front of the file's own bytes, in their encoding and line ends."""
    content = read_bytes(path)
    marks = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be", b"": "utf-8"}
    bom = next(bom for bom in marks if content.startswith(bom))
    line_end = "\r\n" if b"\r" in content else "\n"
    replace(path, bom + (MARKER + line_end * 2).encode(marks[bom]) + content[len(bom) :])
