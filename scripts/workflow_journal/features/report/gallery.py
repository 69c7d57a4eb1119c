"""The events' pictures as data URLs, within a budget."""

from __future__ import annotations

import os
from base64 import b64encode
from io import BytesIO

from PIL import Image, ImageOps

from ...core.records import Json
from ...core.text import Message
from ...store.project import Project
from ..deck.artifacts import PICTURE_NAME, Unusable, read_picture
from ..deck.cleaning import one_line

BUDGET_BYTES = 10_000_000  # With 10,000 events beside them, the report still fits in a 25 MB mail.
_LONGEST_SIDE = 1600
_NAMED_FAILURES = 5


def gallery(project: Project, events: list[Json]) -> list[tuple[str, str | None]]:
    """Each picture's path and URL, or None if it is left out. The newest events have first claim on the budget."""
    mentions = {path: event["ref"] for event in reversed(events) for path in event.get("artifacts", ())}
    urls: dict[str, str | None] = dict.fromkeys(filter(PICTURE_NAME.search, mentions))
    root, room, failures = project.workspace.root, BUDGET_BYTES, []
    for place, path in enumerate(urls):
        try:
            url = _data_url(read_picture(os.path.join(root, path.replace("\\", "/")), root))
        except Unusable as reason:
            failures.append(
                Message(
                    "event #{mentions}: left out the picture {path}: {reason}",
                    mentions=mentions[path],
                    path=one_line(path),
                    reason=reason,
                )
            )
            continue
        room -= len(url)
        if room < 0:
            project.notify(
                Message(
                    "pictures may take {budget_bytes} MB, so the oldest {count} are left out",
                    budget_bytes=BUDGET_BYTES // 10**6,
                    count=len(urls) - place,
                )
            )
            break
        urls[path] = url
    for failure in failures[:_NAMED_FAILURES]:
        project.notify(failure)
    if unnamed := failures[_NAMED_FAILURES:]:
        project.notify(Message("left out {count} more pictures; the report marks each", count=len(unnamed)))
    return list(urls.items())


def _data_url(content: bytes) -> str:
    """Only the pixels are kept, so a photo's place and camera never travel with the report."""
    encoded = BytesIO()
    try:
        with Image.open(BytesIO(content)) as image:
            upright = ImageOps.exif_transpose(image).convert("RGBA")
        upright.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        upright.info.clear()
        upright.save(encoded, "WEBP", quality=90, method=2)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Unusable("it is damaged or too large to open; save it again") from error
    return "data:image/webp;base64," + b64encode(encoded.getvalue()).decode()
