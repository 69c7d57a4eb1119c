"""Carrying a redaction over to the copies of an entry that a merge brought."""

from __future__ import annotations

import json
import re
from difflib import SequenceMatcher

from ...journal import stamp
from ...journal.entry import REDACTED
from ...journal.escapes import escape
from ...journal.parser import Block, parse
from ...records import Json
from ...state.cache import State
from ..project import Project
from .repair import rewrite, text_of


def around_stamp(text: str) -> tuple[str, stamp.Stamp | None, str]:
    """What comes before the stamp, the stamp, and the line end after it."""
    start = text.rfind(stamp.OPENING)
    read = stamp.read_stamp(text[start:]) if start >= 0 else None
    return (text[:start], read, text[len(text.rstrip()) :]) if read else (text, None, "")


def restamped(read: stamp.Stamp, links: Json) -> str:
    """The digest goes too: a short secret could be guessed from it."""
    return stamp.format_stamp(read._replace(digest="redacted", links=links))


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
            blocks = parse(text_of(project, source))
            rewrite(project, state, source, "".join(new_texts.get(block.text, block.text) for block in blocks))


def scrub_repeats(project: Project, state: State, wordings: dict[str, str]) -> None:
    """Give each of these marks the redacted wording of the entry that it repeats."""

    def scrubbed(block: Block) -> str:
        if not block.entry or block.entry.id not in wordings:
            return block.text
        visible, read, rest = around_stamp(block.text)
        head = visible.rpartition(escape(block.entry.fields["text"], also="\n"))[0]
        return (
            head + escape(wordings[block.entry.id], also="\n") + " " + restamped(read, read.links) + rest
            if read
            else block.text
        )

    for source in {source for id in wordings for source in state.column("SELECT source FROM copies WHERE id = ?", id)}:
        rewrite(project, state, source, "".join(map(scrubbed, parse(text_of(project, source)))))


def _with_redactions(text: str, of: str) -> str:
    if REDACTED not in of:
        return text
    (visible, read, rest), (other, other_read, _) = around_stamp(text), around_stamp(of)
    mine, theirs = (re.findall(rf"{re.escape(REDACTED)}|\w+|\s+|.", side) for side in (visible, other))
    pieces: list[str] = []
    for _, start, end, other_start, other_end in SequenceMatcher(None, mine, theirs, autojunk=False).get_opcodes():
        own, others = mine[start:end], theirs[other_start:other_end]
        both = REDACTED in own and REDACTED in others and own != others
        pieces += [REDACTED] if both else others if REDACTED in others else own
    if not read or not other_read:
        return "".join(pieces) + text[len(visible) :]
    links = max(read.links, other_read.links, key=lambda links: json.dumps(links).count(REDACTED))
    return (
        text if ("".join(pieces), links) == (visible, read.links) else "".join(pieces) + restamped(read, links) + rest
    )
