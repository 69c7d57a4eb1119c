"""The few rewrites of a journal file: cut writes, git conflicts, copies that missed a redaction, and closed phases."""

from __future__ import annotations

import json
import os
import re
from difflib import SequenceMatcher

from ..core.files import keep_copy, read_bytes, replace, signature, slug
from ..core.records import Json
from ..core.text import Message
from ..journal.append import Overtaken
from ..journal.entry import REDACTED
from ..journal.lines import UNFINISHED
from ..journal.markup import STAMP_OPENING, Stamp, escape, format_stamp, join, read_stamp
from ..journal.merge import merge, see_through_conflicts
from ..journal.parser import Block, parse
from ..workspace.layout import CACHE, JOURNAL
from ..workspace.project_types import empty_journal
from .cache import State
from .project import Project

_CLOSES = "FROM copies WHERE kind = 'phase.closed' AND source"


def repair(project: Project, state: State, rewrites: dict[str, str]) -> None:
    """What every write mends before it appends, after the `rewrites` that it asked for itself."""
    for name, text in rewrites.items():
        rewrite(project, state, name, text)
    for name in state.column("SELECT name FROM sources WHERE damaged NOTNULL"):
        text = project.workspace.text_of(name)
        mended = _without_cut_writes(project, name, text)
        if (merged := see_through_conflicts(mended)) != mended:
            backup = back_up(project, name)
            mended = _without_archived(state, name, merged)
            project.notify(
                Message(
                    "mended the git conflict in {name}, keeping both sides; `git add` it (backup: {backup})",
                    name=name,
                    backup=backup,
                )
            )
        rewrite(project, state, name, mended)
    missed = (
        "SELECT DISTINCT spare.id FROM copies AS spare JOIN copies AS chosen ON chosen.id = spare.id AND chosen.live"
        " WHERE NOT spare.live AND instr(CAST(chosen.text AS BLOB), CAST(? AS BLOB)) AND spare.text != chosen.text"
    )
    if ids := state.column(missed, REDACTED):
        scrub_copies(project, state, ids)
    if repeats := state.rows("SELECT id, found FROM mark_problems WHERE rule = 'missed-redaction'"):
        scrub_repeats(project, state, dict(repeats))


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
        project.notify(
            Message(
                "a write to {name} was cut short and does not count; what arrived of it is in {copy}",
                name=name,
                copy=copy,
            )
        )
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


def around_stamp(text: str) -> tuple[str, Stamp | None, str]:
    """What comes before the stamp, the stamp, and the line end after it."""
    start = text.rfind(STAMP_OPENING)
    stamp = read_stamp(text[start:]) if start >= 0 else None
    return (text[:start], stamp, text[len(text.rstrip()) :]) if stamp else (text, None, "")


def restamped(stamp: Stamp, links: Json) -> str:
    """The digest goes too: a short secret could be guessed from it."""
    return format_stamp(stamp._replace(digest="redacted", links=links))


def scrub_copies(project: Project, state: State, ids: list[str]) -> None:
    """Give every copy of these entries the redactions that any copy has. Other edits to a copy stay."""
    scrubbed: dict[str, dict[str, str]] = {}
    for id in ids:
        copies = state.rows("SELECT source, text FROM copies WHERE id = ?", id)
        for source, text in copies:
            new = text
            for _, other in copies:
                new = _with_redactions(new, of=other)
            scrubbed.setdefault(source, {})[text] = new
    for source, new_texts in scrubbed.items():
        if any(old != new for old, new in new_texts.items()):
            blocks = parse(project.workspace.text_of(source))
            rewrite(project, state, source, "".join(new_texts.get(block.text, block.text) for block in blocks))


def scrub_repeats(project: Project, state: State, wordings: dict[str, str]) -> None:
    """Give each of these marks the redacted wording of the entry that it repeats."""

    def scrubbed(block: Block) -> str:
        if not block.entry or block.entry.id not in wordings:
            return block.text
        visible, stamp, rest = around_stamp(block.text)
        if not stamp:
            return block.text
        head = visible.rpartition(escape(block.entry.fields["text"], also="\n"))[0]
        return head + escape(wordings[block.entry.id], also="\n") + " " + restamped(stamp, stamp.links) + rest

    for source in {source for id in wordings for source in state.column("SELECT source FROM copies WHERE id = ?", id)}:
        rewrite(project, state, source, "".join(map(scrubbed, parse(project.workspace.text_of(source)))))


def _with_redactions(text: str, of: str) -> str:
    if REDACTED not in of:
        return text
    (visible, stamp, rest), (other, other_stamp, _) = around_stamp(text), around_stamp(of)
    mine, theirs = (re.findall(rf"{re.escape(REDACTED)}|\w+|\s+|.", side) for side in (visible, other))
    pieces: list[str] = []
    for _, start, end, other_start, other_end in SequenceMatcher(None, mine, theirs, autojunk=False).get_opcodes():
        own, others = mine[start:end], theirs[other_start:other_end]
        both = REDACTED in own and REDACTED in others and own != others
        pieces += [REDACTED] if both else others if REDACTED in others else own
    redacted = "".join(pieces)
    if not stamp or not other_stamp:
        return redacted + text[len(visible) :]
    links = max(stamp.links, other_stamp.links, key=lambda links: json.dumps(links).count(REDACTED))
    return text if (redacted, links) == (visible, stamp.links) else redacted + restamped(stamp, links) + rest


def archive_closed_phases(project: Project, state: State) -> None:
    """Move them out of JOURNAL.md. Every step can be repeated, so a kill at any of them is harmless."""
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
