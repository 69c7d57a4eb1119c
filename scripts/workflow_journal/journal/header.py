"""The comment that makes a JOURNAL.md ours, and holds what is fixed when a workspace is created."""

from __future__ import annotations

import json

from ..core.errors import BadInput
from ..core.records import Record

FORMAT = 1
OPENING = "<!-- workflow-journal "
_CHUNK = 1 << 14


class Header(Record):
    project: str
    lang: str = "en"
    layout: str = "isolated"
    type: str = "generic"
    folder: str = ""  # Holds experiments/ and _ppt_workspace/ in the partial layout.

    def line(self) -> str:
        values = {"format": FORMAT, **{name: value for name, value in self._asdict().items() if value}}
        # ASCII, so that it still reads after an editor saves the journal in a legacy encoding.
        return OPENING + json.dumps(values).replace(">", "\\u003e") + " -->\n"


def read_header(path: str) -> Header | None:
    """It is the first line of a new journal, and follows the old entries of a version 0.3 one."""
    found = _header_text(path)
    if found is None:
        return None
    try:
        values = json.loads(found)
        version = int(values["format"])
        header = Header(**{name: str(values[name]) for name in Header._fields if name in values})
    except (ValueError, KeyError, TypeError):
        raise BadInput(
            "bad-header",
            "{path}: the `{opening}` line is damaged",
            "restore it from git, or make it read: {value}",
            path=path,
            opening=OPENING.strip(),
            value=Header("NAME").line().strip(),
        ) from None
    if version > FORMAT:
        raise BadInput(
            "newer-format",
            "{path} has format {version}; we read {format}",
            "upgrade workflow",
            path=path,
            version=version,
            format=FORMAT,
        )
    return header


def _header_text(path: str) -> bytes | None:
    seen, opening = b"\n", OPENING.encode()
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
