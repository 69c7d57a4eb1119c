"""A projection as a person left it: sections of lines, and the values in its front matter."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from ..journal.lines import CONFLICT_MARKERS
from ..journal.spelling import plain
from ..language import spellings
from ..records import Json, Record
from . import seal
from .projections import HEADINGS

_HEADER_KEY = r"(?i)\s*(updated|current_phase(?:_name)?|last_event|model_in_use|next_model_suggested|blockers)\s*[:：]"


class Section(Record):
    heading: str
    topic: str  # A key of HEADINGS, a front matter key, or nothing.
    lines: list[str]
    in_header: bool = False


def sections(text: str) -> Iterator[Section]:
    """A front matter key is a section wherever it stands, because a merge may have moved it."""
    section = Section("", "", [])
    for line in text.split("\n"):
        bare = line.strip()
        if key := re.match(_HEADER_KEY, line):
            yield section
            section = Section("", key[1].lower(), [line], in_header=True)
        elif re.match(r"#{1,6}\s", bare):
            yield section
            section = Section(bare, topic_of(bare), [])
        elif bare.startswith((*CONFLICT_MARKERS, seal.OPENING)) or bare in ("=======", "---"):
            yield section
            ends = section.in_header or bare.startswith(seal.OPENING)
            section = Section("", "", []) if ends else section._replace(lines=[])
        elif bare:
            if section.in_header and line[0] not in " \t-]":
                yield section
                section = Section("", "", [])
            section.lines.append(line)
    yield section


def topic_of(heading: str) -> str:
    words = plain(re.sub(r"^\W+|[(（:：].*", "", heading))
    return next((topic for topic, label in HEADINGS.items() if words in map(plain, spellings(label))), "")


def header_value(section: Section) -> object:
    """Raises ValueError for broken YAML, and ImportError where reading it needs the library."""
    value = re.split("[:：]", "\n".join(section.lines), maxsplit=1)[1]
    try:
        return json.loads(value)  # The form that we write.
    except ValueError:
        if re.fullmatch(r"\s*\w[\w.-]*\s*", value):
            return value.strip()
    import yaml

    try:
        document: Json = yaml.load(f"value: {value}", yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(error) from None
    return document["value"]


def merge_projections(base: str, ours: str, theirs: str) -> str | None:
    """Our file, followed by their hand edits. The next write takes those in and renders it anew."""
    if not seal.read_seal(ours):
        if not seal.read_seal(theirs):
            return None
        ours, theirs = theirs, ours
    their_seal, shared = seal.read_seal(theirs), {line.strip() for line in (base + "\n" + ours).split("\n")}

    def is_edit(line: str) -> bool:
        return line.strip() not in shared and not (their_seal and their_seal.covers(line))

    excerpt: list[str] = []
    for section in sections(theirs):
        edits = list(filter(is_edit, section.lines))
        if edits or (section.heading and is_edit(section.heading)):
            whole = section.in_header or section.topic == "goal"
            excerpt += ["", "---", section.heading, *(section.lines if whole else edits)]
    if excerpt:
        excerpt += [line for line in theirs.split("\n") if line.startswith(seal.OPENING)]
    return ours + "".join(line + "\n" for line in excerpt)
