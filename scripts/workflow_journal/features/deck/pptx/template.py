"""An empty presentation to draw in: ours, or the user's own less its slides."""

from __future__ import annotations

import zlib
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import fromstring
from zipfile import BadZipFile, ZipFile

from lxml import etree
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml

from ....core.errors import BadInput, at
from ....core.records import Record
from ....core.text import Message, bare_reason
from ..layout.stage import LAYOUTS, Look, Stage, house_stage, part_xml, read_stage

_SMALLEST_AREA = (300, 150)

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_CONTENT = "application/vnd.openxmlformats-officedocument"


_PRESENTATION, _PROPERTIES = "ppt/presentation.xml", "ppt/presProps.xml"
_MASTER, _NOTES_MASTER = "ppt/slideMasters/slideMaster1.xml", "ppt/notesMasters/notesMaster1.xml"
_THEME, _NOTES_THEME = "ppt/theme/theme1.xml", "ppt/theme/theme2.xml"
_LAYOUTS = {f"ppt/slideLayouts/slideLayout{number}.xml": name for number, name in enumerate(LAYOUTS, 1)}


class _Part(Record):
    template: str
    relationship: str
    content_type: str
    links: tuple[str, ...] = ()  # Templates refer to these by position, as rId1, rId2 and so on.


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


def open_house(look: Look) -> tuple[Any, Stage]:
    return Presentation(_blank_presentation(look)), house_stage(look)


def open_template(path: str, look: Look) -> tuple[Any, Stage]:
    try:
        deck = Presentation(_as_presentation(path))
        _remove_slides(deck)
        parts = []
        for master in deck.slide_masters:
            theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
            theme._blob = _with_chinese_font(theme.blob, look.chinese_font)  # It has no setter.
            shared = fromstring(master.part.blob), fromstring(theme.blob)
            parts += [(fromstring(layout.part.blob), *shared) for layout in master.slide_layouts]
        stage = read_stage(parts)
    except OSError as error:
        raise BadInput("bad-template", at(path, bare_reason(error)), "check the template's path") from None
    except (BadZipFile, KeyError, ValueError, SyntaxError, EOFError, RuntimeError, zlib.error):
        cause = Message("{path} is not a PowerPoint presentation or template", path=path)
        raise BadInput("bad-template", cause, "save it from PowerPoint as .pptx or .potx, with no password") from None
    if not stage or stage.area.width < _SMALLEST_AREA[0] or stage.area.height < _SMALLEST_AREA[1]:
        cause = Message("{path} has no layout with a title and room for a body", path=path)
        raise BadInput("bad-template", cause, "add a Title and Content layout in PowerPoint's Slide Master view")
    return deck, stage


def _as_presentation(path: str) -> BytesIO:
    """A .potx differs from a .pptx in one content type, which python-pptx refuses."""
    copy = BytesIO()
    with ZipFile(path) as source, ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            part = source.read(name)
            is_index = name == "[Content_Types].xml"
            target.writestr(name, part.replace(b".template.main", b".presentation.main") if is_index else part)
    return copy


def _remove_slides(deck: Any) -> None:
    """With whatever points at them, which PowerPoint would offer to repair, and their thumbnail and properties."""
    listed = "p:sldIdLst/* | p:custShowLst | p:extLst/p:ext[*[local-name() = 'sectionLst']]"
    for element in deck.element.xpath(listed):
        element.getparent().remove(element)
    package = deck.part.package
    for owner in (package, *package.iter_parts()):
        for key, link in list(owner._rels.items()):
            if link.reltype.endswith(("/slide", "/thumbnail", "/core-properties")):
                owner._rels.pop(key)
                for user in owner._element.xpath(f"//*[@r:id='{key}']") if hasattr(owner, "_element") else ():
                    user.getparent().remove(user)


def _with_chinese_font(theme: bytes, font: str) -> bytes:
    root = parse_xml(theme)
    for face in root.iterfind(".//{*}fontScheme/*/{*}ea"):
        if not face.get("typeface"):
            face.set("typeface", font)
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _blank_presentation(look: Look) -> BytesIO:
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
