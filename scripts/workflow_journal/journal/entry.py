"""What a journal is made of: a header, numbered events, and one-line marks for small changes of state."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from datetime import datetime

from ..core.errors import BadInput
from ..core.records import Json, Record

REDACTED = "[REDACTED]"
# The links that hold our own ids and digests, and no text of a user's.
_OWN_LINKS = (
    "task",
    "item",
    "answers",
    "more_answers",
    "after",
    "entries",
    "receipt",
    "lease",
    "command",
    "tree",
    "head",
    "digest",
    "until",
)
_REF_SEPARATORS = str.maketrans(",，、;；", "     ")
_ID_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"

FORMAT = 2  # The highest that we read. A journal stays at 1 until an entry needs more.
HEADER_OPENING = "<!-- workflow-journal "
_CHUNK = 1 << 14


class Entry(Record):
    id: str
    kind: str
    number: int  # Of the event, or of what a mark names. 0 if it names nothing.
    counter: int  # Higher than any that its writer's clone had seen. A typed entry shares the one above.
    time: str | None
    phase: int
    author: str | None
    fields: Json  # What a reader sees: an event's fields, or a mark's `ref` and `text`.
    links: Json  # What only the comment holds: ids, fingerprints and the like.
    key: str = ""  # Entries fold in the order of their keys, in every clone.
    origin: str = "written"  # Or "edited" or "redacted" since we wrote it, or "typed" by hand.


def suffixed(number: int | str, id: str) -> str:
    """The reference of an entry whose number two branches both gave out."""
    return f"{number}-{id[:4]}"


def read_ref(text: str) -> str:
    """`#12` gives `12`, and `t7-K3F9` gives `T7-k3f9`."""
    ref = text.strip().lstrip("#＃").lower()
    return "T" + ref[1:] if ref.startswith("t") else ref


def read_refs(text: str) -> list[str]:
    """`#12, #13` gives two. Text that is no list of numbers stays one."""
    refs = list(filter(None, map(read_ref, text.translate(_REF_SEPARATORS).split())))
    return list(dict.fromkeys(refs)) if all(ref[0].isdecimal() for ref in refs) else [read_ref(text)]


def sort_key(counter: int, time: str, id: str) -> str:
    """The counter comes first, so that no clock can put an effect before its cause."""
    return f"{counter:010d}{int(datetime.fromisoformat(time).timestamp()):011d}{id}"


def with_text(links: Json, change: Callable[[str], str]) -> Json:
    """`links` with `change` made to every text of the user's in them. Ids and digests are left alone."""

    def changed(value: object) -> object:
        if isinstance(value, dict):
            return {change(key): changed(item) for key, item in value.items()}
        return change(value) if isinstance(value, str) else [*map(changed, value)] if isinstance(value, list) else value

    return {name: value if name in _OWN_LINKS else changed(value) for name, value in links.items()}


def random_id() -> str:
    return _as_id(os.urandom(10))


def derived_id(*parts: object) -> str:
    """The same id wherever and whenever it is derived from the same parts."""
    from hashlib import blake2s

    return _as_id(blake2s(repr(parts).encode(), digest_size=10).digest())


def _as_id(ten_bytes: bytes) -> str:
    return "".join([_ID_DIGITS[byte % 32] for byte in ten_bytes])


class Header(Record):
    """The comment that makes a JOURNAL.md ours, and holds what is fixed when a workspace is created."""

    project: str
    lang: str = "en"
    layout: str = "isolated"
    type: str = "generic"
    folder: str = ""  # Holds experiments/ and _ppt_workspace/ in the partial layout.
    branches: str = ""  # "apart" if they write to files of their own. Otherwise only `init --team` makes them.
    format: int = 1

    def line(self) -> str:
        values = {"format": self.format, **{name: value for name, value in self._asdict().items() if value}}
        # ASCII, so that it still reads after an editor saves the journal in a legacy encoding.
        return HEADER_OPENING + json.dumps(values).replace(">", "\\u003e") + " -->\n"


def read_header(path: str) -> Header | None:
    """It is the first line of a new journal, and follows the old entries of a version 0.3 one."""
    found = _header_text(path)
    if found is None:
        return None
    try:
        values = json.loads(found)
        version = int(values["format"])
        stated: Json = {name: str(values[name]) for name in Header._fields if name in values}
        header = Header(**stated)._replace(format=version)
    except (ValueError, KeyError, TypeError):
        raise BadInput(
            "bad-header",
            "{path}: the `{opening}` line is damaged",
            "restore it from git, or make it read: {example}",
            path=path,
            opening=HEADER_OPENING.strip(),
            example=Header("NAME").line().strip(),
        ) from None
    if version > FORMAT:
        raise BadInput(
            "newer-format",
            "{path} has format {version}; we read {ours}",
            "upgrade workflow",
            path=path,
            version=version,
            ours=FORMAT,
        )
    return header


def _header_text(path: str) -> bytes | None:
    seen, opening = b"\n", HEADER_OPENING.encode()
    try:
        with open(path, "rb") as file:
            while chunk := file.read(_CHUNK):
                seen = seen[-_CHUNK:] + chunk.replace(b"\0", b"")  # Without NULs, UTF-16 reads as ASCII.
                _, found, rest = seen.partition(opening)
                if found and b"-->" in rest:
                    return rest.partition(b"-->")[0]
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        pass
    return None
