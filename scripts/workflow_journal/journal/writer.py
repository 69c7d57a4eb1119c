"""Entries as Markdown."""

from __future__ import annotations

from ..core.language import Language
from ..core.records import Json
from ..core.text import minute
from .entry import Entry
from .escapes import FIELD_INDENT, ITEM_INDENT, escape, indent
from .event import FIELD_LABELS, PROSE_FIELDS
from .kinds import EVENT, MARKS
from .stamp import write_stamp


def write_entry(entry: Entry, say: Language) -> str:
    if entry.kind == EVENT:
        visible = _event(entry, say)
        return f"{visible}\n{write_stamp(entry, visible)}\n\n---\n"
    visible = _mark(entry, say)
    return f"{visible} {write_stamp(entry, visible)}\n"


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
        case "artifacts":
            return say(", ").join("`" + escape(path, also="`\n") + "`" for path in value)
        case "tags":
            return " ".join(f"#{escape(tag)}" for tag in value)
        case "verdict" if fields.get("verdict_note"):
            value = f"{value} ({fields['verdict_note']})"
        case "supersedes":
            value = f"#{value}"
    return escape(value, also="\n")


def _mark(entry: Entry, say: Language) -> str:
    ref = entry.fields.get("ref", "")
    head = say(MARKS[entry.kind].head, ref=f"#{ref}" if entry.kind.startswith("event.") else ref)
    if detail := entry.fields.get("detail"):
        head += " (" + escape(detail.replace("：", ":"), also=":\n") + ")"
    text = escape(entry.fields.get("text", ""), also="\n")
    return f"- [{minute(entry.time)}] {head}{say(': ') if text else ''}{text}"
