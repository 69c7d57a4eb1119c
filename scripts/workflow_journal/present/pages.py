"""One slide of the draft becomes as many pages as its content needs."""

from __future__ import annotations

from collections.abc import Iterator

from ..records import Record
from .fitting import Column, column, fits, shortened
from .layouts import KINDS, Layout, layout
from .slides import Paragraph, Picture, Slide, Span, Text


class Page(Record):
    slide: Slide
    layout: Layout
    title: Text
    body: list[Paragraph]
    column: Column | None
    picture: Picture | None


def paginate(slide: Slide) -> list[Page]:
    pages = list(_fill_pages(slide))
    return [_titled(page, number, len(pages)) for number, page in enumerate(pages, 1)]


def _fill_pages(slide: Slide) -> Iterator[Page]:
    body, pictures = list(slide.body), list(slide.pictures)
    choices = KINDS[slide.kind]
    if not fits(slide.title, layout(choices[0]).frames["title"]):
        body.insert(0, Paragraph(slide.title))  # The title will be shortened, and no word may be lost.
    while True:
        chosen = _choose(choices, bool(body), bool(pictures))
        picture = pictures.pop(0) if "picture" in chosen.frames else None
        text_column = column(chosen.frames["body"], slide.body) if "body" in chosen.frames else None
        shown, body = text_column.fill(body) if text_column else ([], body)
        yield Page(slide, chosen, slide.title, shown, text_column, picture)
        if not body and not pictures:
            return
        choices = KINDS["picture"]


def _choose(names: tuple[str, ...], has_text: bool, has_picture: bool) -> Layout:
    """A layout with a place for a picture suits only if nothing on it would stay empty."""
    return next(
        option
        for option in map(layout, names)
        if "picture" not in option.frames or (has_picture and ("body" in option.frames) == has_text)
    )


def _titled(page: Page, number: int, count: int) -> Page:
    frame = page.layout.frames["title"]
    suffix = f" ({number}/{count})" if count > 1 else ""
    if number == 1 and (page.slide.kind == "cover" or not fits((*page.title, Span(suffix)), frame)):
        suffix = ""  # The whole claim matters more than the count.
    return page._replace(title=shortened(page.title, frame, suffix))
