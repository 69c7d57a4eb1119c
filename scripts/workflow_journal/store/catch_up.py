"""Catching up: bring the cache level with the journal files, reading as little as will do."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Iterator
from zlib import crc32

from ..core.context import Progress
from ..core.errors import WorkflowError
from ..core.files import signature
from ..core.records import Record
from ..core.text import Message
from ..journal.parser import Block, Parser, Place
from ..workspace.checkout import Checkout
from ..workspace.layout import Source
from .cache import Appended, State
from .copies import Copies, Vanished


class _Read(Record):
    signature: str = ""
    phase: int = 0
    settled: int = 0  # Bytes up to the last entry that we wrote. No later text can change how those parse.
    crc: int = 0
    place: str = ""


def follow_journal(checkout: Checkout, state: State, appended: Appended | None) -> None:
    """Catch up, keep what has vanished, and tell of what is newly wrong."""
    flaws = "SELECT source, rule, found FROM flaws"
    known_flaws = set(state.rows(flaws))
    vanished = catch_up(state, checkout.workspace.sources(), appended)
    branch = checkout.repository.branch() if checkout.repository else ""
    last_branch = state.value("SELECT value FROM local WHERE name = 'branch'")
    if vanished:
        from .vanished import keep_vanished

        keep_vanished(checkout, vanished, switched_from=last_branch if last_branch != branch else None)
    if last_branch != branch:
        state.do("REPLACE INTO local VALUES ('branch', ?)", branch)
    if not known_flaws.issuperset(state.rows(flaws)):
        from .problems import flaws_in_text

        first, *others = flaws_in_text(checkout, state, besides=known_flaws)
        more = Message("{problem}\n  `workflow check` lists {count} more", problem=first.text, count=len(others))
        checkout.notify(more if others else first.text)


def read_again(checkout: Checkout, state: State) -> None:
    """Trust no timestamp: compare the content."""
    state.do("UPDATE sources SET signature = ''")
    follow_journal(checkout, state, None)


def catch_up(state: State, sources: list[Source], appended: Appended | None = None) -> list[Vanished]:
    """`sources` lists the archives first. Returns the entries that are in no file any more."""
    known = {row[0]: _Read(*row[1:-1]) for row in state.rows("SELECT * FROM sources")}
    copies = Copies(state)
    for name in known.keys() - {source.name for source in sources}:
        copies.doubt(name, from_line=1)
        state.do("DELETE FROM sources WHERE name = ?", name)
    open_phase = 0
    for source in sources:
        if not source.phase and not open_phase:
            open_phase = 1 + _last_archived_phase(state, sources)
        read, phase, now = known.get(source.name, _Read()), source.phase or open_phase, signature(source.path)
        if (read.signature, read.phase) != (now, phase):
            trusted = appended == (source.name, read.signature, now)
            _read_source(state, copies, source, read if read.phase == phase else _Read(phase=phase), trusted)
    Progress.doing, Progress.share = "", None
    return copies.settle()


def _last_archived_phase(state: State, sources: list[Source]) -> int:
    """A user's own experiments/phase3_results.md holds no entries, and closes no phase."""
    for source in sorted(sources, key=lambda source: -source.phase):
        if not source.legacy and state.value("SELECT 1 FROM copies WHERE source = ? AND NOT gone", source.name):
            return source.phase
    return 0


def _read_source(state: State, copies: Copies, source: Source, read: _Read, trusted: bool) -> None:
    now, read, unread = _unread_part(source, read, trusted)
    conflicted = False
    if b"<<<<<<< " in unread and not source.legacy:
        from ..journal.merge import see_through_conflicts

        _, read, unread = _unread_part(source, _Read(phase=read.phase), trusted=False)
        text = "".join(_lines(unread))
        mended = see_through_conflicts(text)
        conflicted, unread = mended != text, mended.encode(errors="surrogateescape")
    place = Place(*json.loads(read.place)) if read.place else Place(read.phase)
    copies.doubt(source.name, from_line=place.line)
    parser = Parser(place)
    size, crc, damaged, settled = read.settled, read.crc, conflicted, read
    for block in _blocks(source, parser, unread):
        content = block.text.encode(errors="surrogateescape")
        size, crc = size + len(content), crc32(content, crc)
        Progress.doing, Progress.share = source.name, (size - read.settled) / len(unread) if unread else None
        damaged = damaged or block.kind == "cut"
        if block.entry:
            copies.see(source.name, block.line, block.text, block.entry)
            if not damaged and block.entry.origin != "typed" and content.endswith((b"-->\n", b"-->\r\n")):
                settled = _Read(now, read.phase, size, crc, json.dumps(parser.place))
    state.executemany("INSERT INTO flaws VALUES (?, ?, ?, ?)", [(source.name, *flaw) for flaw in parser.flaws])
    damage = "conflict" if conflicted else "cut-write" if damaged else None
    state.do("REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?)", source.name, now, *settled[1:], damage)


def _unread_part(source: Source, read: _Read, trusted: bool) -> tuple[str, _Read, bytes]:
    now = signature(source.path)  # Taken first, so that a change during the read is noticed next time.
    try:
        with open(source.path, "rb") as file:
            if trusted:
                file.seek(read.settled)
            elif crc32(file.read(read.settled)) != read.crc:
                file.seek(0)
                read = _Read(phase=read.phase)
            return now, read, file.read()
    except FileNotFoundError:  # A phase close or a checkout moved it just now.
        return "", _Read(phase=read.phase), b""


def _blocks(source: Source, parser: Parser, content: bytes) -> Iterable[Block]:
    if source.legacy:
        from ..journal.notes import sections

        return sections(io.StringIO(content.decode(errors="replace"), newline=""), source.name, source.phase)
    return _strict(source, parser.blocks(_lines(content)))


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", "surrogateescape", newline="")


def _strict(source: Source, blocks: Iterator[Block]) -> Iterator[Block]:
    """Only a cut write may end in half a character."""
    for block in blocks:
        try:
            block.text.encode()
            wrong = block.text.find("\0")  # We never write one, and UTF-16 is full of them.
        except UnicodeEncodeError as error:
            wrong = error.start
        if wrong >= 0 and block.kind != "cut":
            raise NotUtf8(source, block.line + block.text.count("\n", 0, wrong))
        yield block


class NotUtf8(WorkflowError):
    def __init__(self, source: Source, line: int) -> None:
        self.source, self.line = source, line
        super().__init__(
            "encoding",
            Message(
                "{path}:{line}: this was saved in another encoding than UTF-8, so nothing was read or saved",
                path=source.path,
                line=line,
            ),
            "run `workflow check --fix` to convert it",
        )
