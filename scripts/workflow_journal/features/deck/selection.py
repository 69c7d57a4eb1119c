"""Which events a deck is about."""

from __future__ import annotations

from binascii import crc32
from urllib.parse import parse_qs, urlencode

from ...core.files import slug
from ...core.records import Record
from ...events.since import start_of
from ...journal.spelling import read_tags

EVERY_PHASE = 0


class Selection(Record):
    phase: int | None = None  # None is the latest that has events.
    tags: tuple[str, ...] = ()
    max_slides: int = 0  # 0 leaves it to the settings.
    since: str = ""  # A date, so that next week's `7d` is another deck.

    @property
    def name(self) -> str:
        """What its files are called."""
        tags = (
            tag if slug(tag) == tag.replace("-", "_") else f"{slug(tag)}{crc32(tag.encode()):x}" for tag in self.tags
        )
        period = self.since and "since-" + slug(self.since).replace("_", "-")
        scope = f"phase{self.phase}" if self.phase else "" if period else "all"
        return "-".join(filter(None, [scope, period, *tags]))

    def __str__(self) -> str:
        stated = {"phase": self.phase or "all", "tag": self.tags, "slides": self.max_slides, "since": self.since}
        return urlencode({name: value for name, value in stated.items() if value}, doseq=True)


def selected(phase: int | None, every_phase: bool, tags: list[str], since: str | None, max_slides: int) -> Selection:
    """A week may span the close of a phase, so it is limited to one only on request."""
    phase = EVERY_PHASE if every_phase or (since and phase is None) else phase
    return Selection(phase, tuple(sorted(read_tags(",".join(tags)))), max_slides, start_of(since) or "")


def read_selection(written: str) -> Selection | None:
    values = parse_qs(written.strip())
    phase, slides, since = (values.get(name, [""])[0] for name in ("phase", "slides", "since"))
    if not ((phase == "all" or phase.isdecimal()) and (slides or "0").isdecimal()):
        return None
    return Selection(
        EVERY_PHASE if phase == "all" else int(phase), tuple(values.get("tag", ())), int(slides or 0), since
    )
