"""Adopted notes have no entries, so their sections stand in for events when searching."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..core.text import clip
from .entry import Entry, derived_id
from .kinds import LEGACY
from .lines import classify
from .parser import Block

_SECTION_LINES = 40


def sections(lines: Iterable[str], name: str, phase: int) -> Iterator[Block]:
    start = 1
    held: list[str] = []
    for number, (role, _, raw) in enumerate(classify(lines), 1):
        if held and (role in ("section", "heading") or (role == "blank" and len(held) >= _SECTION_LINES)):
            yield _section("".join(held), name, phase, start)
            start, held = number, []
        held.append(raw)
    yield _section("".join(held), name, phase, start)


def _section(text: str, name: str, phase: int, line: int) -> Block:
    first, _, rest = text.strip().replace("\r\n", "\n").partition("\n")
    title = clip(first.lstrip("\ufeff# "), 200)
    fields = {
        "title": title,
        "body": (rest if first.endswith(title) else text).strip(),
        "at": f"{name}:{line}",
    }
    entry = Entry(derived_id(name, line), LEGACY, 0, 0, None, phase, None, fields, {}, "", "typed")
    return Block("entry", text, line, entry) if title else Block("gap", text, line)
