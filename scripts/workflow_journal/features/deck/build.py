"""From a draft to a .pptx."""

from __future__ import annotations

import os
from itertools import count

from ...core.context import counted
from ...core.errors import BadInput, WorkflowError
from ...core.files import read_bytes, replace
from ...core.records import Record
from ...core.text import Message
from ...store.project import Project
from .artifacts import Unusable, read_picture
from .draft.reader import read_draft
from .harvest import Draft, harvest
from .layout.pages import Page, paginate
from .layout.shapes import Plot
from .layout.stage import Look, Stage, themes
from .pictures import Embedded, embeddable
from .pptx.drawing import draw
from .pptx.saving import _is_as_built, _with_digest
from .pptx.template import open_house, open_template
from .slides import MOST_SLIDES, Slide, characters
from .source import Selection

_FULLEST_PAGE, _LONGEST_DRAFT = 1500, 5_000_000  # In characters. They refuse without laying anything out.


class Request(Record):
    selection: Selection
    output: str | None = None
    theme: str | None = None
    template: str | None = None


def build_deck(project: Project, request: Request) -> tuple[str, int]:
    """Harvest, then build. Returns the deck's path and its number of slides."""
    look, template = _look(project, request.theme), _template(project, request)
    deck, stage = open_template(template, look) if template else open_house(look)
    output = request.output and _chosen_path(request.output)
    draft = harvest(project, request.selection)
    place = project.workspace.shown(draft.path)
    if f"\n{draft.markdown}".count("\n## ") > MOST_SLIDES or len(draft.markdown) > _LONGEST_DRAFT:
        raise _too_many(place)
    slides = read_draft(draft.markdown, place, project.notify)
    if sum(len(characters(one.text)) for slide in slides for one in slide.body) > MOST_SLIDES * _FULLEST_PAGE:
        raise _too_many(place)
    images = _load_images(slides, draft, project)
    pages = _pages(slides, images, stage, place, project)
    content = _with_digest(draw(deck, stage, counted(pages, "deck"), images, project.author or ""))
    path = output or os.path.join(os.path.dirname(draft.path), f"{draft.selection.name}.pptx")
    try:
        path = _chosen_path(path) if output else _free_path(path, project)  # It may have been opened meanwhile.
        replace(path, content)
    except OSError as error:
        raise WorkflowError(
            "deck-not-saved",
            "{output}: {strerror}; the deck was not saved",
            "close it if it is open in PowerPoint, or name another file with -o",
            output=request.output or project.workspace.shown(path),
            strerror=error.strerror,
        ) from error
    return path, len(pages)


def _look(project: Project, theme: str | None) -> Look:
    given = {name: value for name in Look._fields if (value := project.settings.value("deck", name))}
    look = Look(**given)
    look = look._replace(theme=(theme or look.theme).lower())
    if look.theme not in themes():
        raise BadInput(
            "unknown-theme",
            "there is no theme `{theme}`",
            "use one of: {themes}",
            theme=look.theme,
            themes=", ".join(themes()),
        )
    return look


def _template(project: Project, request: Request) -> str | None:
    """An option, of either kind, comes before the settings."""
    setting = None if request.theme else project.settings.value("deck", "template")
    return request.template or (os.path.join(project.workspace.root, setting) if setting else None)


def _load_images(slides: list[Slide], draft: Draft, project: Project) -> dict[str, Embedded]:
    images = {}
    for path in dict.fromkeys(picture.path for slide in slides for picture in slide.pictures):
        try:
            content = read_picture(os.path.join(os.path.dirname(draft.path), path), project.workspace.root)
            images[path] = embeddable(content)
        except Unusable as reason:
            project.notify(
                Message(
                    "{path}: left out the picture {other_path}: {reason}",
                    path=project.workspace.shown(draft.path),
                    other_path=path,
                    reason=reason,
                )
            )
    return images


def _pages(slides: list[Slide], images: dict[str, Embedded], stage: Stage, place: str, project: Project) -> list[Page]:
    pages: list[Page] = []
    for slide in slides:
        usable = tuple(picture for picture in slide.pictures if picture.path in images)
        more = paginate(slide._replace(pictures=usable), stage)
        if slide.kind in ("chart", "line") and not any(isinstance(one, Plot) for page in more for one in page.shapes):
            project.notify(
                Message(
                    "{place}: no chart was drawn for `{title}`; that needs a table of short names, then numbers that share one unit",
                    place=place,
                    title=characters(slide.title),
                )
            )
        pages += more
        if len(pages) > MOST_SLIDES:
            raise _too_many(place)
    return pages


def _too_many(place: str) -> WorkflowError:
    cause = Message("{place}: this makes more than {most_slides:,} slides", place=place, most_slides=MOST_SLIDES)
    return WorkflowError("too-many-slides", cause, "delete some from the draft, and build again")


def _chosen_path(output: str) -> str:
    if not output.lower().endswith(".pptx") or os.path.isdir(output):
        raise BadInput(
            "bad-output", "`{output}` does not name a .pptx file", "give one, as in -o talk.pptx", output=output
        )
    if reason := _why_keep(output):
        raise BadInput(
            "deck-in-use",
            "{output} {reason}",
            "name another file with -o, or move this one away",
            output=output,
            reason=reason,
        )
    return os.path.abspath(output)


def _free_path(usual: str, project: Project) -> str:
    path, attempts = usual, count(2)
    while _why_keep(path):
        path = f"{usual.removesuffix('.pptx')}.{next(attempts)}.pptx"
    if path != usual:
        instead = os.path.basename(path)
        project.notify(
            f"{project.workspace.shown(usual)} {_why_keep(usual)}, so it stays as it is; building {instead} instead"
        )
    return path


def _why_keep(path: str) -> str | None:
    """Why the file at this path must not be replaced, if there is a reason."""
    existing = read_bytes(path)
    if not existing:
        return None
    folder, name = os.path.split(path)
    if any(os.path.exists(os.path.join(folder, lock)) for lock in (f"~${name}", f".~lock.{name}#")):
        return "is open in PowerPoint or LibreOffice"
    return None if _is_as_built(existing) else "was changed or made by someone else"
