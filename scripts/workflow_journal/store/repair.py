"""The few rewrites of a journal file: cut writes, conflicts, a formatter's work, and missed redactions."""

from __future__ import annotations

import os
import re
from functools import reduce

from ..core.files import keep_copy, read_bytes, replace, signature
from ..core.text import Message
from ..journal.append import Overtaken
from ..journal.entry import HEADER_OPENING
from ..journal.lines import UNFINISHED
from ..journal.markup import escape, with_linter_off
from ..journal.merge import merge
from ..journal.parser import Block, parse
from ..journal.redaction import around_stamp, restamped, with_redactions
from ..workspace.formatters import keep_formatters_off
from ..workspace.layout import CACHE, JOURNAL, is_conflicted_copy
from .cache import State
from .originals import Originals
from .project import Project


def repair(project: Project, state: State, rewrites: dict[str, str]) -> None:
    """What every write mends before it appends, after the `rewrites` that it asked for itself."""
    for name, text in rewrites.items():
        rewrite(project, state, name, text)
    originals = Originals(project, state)
    for name in state.column("SELECT name FROM sources WHERE damaged NOTNULL"):
        rewrite(project, state, name, _mended(project, state, name, originals))
    for name in filter(is_conflicted_copy, state.journal_files()):
        _take_in_copy(project, state, name)
    if ids := state.unscrubbed_ids():
        scrub_copies(project, state, ids)
    if repeats := state.rows("SELECT id, found FROM mark_problems WHERE rule = 'missed-redaction'"):
        scrub_repeats(project, state, dict(repeats))


def raise_format(project: Project, state: State, format: int) -> None:
    """Only the digit changes, so two branches that both do it merge without a conflict."""
    header = project.workspace.header._replace(format=format)
    stated = rf'({re.escape(HEADER_OPENING)}[^>]*?"format": *"?)\d+'
    rewrite(project, state, JOURNAL, re.sub(stated, rf"\g<1>{format}", project.workspace.text_of(JOURNAL)))
    project.workspace = project.workspace._replace(header=header)
    project.notify(
        Message("this entry raised the journal to format {format}; workflow 1.0 must upgrade to open it", format=format)
    )


def _mended(project: Project, state: State, name: str, originals: Originals) -> str:
    found, redacted, merged, mended = originals.see_through(name, _without_cut_writes(project, name))
    if redacted != found:
        project.notify(Message("an old copy of {name} had brought back redacted text; it is gone again", name=name))
    if mended == redacted:
        return mended
    values = {"name": name, "backup": back_up(project, name, redacted.encode(errors="surrogateescape"))}
    if mended != merged:
        project.notify(Message("undid a formatter's changes to the entries in {name} (backup: {backup})", **values))
        keep_formatters_off(project.workspace)
        mended = with_linter_off(mended)
    if merged != redacted:
        project.notify(
            Message("mended the git conflict in {name}, keeping both sides; `git add` it (backup: {backup})", **values)
        )
        mended = _without_archived(state, name, mended)
    return mended


def _take_in_copy(project: Project, state: State, name: str) -> None:
    """The copy itself stays for now, since it may be a backup that someone made."""
    if state.local(name) == state.signature_of(name):
        return
    others = [source for source in state.journal_files() if not is_conflicted_copy(source)]
    known = {block.text.strip() for other in others for block in parse(_lf_text(project, other))}
    new, is_new = [], False
    for block in parse(_lf_text(project, name)):
        is_new = is_new if block.kind == "gap" else block.text.strip() not in known
        new += [block.text] if is_new else []
    ours = project.workspace.text_of(JOURNAL)
    if new and (merged := merge("", ours, "".join(new))) != ours:
        rewrite(project, state, JOURNAL, _without_archived(state, JOURNAL, merged))
        project.notify(Message("merged the entries of {name} into JOURNAL.md", name=name))
    state.set_local(name, state.signature_of(name))


def _lf_text(project: Project, name: str) -> str:
    return project.workspace.text_of(name).removeprefix("\ufeff").replace("\r\n", "\n")


def retire_conflicted_copies(project: Project, state: State) -> None:
    """Within a write. Only those that it has merged as they are now."""
    for name in project.workspace.conflicted_copies():
        path = os.path.join(project.workspace.folder, name)
        if state.local(name) == signature(path):
            project.notify(Message("moved {name} to {backup}", name=name, backup=back_up(project, name)))
            os.remove(path)
            project.catch_up(state)


def rewrite(project: Project, state: State, name: str, text: str) -> None:
    """Replace a journal file, unless it has changed since the state read it."""
    path = os.path.join(project.workspace.folder, name)
    if signature(path) != state.signature_of(name):
        raise Overtaken
    replace(path, text.encode())
    project.catch_up(state)


def back_up(project: Project, name: str, content: bytes | None = None) -> str:
    """Keep a git-ignored copy of a workspace file, and say where."""
    content = read_bytes(os.path.join(project.workspace.folder, name)) if content is None else content
    copy = keep_copy(project.workspace.path(f"{CACHE}/backups/{os.path.basename(name)}"), content)
    return project.workspace.shown(copy)


def _without_cut_writes(project: Project, name: str) -> str:
    blocks = parse(project.workspace.text_of(name))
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
            elsewhere = "SELECT source, text FROM copies WHERE id = ? AND source != ?"
            copies = state.rows(elsewhere, block.entry.id, name) if block.entry else []
            repeated = any(copy.split() == block.text.split() for at, copy in copies if not is_conflicted_copy(at))
        kept += [] if repeated else [block.text]
    return "".join(kept)


def scrub_copies(project: Project, state: State, ids: list[str]) -> None:
    """Give every copy of these entries the redactions that any copy has. Other edits to a copy stay."""
    copies = {id: state.rows("SELECT source, text FROM copies WHERE id = ?", id) for id in ids}

    def scrubbed(block: Block) -> str:
        others = copies.get(block.entry.id, []) if block.entry else []
        return reduce(with_redactions, (text for _, text in others), block.text)

    for source in sorted({source for rows in copies.values() for source, _ in rows}):
        text = project.workspace.text_of(source)
        if (new := "".join(map(scrubbed, parse(text)))) != text:
            rewrite(project, state, source, new)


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
