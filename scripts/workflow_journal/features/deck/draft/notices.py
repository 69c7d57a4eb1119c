"""What a person is told when the journal meets their edits."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.errors import at
from ....core.text import Message
from .merge import WITHDRAWN, Merged, Unsettled


def about(merged: Merged, path: str, offer: str) -> Iterator[Message]:
    """`offer` names the file with the journal's version."""
    if merged.added or merged.updated or merged.removed:
        yield Message(
            "{path} keeps your edits and follows the journal; slides added: {added}, updated: {updated},"
            " removed: {removed}",
            path=path,
            added=merged.added,
            updated=merged.updated,
            removed=merged.removed,
        )
    for ref in merged.withdrawn:
        notice = Message(
            "event #{ref} was retracted or superseded, and you had taken its slide out\n"
            "  next: if your own words tell of it, change them",
            ref=ref,
        )
        yield at(path, notice)
    for slide in merged.unsettled:
        yield at(path, _unsettled(slide, offer))


def in_conflict(path: str) -> Message:
    return Message(
        "{path} has git's conflict marks, so it stays as it is\n"
        "  next: keep the lines that you want, delete the marks, and harvest again",
        path=path,
    )


def unrecorded(path: str, offer: str) -> Message:
    return Message(
        "{path} has your edits but no record of its harvest, so it stays as it is and may be behind the journal\n"
        "  next: copy the slides that you want from {offer}, with its first two lines so that later slides join;"
        " or delete the draft to start afresh",
        path=path,
        offer=offer,
    )


def _unsettled(slide: Unsettled, offer: str) -> Message:
    if slide.offered:
        return Message(
            "slide {number}, `{title}`, has your edits, and the journal has changed it too\n"
            "  next: delete its `unsettled` line to keep yours, or replace it with slide {offered} of {offer}",
            number=slide.number,
            title=slide.title,
            offered=slide.offered,
            offer=offer,
        )
    return Message(
        "slide {number}, `{title}`, has your edits, but {reason}\n"
        "  next: delete the slide, or only its `unsettled` line to keep it",
        number=slide.number,
        title=slide.title,
        reason=Message("its event was retracted or superseded")
        if slide.fate == WITHDRAWN
        else Message("the harvest no longer has it, so it may be out of date"),
    )
