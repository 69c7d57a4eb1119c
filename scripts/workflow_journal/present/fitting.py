"""How much text a frame holds. Nothing is shrunk: what does not fit is handed back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from ..records import Record
from .layouts import Frame
from .measure import line_starts, width
from .slides import Paragraph, Span, Text, characters, cut

_LINE_EMS = 1.2
_NUMBER_HANG = 1.8  # "12." needs more room than a bullet does.
_FEWEST_LINES = 4  # Worth starting a long paragraph for, and more than any label takes.
_SENTENCE_END = re.compile(r"[.!?;]\s|[。！？；\n]")


class Column(Record):
    """A frame that is set up for one slide's paragraphs."""

    frame: Frame
    label_width: float  # 0 when the frame is too narrow, and each label takes a line of its own.

    def hang(self, paragraph: Paragraph) -> float:
        """How far the label, number or bullet stands out to the left of the text."""
        if paragraph.label:
            return self.label_width
        return self.frame.hang * (_NUMBER_HANG if paragraph.number else min(paragraph.level, 1))

    def indent(self, paragraph: Paragraph) -> float:
        return self.frame.hang * max(paragraph.level - 1, 0) + self.hang(paragraph)

    def text(self, paragraph: Paragraph) -> Text:
        """What wraps at the indent."""
        if paragraph.label and not self.label_width:
            return (Span(paragraph.label + "\n", bold=True), *paragraph.text)
        return paragraph.text

    def holds(self, paragraphs: Sequence[Paragraph]) -> bool:
        return self._whole(paragraphs)[0] == len(paragraphs)

    def fill(self, paragraphs: Sequence[Paragraph]) -> tuple[list[Paragraph], list[Paragraph]]:
        """What fits and what is left, divided between paragraphs, else sentences, else lines."""
        count, room = self._whole(paragraphs)
        taken, left = list(paragraphs[:count]), list(paragraphs[count:])
        if not left or self.holds(left[:1]):
            return taken, left
        long = left[0]  # It has to be divided anyway, so it may as well start here.
        lines = _lines_in(room, self.frame)
        if lines < _FEWEST_LINES and taken:
            return taken, left
        text = self.text(long)
        label_length = len(characters(text)) - len(characters(long.text))
        limit = next(islice(line_starts(text, self.frame, self.indent(long)), lines, None)) - label_length
        ends = [end.end() for end in _SENTENCE_END.finditer(characters(long.text), limit // 2, limit)]
        head, tail = cut(long.text, max(ends, default=limit))
        return [*taken, long._replace(text=head)], [long._replace(text=tail), *left[1:]]

    def _whole(self, paragraphs: Sequence[Paragraph]) -> tuple[int, float]:
        """How many paragraphs fit whole, and the height that remains for the next."""
        room = self.frame.height
        for count, paragraph in enumerate(paragraphs):
            most = _lines_in(room, self.frame)
            starts = line_starts(self.text(paragraph), self.frame, self.indent(paragraph))
            lines = len(list(islice(starts, most + 1)))
            if lines > most:
                return count, room
            room -= lines * _line_height(self.frame) + self.frame.gap
        return len(paragraphs), room


def column(frame: Frame, paragraphs: Sequence[Paragraph]) -> Column:
    labels = (width((Span(paragraph.label, bold=True),), frame) for paragraph in paragraphs)
    label_width = max(labels, default=0) + frame.size
    return Column(frame, label_width if label_width <= frame.width / 4 else 0)


def fits(text: Text, frame: Frame) -> bool:
    return _overflow(text, frame) is None


def shortened(text: Text, frame: Frame, suffix: str = "") -> Text:
    """The text and suffix, with an ellipsis between them if some of the text had to go."""
    candidate = (*text, Span(suffix))
    while text and (overflow := _overflow(candidate, frame)) is not None:
        text, _ = cut(text, min(overflow, len(characters(text)) - 1))
        candidate = (*text, Span("…" + suffix))
    return candidate


def _overflow(text: Text, frame: Frame) -> int | None:
    return next(islice(line_starts(text, frame), _lines_in(frame.height, frame), None), None)


def _line_height(frame: Frame) -> float:
    return frame.size * _LINE_EMS * frame.spacing


def _lines_in(height: float, frame: Frame) -> int:
    return max(0, int(height / _line_height(frame)))
