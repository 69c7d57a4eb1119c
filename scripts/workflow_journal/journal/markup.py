"""Entries as Markdown: the escapes that keep a user's text from posing as structure, and the stamp that ends each."""

from __future__ import annotations

import json
import re
from binascii import crc32

from ..core.records import Json, Record
from ..core.text import Language, minute, one_line
from .entry import Entry, sort_key
from .event import FIELD_LABELS, PROSE_FIELDS
from .kinds import EVENT, MARKS

_UNSAFE = r"[\x00-\x08\x0b-\x1f]|<(?=!--)|&(?=#[0-9]+;)"

# Four spaces past the enclosing block: from there on, no Markdown reader sees a heading or a fence.
FIELD_INDENT, ITEM_INDENT = " " * 4, " " * 6

STAMP_OPENING = "<!-- wf "
_STYLES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "_": "*", "‘": "'", "’": "'", "“": '"', "”": '"'}
LINTER_OFF = "<!-- markdownlint-disable-file -->"


def escape(text: str, also: str = "") -> str:
    """Markdown viewers show the escapes as the original."""
    if not text.isprintable() or "<!--" in text or "&#" in text:
        text = re.sub(_UNSAFE, lambda match: f"&#{ord(match[0])};", text)
    for character in also:
        text = text.replace(character, f"&#{ord(character)};")
    return text


def unescape(text: str) -> str:
    return re.sub(r"&#([0-9]{1,2});", lambda match: chr(int(match[1])), text) if "&#" in text else text


def indent(text: str, margin: str) -> str:
    first, *rest = escape(text).split("\n")
    return "\n".join([first, *(line and margin + line for line in rest)])


def shown(text: str) -> str:
    """A user's text within one line of generated Markdown."""
    return escape(one_line(text))


class Stamp(Record):
    """The comment that ends each entry that we write."""

    id: str
    counter: int
    time: str
    phase: int
    number: int
    digest: str
    links: Json
    key: str = ""


def digest(visible: str) -> str:
    """Blind to white space, which editors and checkouts change on their own."""
    return f"{crc32(''.join(visible.split()).encode(errors='replace')):08x}"


def unstyled(text: str) -> str:
    """Without what formatters change in a line: escapes, the sign for emphasis, curled quotes, brackets on a link."""
    if "<" in text.replace("<!--", ""):
        text = re.sub(r"<([\w.+-]+(?:://|@)[^\s<>]+)>", r"\1", text)
    if "\\" in text:
        text = re.sub(r"\\([][\\*_<>#`+!&~|=-]|(?<=\d\\)[.)])", r"\1", text)
    for styled, bare in _STYLES.items():
        text = text.replace(styled, bare)
    return unescape(text)


def comment_json(value: Json) -> str:
    """JSON that cannot open or close a comment."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").replace(">", "\\u003e")


def write_stamp(entry: Entry, visible: str) -> str:
    links = {"by": entry.author, **entry.links} if entry.author else entry.links
    return format_stamp(
        Stamp(entry.id, entry.counter, entry.time or "", entry.phase, entry.number, digest(visible), links)
    )


def format_stamp(stamp: Stamp) -> str:
    fixed = f"{stamp.id} {stamp.counter} {stamp.time} p{stamp.phase} n{stamp.number} {stamp.digest}"
    return f"{STAMP_OPENING}{fixed} {comment_json(stamp.links) + ' ' if stamp.links else ''}-->"


def read_stamp(text: str) -> Stamp | None:
    """Undoes `format_stamp`. None for anything that it could not have written."""
    text = text.rstrip()
    if not (text.startswith(STAMP_OPENING) and text.endswith(" -->")):
        return None
    try:
        id, counter, time, phase, number, written, *rest = text[len(STAMP_OPENING) : -len(" -->")].split(" ", 6)
        counts = _count(counter, "", 10), _count(phase, "p", 5), _count(number, "n", 9)
        links = json.loads(rest[0]) if rest else {}
        if _is_word(id) and _is_word(written) and isinstance(links, dict):
            links = {name: value for name, value in links.items() if _has_its_shape(name, value)}
            return Stamp(id, counts[0], time, counts[1], counts[2], written, links, sort_key(counts[0], time, id))
    except (ValueError, OverflowError, OSError, RecursionError):
        pass
    return None


def _has_its_shape(link: str, value: object) -> bool:
    """Of an event's links. One that was edited out of shape counts as not there."""
    if link in ("files", "inputs"):
        return isinstance(value, dict) and all(isinstance(one, str) for one in value.values())
    if link == "declared":
        return isinstance(value, list) and all(isinstance(one, str) for one in value)
    if link == "more_answers":
        return isinstance(value, list) and all(isinstance(one, dict) and "answers" in one for one in value)
    return True


