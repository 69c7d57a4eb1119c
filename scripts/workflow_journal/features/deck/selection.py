"""Which events a draft is about."""

from __future__ import annotations

from urllib.parse import parse_qs, urlencode
from zlib import crc32

from ...core.files import slug
from ...core.records import Record

EVERY_PHASE = 0


class Selection(Record):
    phase: int | None = None  # None is the latest that has events.
    tags: tuple[str, ...] = ()
    max_slides: int = 0  # 0 leaves it to the settings.

    @property
    def name(self) -> str:
        """What its files are called."""
        tags = (
            tag if slug(tag) == tag.replace("-", "_") else f"{slug(tag)}{crc32(tag.encode()):x}" for tag in self.tags
        )
        return "-".join([f"phase{self.phase}" if self.phase else "all", *tags])

    def __str__(self) -> str:
        slides = {"slides": self.max_slides} if self.max_slides else {}
        return urlencode({"phase": self.phase or "all", "tag": self.tags, **slides}, doseq=True)


def read_selection(written: str) -> Selection | None:
    values = parse_qs(written.strip())
    phase, slides = values.get("phase", [""])[0], values.get("slides", ["0"])[0]
    if not ((phase == "all" or phase.isdecimal()) and slides.isdecimal()):
        return None
    return Selection(EVERY_PHASE if phase == "all" else int(phase), tuple(values.get("tag", ())), int(slides))
