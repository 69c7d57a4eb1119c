"""From a phase's events to its draft. Nothing here needs an installed library."""

from __future__ import annotations

from collections.abc import Callable

from ..errors import BadInput, WorkflowError
from . import drafts, pictures
from .draft_writer import write_draft
from .source import Source
from .story import tell


def harvest(source: Source, notify: Callable[[str], None]) -> str:
    """Bring the phase's draft up to date, as far as a person's edits allow, and return its path."""
    in_force = [event for event in source.events if not event["retracted"] and not event["superseded_by"]]
    if not in_force:
        raise BadInput(
            "no-events",
            f"phase {source.phase} has no events in force, so there is nothing to present",
            "log an event first, or choose another phase with --phase",
        )
    source = source._replace(events=in_force)
    try:
        slides = tell(source, pictures.collect(source, notify))
        return drafts.update(source.folder, source.phase, write_draft(slides, source.say), notify)
    except OSError as error:
        raise WorkflowError(
            "draft-not-saved",
            f"{error.filename or source.folder}: {error.strerror}; the draft was not saved",
            "close any program that holds it, check that the folder can be written, and try again",
        ) from error
