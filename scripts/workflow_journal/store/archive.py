"""Move closed phases out of JOURNAL.md. Every step can be repeated, so a kill at any of them is harmless."""

from __future__ import annotations

import os

from ..core.files import read_bytes, replace, slug
from ..journal.markup import join
from ..journal.merge import merge
from ..journal.parser import Block, parse
from ..workspace.layout import JOURNAL
from ..workspace.project_types import empty_journal
from .cache import State
from .project import Project
from .repair import rewrite

_CLOSES = "FROM copies WHERE kind = 'phase.closed' AND source"


def archive_closed_phases(project: Project, state: State) -> None:
    for phase in state.column(f"SELECT DISTINCT phase {_CLOSES} = ? ORDER BY phase", JOURNAL):
        text = project.workspace.text_of(JOURNAL)
        last_line = state.value(f"SELECT max(line) {_CLOSES} = ? AND phase = ?", JOURNAL, phase)
        closed, still_open = _split(parse(text), phase, last_line or 0)
        path = os.path.join(project.workspace.folder, _archive_name(project, state, phase))
        earlier = read_bytes(path).decode()
        replace(path, (merge("", earlier, closed) if earlier else closed).encode())
        fresh = join([empty_journal(project.workspace.header), still_open.replace("\r\n", "\n").lstrip("\n")])
        rewrite(project, state, JOURNAL, fresh.replace("\n", "\r\n") if "\r\n" in text else fresh)


def _split(blocks: list[Block], phase: int, last_line: int) -> tuple[str, str]:
    """A merge can put entries of the next phase above the close. They stay, with the gap that follows each."""
    parts: tuple[list[str], list[str]] = [], []
    stays = False
    for block in blocks:
        if block.kind != "gap":
            later = block.entry is not None and block.entry.phase > phase
            stays = later or block.line > last_line
        parts[stays].append(block.text)
    return "".join(parts[False]), "".join(parts[True])


def _archive_name(project: Project, state: State, phase: int) -> str:
    if begun := state.value(f"SELECT source {_CLOSES} != ? AND phase = ?", JOURNAL, phase):
        return str(begun)
    name = slug(state.value("SELECT name FROM phases WHERE number = ?", phase) or "") or "journal"
    name = f"the_{name}" if name.startswith(("legacy_", "example")) else name  # Those names mean other things.
    while os.path.exists(project.workspace.path(f"experiments/phase{phase}_{name}.md")):
        name += "_journal"
    return project.workspace.name(f"experiments/phase{phase}_{name}.md")
