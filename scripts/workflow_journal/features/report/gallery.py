"""The pictures that the page embeds, within a budget."""

from __future__ import annotations

from ...core.records import Json
from ...core.text import Message
from ...store.project import Project
from ..deck.figures import picture_as_logged, picture_left_out
from ..deck.listed import Unusable, Version
from ..deck.pictures import data_url

BUDGET_BYTES = 10_000_000  # For pictures. With 10,000 events beside them, the report still fits in a 25 MB mail.
_NAMED_FAILURES = 5


def gallery_of(project: Project, mentions: dict[Version, str]) -> list[Json]:
    """Each picture's `path`, with its `url` or `why` it is left out. The first have first claim on the budget."""
    gallery: list[Json] = []
    room, failures = BUDGET_BYTES, []
    for version, ref in mentions.items():
        try:
            url = data_url(picture_as_logged(project, version))
        except Unusable as reason:
            failures.append(picture_left_out(ref, version.path, reason))
            gallery.append({"path": version.path, "why": project.say(reason.args[0])})
            continue
        room -= len(url)
        if room < 0:
            most, rest = BUDGET_BYTES // 10**6, list(mentions)[len(gallery) :]
            full = Message(
                "pictures may take {most} MB, so the oldest {count} are left out", most=most, count=len(rest)
            )
            project.notify(full)
            gallery += [{"path": one.path, "why": project.say(full)} for one in rest]
            break
        gallery.append({"path": version.path, "url": url})
    for failure in failures[:_NAMED_FAILURES]:
        project.notify(failure)
    if unnamed := failures[_NAMED_FAILURES:]:
        project.notify(Message("left out {count} more pictures; the report marks each", count=len(unnamed)))
    return gallery
