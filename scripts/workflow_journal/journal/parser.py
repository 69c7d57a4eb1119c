"""Text to entries. The blocks of a file, joined, are the file again: nothing is ever dropped."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ..core.records import Json, Record
from .entry import REDACTED, Entry, derived_id, read_ref, read_refs
from .event import PROSE_FIELDS
from .kinds import EVENT, UNKNOWN_MARK
from .lines import Line, classify, read_heading
from .markup import FIELD_INDENT, ITEM_INDENT, STAMP_OPENING, Stamp, digest, read_stamp, unescape
from .spelling import field_names, mark_kinds, narrowed, plain, read_tags, read_time, read_verdict

_MARK = r"\s*[-*] \[([^\]]{0,30}\d:\d[^\]]{0,10})\] *([^:(]{1,60})(?:[:(]|$)"
_MARK_REF = r"[#Tt]?([0-9]{1,9})(?:-[a-z0-9]{4,10})?"

# A merge puts this above a typed entry that would otherwise pass into a later phase.
ANCHOR = "<!-- typed in phase {} -->"

# People type a new event above the comment of the last one, so a comment may belong this far back.
_STAMP_REACH = 8
_KIND_OF_ROLE = {"blank": "gap", "rule": "gap", "cut": "cut", "conflict": "conflict", "header": "header"}

# A field's label: `**Cause**: x`, `**cause:** x`, `- Cause：x` and the like.
_LABEL = r" {0,3}(?!\s)([-*+] +)?(\*\*|__)?([^*_:]{1,40})(\*\*|__)? ?:(?(4)|(?(2)\2?))[ \t]*"
_ONE_LINE = ("params", "command", "execution", "inputs", "commit")
_BULLET = r" {0,3}(?:[-*+•]|\d{1,2}[.)])[ \t]+"


class Block(Record):
    kind: str  # entry, prose, gap, header, conflict or cut
    text: str
    line: int
    entry: Entry | None = None


class Place(Record):
    """Where reading starts: the top of a file, or just past an entry that we wrote."""

    phase: int = 1
    line: int = 1
    counter: int = 0
    key: str = ""


class Flaw(Record):
    line: int
    rule: str
    found: str


def parse(text: str, phase: int = 1) -> list[Block]:
    return list(Parser(Place(phase)).blocks(split_lines(text)))


def split_lines(text: str) -> Iterable[str]:
    """With their ends. A lone CR ends one too, as it does in editors, so all who count lines must count so."""
    return io.StringIO(text, newline="")


class Parser:
    def __init__(self, start: Place) -> None:
        self.flaws: list[Flaw] = []
        self._phase, self._line, self._counter, self._key = start
        self._typed = self._anchor = 0

    @property
    def place(self) -> Place:
        return Place(self._phase, self._line, self._counter, self._key)

    def blocks(self, lines: Iterable[str]) -> Iterator[Block]:
        sections: list[list[Line]] = [[]]  # Each but the first opens with the heading of an event.
        for line in classify(lines):
            role = line[0]
            if role == "heading":
                sections.append([])
                if len(sections) > _STAMP_REACH:
                    yield from self._unstamped(sections.pop(0))
            sections[-1].append(line)
            if role in ("stamp", "written-mark"):
                yield from self._finish(sections, read_stamp(line[1].strip()))
                sections = [[]]
        yield from self._finish(sections, None)

    def _finish(self, sections: list[list[Line]], stamp: Stamp | None) -> Iterator[Block]:
        owners = [lines for lines in sections if stamp and _number(lines) == stamp.number]
        for lines in sections:
            if owners and lines is owners[-1]:
                end = len(lines) if lines[-1][0] == "stamp" else _typed_end(lines)
                yield self._event(lines[:end], stamp)
                yield from self._loose(lines[end:], after_event=True)
            else:
                yield from self._unstamped(lines)

    def _unstamped(self, lines: list[Line]) -> Iterator[Block]:
        end = _typed_end(lines) if lines and lines[0][0] == "heading" else 0
        if end:
            yield self._event(lines[:end], None)
        yield from self._loose(lines[end:], after_event=bool(end))

    def _loose(self, lines: list[Line], after_event: bool) -> Iterator[Block]:
        """What lies between events: marks, and paragraphs that are no entry."""
        for kind, group in groupby(lines, _loose_kind):
            if kind == "entry":
                yield from map(self._mark, group)
                continue
            run = list(group)
            if kind == "prose":
                self._inspect_prose(run, after_event)
            elif kind == "conflict":
                self.flaws.append(Flaw(self._line, "stray-marker", run[0][1]))
            yield self._block(kind, run)

    def _event(self, lines: list[Line], stamp: Stamp | None) -> Block:
        heading = read_heading(lines[0][1])
        assert heading
        when, number, title = heading
        body = [(text, role == "quoted") for role, text, _ in lines[1:] if role not in ("stamp", "hidden")]
        fields = {"title": unescape(title), **read_fields(body)}
        visible = "".join([text for role, text, _ in lines if role != "stamp"])
        entry = self._entry(EVENT, number, when, fields, stamp, visible)
        if entry.origin != "written":
            self._flag_open_fences(lines)
            if "verdict_note" in fields and "verdict" not in fields:
                self.flaws.append(Flaw(self._line, "unknown-verdict", fields["verdict_note"]))
        return self._block("entry", lines, entry)

    def _mark(self, line: Line) -> Block:
        visible, comment = _split_mark(line)
        stamp, mark = read_stamp(comment), _read_mark(visible) or _unknown_mark(line)
        assert mark
        kind, number, time, fields = mark
        stamp = stamp if stamp and stamp.number == number else None
        return self._block("entry", [line], self._entry(kind, number, time, fields, stamp, visible))

    def _entry(self, kind: str, number: int, when: str, fields: Json, stamp: Stamp | None, text: str) -> Entry:
        as_written = stamp is not None and stamp.digest == digest(text)
        time = None if as_written else read_time(when.strip())
        if when.strip() and not time and not as_written:
            self.flaws.append(Flaw(self._line, "unreadable-time", when))
        phase, self._anchor = stamp.phase if stamp else self._anchor or self._phase, 0
        if stamp:
            self._counter, self._key, self._typed = stamp.counter, stamp.key, 0
            self._phase = max(self._phase, stamp.phase)
            time = time if time and not stamp.time.startswith(time) else stamp.time
            id, author, links, key = stamp.id, stamp.links.pop("by", None), stamp.links, stamp.key
            origin = "written" if as_written else "redacted" if stamp.digest == "redacted" else "edited"
        else:
            self._typed += 1
            id, author, links = derived_id(kind, number, time or phase), None, {}
            key, origin = f"{self._key or f'{self._phase:021d}'}.{self._typed:07d}", "typed"
        return Entry(id, kind, number, self._counter, time, phase, author, fields, links, key, origin)

    def _block(self, kind: str, lines: list[Line], entry: Entry | None = None) -> Block:
        self._line += len(lines)
        return Block(kind, "".join([raw for _, _, raw in lines]), self._line - len(lines), entry)

    def _inspect_prose(self, lines: list[Line], after_event: bool) -> None:
        self._flag_open_fences(lines)
        for number, (role, text, _) in enumerate(lines, self._line):
            if role == "written-mark" or (role == "stamp" and not (after_event and read_stamp(text))):
                self.flaws.append(Flaw(number, "unreadable-entry", text))
            elif role == "text" and (after_event or self._key) and _opens_a_field(text):
                self.flaws.append(Flaw(number, "stray-field", text))
                return
            elif role == "section" and re.search(r"(?i)\[\d.{6,40}\].{0,12}[#＃]\d", text):
                self.flaws.append(Flaw(number, "unreadable-entry", text))
            elif role == "hidden" and (anchor := re.fullmatch(ANCHOR.format(r"([1-9]\d{0,4})"), text)):
                self._anchor = int(anchor[1])
            elif role == "section" and not self._key:
                from ..version03 import phase_in_heading

                self._phase = max(self._phase, phase_in_heading(text) or 0)

    def _flag_open_fences(self, lines: list[Line]) -> None:
        numbered = enumerate(lines, self._line)
        self.flaws += [Flaw(number, "left-open", text) for number, (role, text, _) in numbered if role == "left-open"]


def _number(lines: list[Line]) -> int | None:
    heading = read_heading(lines[0][1]) if lines and lines[0][0] == "heading" else None
    return heading[1] if heading else None


def _typed_end(lines: list[Line]) -> int:
    """With no comment to end it, an event runs to a rule, a mark, or a heading of its own rank."""
    end, rank = 1, _rank(lines[0][1])
    for index, line in enumerate(lines[1:], 2):
        role, text, _ = line
        if role in ("rule", "stamp", "written-mark", "header", "conflict", "cut") or _loose_kind(line) == "entry":
            break
        if (role == "section" and _rank(text) <= rank) or text.startswith(ANCHOR[:18]):
            break
        if role != "blank":
            end = index
    return end


def _rank(heading: str) -> int:
    return len(heading.lstrip()) - len(heading.lstrip().lstrip("#"))


def _loose_kind(line: Line) -> str:
    if line[0] in ("mark", "written-mark") and (_read_mark(_split_mark(line)[0]) or _unknown_mark(line)):
        return "entry"
    return _KIND_OF_ROLE.get(line[0], "prose")


def _split_mark(line: Line) -> tuple[str, str]:
    role, text, _ = line
    start = text.rindex(STAMP_OPENING) if role == "written-mark" else len(text)
    return text[:start], text[start:]


def _read_mark(visible: str) -> tuple[str, int, str, Json] | None:
    match = re.match(_MARK, narrowed(visible))
    if not match:
        return None
    ref = re.search(_MARK_REF, match[2])
    kind = mark_kinds().get(plain(match[2].replace(ref[0], "", 1) if ref else match[2]))
    if not kind:
        return None
    rest = visible[match.end(2) :]
    colon = rest.replace("：", ":").find(":")  # What stands in brackets before it is only for the reader.
    fields = {"ref": read_ref(ref[0]) if ref else "", "text": unescape(rest[colon + 1 :].strip()) if colon >= 0 else ""}
    return kind, int(ref[1]) if ref else 0, match[1], fields


def _unknown_mark(line: Line) -> tuple[str, int, str, Json] | None:
    """Its digest shows that some version wrote it so. A known mark whose head was garbled is still damage."""
    visible, comment = _split_mark(line)
    stamp = read_stamp(comment)
    if not stamp or stamp.digest not in (digest(visible), "redacted"):
        return None
    if _read_mark("- " + "".join(visible.split())[1:]):  # Garbled by white space, which the digest is blind to.
        return None
    time, _, text = visible.strip()[3:].partition("]")
    return UNKNOWN_MARK, stamp.number, time, {"ref": "", "text": unescape(text.strip())}


def read_fields(lines: list[tuple[str, bool]]) -> Json:
    """`lines` pairs each line with whether it is quoted in a fence. What no label claims is the `body`."""
    fields: Json = {}
    for name, value in _group(lines).items():
        if name == "slides":
            fields[name] = _items(value)
        elif name in PROSE_FIELDS or name == "body":
            fields[name] = unescape("\n".join(line.removeprefix(FIELD_INDENT) for line in value).strip())
        else:
            fields.update(_short_field(name, value))
    return {name: value for name, value in fields.items() if value}


class _Label(Record):
    field: str | None  # None where the words name none.
    is_bullet: bool
    is_bold: bool
    end: int


def _read_label(line: str) -> _Label | None:
    """The form that we write is known without the pattern, which `log` would otherwise have to compile."""
    start = narrowed(line)
    head, colon, rest = start.partition("**:")
    if colon and head.startswith("**") and (field := field_names().get(plain(head[2:]))):
        return _Label(field, False, True, len(start) - len(rest.lstrip(" \t")))
    found = re.match(_LABEL, start) if ":" in start else None
    return _Label(field_names().get(plain(found[3])), bool(found[1]), bool(found[2]), found.end()) if found else None


def _opens_a_field(line: str) -> bool:
    label = _read_label(line)
    return bool(label and label.field and label.is_bold and not label.is_bullet)


def _group(lines: list[tuple[str, bool]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {"body": []}
    name, labels_may_be_bullets = "body", True
    for line, quoted in lines:
        label = None if quoted else _read_label(line)
        if label and label.field in _ONE_LINE and (label.field in groups or not _fits(label.field, line[label.end :])):
            label = label._replace(field=None)
        if label and (labels_may_be_bullets or not label.is_bullet):
            if label.field:
                name, labels_may_be_bullets = label.field, label.is_bullet
                groups.setdefault(name, []).append(line[label.end :])
                continue
            if label.is_bold:
                name = "body"
        if not _continues(name, groups[name], line):
            name = "body"
        groups[name].append(line)
    return groups


def _fits(name: str, value: str) -> bool:
    """People have long used these labels for notes of their own, which stay text."""
    value = value.strip()
    match name:
        case "commit":
            digits = value.strip("`").lower()
            return REDACTED in value or (6 < len(digits) < 65 and not digits.strip("0123456789abcdef"))
        case "command" | "inputs":
            between = value.split("`")[::2]
            is_one = len(between) == 2 or name == "inputs"
            return is_one and value.count("`") % 2 == 0 and "`" in value and not "".join(between).strip(" ,，、;；")
        case "execution":
            return value.startswith(("exit_code=", "seconds=", REDACTED))
    return "=" in value or REDACTED in value


def _continues(name: str, value: list[str], line: str) -> bool:
    """Prose runs on to the next label. Lists and short values end where ordinary text starts."""
    if name in _ONE_LINE:
        return False
    if name in PROSE_FIELDS or name == "body" or not line.strip() or line[0] in " \t`":
        return True
    if name == "slides" and value[-1].strip():
        return True
    is_list = name in ("slides", "artifacts", "tags")
    return (is_list and bool(re.match(_BULLET + r"|#\S", line))) or not any(map(str.strip, value))


def _items(lines: list[str]) -> list[str]:
    items = [[lines[0]]]
    for line in lines[1:]:
        if line.startswith("- "):
            items.append([line[2:]])
        elif bullet := re.match(_BULLET, line):
            items.append([line[bullet.end() :]])
        else:
            items[-1].append(line.removeprefix(ITEM_INDENT))
    return [text for item in items if (text := unescape("\n".join(item).strip()))]


def _short_field(name: str, lines: list[str]) -> Json:
    text = "\n".join(lines).strip()
    match name:
        case "command" | "commit":
            return {name: unescape(text.strip("`"))}
        case "artifacts" | "inputs":
            paths = text.split("`")[1::2] or [
                path.strip() for item in _items(lines) for path in re.split("[,，、;；\n]", item)
            ]
            return {name: [unescape(path) for path in paths if path]}
        case "tags":
            return {name: [unescape(tag) for tag in read_tags(text)]}
        case "verdict":
            verdict, note = read_verdict(text)
            return {name: verdict, "verdict_note": unescape(note)}
        case "task":
            return {name: read_ref(text)}
        case "supersedes":
            return {name: ", ".join(read_refs(text))}
    return {name: unescape(text)}
