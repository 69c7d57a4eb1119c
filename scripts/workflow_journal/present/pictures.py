"""Reading pictures, and only those that belong to the project."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from ..files import keep_copy, read_bytes
from .cleaning import one_line
from .source import Source

_PICTURE_NAME = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|webp|svg|eps|emf|wmf|heic|avif)\Z", re.IGNORECASE)
# Content decides, so a link named chart.png cannot smuggle in some other file.
_RASTER = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|BM|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_MOST_MEGABYTES = 50


class UnusablePicture(Exception):
    """Says why. A picture is never worth the deck, so callers give a notice and go on."""

    def notice(self, place: str, path: str) -> str:
        return f"{place}: left out the picture {one_line(path)}: {self}"


def read_picture(path: str, source: Source) -> bytes:
    try:
        real = Path(os.path.realpath(path))
        if not any(real.is_relative_to(os.path.realpath(home)) for home in (source.root, source.folder)):
            raise UnusablePicture("it is outside the project; copy it in to show it")
        if not real.is_file():
            raise UnusablePicture("there is no such file")
        if real.stat().st_size > _MOST_MEGABYTES * 1_000_000:
            raise UnusablePicture(f"it is over {_MOST_MEGABYTES} MB; save a smaller copy")
        content = read_bytes(str(real))
    except (OSError, ValueError) as error:
        raise UnusablePicture(f"it cannot be read ({error})") from error
    if not _RASTER.match(content):
        raise UnusablePicture("it is not a PNG, JPEG, GIF, BMP, TIFF or WebP; save it as one")
    return content


def file_name(path: str) -> str:
    return one_line(PureWindowsPath(path).name)  # A Windows path splits at either kind of slash.


def collect(source: Source, notify: Callable[[str], None]) -> dict[str, str]:
    """Copy the events' pictures beside the draft, and say where each went, relative to it."""
    copies = {}
    mentions = {path: event["ref"] for event in source.events for path in event["artifacts"]}
    for path in filter(_PICTURE_NAME.search, mentions):
        try:
            content = read_picture(os.path.join(source.root, path.replace("\\", "/")), source)
        except UnusablePicture as reason:
            notify(reason.notice(f"event #{mentions[path]}", path))
            continue
        # Named by content, so a redrawn chart never changes what an older draft shows.
        stem, extension = os.path.splitext(re.sub(r"[^\w.-]+", "-", file_name(path)))
        name = f"{stem[:50]}-{hashlib.sha256(content).hexdigest()[:8]}{extension}"
        kept = keep_copy(os.path.join(source.folder, "artifacts", name), content)
        copies[path] = f"artifacts/{os.path.basename(kept)}"
    return copies
