"""From events to a draft. Nothing here needs an installed library."""

from __future__ import annotations

import os
import sqlite3
from contextlib import suppress

from ...core.errors import BadInput, WorkflowError
from ...core.files import read_any_text
from ...core.records import Record
from ...events import model as history
from ...journal import append as store
from ...phases import model as overview
from ...store.project import Project
from ...workspace.layout import LOCK
from .artifacts import Artifacts, prune
from .draft.shelf import Shelf
from .draft.writer import write_draft
from .selection import EVERY_PHASE, Selection
from .slides import MOST_SLIDES
from .source import read_source
from .story.side_files import side_files
from .story.talk import tell

_FEWEST_SLIDES = 3
_LOCK_ATTEMPTS = 3


class Draft(Record):
    path: str
    markdown: str
    selection: Selection


def harvest(project: Project, asked: Selection) -> Draft:
    """Bring a draft up to date, as far as a person's edits allow."""
    shelf = Shelf(project)
    selection = asked._replace(phase=_latest_phase(project)) if asked.phase is None else asked
    selection = selection._replace(max_slides=asked.max_slides or shelf.length_of(selection))
    most = _checked(selection.max_slides or project.settings.value("deck", "max_slides"))
    source = read_source(project, selection)
    artifacts = Artifacts(project, source.events)
    talk = tell(source, artifacts, most)
    markdown, beside = write_draft(talk.slides, source.say), side_files(source, artifacts)

    def save() -> Draft:
        artifacts.save(shelf.folder)
        if shelf.update(selection, markdown) and talk.shown < len(source.events):
            project.notify(
                f"to stay within {most} slides, {talk.shown:,} events are shown, {talk.indexed:,} are only listed in"
                f" the appendix and {talk.left_out:,} are left out; --max-slides or --tag changes that"
            )
        for name, text in beside.items():
            shelf.put_beside(name, selection, text)
        prune(shelf.folder)
        return Draft(shelf.draft, read_any_text(shelf.draft), selection)

    try:
        for _ in range(_LOCK_ATTEMPTS):
            with suppress(store.Overtaken), store.locked(project.workspace.path(LOCK)):
                return save()
        raise OSError("the lock cannot be taken")
    except (OSError, sqlite3.Error) as error:
        raise WorkflowError(
            "draft-not-saved",
            f"{project.workspace.shown(shelf.draft)}: {getattr(error, 'strerror', None) or error}; it was not saved",
            "close any program that holds it, check that the folder can be written, and try again",
        ) from error


def continued(project: Project) -> Selection:
    """What `deck` builds when it is not told: the draft in hand, unless that leaves out the latest phase."""
    shelf = Shelf(project)
    held = shelf.in_hand() if os.path.exists(shelf.draft) else None
    if held and (held.phase == EVERY_PHASE or (held.tags and held.phase == _latest_phase(project))):
        project.notify(f"building the draft in hand, {held.name}; --phase N builds a whole phase instead")
        return held
    return Selection()


def _latest_phase(project: Project) -> int:
    return project.read(lambda state: history.latest_phase_with_events(state) or overview.current_phase(state))


def _checked(most: int) -> int:
    if not _FEWEST_SLIDES <= most <= MOST_SLIDES:
        cause = f"a deck has from {_FEWEST_SLIDES} to {MOST_SLIDES:,} slides, not {most:,}"
        raise BadInput("bad-length", cause, "change --max-slides, or max_slides under [deck] in workflow.toml")
    return most
