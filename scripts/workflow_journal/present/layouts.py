"""The kinds of slide, and the room that their layouts give.

Geometry is read from the XML that goes into the deck, so what is measured is what is drawn.
"""

from __future__ import annotations

from functools import cache
from xml.etree.ElementTree import Element, fromstring

from ..files import bundled, read_bytes
from ..records import Record

EMU_PER_POINT = 12700
LAYOUTS = ("cover", "text", "picture", "wide_picture")  # In the order of the master's list.

# The layouts that each kind may open with. The first that suits the slide's content is taken.
KINDS = {
    "cover": ("cover",),
    "text": ("text",),
    "picture": ("picture", "wide_picture", "text"),
}

_ROLES = {
    "title": "title",
    "ctrTitle": "title",
    "obj": "body",
    "body": "body",
    "subTitle": "body",
    "pic": "picture",
    "ftr": "footer",
    "sldNum": "number",
}
_MASTER_STYLES = {"title": "titleStyle", "body": "bodyStyle"}


class Frame(Record):
    """A placeholder's box and type, in points."""

    placeholder: int
    left: float
    top: float
    width: float
    height: float
    size: float
    bold: bool
    spacing: float
    gap: float  # Above each paragraph but the first.
    hang: float  # For each level of bullets.


class Layout(Record):
    name: str
    frames: dict[str, Frame]  # By role: title, body, picture, footer, number.


def template_file(name: str) -> bytes:
    return read_bytes(bundled("templates", "deck", *name.split("/")))


@cache
def layout(name: str) -> Layout:
    master = fromstring(template_file("master.xml"))
    inherited = _placeholders(master)
    frames = {}
    for role, shape in _placeholders(fromstring(template_file(f"layouts/{name}.xml"))).items():
        styles = master.findall(f".//{{*}}{_MASTER_STYLES.get(role, 'otherStyle')}")
        frames[role] = _frame([shape, inherited.get(role, shape), *styles])
    return Layout(name, frames)


def _placeholders(part: Element) -> dict[str, Element]:
    return {
        _ROLES[mark.get("type", "obj")]: shape
        for shape in part.iterfind(".//{*}sp")
        for mark in shape.iterfind(".//{*}ph")
    }


def _frame(ancestry: list[Element]) -> Frame:
    def nearest(path: str, attribute: str, default: int = 0) -> int:
        query = ".//{*}" + path.replace("/", "/{*}") + f"[@{attribute}]"
        values = (node.attrib[attribute] for ancestor in ancestry for node in ancestor.iterfind(query))
        return int(next(values, default))

    return Frame(
        placeholder=int(next(ancestry[0].iterfind(".//{*}ph")).get("idx", 0)),
        left=nearest("xfrm/off", "x") / EMU_PER_POINT,
        top=nearest("xfrm/off", "y") / EMU_PER_POINT,
        width=nearest("xfrm/ext", "cx") / EMU_PER_POINT,
        height=nearest("xfrm/ext", "cy") / EMU_PER_POINT,
        size=nearest("lvl1pPr/defRPr", "sz") / 100,
        bold=bool(nearest("lvl1pPr/defRPr", "b")),
        spacing=nearest("lvl1pPr/lnSpc/spcPct", "val", 100_000) / 100_000,
        gap=nearest("lvl1pPr/spcBef/spcPts", "val") / 100,
        hang=nearest("lvl1pPr", "marL") / EMU_PER_POINT,
    )
