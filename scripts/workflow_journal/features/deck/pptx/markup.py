"""Text and colour as DrawingML. python-pptx has no interface for bullets, opacity or a run's East Asian language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from ..direction import LEFT_TO_RIGHT_MARK, leftward_language, runs_leftward, stretches
from ..layout.shapes import MARK_COLOURS, Line
from ..layout.stage import Colour, Frame, Stage
from ..layout.typesetting import EAST_ASIAN, SMALL, as_shown
from ..slides import FORMULA, Span, Text, characters

_HIGHEST_NUMBER = 32767  # The most that a numbered list may start at.
_CODE_FONT, _MATH_FONT = "Consolas", "Times New Roman"
# Per cent of the type's size. A script within a script is also set smaller, as far as it can still be read.
_BASELINES = {"^": 35, "_": -22, "^^": 85, "^_": 18, "_^": 2, "__": -55}
_NESTED_SCRIPT, _SMALLEST_SIZE = 0.8, 12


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
    paragraphs, start = [], 0
    for place, line in enumerate(lines):
        start = (start or line.number) if line.number else start if line.level > 1 else 0  # One list, one start.
        properties = _properties(line._replace(gap=line.gap if place else 0), start, stage, frame)
        runs = "".join(_runs(span, language, line, stage, frame) for span, language in _by_language(line.text))
        end = "" if runs else f'<a:endParaRPr sz="{round(line.size * 100)}"/>'
        paragraphs.append(properties + runs + end)
    _set_paragraphs(body, paragraphs)


def write_notes(body: Any, notes: Iterable[Text]) -> None:
    """In the notes page's own type, and with formulas as they were typed."""
    _set_paragraphs(body, map(_note, "\n".join(map(characters, notes)).split("\n")))


def _note(words: str) -> str:
    text = tuple(Span(piece, code=place % 2 == 1) for place, piece in enumerate(FORMULA.split(words)) if piece)
    runs = (f'<a:r><a:rPr lang="{code}"/><a:t>{escape(span.text)}</a:t></a:r>' for span, code in _by_language(text))
    return '<a:pPr algn="r" rtl="1"/>' * is_leftward(text) + "".join(runs)


def _set_paragraphs(body: Any, contents: Iterable[str]) -> None:
    for paragraph in body.findall("{*}p"):
        body.remove(paragraph)
    body.extend(elements("".join(f"<a:p>{content}</a:p>" for content in contents)))


def is_leftward(text: Text) -> bool:
    return runs_leftward(" ".join(span.text for span in text if not (span.math or span.code)))


def _by_language(text: Text) -> Iterator[tuple[Span, str]]:
    """PowerPoint goes by a run's language for its direction, and LibreOffice by the marks around it."""
    if not is_leftward(text):
        yield from ((span, _language(span.text)) for span in as_shown(text))
        return
    leftward, mark = leftward_language(characters(text)), Span(LEFT_TO_RIGHT_MARK)
    for span in text:
        for words, is_rightward in [(span.text, True)] if span.math or span.code else stretches(span.text):
            pieces = as_shown((span._replace(text=words),))
            if is_rightward and not words.isalnum():
                pieces = (mark, *pieces, mark)
            yield from ((piece, _language(piece.text) if is_rightward else leftward) for piece in pieces)


def _language(words: str) -> str:
    return "zh-TW" if EAST_ASIAN.search(words) else "en-US"


def _properties(line: Line, start: int, stage: Stage, frame: Frame | None) -> str:
    if is_leftward(line.text):
        attributes = f' algn="{"ctr" if line.align == "ctr" else "r"}" rtl="1"'
    else:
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


def _runs(span: Span, language: str, line: Line, stage: Stage, frame: Frame | None) -> str:
    size, bold = int(line.size * SMALL) if span.small else line.size, span.bold or (line.bold and not span.math)
    if span.script[1:]:
        size = min(size, max(round(size * _NESTED_SCRIPT), _SMALLEST_SIZE))
    is_marked = (span.bold or (line.bold and line.colour == "accent")) and span.text[:2] in MARK_COLOURS
    colour = MARK_COLOURS[span.text[:2]] if is_marked else line.colour or _default_colour(frame)
    attributes = f' lang="{language}"'
    if not frame or size != frame.size or not stage.is_house:
        attributes += f' sz="{round(size * 100)}"'
    if not frame or span.math or (bold and not (frame.bold and frame.inherits)):
        attributes += f' b="{int(bold)}"'  # In a formula, bold means a vector, even in a bold title.
    attributes += ' i="1"' * span.italic
    if span.script:
        attributes += f' baseline="{_BASELINES[span.script] * 1000}"'
    children = solid(colour, stage) if colour else ""
    if span.code or span.math:
        children += f'<a:latin typeface="{_CODE_FONT if span.code else _MATH_FONT}"/>'
    style = f"<a:rPr{attributes}>{children}</a:rPr>"
    runs = (f"<a:r>{style}<a:t>{escape(words)}</a:t></a:r>" if words else "" for words in span.text.split("\n"))
    return f"<a:br>{style}</a:br>".join(runs)
