"""How wide text is, whichever fonts are installed, and how many paragraphs a box holds."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice

from ....core.files import bundled, read_bytes
from ..direction import RIGHT_TO_LEFT
from ..slides import Paragraph, Span, Text, characters, cut
from .shapes import Box, Line
from .stage import Stage

_EAST_ASIAN = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
EAST_ASIAN = re.compile(f"[{_EAST_ASIAN}]")
_OPENING, _CLOSING = "（「『《〈【", "，。、；：！？）」』》〉】…,.;:!?)"
_WORD = f"(?:[^ \n{_EAST_ASIAN}]|[{_CLOSING}])+"  # LibreOffice keeps a.md、b.md together.
_UNBREAKABLE = re.compile(f"\n| +|[{_OPENING}]*(?:[{_EAST_ASIAN}][{_CLOSING}]*|{_WORD}) *")

SMALL = 0.55  # The size of a small span, against its line's.
_USABLE = 0.95  # Of a box's width: renderers differ a little, and may substitute a font.
_CODE_EMS, _EMOJI_EMS = 0.61, 1.4
_LEFTWARD_EMS, _GREEK_EMS = 0.58, 0.62  # A little over the average letter, in Arial and in Times.
_RAISED = 0.67  # PowerPoint's size for raised and lowered text. LibreOffice's is smaller.
_LATEX_COMMAND, _LATEX_MARK = re.compile(r"\\[A-Za-z]+"), re.compile(r"[$^_{}\\]")
_SCRIPT_GAP_EMS = 0.25  # Renderers put this between Chinese and Latin characters.

LINE_EMS = 1.2
_SCRIPT_EMS = 0.15
_SPACING = 1.1
_FEWEST_LINES = 3  # Worth starting a long paragraph for.
_MOST_LINES = 60  # No box holds more, so no more are measured.
_SENTENCE_END = re.compile(r"[.!?;]\s|[。！？；\n]")
_PAUSES = [re.compile(f"(?s).+(?={end})") for end in (" ·", r"[.!?;]\s|[。！？；]", r"[,:]\s|[，：、]")]
_NUMERAL = re.compile(r"((?:NT|US)?(?:[~≈<>≤≥] ?)?[$€£¥+−-]*\d[\d.,:]*[%x×]?(?:/\d[\d.,]*)?)")


def width(text: Text, size: float, bold: bool = False) -> float:
    """The room that the text needs to stay on one line."""
    return sum(_advances(as_shown(text), size, bold)) / _USABLE + 1


def as_shown(text: Text) -> Text:
    """With each formula's pieces in its place. Where there are none yet, a guess stands in, to be measured."""
    return tuple(piece for span in text for piece in _pieces(span)) if any(span.math for span in text) else text


def _pieces(span: Span) -> Text:
    if not span.math:
        return (span,)
    if span.small:
        return tuple(piece._replace(small=True) for piece in _pieces(span._replace(small=False)))
    return span.pieces or (Span(_LATEX_MARK.sub("", _LATEX_COMMAND.sub(" x ", span.text)) or " "),)


def line_starts(text: Text, size: float, bold: bool, room: float) -> Iterator[int]:
    """The position of each line's first character. Inside a formula, it is about as far into what was typed."""
    found = _shown_starts(shown := as_shown(text), size, bold, room)
    return found if shown is text else (_typed_position(text, start) for start in found)


def _typed_position(text: Text, shown: int) -> int:
    position = 0
    for span in text:
        length = len(characters(_pieces(span)))
        position += min(shown, length) * len(span.text) // (length or 1)
        shown = max(shown - length, 0)
    return position


def _shown_starts(text: Text, size: float, bold: bool, room: float) -> Iterator[int]:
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
        points = size * (SMALL if span.small else 1) * (_RAISED if span.script else 1)
        is_bold, is_code, is_math = span.bold or (bold and not span.math), span.code, span.math
        for character in span.text:
            ems, east_asian = _glyph(character, is_bold, is_code, is_math)
            yield (ems + _SCRIPT_GAP_EMS * (previous not in (None, east_asian))) * points
            previous = east_asian


@cache
def _glyph(character: str, bold: bool, code: bool, math: bool) -> tuple[float, bool]:
    character = " " if character in "\xa0\u202f" else character
    if " " <= character <= "~":
        return _CODE_EMS if code else _ascii_widths(bold)[ord(character) - ord(" ")] / 1000, False
    if unicodedata.combining(character) or unicodedata.category(character) == "Cf":
        return 0, False
    if RIGHT_TO_LEFT.match(character):
        return _LEFTWARD_EMS * (1.1 if bold else 1), False
    if math and "α" <= character <= "ϵ":
        return _GREEK_EMS, False
    east_asian = bool(EAST_ASIAN.match(character))
    emoji = not east_asian and unicodedata.east_asian_width(character) == "W"
    return _EMOJI_EMS if emoji else 1, east_asian


@cache
def _ascii_widths(bold: bool) -> list[int]:
    table = json.loads(read_bytes(bundled("templates", "deck", "widths.json")))
    return list(table["bold" if bold else "regular"])


