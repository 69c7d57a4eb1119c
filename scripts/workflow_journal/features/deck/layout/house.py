"""Our own master, layouts and themes, from templates/deck."""

from __future__ import annotations

import json
from functools import cache
from html import escape
from string import Template
from xml.etree.ElementTree import fromstring

from ....core.files import bundled, read_bytes
from ....core.records import Record
from .stage import Stage, read_stage

LAYOUTS = ("cover", "content", "split", "canvas", "statement")  # In the order of the master's list.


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
