"""What a page is made of. Lengths are points, and colours are roles in the stage's palette."""

from __future__ import annotations

from ....core.records import Record
from ....journal.metrics import Metric
from ..slides import Picture, Slide, Text

MARK_COLOURS = {"✓ ": "pass", "▲ ": "warn", "× ": "fail"}  # For bold words that start so.


class Box(Record):
    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def inset(self, across: float, down: float) -> Box:
        return Box(self.left + across, self.top + down, self.width - 2 * across, self.height - 2 * down)

    def beside(self, width: float, gap: float = 0) -> tuple[Box, Box]:
        """A left part of this width, and the rest."""
        return self._replace(width=width), Box(self.left + width + gap, self.top, self.width - width - gap, self.height)

    def above(self, height: float, gap: float = 0) -> tuple[Box, Box]:
        """A top part of this height, and the rest."""
        rest = Box(self.left, self.top + height + gap, self.width, self.height - height - gap)
        return self._replace(height=height), rest

    def fitting(self, aspect: float) -> Box:
        """The largest part of that shape, in its middle."""
        width = min(self.width, self.height * aspect)
        return self.inset((self.width - width) / 2, (self.height - width / aspect) / 2)

    def columns(self, count: int, gap: float) -> list[Box]:
        width = (self.width - gap * (count - 1)) / count
        return [self._replace(left=self.left + place * (width + gap), width=width) for place in range(count)]


class Line(Record):
    """A paragraph that has been given its type."""

    text: Text
    size: float
    colour: str = ""  # By default, that of the shape.
    bold: bool = False
    gap: float = 0  # Above it, unless it comes first.
    spacing: float = 1
    level: int = 0
    number: int = 0
    align: str = ""

    @property
    def hang(self) -> float:
        return self.size * (1.8 if self.number else min(self.level, 1))

    @property
    def indent(self) -> float:
        return self.size * max(self.level - 1, 0) + self.hang


class Block(Record):
    """Text, a filled shape, or both."""

    name: str
    box: Box
    lines: tuple[Line, ...] = ()
    fill: str = ""
    anchor: str = "ctr"
    padding: tuple[float, float] = (0, 0)
    outline: str = "rect"  # A DrawingML preset.
    slot: str = ""  # The placeholder that takes it, where the layout has one.


class Image(Record):
    box: Box
    picture: Picture


class Grid(Record):
    box: Box
    widths: list[float]
    heights: list[float]
    cells: list[list[Line]]
    padding: tuple[float, float]


class Plot(Record):
    box: Box
    style: str  # columns, bars, dots or line.
    categories: list[str]
    series: list[tuple[str, list[Metric]]]
    stressed: list[int]  # The categories to look at.
    size: float
    labelled: bool  # With a value at each point. Otherwise it has an axis.
    across: str  # What the categories are.


Shape = Block | Image | Grid | Plot


class Laid(Record):
    """What a kind of slide puts on one page, and what it leaves for the next."""

    layout: str
    shapes: list[Shape]
    rest: Slide
