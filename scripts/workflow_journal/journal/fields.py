"""The labelled fields in the body of an event."""

from __future__ import annotations

import re

from ..records import Json
from .entry import PROSE_FIELDS
from .escapes import FIELD_INDENT, ITEM_INDENT, unescape
from .spelling import field_names, narrowed, plain, read_ref, read_tags, read_verdict

# `**Cause**: x`, `**cause:** x`, `- Cause：x` and the like.
_LABEL = re.compile(r" {0,3}(?!\s)([-*+] +)?(\*\*|__)?([^*_:]{1,40})(\*\*|__)? ?:(?(4)|(?(2)\2?))[ \t]*")
_BULLET = r" {0,3}(?:[-*+•]|\d{1,2}[.)])[ \t]+"


def field_opened_by(line: str) -> str | None:
    """The field whose bold label starts this line."""
    label = _LABEL.match(narrowed(line))
    return field_names().get(plain(label[3])) if label and label[2] and not label[1] else None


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


def _group(lines: list[tuple[str, bool]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {"body": []}
    name, labels_may_be_bullets = "body", True
    for line, quoted in lines:
        label = None if quoted else _LABEL.match(narrowed(line))
        if label and (labels_may_be_bullets or not label[1]):
            if known := field_names().get(plain(label[3])):
                name, labels_may_be_bullets = known, bool(label[1])
                groups.setdefault(name, []).append(line[label.end() :])
                continue
            if label[2]:
                name = "body"
        if not _continues(name, groups[name], line):
            name = "body"
        groups[name].append(line)
    return groups


def _continues(name: str, value: list[str], line: str) -> bool:
    """Prose runs on to the next label. Lists and short values end where ordinary text starts."""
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
        case "artifacts":
            paths = text.split("`")[1::2] or [
                path.strip() for item in _items(lines) for path in re.split("[,，、;；\n]", item)
            ]
            return {name: [unescape(path) for path in paths if path]}
        case "tags":
            return {name: [unescape(tag) for tag in read_tags(text)]}
        case "verdict":
            verdict, note = read_verdict(text)
            return {name: verdict, "verdict_note": unescape(note)}
        case "task" | "supersedes":
            return {name: read_ref(text)}
    return {name: unescape(text)}