def typeset(paragraphs: Sequence[Paragraph], size: float, room: float, stage: Stage) -> tuple[Line, ...]:
    return tuple(line for paragraph in paragraphs for line in _lines(paragraph, size, room, stage))


def _lines(paragraph: Paragraph, size: float, room: float, stage: Stage) -> Iterator[Line]:
    gap, minor = size * 0.6, max(12, round(size * 0.78))
    if paragraph.figure:
        yield figure_line(paragraph.figure, size * 2.2, room, stage)._replace(gap=size)
        if paragraph.text:
            yield Line(paragraph.text, minor, "muted")
        return
    if paragraph.label:
        yield Line((Span(paragraph.label),), minor, "accent", bold=True, gap=size)
        gap = 2
    yield Line(paragraph.text, size, gap=gap, spacing=_SPACING, level=paragraph.level, number=paragraph.number)


def figure_line(figure: str, largest: float, room: float, stage: Stage) -> Line:
    """Numerals large and their words small, at the size that keeps them on one line."""
    text = tuple(Span(piece, small=place % 2 == 0) for place, piece in enumerate(_NUMERAL.split(figure)) if piece)
    size = min(largest, (room / stage.stretch - 2) / (width(text, 100, bold=True) / 100))
    return Line(text, max(24, int(size)), "accent", bold=True)


def starts(line: Line, room: float, stage: Stage) -> list[int]:
    return list(_first_starts(line.text, line.size, line.bold, (room - line.indent) / stage.stretch))


@lru_cache(maxsize=4096)  # Trying sizes and layouts measures the same words many times.
def _first_starts(text: Text, size: float, bold: bool, room: float) -> tuple[int, ...]:
    return tuple(islice(line_starts(text, size, bold, room), _MOST_LINES))


def height(lines: Sequence[Line], room: float, stage: Stage) -> float:
    ink = sum(len(starts(line, room, stage)) * _pitch(line) for line in lines)
    return ink + sum(line.gap for line in lines[1:])


def _pitch(line: Line) -> float:
    """From one row to the next. What is raised or lowered pushes them apart."""
    depth = max((len(piece.script) for span in line.text for piece in span.pieces), default=0)
    return line.size * (LINE_EMS + _SCRIPT_EMS * depth) * line.spacing


def fits(lines: Sequence[Line], box: Box, stage: Stage) -> bool:
    return len(lines) < _MOST_LINES and height(lines, box.width, stage) <= box.height


def level_top(texts: Sequence[Sequence[Line]], inner: Box, stage: Stage) -> float:
    """How far down texts in boxes of one size start, so that they align and the tallest is centred."""
    return max(0, inner.height - max(height(lines, inner.width, stage) for lines in texts)) * 0.45


def largest(paragraphs: Sequence[Paragraph], sizes: Sequence[float], box: Box, stage: Stage) -> tuple[Line, ...]:
    """The paragraphs at the first of the sizes at which all of them fit. Nothing, if there is none."""
    options = (typeset(paragraphs[:_MOST_LINES], stage.points(size), box.width, stage) for size in sizes)
    return next((lines for lines in options if fits(lines, box, stage)), ())


def count_whole(paragraphs: Sequence[Paragraph], size: float, box: Box, stage: Stage) -> int:
    used = 0.0
    for count, paragraph in enumerate(paragraphs):
        lines = typeset([paragraph], size, box.width, stage)
        used += height(lines, box.width, stage) + (lines[0].gap if count else 0)
        if used > box.height:
            return count
    return len(paragraphs)


def fill(
    paragraphs: tuple[Paragraph, ...], size: float, box: Box, stage: Stage
) -> tuple[tuple[Paragraph, ...], tuple[Paragraph, ...]]:
    """What fits and what is left, divided between paragraphs, else sentences, else lines."""
    count = count_whole(paragraphs, size, box, stage)
    taken, left = paragraphs[:count], paragraphs[count:]
    if not left or count_whole(left[:1], size, box, stage):
        return taken, left
    long = left[0]  # It has to be divided anyway, so it may as well start here.
    *before, line = typeset([*taken, long], size, box.width, stage)
    room = int((box.height - height(before, box.width, stage) - line.gap) / _pitch(line))
    if room < _FEWEST_LINES and taken:
        return taken, left
    breaks = starts(line, box.width, stage)[1:]
    if not breaks:
        return (*taken, long), left[1:]
    limit = breaks[min(max(room, 1), len(breaks)) - 1]
    ends = [end.end() for end in _SENTENCE_END.finditer(characters(long.text), limit // 2, limit)]
    head, tail = cut(long.text, max(ends, default=limit))
    return (*taken, long._replace(text=head)), (long._replace(text=tail, figure=""), *left[1:])


def opening(line: Line, box: Box, stage: Stage) -> Line:
    """The line, or else as many of its parts, sentences, clauses or words as the box holds."""
    most = max(1, int(box.height / _pitch(line)))
    if not (overflow := starts(line, box.width, stage)[most:]):
        return line
    room = characters(line.text)[: overflow[0]]
    ends = (found.end() for pause in _PAUSES if (found := pause.match(room)))
    return line._replace(text=cut(line.text, next(ends, len(room)))[0])
