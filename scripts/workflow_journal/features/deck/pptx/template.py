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

from ....core.errors import BadInput
from ....core.text import Message
from ..layout.house import Look, house_stage
from ..layout.stage import Stage, read_stage
from .blank import blank_presentation

_SMALLEST_AREA = (300, 150)


def open_house(look: Look) -> tuple[Any, Stage]:
    return Presentation(blank_presentation(look)), house_stage(look)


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
        raise BadInput(
            "bad-template", "{path}: {strerror}", "check the template's path", path=path, strerror=error.strerror
        ) from None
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
