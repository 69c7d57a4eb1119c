"""From a phase's draft to a .pptx."""

from __future__ import annotations

import os
from collections.abc import Callable
from itertools import count

from ..errors import BadInput, WorkflowError
from ..files import read_any_text, read_bytes, replace
from .draft_reader import read_draft
from .drawing import draw
from .embedding import Embedded, embeddable
from .harvest import harvest
from .pages import Page, paginate
from .pictures import UnusablePicture, read_picture
from .seal import is_as_built, sealed
from .slides import Slide
from .source import Source

MOST_SLIDES = 1000  # python-pptx takes quadratic time: 10 seconds for this many, 90 for 3,000.


def build_deck(source: Source, output: str | None, notify: Callable[[str], None]) -> str:
    """Build the phase's deck, harvesting first, and return its path."""
    try:
        path = _free_path(source, notify) if output is None else _chosen_path(output)
        draft = harvest(source, notify)
        slides = read_draft(read_any_text(draft), draft, notify)
        images = _load_images(slides, draft, source, notify)
        replace(path, sealed(draw(_pages(slides, images, draft), images, source.author)))
    except OSError as error:
        raise WorkflowError(
            "deck-not-saved",
            f"{output or source.folder}: {error.strerror}; the deck was not saved",
            "close it if it is open in PowerPoint, or name another file with -o",
        ) from error
    return path


def _load_images(slides: list[Slide], draft: str, source: Source, notify: Callable[[str], None]) -> dict[str, Embedded]:
    images = {}
    for path in dict.fromkeys(picture.path for slide in slides for picture in slide.pictures):
        try:
            images[path] = embeddable(read_picture(os.path.join(source.folder, path), source))
        except UnusablePicture as reason:
            notify(reason.notice(draft, path))
    return images


def _pages(slides: list[Slide], images: dict[str, Embedded], draft: str) -> list[Page]:
    pages: list[Page] = []
    for slide in slides:
        usable = tuple(picture for picture in slide.pictures if picture.path in images)
        pages += paginate(slide._replace(pictures=usable))
        if len(pages) > MOST_SLIDES:
            cause = f"{draft}: this makes more than {MOST_SLIDES:,} slides"
            raise WorkflowError("too-many-slides", cause, "delete some from the draft, and build again")
    return pages


def _chosen_path(output: str) -> str:
    if not output.lower().endswith(".pptx") or os.path.isdir(output):
        raise BadInput("bad-output", f"`{output}` does not name a .pptx file", "give one, as in -o talk.pptx")
    if reason := _why_keep(output):
        raise BadInput("deck-in-use", f"{output} {reason}", "name another file with -o, or move this one away")
    return os.path.abspath(output)


def _free_path(source: Source, notify: Callable[[str], None]) -> str:
    usual = path = os.path.join(source.folder, f"phase{source.phase}.pptx")
    attempts = count(2)
    while _why_keep(path):
        path = os.path.join(source.folder, f"phase{source.phase}.{next(attempts)}.pptx")
    if path != usual:
        notify(f"{usual} {_why_keep(usual)}, so it stays as it is; building {os.path.basename(path)} instead")
    return path


def _why_keep(path: str) -> str | None:
    """Why the file at this path must not be replaced, if there is a reason."""
    existing = read_bytes(path)
    if not existing:
        return None
    folder, name = os.path.split(path)
    if any(os.path.exists(os.path.join(folder, lock)) for lock in (f"~${name}", f".~lock.{name}#")):
        return "is open in PowerPoint or LibreOffice"
    return None if is_as_built(existing) else "was changed or made by someone else"
