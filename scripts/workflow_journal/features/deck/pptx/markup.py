"""Text and colour as DrawingML. python-pptx has no interface for bullets, opacity or a run's East Asian language."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import Any

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from ..layout.shapes import MARK_COLOURS, Line
from ..layout.stage import Colour, Frame, Stage
from ..layout.typesetting import EAST_ASIAN, SMALL
from ..slides import Span

_HIGHEST_NUMBER = 32767  # The most that a numbered list may start at.
_CODE_FONT = "Consolas"


def elements(xml: str) -> list[Any]:
    return list(parse_xml(f"<root {nsdecls('a', 'c')}>{xml}</root>"))


def solid(colour: str, stage: Stage) -> str:
    """`colour` is a role in the palette, or a placeholder's own."""
    value, opacity = stage.palette.get(colour) or Colour(colour)
    tag = "srgbClr" if all(digit in "0123456789abcdef" for digit in value.lower()) else "schemeClr"
    alpha = f'<a:alpha val="{round(opacity * 100_000)}"/>' if opacity < 1 else ""
    return f'<a:solidFill><a:{tag} val="{escape(value)}">{alpha}</a:{tag}></a:solidFill>'


def write(body: Any, lines: Iterable[Line], stage: Stage, frame: Frame | None = None) -> None:
    """Replace a text body's paragraphs. In a placeholder, whatever its `frame` says already is left to inherit."""
    for paragraph in body.findall("{*}p"):
        body.remove(paragraph)
    paragraphs, start = [], 0
    for place, line in enumerate(lines):
        start = (start or line.number) if line.number else start if line.level > 1 else 0  # One list, one start.
        properties = _properties(line._replace(gap=line.gap if place else 0), start, stage, frame)
        runs = "".join(_runs(span, line, stage, frame) for span in line.text)
        end = "" if runs else f'<a:endParaRPr sz="{round(line.size * 100)}"/>'
        paragraphs.append(f"<a:p>{properties}{runs}{end}</a:p>")
    body.extend(elements("".join(paragraphs)))


def _properties(line: Line, start: int, stage: Stage, frame: Frame | None) -> str:
    attributes = f' algn="{line.align or "l"}"' if line.align or not frame else ""
    attributes += f' lvl="{max(line.level - 1, 0)}" marL="{Pt(line.indent)}" indent="{-Pt(line.hang)}" hangingPunct="0"'
    children = ""
    if not frame or line.spacing != frame.spacing:
        children += f'<a:lnSpc><a:spcPct val="{round(line.spacing * 100_000)}"/></a:lnSpc>'
    if not frame or line.gap != frame.gap or not stage.is_house:
        children += f'<a:spcBef><a:spcPts val="{round(line.gap * 100)}"/></a:spcBef>'
    if not stage.is_house:
        children += '<a:spcAft><a:spcPts val="0"/></a:spcAft>'
    if line.number:
        children += f'<a:buAutoNum type="arabicPeriod" startAt="{min(start, _HIGHEST_NUMBER)}"/>'
    elif not line.level:
        children += "<a:buNone/>"
    elif not frame:
        children += '<a:buFont typeface="Arial"/><a:buChar char="•"/>'
    return f"<a:pPr{attributes}>{children}</a:pPr>"


def _default_colour(frame: Frame | None) -> str:
    return "ink" if not frame else "" if frame.inherits else frame.colour


def _runs(span: Span, line: Line, stage: Stage, frame: Frame | None) -> str:
    size, bold = int(line.size * SMALL) if span.small else line.size, span.bold or line.bold
    is_marked = (span.bold or (line.bold and line.colour == "accent")) and span.text[:2] in MARK_COLOURS
    colour = MARK_COLOURS[span.text[:2]] if is_marked else line.colour or _default_colour(frame)
    attributes = f' lang="{"zh-TW" if EAST_ASIAN.search(span.text) else "en-US"}"'
    if not frame or size != frame.size or not stage.is_house:
        attributes += f' sz="{round(size * 100)}"'
    if not frame or (bold and not (frame.bold and frame.inherits)):
        attributes += f' b="{int(bold)}"'
    attributes += ' i="1"' * span.italic
    children = (solid(colour, stage) if colour else "") + f'<a:latin typeface="{_CODE_FONT}"/>' * span.code
    style = f"<a:rPr{attributes}>{children}</a:rPr>"
    runs = (f"<a:r>{style}<a:t>{escape(words)}</a:t></a:r>" if words else "" for words in span.text.split("\n"))
    return f"<a:br>{style}</a:br>".join(runs)
