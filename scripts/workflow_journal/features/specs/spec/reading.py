"""What the spec files say now."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ....core.encoding import decode_text
from ....core.errors import BadInput
from ....core.files import read_bytes
from ....core.masking import mask
from ....core.records import Record
from ....core.text import Message
from ....store.project import Project
from ....store.transaction import MAX_FIELD
from ..model import Requirement, criteria_of

MAX_BYTES = 5_000_000


class Skipped(Record):
    file: str
    line: int
    reason: str
    text: str


class Reading(Record):
    requirements: list[Requirement]  # An id is the one written in the file, or empty.
    skipped: list[Skipped]


def read_files(project: Project, files: Sequence[str]) -> Reading:
    """A file that is gone says nothing."""
    from .reader import read

    readings = [read(_text(project, file), file) for file in files]
    found = [one for reading in readings for one in reading.requirements]
    skipped = [one for reading in readings for one in reading.skipped]
    for one in found:
        if any(len(text) > MAX_FIELD for text in (one.text, *criteria_of(one))):
            cause = Message(
                "{file}:{line}: this requirement has more than {limit:,} characters",
                file=one.file,
                line=one.line,
                limit=MAX_FIELD,
            )
            raise BadInput("too-long", cause, "split it in several")
    if not project.settings.value("mask_secrets"):
        return Reading(found, skipped)
    # As the journal would hold them, or a spec with a secret in it would never equal its record.
    return Reading([*map(_masked, found)], [one._replace(text=mask(one.text)[0]) for one in skipped])


def path_of(project: Project, file: str) -> str:
    return os.path.join(project.workspace.root, file)


def _text(project: Project, file: str) -> str:
    path = path_of(project, file)
    if not os.path.isfile(path):
        return ""
    if (size := os.path.getsize(path)) > MAX_BYTES:
        raise BadInput(
            "too-long",
            "{file} has {size:,} bytes, and the limit is {limit:,}",
            "split it in several",
            file=file,
            size=size,
            limit=MAX_BYTES,
        )
    content = read_bytes(path)
    if content.startswith((b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0")):
        raise BadInput("not-markdown", "{file} is not a text file", "save it as Markdown, and add that", file=file)
    return decode_text(content, file)


def _masked(one: Requirement) -> Requirement:
    criteria = [criterion._replace(text=mask(criterion.text)[0]) for criterion in one.criteria]
    return one._replace(text=mask(one.text)[0], criteria=criteria)
