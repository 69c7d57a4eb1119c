"""Slides of words alone."""

from __future__ import annotations

from ...slides import Paragraph, Slide
from ..prose import fill, fits, largest, typeset
from ..shapes import Block, Laid
from ..stage import Stage
from .cards import cards


def text(slide: Slide, stage: Stage) -> Laid | None:
    if not slide.body:
        return None if slide.pictures or slide.tables else Laid("canvas", [], slide)
    area, size = stage.area, stage.layouts["content"].frames["body"].size
    roomy = stage.is_house and not slide.continued
    if roomy and (lines := largest(slide.body, (28, 24), area.inset(0, area.height / 8), stage)):
        return Laid("content", [Block("Text", area, lines, anchor="t", slot="body")], slide._replace(body=()))
    size = min(size, stage.points(24))
    shown, left = fill(slide.body, size, area, stage)
    block = Block("Text", area, typeset(shown, size, area.width, stage), anchor="t", slot="body")
    return Laid("content", [block], slide._replace(body=left))


def cover(slide: Slide, stage: Stage) -> Laid | None:
    return _front("cover", slide, stage)


def statement(slide: Slide, stage: Stage) -> Laid | None:
    if stage.layouts["statement"] == stage.layouts["content"]:  # The template has no page for one.
        return cards(slide, stage)
    return _front("statement", slide, stage)


def _front(layout: str, slide: Slide, stage: Stage) -> Laid | None:
    if slide.continued:
        return None
    frames = stage.layouts[layout].frames
    body = slide.body
    if slide.kicker and "kicker" not in frames:  # A template's front pages have no other place for it.
        body = (Paragraph(slide.kicker), *body)
    if frame := frames.get("body"):
        for size in (frame.size, min(frame.size, stage.points(20)), stage.points(16), stage.points(12)):
            lines = typeset(body, size, frame.box.width, stage)
            lines = tuple(line._replace(colour="") for line in lines) if layout == "cover" else lines
            if lines and fits(lines, frame.box, stage):
                return Laid(
                    layout, [Block("Subtitle", frame.box, lines, anchor="", slot="body")], slide._replace(body=())
                )
    return Laid(layout, [], slide)
