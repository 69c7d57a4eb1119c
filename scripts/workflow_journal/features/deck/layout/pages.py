"""One slide of the draft becomes as many pages as its content needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from ....core.records import Record
from ..slides import MOST_SLIDES, Paragraph, Slide, Span, Text, characters, cut
from . import exhibit_slides, text_slides
from .shapes import Block, Box, Laid, Line, Shape
from .stage import Frame, Layout, Stage, house_stage
from .typesetting import LINE_EMS, fits, opening, starts

_FRONTS = ("cover", "statement")
_SMALLEST_TITLE, _SMALLEST_IN_TEMPLATE = 22, 16  # A template may have room for little more than a topic.
_CAPITALS = 1.25  # How much wider they make a line.

# Each lays out one page and hands back the rest, or answers None if the content does not suit it.
KINDS: dict[str, Callable[[Slide, Stage], Laid | None]] = {
    "cover": text_slides.cover,
    "statement": text_slides.statement,
    "text": text_slides.text,
    "cards": text_slides.cards,
    "numbers": text_slides.numbers,
    "fix": text_slides.fix,
    "columns": text_slides.columns,
    "timeline": exhibit_slides.timeline,
    "picture": exhibit_slides.picture,
    "chart": exhibit_slides.chart,
    "line": exhibit_slides.line,
    "table": exhibit_slides.table,
    "appendix": exhibit_slides.appendix,
}
_FALLBACKS = ("picture", "table", "numbers", "text")  # Between them they take anything.


class Page(Record):
    layout: Layout
    shapes: list[Shape]  # In reading order.
    slide: Slide


def paginate(slide: Slide, stage: Stage) -> list[Page]:
    """It stops one page past the most that a deck may have."""
    laid = [one._replace(rest=slide) for one in islice(_lay_out(slide, stage), MOST_SLIDES + 1)]  # Rests add up.
    return [_framed(slide, one, number, len(laid), stage) for number, one in enumerate(laid, 1)]


def page_count(slide: Slide, stage: Stage, most: int = MOST_SLIDES) -> int:
    return sum(1 for _ in islice(_lay_out(slide, stage), most + 1))


def lays_out(slide: Slide) -> bool:
    """As its own kind, on one page of our own theme."""
    stage = house_stage()
    laid = KINDS[slide.kind](slide, stage)
    return bool(laid and _is_used_up(laid.rest) and title_line(slide.title, _title_frame(slide, stage), stage))


def title_line(title: Text, frame: Frame, stage: Stage) -> Line | None:
    """A title is set a little smaller if that saves a line for a stray word, or if it is too long."""
    box = _title_box(frame)
    smallest = _smallest_title(frame, stage)
    largest = max(smallest, int(min(frame.size, box.height / 2 / LINE_EMS)))  # A claim often needs two lines.
    sizes = (*range(largest, smallest, -2), smallest)
    lines = [Line(title, size, bold=frame.bold, spacing=frame.spacing) for size in sizes]
    single = (line for line in lines[:2] if len(starts(line, box.width, stage)) == 1)
    return next((line for line in chain(single, lines) if fits([line], box, stage)), None)


def _lay_out(slide: Slide, stage: Stage) -> Iterator[Laid]:
    if not title_line(
        slide.title, _title_frame(slide, stage), stage
    ):  # Its box gets only the opening, and no word may be lost.
        slide = slide._replace(body=(Paragraph(slide.title), *slide.body))
    while True:
        kinds = (KINDS[name] for name in (slide.kind, *_FALLBACKS) if name)
        laid = next(laid for kind in kinds if (laid := kind(slide, stage)))
        yield laid
        slide = laid.rest._replace(continued=True)
        if _is_used_up(slide):
            return


def _title_frame(slide: Slide, stage: Stage) -> Frame:
    return stage.layouts[slide.kind if slide.kind in _FRONTS else "content"].frames["title"]


def _is_used_up(slide: Slide) -> bool:
    return not (slide.body or slide.pictures or slide.tables)


def _framed(slide: Slide, laid: Laid, number: int, count: int, stage: Stage) -> Page:
    layout = stage.layouts[laid.layout]
    frames, is_front = layout.frames, laid.layout in _FRONTS
    suffix = f" ({number}/{count})" if count > 1 and not is_front else ""
    stacked = (
        _stacked(slide.title, frames["title"], stage) if layout.type == "title" and slide.kind == "cover" else None
    )
    title = stacked or _title(slide.title, suffix, frames["title"], stage)
    shapes: list[Shape] = [Block("Title", frames["title"].box, (title,), slot="title")]
    if slide.kicker and (not is_front or "kicker" in frames):
        box = frames["kicker"].box if is_front else stage.kicker
        size, colour = (frames["kicker"].size, "") if "kicker" in frames else (stage.points(14), "accent")
        kicker = opening(Line(slide.kicker, size, colour, bold=True), box, stage)
        shapes.append(Block("Kicker", box, (kicker,), slot="kicker"))
    shapes += laid.shapes
    if slide.footer and (not is_front or {"kicker", "footer"} <= frames.keys()):
        placed = "footer" in frames and frames["footer"].box == stage.footer
        line = Line(slide.footer, max(10, frames["footer"].size)) if placed else Line(slide.footer, 11, "muted")
        shapes.append(Block("Source", stage.footer, (opening(line, stage.footer, stage),), slot="footer" * placed))
    given = {"Kicker": slide.kicker, "Source": slide.footer}
    partial = [
        given[one.name]
        for one in shapes
        if isinstance(one, Block) and one.name in given and one.lines[0].text != given[one.name]
    ]
    return Page(layout, shapes, slide._replace(notes=(*slide.notes, *partial)))


def _title(title: Text, suffix: str, frame: Frame, stage: Stage) -> Line:
    """The whole claim matters more than the count."""
    if whole := title_line((*title, Span(suffix)), frame, stage) or title_line(title, frame, stage):
        return whole
    line, box = Line(title, _smallest_title(frame, stage), bold=frame.bold, spacing=frame.spacing), _title_box(frame)
    line = opening(line, box._replace(width=box.width - len(suffix) * line.size), stage)
    return line._replace(text=(*line.text, Span(suffix)))


def _smallest_title(frame: Frame, stage: Stage) -> int:
    return min(int(frame.size), stage.points(_SMALLEST_TITLE if stage.is_house else _SMALLEST_IN_TEMPLATE))


def _title_box(frame: Frame) -> Box:
    return frame.box._replace(width=frame.box.width / (_CAPITALS if frame.capitals else 1))


def _stacked(title: Text, frame: Frame, stage: Stage) -> Line | None:
    """On a cover, what follows a colon is a subtitle."""
    if not (colon := re.search(": |：", characters(title))):
        return None
    main, subtitle = cut(title, colon.start())[0], cut(title, colon.end())[1]
    return title_line((*main, Span("\n"), *(span._replace(small=True) for span in subtitle)), frame, stage)
