"""Which figures an event's files hold. Nothing is drawn here, so `harvest` needs no library."""

from __future__ import annotations

import json
import os
import re
import zlib
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ...core.records import Json, Record
from ...core.text import Message
from ...journal.event import DRAWABLE, NOTEBOOK, PICTURES, Event
from ...store.project import Project
from .listed import Unusable, Version, read_as_logged, read_present
from .slides import one_line

# Content decides, so a link named chart.png cannot smuggle in some other file.
RASTER = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|BM|II[*+]\0|MM\0[*+]|RIFF....WEBP", re.DOTALL)
PDF = re.compile(rb"%PDF-")
SVG = re.compile(
    rb"(?:\xef\xbb\xbf)?(?>(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\])?\s*>)*)<(?:\w+:)?svg\b", re.DOTALL
)

_MOST_PAGES = 4  # As many as one slide takes. A longer PDF is a paper or a report.
_PAGE_IN_PATH = re.compile(r"#page=([1-9]\d{0,5})\Z")
_PACKED_OBJECTS = re.compile(rb"/ObjStm\b.{0,300}?stream\r?\n", re.DOTALL)
_LARGEST_PACK = 1 << 20

_OUTPUT_ENDINGS = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "application/pdf": ".pdf"}
_INTERACTIVE = re.compile(r"application/vnd\.(plotly|vega|bokehjs_exec|holoviews_exec)")


class Figure(Record):
    content: bytes  # Empty if only a browser can draw it.
    ending: str = ""  # Where it is not that of the file that holds it.
    page: int = 0  # Where the content has several.


def formats_in(event: Event, fingerprints: Mapping[str, str]) -> list[list[Version]]:
    """For each figure the files that it was saved as, such as roc.png and roc.pdf, with the best first."""
    figures: dict[str, list[Version]] = {}
    for path in dict.fromkeys(event.artifacts):
        if (ending := _ending(path)) in PICTURES or ending == NOTEBOOK:
            name = path if ending == NOTEBOOK else path[: -len(ending)]
            figures.setdefault(name, []).append(Version(path, fingerprints.get(path, "")))
    order = (*PICTURES, NOTEBOOK)
    return [sorted(formats, key=lambda one: order.index(_ending(one.path))) for formats in figures.values()]


def versions_in(event: Event, fingerprints: Mapping[str, str]) -> list[Version]:
    return [formats[0] for formats in formats_in(event, fingerprints)]


def picture_left_out(ref: str, path: str, reason: Unusable) -> Message:
    return Message("event #{ref}: left out the picture {path}: {reason}", ref=ref, path=one_line(path), reason=reason)


def picture_as_logged(project: Project, version: Version) -> bytes:
    """The whole file, which `figures_in` takes apart."""
    if (ending := _ending(version.path)) == NOTEBOOK:
        return read_as_logged(project, version)
    return _checked(read_as_logged(project, version) if ending in DRAWABLE else b"")


def read_picture(path: str, root: str) -> Figure:
    """One that a draft names. As in a link, `#page=2` picks a page."""
    file, *page = _PAGE_IN_PATH.split(path)
    return Figure(_checked(read_present(file, root)), page=int(page[0]) if page else 0)


def figures_in(content: bytes) -> list[Figure]:
    if not _is_picture(content):
        return _notebook_figures(content)
    pages = _count_pages(content) if PDF.match(content) else 1
    if pages > _MOST_PAGES:
        raise Unusable(
            "it has {pages:,} pages, so it is taken for a document; list a figure as a file of its own", pages=pages
        )
    return [Figure(content, page=page) for page in range(1, pages + 1)] if pages > 1 else [Figure(content)]


def _ending(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _is_picture(content: bytes) -> bool:
    return any(kind.match(content) for kind in (RASTER, PDF, SVG))


def _checked(content: bytes) -> bytes:
    if not _is_picture(content):
        raise Unusable("it is not a PNG, JPEG, GIF, BMP, TIFF, WebP, SVG or PDF; save it as one")
    return content


def _count_pages(pdf: bytes) -> int:
    """Edits leave old pages in the file, and outlines have counts too, so the smaller of two numbers is taken."""
    objects = [pdf]
    for pack in _PACKED_OBJECTS.finditer(pdf):
        with suppress(zlib.error):
            objects.append(zlib.decompressobj().decompress(pdf[pack.end() : pack.end() + _LARGEST_PACK], _LARGEST_PACK))
    pages = sum(len(re.findall(rb"/Type\s*/Page\b", one)) for one in objects)
    counts = [int(count) for one in objects for count in re.findall(rb"/Count\s+(\d{1,9})", one)]
    return min(pages, max(counts, default=pages))


def _notebook_figures(content: bytes) -> list[Figure]:
    """Only what its cells drew: the code, and the data that they printed, stay behind."""
    try:
        outputs = (output for cell in json.loads(content)["cells"] for output in cell.get("outputs", ()))
        figures = [figure for output in outputs for figure in _drawn(output.get("data", {}))]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Unusable("it is damaged, or a notebook of an old format; save it again in Jupyter") from error
    if not figures:
        raise Unusable("no figure was saved in it; if it draws one, run it and save it before logging it")
    return [figure._replace(content=figure.content and _checked(figure.content)) for figure in figures]


def _drawn(output: Json) -> Iterator[Figure]:
    """One output may hold its figure in several formats."""
    if kind := next(filter(output.get, _OUTPUT_ENDINGS), None):
        yield Figure(b64decode("".join(output[kind])), _OUTPUT_ENDINGS[kind])
    elif svg := output.get("image/svg+xml"):
        yield Figure("".join(svg).encode(), ".svg")
    elif any(map(_INTERACTIVE.match, output)):
        yield Figure(b"")
