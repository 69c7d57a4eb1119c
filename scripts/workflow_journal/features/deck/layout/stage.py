"""The room, type and colours that a presentation's layouts give: a template's, or our own from templates/deck."""

from __future__ import annotations

import colorsys
import json
from collections.abc import Iterator
from functools import cache
from html import escape
from string import Template
from xml.etree.ElementTree import Element, fromstring

from ....core.files import bundled, read_bytes
from ....core.records import Record
from .shapes import Box

EMU_PER_POINT = 12700
_HOUSE_AREA = 864 * 360  # The body that the kinds' sizes are written for.
_SMALLEST_TYPE = 12
_ROLES = {"title": "title", "ctrTitle": "title", "obj": "body", "body": "body", "subTitle": "body"}
_MASTER_STYLES = {"title": "titleStyle", "body": "bodyStyle"}
# Any other font may be wider, or be missing on the machine that shows the deck and give way to a wider one.
_NO_WIDER_THAN_ARIAL = ("Arial", "Helvetica", "Liberation Sans", "Times New Roman")


_HOUSE_SLOTS = {"ink": "tx1", "strong": "tx2", "panel": "bg2", "accent": "accent1", "on_accent": "bg1"}

LAYOUTS = ("cover", "content", "split", "canvas", "statement")  # In the order of the master's list.
_ROLES |= {"ftr": "footer", "sldNum": "number", "dt": "date"}


class Colour(Record):
    value: str  # A theme slot, or the RGB that a template's own text has.
    opacity: float = 1


_HOUSE_SLOTS |= {"compare": "accent2", "pass": "accent3", "warn": "accent4", "fail": "accent5", "muted": "accent6"}


class Frame(Record):
    """A placeholder."""

    placeholder: int  # Its place among the layout's placeholders.
    box: Box  # Of its text, inside its insets.
    size: float
    bold: bool
    capitals: bool
    spacing: float
    gap: float
    colour: str
    inherits: bool  # LibreOffice saves type on the sample text, and boxes on the master. Slides have to repeat them.


class Layout(Record):
    position: int  # Among all the presentation's layouts.
    type: str
    frames: dict[str, Frame]  # title, body, side, kicker, footer, number; and others by their own names.


class Stage(Record):
    layouts: dict[str, Layout]  # cover, statement, content, split and canvas.
    area: Box  # For a slide's content.
    kicker: Box
    footer: Box
    palette: dict[str, Colour]
    stretch: float  # How much wider than Arial its font may be.
    is_house: bool

    def scaled(self, length: float) -> float:
        return float(length * (self.area.width * self.area.height / _HOUSE_AREA) ** 0.5)

    def points(self, size: float) -> int:
        return max(_SMALLEST_TYPE, round(self.scaled(size)))


def read_stage(layouts: list[tuple[Element, Element, Element]]) -> Stage | None:
    """Each layout comes with its master and theme. They are chosen by their placeholders, as names are localised."""
    read = [
        Layout(at, part.get("type", ""), dict(_frames(part, master))) for at, (part, master, _) in enumerate(layouts)
    ]
    titled = [one for one in read if "title" in one.frames and not one.type.startswith("vert")]
    fronts = [one for one in titled if one.type in ("title", "secHead")]
    plain = [one for one in titled if "body" in one.frames and one not in fronts]
    if not plain:
        return None
    content = min(plain, key=lambda one: (len(_content_roles(one)), one.type != "obj", -one.frames["body"].box.height))
    _, master, theme = layouts[content.position]
    is_house = theme.get("name") == "workflow"

    def like_content(*roles: str) -> Layout:
        kin = (one for one in titled if layouts[one.position][1] is master and one not in fronts)
        alike = (one for one in kin if one.frames["title"][1:] == content.frames["title"][1:])
        return next((one for one in alike if _content_roles(one) == set(roles)), content)

    cover = next((one for one in fronts if one.type == "title"), content)
    chosen = {
        "cover": cover,
        "statement": next((one for one in fronts if one.type == "secHead"), cover),
        "content": content,
        "split": like_content("body", "side"),
        "canvas": like_content(),
    }
    font = _first([theme], "minorFont/latin", "typeface")
    palette = {role: Colour(slot) for role, slot in _HOUSE_SLOTS.items()} | {
        "rule": Colour("accent2", 0.4),
        "stress": Colour("accent1", 0.16),
    }
    return Stage(
        chosen,
        *_areas(content.frames),
        palette if is_house else _borrowed_palette(content.frames["body"].colour, master, theme),
        stretch=1 if font in _NO_WIDER_THAN_ARIAL else 1.15,
        is_house=is_house,
    )


def _content_roles(layout: Layout) -> set[str]:
    return set(layout.frames) - {"title", "kicker", "footer", "number", "date"}


def _areas(frames: dict[str, Frame]) -> tuple[Box, Box, Box]:
    """The content, kicker and footer. Where a layout has no room for the last two, the body gives some up."""
    area = frames["body"].box
    below = (frames[role].box.top - 4 for role in ("footer", "number") if role in frames)
    area = area._replace(
        height=min([area.bottom, *(top for top in below if top > area.top + area.height / 2)]) - area.top
    )
    line = max(18, area.height / 20)
    if "kicker" in frames:
        kicker = frames["kicker"].box
    else:
        kicker, area = area.above(line, line / 3)
    if "footer" in frames and frames["footer"].box.width > area.width * 0.6:
        return area, kicker, frames["footer"].box
    area, footer = area.above(area.height - line * 1.3, line * 0.3)
    return area, kicker, footer


