"""How wide text is and where its lines break, whichever fonts are installed."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import islice

from .layouts import Frame, template_file
from .slides import Text, characters

_EAST_ASIAN = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
EAST_ASIAN = re.compile(f"[{_EAST_ASIAN}]")
_OPENING, _CLOSING = "（「『《〈【", "，。、；：！？）」』》〉】…,.;:!?)"
_WORD = f"(?:[^ \n{_EAST_ASIAN}]|[{_CLOSING}])+"  # LibreOffice keeps a.md、b.md together.
_UNBREAKABLE = re.compile(f"\n| +|[{_OPENING}]*(?:[{_EAST_ASIAN}][{_CLOSING}]*|{_WORD}) *")

_USABLE = 0.95  # Of a box's width: renderers differ a little, and may substitute a font.
_CODE_EMS, _EMOJI_EMS = 0.61, 1.4
_SCRIPT_GAP_EMS = 0.25  # Renderers put this between Chinese and Latin characters.


def width(text: Text, frame: Frame) -> float:
    return sum(_advances(text, frame))


def line_starts(text: Text, frame: Frame, indent: float = 0) -> Iterator[int]:
    """The position of each line's first character."""
    room = (frame.width - indent) * _USABLE
    advances = _advances(text, frame)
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
            if place < ink and used + advance > room:  # Only a word longer than a line gets here.
                used = 0
                yield match.start() + place
            used += advance


def _advances(text: Text, frame: Frame) -> Iterator[float]:
    previous = None
    for span in text:
        for character in span.text:
            ems, east_asian = _glyph(character, span.bold or frame.bold, span.code)
            yield (ems + _SCRIPT_GAP_EMS * (previous not in (None, east_asian))) * frame.size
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
    return list(json.loads(template_file("widths.json"))["bold" if bold else "regular"])
