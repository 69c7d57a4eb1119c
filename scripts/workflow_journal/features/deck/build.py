"""From a draft to a .pptx."""

from __future__ import annotations

import os

from ...core.context import counted
from ...core.errors import BadInput, WorkflowError, at
from ...core.records import Record
from ...core.text import Message
from ...store.project import Project
from .draft.merge import with_unsettled_flagged
from .draft.reader import read_draft
from .figures import read_picture
from .harvest import Draft, harvest
from .layout.pages import Page, paginate
from .layout.shapes import Plot
from .layout.stage import Look, Stage, themes
from .listed import Unusable
from .pictures import Embedded, embeddable
from .pptx.drawing import draw
from .pptx.saving import checked_output, save_deck
from .pptx.template import open_house, open_template
from .selection import Selection
from .slides import MOST_SLIDES, Slide, characters

_FULLEST_PAGE, _LONGEST_DRAFT = 1500, 5_000_000  # In characters. Past these, a draft is refused before it is laid out.


class Request(Record):
    selection: Selection
    title: str | None = None
    output: str | None = None
    theme: str | None = None
    template: str | None = None


def build_deck(project: Project, request: Request) -> tuple[str, int]:
    """Harvest, then build. Returns the deck's path and its number of slides."""
    look, template = _look(project, request.theme), _template(project, request)
    deck, stage = open_template(template, look) if template else open_house(look)
    if request.output is not None:
        checked_output(request.output)  # Before the harvest writes anything.
    draft = harvest(project, request.selection, request.title)
    place = project.workspace.shown(draft.path)
    if f"\n{draft.markdown}".count("\n## ") > MOST_SLIDES or len(draft.markdown) > _LONGEST_DRAFT:
        raise _too_many(place)
    slides = read_draft(
        with_unsettled_flagged(draft.markdown, project.say("Not up to date with the journal")), place, project.notify
    )
    if sum(len(characters(one.text)) for slide in slides for one in slide.body) > MOST_SLIDES * _FULLEST_PAGE:
        raise _too_many(place)
    images = _load_images(slides, draft, project)
    pages = _pages(slides, images, stage, place, project)
    content = draw(deck, stage, counted(pages, "deck"), images, project.author or "")
    usual = os.path.join(os.path.dirname(draft.path), f"{draft.selection.name}.pptx")
    return save_deck(project, content, usual, request.output), len(pages)


def _look(project: Project, theme: str | None) -> Look:
    given = {name: value for name in Look._fields if (value := project.settings.value("deck", name))}
    look = Look(**given)
    look = look._replace(theme=(theme or look.theme).lower())
    if look.theme not in themes():
        cause = Message("there is no theme `{theme}`", theme=look.theme)
        raise BadInput("unknown-theme", cause, "use one of: {names}", names=", ".join(themes()))
    return look


def _template(project: Project, request: Request) -> str | None:
    """An option, of either kind, comes before the settings."""
    setting = None if request.theme else project.settings.value("deck", "template")
    return request.template or (os.path.join(project.workspace.root, setting) if setting else None)


def _load_images(slides: list[Slide], draft: Draft, project: Project) -> dict[str, Embedded]:
    images = {}
    for path in dict.fromkeys(picture.path for slide in slides for picture in slide.pictures):
        try:
            figure = read_picture(os.path.join(os.path.dirname(draft.path), path), project.workspace.root)
            images[path] = embeddable(figure)
        except Unusable as reason:
            notice = Message("left out the picture {path}: {reason}", path=path, reason=reason)
            project.notify(at(project.workspace.shown(draft.path), notice))
    return images


def _pages(slides: list[Slide], images: dict[str, Embedded], stage: Stage, place: str, project: Project) -> list[Page]:
    pages: list[Page] = []
    for slide in slides:
        loaded = ((picture, images[picture.path]) for picture in slide.pictures if picture.path in images)
        usable = tuple(picture._replace(aspect=image.width / image.height) for picture, image in loaded)
        more = paginate(slide._replace(pictures=usable), stage)
        if slide.kind in ("chart", "line") and not any(isinstance(one, Plot) for page in more for one in page.shapes):
            notice = Message(
                "no chart was drawn for `{title}`; that needs a table of short names, then numbers that share one unit",
                title=characters(slide.title),
            )
            project.notify(at(place, notice))
        pages += more
        if len(pages) > MOST_SLIDES:
            raise _too_many(place)
    return pages


def _too_many(place: str) -> WorkflowError:
    cause = at(place, Message("this makes more than {most:,} slides", most=MOST_SLIDES))
    return WorkflowError("too-many-slides", cause, "delete some from the draft, and build again")
