"""Catching up: bring the cache level with the journal files, reading as little as will do."""

from __future__ import annotations

import io
import json
from binascii import crc32
from collections.abc import Iterable, Iterator

from ..core.context import Progress
from ..core.errors import WorkflowError
from ..core.files import signature
from ..core.records import Record
from ..core.text import Message
from ..journal.entry import REDACTED, Entry, derived_id
from ..journal.kinds import EVENT
from ..journal.parser import Block, Parser, Place
from ..workspace.checkout import Checkout
from ..workspace.layout import Source
from . import marks
from .cache import Appended, State, Vanished, load_entry
from .index import EventIndex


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


class Copies:
    """Merges, cherry-picks and phase closes leave copies of an entry. Exactly one of them counts.

    This serves one catch-up: `doubt` what will be read again, `see` what is there now, then `settle`.
    """

    def __init__(self, state: State) -> None:
        self._state = state
        self._events = EventIndex(state)
        self._contested: set[str] = set()
        self._marks_changed = self._redacted = False
        self._first_new = 1 + (state.value("SELECT max(n) FROM copies") or 0)

    def doubt(self, source: str, from_line: int) -> None:
        self._state.do("UPDATE copies SET gone = 1 WHERE source = ? AND line >= ?", source, from_line)
        self._state.do("DELETE FROM flaws WHERE source = ? AND line >= ?", source, from_line)

    def see(self, source: str, line: int, text: str, entry: Entry) -> None:
        stored = json.dumps(entry, ensure_ascii=False, check_circular=False)
        others = self._state.rows("SELECT n, gone, source, entry FROM copies WHERE id = ?", entry.id)
        if _is_namesake(entry, [copy for _, gone, home, copy in others if home == source and not gone]):
            self.see(source, line, text, entry._replace(id=derived_id(entry.id, _wording(entry))))
            return
        for n, gone, _, copy in others:
            if gone and copy == stored:
                self._contested.update([entry.id] if len(others) > 1 else [])
                self._state.do(
                    "UPDATE copies SET gone = 0, source = ?, line = ?, text = ? WHERE n = ?",
                    source,
                    line,
                    text,
                    n,
                )
                return
        row = (
            entry.id,
            entry.kind,
            entry.key,
            entry.counter,
            entry.phase,
            source,
            line,
            text,
            stored,
            not others,
        )
        added = self._state.execute("INSERT INTO copies VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)", row)
        if others:
            self._contested.add(entry.id)
        else:
            self._count(added.lastrowid or 0, entry)

    def settle(self) -> list[Vanished]:
        ids = self._contested.union(self._state.column("SELECT id FROM copies WHERE gone"))
        vanished = [lost for id in ids if (lost := self._elect(id))]
        self._state.do("DELETE FROM copies WHERE gone")
        self._events.settle()
        if self._redacted:  # The search index keeps deleted words until its parts are merged.
            self._state.do("INSERT INTO words (words) VALUES ('optimize')")
        marks.fold_marks(self._state, from_start=self._marks_changed)
        return sorted(self._not_renamed(vanished), key=lambda lost: lost.entry.key)

    def _elect(self, id: str) -> Vanished | None:
        from ..journal.merge import rank

        rows = self._state.rows(
            "SELECT n, live, gone, source, text, entry FROM copies WHERE id = ? ORDER BY key, entry", id
        )
        copies = {n: Vanished(source, text, load_entry(entry)) for n, _, _, source, text, entry in rows}
        present = [n for n, _, gone, *_ in rows if not gone]
        loser = next(n for n, live, *_ in rows if live)

        def precedence(n: int) -> tuple[object, ...]:
            """Nothing tells a corrected typed entry from its original, but a merge leaves it in the later file."""
            source, text, entry = copies[n]
            age = "SELECT phase FROM sources WHERE name = ?"
            return *rank(entry, text), self._state.value(age, source) if entry.origin == "typed" else 0

        winner = max(present, key=precedence, default=None)
        if winner and loser not in present and copies[winner].entry == copies[loser].entry:
            self._move(loser, to=winner)
        elif winner != loser:
            self._state.do("UPDATE copies SET live = (n IS ?) WHERE id = ?", winner, id)
            self._events.remove(loser, copies[loser].entry)
            self._marks_changed |= marks.is_mark(copies[loser].entry) or REDACTED in copies[loser].text
            if winner:
                self._count(winner, copies[winner].entry)
                self._redacted |= REDACTED in copies[winner].text
        return None if present else copies[loser]

    def _move(self, n: int, to: int) -> None:
        """Keeping its row spares indexing an entry again when it only changed files."""
        self._state.do(
            "UPDATE copies SET (source, line, text, gone) = (SELECT source, line, text, 0 FROM copies WHERE n = ?)"
            " WHERE n = ?",
            to,
            n,
        )
        self._state.do("DELETE FROM copies WHERE n = ?", to)

    def _count(self, n: int, entry: Entry) -> None:
        self._events.add(n, entry)
        self._marks_changed |= REDACTED in entry.fields.get("title", "")  # A mark may repeat the old title.
        if marks.is_mark(entry) and not self._marks_changed:
            self._marks_changed = entry.key <= marks.folded_up_to(self._state)

    def _not_renamed(self, vanished: list[Vanished]) -> list[Vanished]:
        """An entry whose number, time or comment a person changed has a new id, but it is not lost."""
        if not vanished:
            return []
        new = self._state.execute("SELECT entry FROM copies WHERE n >= ?", (self._first_new,))
        typed = [entry.fields for (stored,) in new if (entry := load_entry(stored)).origin == "typed"]
        retyped = {json.dumps(fields) for fields in typed}
        return [lost for lost in vanished if lost.entry.key and json.dumps(lost.entry.fields) not in retyped]


def _wording(entry: Entry) -> str:
    return str(entry.fields["title" if entry.kind == EVENT else "text"])


def _is_namesake(entry: Entry, in_same_file: list[str]) -> bool:
    """Two people typed the same number and time over different words: that makes two entries."""
    if entry.origin != "typed" or not in_same_file:
        return False
    return all(_wording(load_entry(stored)) != _wording(entry) for stored in in_same_file)
