"""How wide text is and where its lines break, whichever fonts are installed."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import islice

from ....core.files import bundled, read_bytes
from ..slides import Text, characters

_EAST_ASIAN = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
EAST_ASIAN = re.compile(f"[{_EAST_ASIAN}]")
_OPENING, _CLOSING = "（「『《〈【", "，。、；：！？）」』》〉】…,.;:!?)"
_WORD = f"(?:[^ \n{_EAST_ASIAN}]|[{_CLOSING}])+"  # LibreOffice keeps a.md、b.md together.
_UNBREAKABLE = re.compile(f"\n| +|[{_OPENING}]*(?:[{_EAST_ASIAN}][{_CLOSING}]*|{_WORD}) *")

SMALL = 0.55  # The size of a small span, against its line's.
_USABLE = 0.95  # Of a box's width: renderers differ a little, and may substitute a font.
_CODE_EMS, _EMOJI_EMS = 0.61, 1.4
_SCRIPT_GAP_EMS = 0.25  # Renderers put this between Chinese and Latin characters.


def width(text: Text, size: float, bold: bool = False) -> float:
    """The room that the text needs to stay on one line."""
    return sum(_advances(text, size, bold)) / _USABLE + 1


def line_starts(text: Text, size: float, bold: bool, room: float) -> Iterator[int]:
    """The position of each line's first character."""
    room *= _USABLE
    advances = _advances(text, size, bold)
    used = 0.0
    yield 0
    for match in _UNBREAKABLE.finditer(characters(text)):
        piece = list(islice(advances, len(match[0])))
        ink = len(match[0].rstrip(" "))  # Spaces may hang past the edge.
        if match[0] == "\n":
            used = 0
            yield match.end()
            continue
        if used and used + sum(piece[:ink]) > room:
            used = 0
            yield match.start()
        for place, advance in enumerate(piece):
            if used and place < ink and used + advance > room:  # Only a word longer than a line gets here.
                used = 0
                yield match.start() + place
            used += advance


def _advances(text: Text, size: float, bold: bool) -> Iterator[float]:
    previous = None
    for span in text:
        for character in span.text:
            ems, east_asian = _glyph(character, span.bold or bold, span.code)
            yield (ems + _SCRIPT_GAP_EMS * (previous not in (None, east_asian))) * size * (SMALL if span.small else 1)
            previous = east_asian


@cache
def _glyph(character: str, bold: bool, code: bool) -> tuple[float, bool]:
    if " " <= character <= "~":
        return _CODE_EMS if code else _ascii_widths(bold)[ord(character) - ord(" ")] / 1000, False
    if unicodedata.combining(character):
        return 0, False
    east_asian = bool(EAST_ASIAN.match(character))
    emoji = not east_asian and unicodedata.east_asian_width(character) == "W"
    return _EMOJI_EMS if emoji else 1, east_asian


@cache
def _ascii_widths(bold: bool) -> list[int]:
    table = json.loads(read_bytes(bundled("templates", "deck", "widths.json")))
    return list(table["bold" if bold else "regular"])
