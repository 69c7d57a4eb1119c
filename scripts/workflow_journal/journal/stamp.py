"""The comment that ends each entry that we write."""

from __future__ import annotations

import json
import re
from zlib import crc32

from ..core.records import Json, Record
from .entry import Entry, sort_key

OPENING = "<!-- wf "
_STAMP = re.compile(r"<!-- wf (\w+) (\d{1,10}) (\S+) p(\d{1,5}) n(\d{1,9}) (\w+) (?:(\{.*\}) )?-->\s*$")


class Stamp(Record):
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
    return f"{OPENING}{fixed} {comment_json(stamp.links) + ' ' if stamp.links else ''}-->"


def read_stamp(text: str) -> Stamp | None:
    match = _STAMP.match(text)
    if not match:
        return None
    id, counter, time, phase, number, written, links = match.groups()
    try:
        key = sort_key(int(counter), time, id)
        return Stamp(id, int(counter), time, int(phase), int(number), written, json.loads(links or "{}"), key)
    except (ValueError, OverflowError, OSError, RecursionError):
        return None
