"""Catching up: bring the cache level with the journal files, reading as little as will do."""

from __future__ import annotations

import io
import json
import re
from binascii import crc32
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from ..core.context import Progress
from ..core.errors import WorkflowError
from ..core.files import signature
from ..core.masking import mask
from ..core.records import Record
from ..core.text import Message
from ..journal.entry import Entry
from ..journal.parser import Block, Flaw, Parser, Place, split_lines
from ..workspace.checkout import Checkout
from ..workspace.layout import Source, is_conflicted_copy
from .cache import Appended, State
from .copies import Copies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .originals import Originals

_UTF_16 = r"\0[^\0]\0"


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


class _Read(Record):
    signature: str = ""
    phase: int = 0
    settled: int = 0  # Bytes up to the last entry that we wrote. No later text can change how those parse.
    crc: int = 0
    place: str = ""


def follow_journal(checkout: Checkout, state: State, appended: Appended | None) -> None:
    """Catch up, keep what has vanished, and tell of what is newly wrong."""
    flaws = "SELECT source, rule, found FROM flaws"
    known_flaws, is_first = set(state.rows(flaws)), not state.value("SELECT 1 FROM sources")
    if state.local("masks") != checkout.masks_secrets:
        state.do("UPDATE sources SET signature = '', settled = 0, crc = 0, place = ''")
        state.set_local("masks", checkout.masks_secrets)
    reading = _CatchUp(checkout, state, appended)
    if (vanished := reading.run()) or is_first:
        from .vanished import keep_vanished, look_for_lost

        keep_vanished(checkout, state, vanished)
        if is_first:
            with suppress(OSError):  # A workspace that cannot be written to can still be read.
                look_for_lost(checkout, state, in_merges=False)
    if not appended:
        state.set_local("unrendered", True)
    if not known_flaws.issuperset(state.rows(flaws)):
        from .problems import flaws_in_text

        first, *others = flaws_in_text(checkout, state, besides=known_flaws)
        more = Message("{problem}\n  `workflow check` lists {count} more", problem=first.text, count=len(others))
        checkout.notify(more if others else first.text)


def read_again(checkout: Checkout, state: State) -> None:
    """Trust no timestamp: compare the content."""
    state.do("UPDATE sources SET signature = ''")
    follow_journal(checkout, state, None)


class _CatchUp:
    def __init__(self, checkout: Checkout, state: State, appended: Appended | None) -> None:
        self._checkout, self._state, self._appended = checkout, state, appended
        self._copies = Copies(state)

    @cached_property
    def _originals(self) -> Originals:
        from .originals import Originals

        return Originals(self._checkout, self._state)

    def run(self) -> list[Block]:
        """Returns the entries that are in no file any more."""
        state, sources = self._state, self._checkout.workspace.sources()
        known = {row[0]: _Read(*row[1:-1]) for row in state.rows("SELECT * FROM sources")}
        for name in known.keys() - {source.name for source in sources}:
            self._copies.doubt(name, from_line=1)
            state.do("DELETE FROM sources WHERE name = ?", name)
        open_phase = 0
        for source in sources:
            if not source.phase and not open_phase:
                open_phase = 1 + _last_archived_phase(state, sources)
            read, phase, now = known.get(source.name, _Read()), source.phase or open_phase, signature(source.path)
            if (read.signature, read.phase) != (now, phase):
                trusted = (self._appended or ())[:3] == (source.name, read.signature, now)
                self._read_source(source, read if read.phase == phase else _Read(phase=phase), trusted)
        Progress.doing, Progress.share = "", None
        vanished = self._copies.settle()
        if self._copies.redactions:
            self._originals.remember_redactions(self._copies.redactions)
        return vanished

    def _read_source(self, source: Source, read: _Read, trusted: bool) -> None:
        now, read, unread = _unread_part(source, read, trusted)
        damage = None
        if not trusted and not source.legacy:
            seen = self._originals.see_through(source.name, unread.decode(errors="surrogateescape"))
            damage = seen.damage
            if read.settled and (damage or b"<<<<<<< " in unread):  # Both sides of a conflict start at the top.
                self._read_source(source, _Read(phase=read.phase), trusted)
                return
            unread = seen.unformatted.encode(errors="surrogateescape") if damage else unread
        place = Place(*json.loads(read.place)) if read.place else Place(read.phase)
        self._copies.doubt(source.name, from_line=place.line)
        parser = Parser(place)
        flaws = [Flaw(1, "conflicted-copy", "")] if place.line == 1 and is_conflicted_copy(source.name) else []
        unsearched = (
            unread[: max(0, len(unread) - self._appended.masked_bytes)] if trusted and self._appended else unread
        )
        has_secrets = self._checkout.masks_secrets and bool(mask(unsearched.decode(errors="replace"))[1])
        size, crc, settled = read.settled, read.crc, read
        for block in _blocks(source, parser, unread):
            content = block.text.encode(errors="surrogateescape")
            size, crc = size + len(content), crc32(content, crc)
            Progress.doing, Progress.share = source.name, (size - read.settled) / len(unread) if unread else None
            damage = damage or ("cut-write" if block.kind == "cut" else None)
            if entry := block.entry:
                text, entry = _masked(block, entry, flaws) if has_secrets else (block.text, entry)
                self._copies.see(source.name, block.line, text, entry)
                if not damage and entry.origin != "typed" and content.endswith((b"-->\n", b"-->\r\n")):
                    settled = _Read(now, read.phase, size, crc, json.dumps(parser.place))
        rows = [(source.name, line, rule, mask(found)[0]) for line, rule, found in flaws + parser.flaws]
        self._state.executemany("INSERT INTO flaws VALUES (?, ?, ?, ?)", rows)
        self._state.do("REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?)", source.name, now, *settled[1:], damage)


def _masked(block: Block, entry: Entry, flaws: list[Flaw]) -> tuple[str, Entry]:
    """The file keeps a secret that was typed or that an earlier version let by. Nothing derived gets to see it."""
    text, kinds = mask(block.text)
    if not kinds:
        return text, entry
    fields = {
        name: mask(value)[0] if isinstance(value, str) else [mask(item)[0] for item in value]
        for name, value in entry.fields.items()
    }
    if fields == entry.fields:  # It took a label or a stamp to make it look like one.
        return block.text, entry
    pairs = enumerate(zip(block.text.split("\n"), text.split("\n"), strict=False), block.line)
    flaws.append(Flaw(next(line for line, (typed, safe) in pairs if typed != safe), "secret", kinds[0]))
    return text, entry._replace(fields=fields)


def _last_archived_phase(state: State, sources: list[Source]) -> int:
    """A user's own experiments/phase3_results.md holds no entries, and closes no phase."""
    for source in sorted(sources, key=lambda source: -source.phase):
        if not source.legacy and state.value("SELECT 1 FROM copies WHERE source = ? AND NOT gone", source.name):
            return source.phase
    return 0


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

        return sections(split_lines(content.decode(errors="replace")), source.name, source.phase)
    return _strict(source, parser.blocks(_lines(content)))


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", "surrogateescape", newline="")


def _strict(source: Source, blocks: Iterator[Block]) -> Iterator[Block]:
    """Only a cut write may end in half a character. A stray NUL is passed over, but UTF-16 has one at every step."""
    for block in blocks:
        try:
            block.text.encode()
            wrong = found.start() if "\0" in block.text and (found := re.search(_UTF_16, block.text)) else -1
        except UnicodeEncodeError as error:
            wrong = error.start
        if wrong >= 0 and block.kind != "cut":
            raise NotUtf8(source, block.line + block.text.count("\n", 0, wrong))
        yield block