def _frames(layout: Element, master: Element) -> Iterator[tuple[str, Frame]]:
    inherited = dict(reversed(list(_placeholders(master))))
    taken = set()
    for place, (role, shape) in enumerate(_placeholders(layout)):
        styles = master.findall(f".//{{*}}{_MASTER_STYLES.get(role, 'otherStyle')}")
        frame = _frame(place, [shape, inherited.get(role, shape), *styles])
        name = "kicker" if _first([shape], "cNvPr", "name") == "Kicker" else role
        name = "side" if name == "body" and name in taken else name
        if frame.box.width > 0:
            yield (f"{name} {frame.placeholder}" if name in taken else name), frame
            taken.add(name)


def _placeholders(part: Element) -> Iterator[tuple[str, Element]]:
    for shape in part.iterfind(".//{*}sp"):
        for mark in shape.iterfind(".//{*}ph"):
            yield _ROLES.get(mark.get("type", "obj"), "other"), shape


def _frame(place: int, ancestry: list[Element]) -> Frame:
    inherits = bool(_first(ancestry, "lvl1pPr/defRPr", "sz")) or not _first(ancestry, "r/rPr", "sz")
    ancestry = ancestry if inherits else [*ancestry[1:], ancestry[0]]

    def number(path: str, attribute: str, default: int = 0) -> float:
        return float(_first(ancestry, path, attribute).rstrip("%") or default)

    def run(path: str, attribute: str) -> str:
        return _first(ancestry, ("lvl1pPr/defRPr" if inherits else "r/rPr") + path, attribute)

    left, right = (number("bodyPr", side, 91440) for side in ("lIns", "rIns"))
    top, bottom = (number("bodyPr", side, 45720) for side in ("tIns", "bIns"))
    x, y, width, height = (
        number(f"xfrm/{tag}", name) for tag, name in (("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy"))
    )
    edges = (x + left, y + top, width - left - right, height - top - bottom)
    return Frame(
        placeholder=place,
        box=Box(*(edge / EMU_PER_POINT for edge in edges)),
        size=int(run("", "sz") or 1800) / 100,
        bold=run("", "b") in ("1", "true"),
        capitals=run("", "cap") == "all",
        spacing=number("lvl1pPr/lnSpc/spcPct", "val", 100_000) / 100_000,
        gap=number("lvl1pPr/spcBef/spcPts", "val") / 100,
        colour=run("/solidFill/*", "val") or "tx1",
        inherits=inherits,
    )


def _first(ancestry: list[Element], path: str, attribute: str) -> str:
    query = ".//{*}" + path.replace("/", "/{*}") + f"[@{attribute}]"
    return next((node.attrib[attribute] for ancestor in ancestry for node in ancestor.iterfind(query)), "")


def _borrowed_palette(ink: str, master: Element, theme: Element) -> dict[str, Colour]:
    """A template's slots mean nothing known. Its text colour reads on its page, so the rest is derived from that."""

    def lightness(colour: str) -> float:
        slot = f"clrScheme/{_first([master], 'clrMap', colour) or colour}/*"
        rgb = _first([theme], slot, "lastClr") or _first([theme], slot, "val") or colour
        try:
            return colorsys.rgb_to_yiq(*(byte / 255 for byte in bytes.fromhex(rgb)))[0]
        except (ValueError, TypeError):
            return 0

    dark_page = lightness(ink) > 0.5
    accents = (f"accent{number}" for number in range(1, 7))
    accent = next((one for one in accents if (lightness(one) > 0.5) == dark_page), ink)
    return dict.fromkeys(("ink", "strong", "muted", "pass", "warn", "fail"), Colour(ink)) | {
        "accent": Colour(accent),
        "on_accent": Colour(max(("bg1", "tx1"), key=lambda slot: abs(lightness(slot) - lightness(accent)))),
        "panel": Colour(ink, 0.07),
        "rule": Colour(ink, 0.25),
        "stress": Colour(accent, 0.16),
        "compare": Colour(ink, 0.45),
    }


class Look(Record):
    theme: str = "light"
    font: str = "Arial"
    chinese_font: str = "Microsoft JhengHei"


@cache
def themes() -> dict[str, dict[str, str]]:
    return dict(json.loads(_file("themes.json")))


def part_xml(name: str, look: Look) -> str:
    fonts = {"font": escape(look.font), "chinese_font": escape(look.chinese_font)}
    return Template(_file(f"{name}.xml")).substitute(themes()[look.theme], **fonts)


@cache
def house_stage(look: Look = Look()) -> Stage:  # noqa: B008
    master, theme = (fromstring(part_xml(name, look)) for name in ("master", "theme"))
    stage = read_stage([(fromstring(part_xml(f"layouts/{name}", look)), master, theme) for name in LAYOUTS])
    assert stage
    return stage


def _file(name: str) -> str:
    return read_bytes(bundled("templates", "deck", *name.split("/"))).decode()
