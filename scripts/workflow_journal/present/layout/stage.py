"""The room, type and colours that a presentation's layouts give, read from the XML that goes into the deck."""

from __future__ import annotations

import colorsys
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...records import Record
from .shapes import Box

EMU_PER_POINT = 12700
_HOUSE_AREA = 864 * 360  # The body that the kinds' sizes are written for.
_SMALLEST_TYPE = 12
_ROLES = {"title": "title", "ctrTitle": "title", "obj": "body", "body": "body", "subTitle": "body"}
_ROLES |= {"ftr": "footer", "sldNum": "number", "dt": "date"}
_MASTER_STYLES = {"title": "titleStyle", "body": "bodyStyle"}
_NO_WIDER_THAN_ARIAL = ("Arial", "Aptos", "Calibri", "Carlito", "Helvetica", "Liberation S", "Times")


class Colour(Record):
    value: str  # A theme slot, or the RGB that a template's own text has.
    opacity: float = 1


_HOUSE_SLOTS = {"ink": "tx1", "strong": "tx2", "panel": "bg2", "accent": "accent1", "on_accent": "bg1"}
_HOUSE_SLOTS |= {"compare": "accent2", "pass": "accent3", "warn": "accent4", "fail": "accent5", "muted": "accent6"}


class Frame(Record):
    """A placeholder."""

    placeholder: int
    box: Box  # Of its text, inside its insets.
    size: float
    bold: bool
    capitals: bool
    spacing: float
    gap: float
    colour: str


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
    content = min(plain, key=lambda one: (len(_content_roles(one)), one.type != "obj"))
    _, master, theme = layouts[content.position]
    is_house = theme.get("name") == "workflow"

    def like_content(*roles: str) -> Layout:
        alike = (one for one in titled if one.frames["title"][1:] == content.frames["title"][1:] and one not in fronts)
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
    palette = {role: Colour(slot) for role, slot in _HOUSE_SLOTS.items()} | {"rule": Colour("accent2", 0.4)}
    return Stage(
        chosen,
        *_areas(content.frames),
        palette if is_house else _borrowed_palette(content.frames["body"].colour, master, theme),
        stretch=1 if font.startswith(_NO_WIDER_THAN_ARIAL) else 1.15,
        is_house=is_house,
    )


def _content_roles(layout: Layout) -> set[str]:
    return set(layout.frames) - {"title", "kicker", "footer", "number", "date"}


def _areas(frames: dict[str, Frame]) -> tuple[Box, Box, Box]:
    """The content, kicker and footer. Where a layout has no room for the last two, the body gives some up."""
    area = frames["body"].box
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
    for role, shape in _placeholders(layout):
        styles = master.findall(f".//{{*}}{_MASTER_STYLES.get(role, 'otherStyle')}")
        frame = _frame([shape, inherited.get(role, shape), *styles])
        name = "kicker" if _first([shape], "cNvPr", "name") == "Kicker" else role
        name = "side" if name == "body" and name in taken else name
        if frame.box.width > 0:
            yield (f"{name} {frame.placeholder}" if name in taken else name), frame
            taken.add(name)


def _placeholders(part: Element) -> Iterator[tuple[str, Element]]:
    for shape in part.iterfind(".//{*}sp"):
        for mark in shape.iterfind(".//{*}ph"):
            yield _ROLES.get(mark.get("type", "obj"), "other"), shape


def _frame(ancestry: list[Element]) -> Frame:
    def number(path: str, attribute: str, default: int = 0) -> float:
        return float(_first(ancestry, path, attribute).rstrip("%") or default)

    def run(path: str, attribute: str) -> str:
        """LibreOffice saves a placeholder's type on its sample text."""
        return _first(ancestry, f"lvl1pPr/defRPr{path}", attribute) or _first(ancestry, f"r/rPr{path}", attribute)

    left, right = (number("bodyPr", side, 91440) for side in ("lIns", "rIns"))
    top, bottom = (number("bodyPr", side, 45720) for side in ("tIns", "bIns"))
    x, y, width, height = (
        number(f"xfrm/{tag}", name) for tag, name in (("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy"))
    )
    edges = (x + left, y + top, width - left - right, height - top - bottom)
    return Frame(
        placeholder=int(_first(ancestry[:1], "ph", "idx") or 0),
        box=Box(*(edge / EMU_PER_POINT for edge in edges)),
        size=int(run("", "sz") or 1800) / 100,
        bold=run("", "b") in ("1", "true"),
        capitals=run("", "cap") == "all",
        spacing=number("lvl1pPr/lnSpc/spcPct", "val", 100_000) / 100_000,
        gap=number("lvl1pPr/spcBef/spcPts", "val") / 100,
        colour=run("/solidFill/*", "val") or "tx1",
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
        "compare": Colour(ink, 0.45),
    }
