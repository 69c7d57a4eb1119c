"""What every write mends before it appends: cut writes, git conflicts and copies that missed a redaction."""

from __future__ import annotations

import os

from ...files import keep_copy, read_bytes, replace, signature
from ...journal.entry import REDACTED
from ...journal.lines import UNFINISHED
from ...journal.merge import see_through_conflicts
from ...journal.parser import parse
from ...journal.store import Overtaken
from ...state.cache import State
from ..project import Project
from ..workspace import CACHE


def repair(project: Project, state: State, rewrites: dict[str, str]) -> None:
    for name, text in rewrites.items():
        rewrite(project, state, name, text)
    for name in state.column("SELECT name FROM sources WHERE damaged NOTNULL"):
        text = text_of(project, name)
        mended = _without_cut_writes(project, name, text)
        if (merged := see_through_conflicts(mended)) != mended:
            backup = back_up(project, name)
            mended = _without_archived(state, name, merged)
            project.notify(f"mended the git conflict in {name}, keeping both sides; `git add` it (backup: {backup})")
        rewrite(project, state, name, mended)
    missed = (
        "SELECT DISTINCT spare.id FROM copies AS spare JOIN copies AS chosen ON chosen.id = spare.id AND chosen.live"
        " WHERE NOT spare.live AND instr(CAST(chosen.text AS BLOB), CAST(? AS BLOB)) AND spare.text != chosen.text"
    )
    if ids := state.column(missed, REDACTED):
        from .scrub import scrub_copies

        scrub_copies(project, state, ids)
    if repeats := state.rows("SELECT id, found FROM misfits WHERE rule = 'missed-redaction'"):
        from .scrub import scrub_repeats

        scrub_repeats(project, state, dict(repeats))


def text_of(project: Project, name: str) -> str:
    return read_bytes(os.path.join(project.workspace.folder, name)).decode(errors="surrogateescape")


def rewrite(project: Project, state: State, name: str, text: str) -> None:
    """Replace a journal file, unless it has changed since the state read it."""
    path = os.path.join(project.workspace.folder, name)
    if signature(path) != (state.value("SELECT signature FROM sources WHERE name = ?", name) or ""):
        raise Overtaken
    replace(path, text.encode())
    project.catch_up(state)


def back_up(project: Project, name: str, content: bytes | None = None) -> str:
    """Keep a git-ignored copy of a workspace file, and say where."""
    content = read_bytes(os.path.join(project.workspace.folder, name)) if content is None else content
    copy = keep_copy(project.workspace.path(f"{CACHE}/backups/{os.path.basename(name)}"), content)
    return project.workspace.shown(copy)


def _without_cut_writes(project: Project, name: str, text: str) -> str:
    blocks = parse(text)
    cut = "".join(block.text for block in blocks if block.kind == "cut")
    if cut:
        first = "-" if cut[1:3] == " [" else "<" if cut[1:2] == "!" else "#"
        copy = back_up(project, "cut-write.md", cut.replace(UNFINISHED, first, 1).encode(errors="surrogateescape"))
        project.notify(f"a write to {name} was cut short and does not count; what arrived of it is in {copy}")
    return "".join(block.text for block in blocks if block.kind != "cut")


def _without_archived(state: State, name: str, text: str) -> str:
    """Where one side closed the phase, the other side's half of the conflict repeats the archive."""
    kept, repeated = [], False
    for block in parse(text):
        if block.kind != "gap":
            elsewhere = "SELECT text FROM copies WHERE id = ? AND source != ?"
            copies = state.column(elsewhere, block.entry.id, name) if block.entry else []
            repeated = block.text.split() in map(str.split, copies)
        kept += [] if repeated else [block.text]
    return "".join(kept)
