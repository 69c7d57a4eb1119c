"""A presentation with our master, layouts and theme, and no slides yet."""

from __future__ import annotations

from io import BytesIO
from zipfile import ZipFile

from ....core.records import Record
from ..layout.house import LAYOUTS, Look, part_xml

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_CONTENT = "application/vnd.openxmlformats-officedocument"


class _Part(Record):
    template: str
    relationship: str
    content_type: str
    links: tuple[str, ...] = ()  # Templates refer to these by position, as rId1, rId2 and so on.


_PRESENTATION, _PROPERTIES = "ppt/presentation.xml", "ppt/presProps.xml"
_MASTER, _NOTES_MASTER = "ppt/slideMasters/slideMaster1.xml", "ppt/notesMasters/notesMaster1.xml"
_THEME, _NOTES_THEME = "ppt/theme/theme1.xml", "ppt/theme/theme2.xml"
_LAYOUTS = {f"ppt/slideLayouts/slideLayout{number}.xml": name for number, name in enumerate(LAYOUTS, 1)}
_PARTS = {
    _PRESENTATION: _Part(
        "presentation",
        "officeDocument",
        "presentationml.presentation.main",
        (_MASTER, _NOTES_MASTER, _PROPERTIES, _THEME),
    ),
    _PROPERTIES: _Part("properties", "presProps", "presentationml.presProps"),
    _MASTER: _Part("master", "slideMaster", "presentationml.slideMaster", (*_LAYOUTS, _THEME)),
    _NOTES_MASTER: _Part("notes_master", "notesMaster", "presentationml.notesMaster", (_NOTES_THEME,)),
    _THEME: _Part("theme", "theme", "theme"),
    _NOTES_THEME: _Part("theme", "theme", "theme"),
    **{
        path: _Part(f"layouts/{name}", "slideLayout", "presentationml.slideLayout", (_MASTER,))
        for path, name in _LAYOUTS.items()
    },
}


def blank_presentation(look: Look) -> BytesIO:
    content = BytesIO()
    with ZipFile(content, "w") as package:
        package.writestr("[Content_Types].xml", _content_types())
        package.writestr("_rels/.rels", _relationships((_PRESENTATION,)))
        for path, part in _PARTS.items():
            folder, _, name = path.rpartition("/")
            printed = path == _NOTES_THEME  # Notes are for paper, which is never dark.
            package.writestr(path, part_xml(part.template, look._replace(theme="light") if printed else look))
            package.writestr(f"{folder}/_rels/{name}.rels", _relationships(part.links))
    return content


def _content_types() -> str:
    rows = (
        f'<Override PartName="/{path}" ContentType="{_CONTENT}.{part.content_type}+xml"/>'
        for path, part in _PARTS.items()
    )
    return f'<Types xmlns="{_PACKAGE}/content-types">{"".join(rows)}</Types>'


def _relationships(links: tuple[str, ...]) -> str:
    rows = (
        f'<Relationship Id="rId{place}" Type="{_RELATIONSHIP}/{_PARTS[path].relationship}" Target="/{path}"/>'
        for place, path in enumerate(links, 1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(rows)}</Relationships>'
