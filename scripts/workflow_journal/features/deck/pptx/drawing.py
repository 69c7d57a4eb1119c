"""Pages as native slides. What has a placeholder fills it, so the master decides how it looks."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.shapes.placeholder import LayoutPlaceholder
from pptx.util import Pt

from ..layout.pages import Page
from ..layout.shapes import Block, Box, Grid, Image, Plot
from ..layout.stage import Frame, Stage
from ..pictures import Embedded
from ..slides import characters, one_line
from .charts import add_chart, describe_chart
from .markup import elements, is_leftward, solid, write, write_notes
from .saving import BLANK_DIGEST

_LONGEST_PROPERTY = 255
_PAPER = '<a:solidFill><a:prstClr val="white"/></a:solidFill>'  # A see-through plot in black would vanish on dark.

_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid".


def draw(deck: Any, stage: Stage, pages: Iterable[Page], images: dict[str, Embedded], author: str) -> bytes:
    layouts = [layout for master in deck.slide_masters for layout in master.slide_layouts]
    properties = deck.core_properties
    for number, page in enumerate(pages, 1):
        slide = deck.slides.add_slide(layouts[page.layout.position])
        _draw_page(slide, page, stage, images)
        if "number" in page.layout.frames and page.slide.kind != "cover":
            for field in _from_layout(slide, page.layout.frames["number"]).element.xpath(".//a:fld/a:t"):
                field.text = str(number)
        if page.slide.notes and (notes := slide.notes_slide.notes_text_frame):
            write_notes(notes._txBody, page.slide.notes)
        if number == 1:
            properties.title = one_line(characters(page.slide.title))[:_LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = one_line(author)[:_LONGEST_PROPERTY]
    properties.created = properties.modified = datetime.now(UTC)
    properties.identifier, properties.comments = BLANK_DIGEST, ""
    content = BytesIO()
    deck.save(content)
    return content.getvalue()


def _draw_page(slide: Any, page: Page, stage: Stage, images: dict[str, Embedded]) -> None:
    for placeholder in list(slide.placeholders):  # Those in use come back, in reading order.
        slide.shapes.element.remove(placeholder.element)
    frames, claim = page.layout.frames, one_line(characters(page.slide.title))
    for shape in page.shapes:
        match shape:
            case Block() if shape.slot in frames:
                _fill_placeholder(_from_layout(slide, frames[shape.slot]), shape, frames[shape.slot], stage)
            case Block():
                _add_block(slide, shape, stage)
            case Image():
                picture = _add_picture(slide, images[shape.picture.path], shape.box)
                words = shape.picture.description
                _make_exhibit(picture, f"{claim}: {words}" if page.slide.pictures[1:] else words, slide, frames["body"])
            case Grid():
                _make_exhibit(_add_table(slide, shape, stage), claim, slide, frames["body"])
            case Plot():
                chart = add_chart(slide, shape, stage)
                _make_exhibit(chart, f"{claim}: {describe_chart(shape)}", slide, frames["body"])


def _from_layout(slide: Any, frame: Frame) -> Any:
    """python-pptx leaves footers and slide numbers off a new slide, so every placeholder is added this way."""
    original = _original(slide, frame)
    slide.shapes.clone_placeholder(original)
    shape = slide.shapes[-1]
    if original.element.xpath(".//p:ph[@type='sldNum']"):
        shape.element.get_or_add_txBody()
        shape.element.replace(shape.element.txBody, deepcopy(original.element.txBody))
    return shape


def _original(slide: Any, frame: Frame) -> Any:
    """Not by its idx, which some programs leave out."""
    shapes = slide.slide_layout.element.xpath(".//p:sp[.//p:ph]")
    return LayoutPlaceholder(shapes[frame.placeholder], slide.slide_layout.placeholders)


def _fill_placeholder(shape: Any, block: Block, frame: Frame, stage: Stage) -> None:
    shape.name = block.name
    edges = zip(block.box.inset(*block.padding), frame.box, strict=True)
    if not frame.inherits or any(abs(ours - theirs) > 1 for ours, theirs in edges):
        shape.left, shape.top, shape.width, shape.height = map(Pt, block.box)
        _shape_text(shape, block, stage)
    if not stage.is_house:
        shape.text_frame.auto_size = MSO_AUTO_SIZE.NONE
    write(shape.text_frame._txBody, block.lines, stage, frame)


def _add_block(slide: Any, block: Block, stage: Stage) -> None:
    if block.fill:
        shape = slide.shapes.add_shape(MSO_SHAPE.from_xml(block.outline), *map(Pt, block.box))
        shape.element.remove(shape.element.find("{*}style"))  # It would bring the theme's outline and shadow.
    else:
        shape = slide.shapes.add_textbox(*map(Pt, block.box))
    shape.name = block.name
    _shape_text(shape, block, stage)
    if block.lines:
        write(shape.text_frame._txBody, block.lines, stage)


def _shape_text(shape: Any, block: Block, stage: Stage) -> None:
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.margin_left = frame.margin_right = Pt(block.padding[0])
    frame.margin_top = frame.margin_bottom = Pt(block.padding[1])
    frame._bodyPr.set("anchor", block.anchor or "t")
    if block.fill:
        shape.element.spPr.extend(elements(solid(block.fill, stage) + "<a:ln><a:noFill/></a:ln>"))


def _add_picture(slide: Any, image: Embedded, box: Box) -> Any:
    fitted = box.fitting(image.width / image.height)
    picture = slide.shapes.add_picture(BytesIO(image.content), *map(Pt, fitted))
    picture.element.spPr.extend(elements(_PAPER))
    return picture


def _make_exhibit(shape: Any, description: str, slide: Any, body: Frame) -> None:
    """It gets its alt text, and the first on a slide takes the place of the layout's body."""
    shape.element.xpath("*/p:cNvPr")[0].set("descr", description)
    [mark] = _original(slide, body).element.xpath(".//p:ph")
    if mark.get("type", "obj") == "obj" and not slide.element.xpath(".//p:pic//p:ph"):
        shape.element.xpath("*/p:nvPr")[0].insert(0, deepcopy(mark))


def _add_table(slide: Any, grid: Grid, stage: Stage) -> Any:
    shape = slide.shapes.add_table(len(grid.heights), len(grid.widths), *map(Pt, grid.box))
    table = shape.table
    shape.element.xpath(".//a:tableStyleId")[0].text = _NO_STYLE
    if is_leftward(tuple(span for cell in grid.cells[0] for span in cell.text)):
        shape.element.xpath(".//a:tblPr")[0].set("rtl", "1")
    for column, width in zip(table.columns, grid.widths, strict=True):
        column.width = Pt(width)
    borders = "".join(f'<a:{side} w="0"><a:noFill/></a:{side}>' for side in ("lnL", "lnR", "lnT", "lnB"))
    for number, (row, height, lines) in enumerate(zip(table.rows, grid.heights, grid.cells, strict=True)):
        row.height = Pt(height)
        fill = "<a:noFill/>" if number % 2 else solid("panel" if number else "accent", stage)
        fill = solid("stress", stage) if lines[0].colour == "accent" else fill
        for cell, line in zip(row.cells, lines, strict=True):
            write(cell.text_frame._txBody, [line], stage)
            cell.margin_left = cell.margin_right = Pt(grid.padding[0])
            cell.margin_top = cell.margin_bottom = Pt(grid.padding[1])
            cell._tc.tcPr.set("anchor", "ctr")
            cell._tc.tcPr.extend(elements(borders + fill))
    return shape
