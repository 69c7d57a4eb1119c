"""Pages as native PowerPoint slides. They fill placeholders, so the master decides how they look."""

from __future__ import annotations

from copy import deepcopy
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.oxml.ns import qn
from pptx.util import Pt

from .blank import blank_presentation
from .cleaning import one_line
from .embedding import Embedded
from .fitting import Column, shortened
from .layouts import LAYOUTS, Frame
from .measure import EAST_ASIAN
from .pages import Page
from .seal import UNSEALED
from .slides import VERDICT_BADGES, Paragraph, Span, Text, characters

_LONGEST_PROPERTY = 255
_HIGHEST_NUMBER = 32767  # The most that a numbered list may start at.
_CODE_FONT = "Consolas"
_LABEL_COLOUR = MSO_THEME_COLOR.ACCENT_1
_BADGE_COLOURS = {
    VERDICT_BADGES["PASS"]: MSO_THEME_COLOR.ACCENT_3,
    VERDICT_BADGES["WARN"]: MSO_THEME_COLOR.ACCENT_4,
    VERDICT_BADGES["FAIL"]: MSO_THEME_COLOR.ACCENT_5,
}


def draw(pages: list[Page], images: dict[str, Embedded], author: str) -> bytes:
    deck = Presentation(blank_presentation())
    for number, page in enumerate(pages, 1):
        slide = deck.slides.add_slide(deck.slide_layouts[LAYOUTS.index(page.layout.name)])
        _draw_page(slide, page, images)
        if "footer" in page.layout.frames:
            _draw_footer(slide, page, number)
        if page.slide.notes:
            notes = slide.notes_slide.notes_text_frame
            for target, text in zip(_paragraphs(notes, len(page.slide.notes)), page.slide.notes, strict=True):
                _write(target, text)
    properties = deck.core_properties
    properties.title = one_line(characters(pages[0].slide.title))[:_LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = one_line(author)[:_LONGEST_PROPERTY]
    properties.identifier = UNSEALED
    content = BytesIO()
    deck.save(content)
    return content.getvalue()


def _draw_page(slide: Any, page: Page, images: dict[str, Embedded]) -> None:
    _write(slide.shapes.title.text_frame.paragraphs[0], page.title)
    if page.picture:
        frame, image = page.layout.frames["picture"], images[page.picture.path]
        _draw_picture(slide.placeholders[frame.placeholder], image, page.picture.description, frame)
    if page.column:
        shape = slide.placeholders[page.column.frame.placeholder]
        if page.body:
            for target, paragraph in zip(_paragraphs(shape.text_frame, len(page.body)), page.body, strict=True):
                _draw_paragraph(target, paragraph, page.column)
        else:
            shape.element.getparent().remove(shape.element)


def _draw_picture(placeholder: Any, image: Embedded, description: str, frame: Frame) -> None:
    picture = placeholder.insert_picture(BytesIO(image.content))
    picture.crop_left = picture.crop_right = picture.crop_top = picture.crop_bottom = 0  # It crops to fill.
    scale = min(frame.width / image.width, frame.height / image.height)
    width, height = image.width * scale, image.height * scale
    picture.left = Pt(frame.left + (frame.width - width) / 2)
    picture.top = Pt(frame.top + (frame.height - height) / 2)
    picture.width, picture.height = Pt(width), Pt(height)
    picture.element.nvPicPr.cNvPr.set("descr", description)


def _draw_footer(slide: Any, page: Page, number: int) -> None:
    frames = page.layout.frames
    if page.slide.footer:
        footer = _copy_from_layout(slide, frames["footer"])
        _write(footer.text_frame.paragraphs[0].clear(), shortened(page.slide.footer, frames["footer"]))
    _copy_from_layout(slide, frames["number"]).element.xpath(".//a:fld/a:t")[0].text = str(number)


def _copy_from_layout(slide: Any, frame: Frame) -> Any:
    """python-pptx leaves footers and slide numbers off a new slide."""
    element = deepcopy(slide.slide_layout.placeholders.get(idx=frame.placeholder).element)
    element.nvSpPr.cNvPr.id = max(shape.shape_id for shape in slide.shapes) + 1
    slide.shapes.element.append(element)
    return slide.placeholders[frame.placeholder]


def _draw_paragraph(target: Any, paragraph: Paragraph, column: Column) -> None:
    target.level = max(paragraph.level - 1, 0)
    properties = target._pPr  # python-pptx has no interface for bullets and indents.
    if paragraph.number or not paragraph.level:  # A bullet is as the master has it.
        properties.set("marL", str(Pt(column.indent(paragraph))))
        properties.set("indent", str(-Pt(column.hang(paragraph))))
        if paragraph.number:
            _append(properties, "a:buAutoNum", type="arabicPeriod", startAt=min(paragraph.number, _HIGHEST_NUMBER))
        else:
            _append(properties, "a:buNone")
    if paragraph.label:
        label = Span(paragraph.label + ("\t" if column.label_width else "\n"), bold=True)
        if column.label_width:
            _append(_append(properties, "a:tabLst"), "a:tab", pos=Pt(column.label_width), algn="l")
        _write(target, (label,), _LABEL_COLOUR)
    _write(target, paragraph.text)


def _write(target: Any, text: Text, colour: MSO_THEME_COLOR | None = None) -> None:
    for span in text:
        for place, line in enumerate(span.text.split("\n")):
            if place:
                target.add_line_break()
            if line:
                _add_run(target, span._replace(text=line), colour)


def _add_run(target: Any, span: Span, colour: MSO_THEME_COLOR | None) -> None:
    run = target.add_run()
    run.text = span.text
    run.font.bold, run.font.italic = span.bold or None, span.italic or None  # None inherits.
    run.font._rPr.set("lang", "zh-TW" if EAST_ASIAN.search(span.text) else "en-US")
    if span.bold and (colour := _BADGE_COLOURS.get(span.text.strip(), colour)):
        run.font.color.theme_color = colour
    if span.code:
        run.font.name = _CODE_FONT


def _paragraphs(text_frame: Any, count: int) -> list[Any]:
    """A text frame comes with its first paragraph."""
    return [text_frame.paragraphs[0], *(text_frame.add_paragraph() for _ in range(count - 1))]


def _append(parent: Any, tag: str, **attributes: object) -> Any:
    child = parent.makeelement(qn(tag), {name: str(value) for name, value in attributes.items()})
    parent.append(child)
    return child