def _is_word(text: str) -> bool:
    return text.replace("_", "0").isalnum()


def _count(word: str, prefix: str, most_digits: int) -> int:
    digits = word[len(prefix) :]
    if not word.startswith(prefix) or not digits.isdecimal() or len(digits) > most_digits:
        raise ValueError(word)
    return int(digits)


def write_entry(entry: Entry, say: Language) -> str:
    if entry.kind == EVENT:
        visible = _event(entry, say)
        return f"{visible}\n{write_stamp(entry, visible)}\n\n---\n"
    visible = _mark(entry, say)
    return f"{visible} {write_stamp(entry, visible)}\n"


def _event(entry: Entry, say: Language) -> str:
    title = escape(entry.fields["title"], also="\n")
    lines = [f"### [{minute(entry.time)}] {say('Event')} #{entry.number} — {title}", ""]
    for name, label in FIELD_LABELS.items():
        if entry.fields.get(name):
            value = _value(name, entry.fields, say)
            colon = say(": ").rstrip() if name == "slides" else say(": ")
            lines.append(f"**{say(label)}**{colon}{value}")
    return "\n".join(lines)


def _value(name: str, fields: Json, say: Language) -> str:
    value = fields[name]
    if name in PROSE_FIELDS:
        return indent(value, FIELD_INDENT)
    match name:
        case "slides":
            return "".join(f"\n- {indent(slide, ITEM_INDENT)}" for slide in value)
        case "command":
            return "`" + escape(value, also="`\n") + "`"
        case "artifacts" | "inputs":
            return say(", ").join("`" + escape(path, also="`\n") + "`" for path in value)
        case "tags":
            return " ".join(f"#{escape(tag)}" for tag in value)
        case "verdict" if fields.get("verdict_note"):
            value = f"{value} ({fields['verdict_note']})"
        case "supersedes":
            value = say(", ").join(f"#{ref}" for ref in value.split(", "))
    return escape(value, also="\n")


def _mark(entry: Entry, say: Language) -> str:
    ref = entry.fields.get("ref", "")
    head = say(MARKS[entry.kind].head, ref=f"#{ref}" if entry.kind.startswith("event.") else ref)
    if detail := entry.fields.get("detail"):
        head += " (" + escape(detail.replace("：", ":"), also=":\n") + ")"
    text = escape(entry.fields.get("text", ""), also="\n")
    return f"- [{minute(entry.time)}] {head}{say(': ') if text else ''}{text}"


def spacing(before: str, after: str) -> str:
    """What goes between two pieces of a journal: a blank line, unless both are marks of one list."""
    if not before or before.endswith("\n\n"):
        return ""
    last_line = before[before.rfind("\n", 0, -1) + 1 :]
    same_list = after.startswith("- [") and last_line.endswith(" -->\n")
    if same_list and not last_line.startswith("<!--"):
        return ""
    return "\n" if before.endswith("\n") else "\n\n"


def join(pieces: list[str]) -> str:
    return "".join(spacing(before, after) + after for before, after in zip(["", *pieces], pieces, strict=False))


def with_linter_off(text: str) -> str:
    if LINTER_OFF in text:
        return text
    line_end = "\r\n" if text.endswith("\r\n") else "\n"
    return text + (spacing(text.replace("\r\n", "\n"), LINTER_OFF) + LINTER_OFF + "\n").replace("\n", line_end)
