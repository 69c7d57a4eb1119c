"""What a slide says, apart from how it is written or drawn, and how pasted text is made fit for one."""

from __future__ import annotations

import re

from ...core.records import Record

# A verdict is always a mark, a word and a theme colour, so that it survives a grey printout.
VERDICT_BADGES = {"PASS": "✓ PASS", "WARN": "▲ WARN", "FAIL": "× FAIL"}
DEEPEST_LEVEL = 3  # The master styles this many levels of bullets.
MOST_SLIDES = 1000  # python-pptx takes quadratic time: 10 seconds for this many, 90 for 3,000.


_TERMINAL_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-9])")
_LINE_END = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FENCE = re.compile(r"```+[\w+-]*$")
_EMPHASIS = re.compile(r"(?<![A-Za-z0-9*/])\*\*([^\s*/](?:[^*\n]*[^\s*/])?)\*\*(?![A-Za-z0-9*])")  # Not 2**10 or **/x.
_CODE = re.compile(r"(?<!`)`([^`\s](?:[^`\n]*[^`\s])?)`(?!`)")


class Span(Record):
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    small: bool = False  # The words that go with a big number.


Text = tuple[Span, ...]
Row = tuple[Text, ...]
Table = tuple[Row, ...]  # The header, then the rows.


class Paragraph(Record):
    text: Text
    label: str = ""  # Stands before the text, as "Cause" does.
    level: int = 0  # The depth of a list item; 0 is not in a list.
    number: int = 0  # Its place in a numbered list; 0 takes a bullet.
    figure: str = ""  # A big number, of which the text is the caption.


class Picture(Record):
    path: str  # Relative to the draft.
    description: str  # Its alt text, and beside other pictures its caption.
    aspect: float = 4 / 3  # Width by height, once the file has been read.


class Slide(Record):
    kind: str
    title: Text
    body: tuple[Paragraph, ...] = ()
    pictures: tuple[Picture, ...] = ()
    tables: tuple[Table, ...] = ()
    kicker: Text = ()  # The short line above the title.
    footer: Text = ()
    notes: tuple[Text, ...] = ()
    key: str = ""  # What it is about, such as an event's id. It is the same in every harvest.
    continued: bool = False  # This is what an earlier page had no room for.


def characters(text: Text) -> str:
    return "".join(span.text for span in text)


def cut(text: Text, position: int) -> tuple[Text, Text]:
    """The text before and after a position, each keeping its styles."""
    before, after = [], []
    for span in text:
        before.append(span._replace(text=span.text[:position]))
        after.append(span._replace(text=span.text[position:]))
        position = max(0, position - len(span.text))
    return trimmed(tuple(before)), trimmed(tuple(after))


def trimmed(text: Text) -> Text:
    """Without empty spans, or white space at either end."""
    spans = [span for span in text if span.text]
    while spans and spans[0].text.isspace():
        del spans[0]
    while spans and spans[-1].text.isspace():
        del spans[-1]
    if spans:
        spans[0] = spans[0]._replace(text=spans[0].text.lstrip())
        spans[-1] = spans[-1]._replace(text=spans[-1].text.rstrip())
    return tuple(spans)


def clean(pasted: str) -> str:
    text = _LINE_END.sub("\n", _TERMINAL_SEQUENCE.sub("", pasted))
    return _NOT_IN_XML.sub("", text).expandtabs(4)


def one_line(pasted: str) -> str:
    return re.sub(r"\s*\n\s*", " ", clean(pasted)).strip()


def literal(pasted: str) -> Text:
    """A user's words, which are never markup, except that `backticks` set code and **stars** go."""
    lines = (line for line in map(str.strip, clean(pasted).split("\n")) if line and not _FENCE.match(line))
    pieces = _CODE.split(_EMPHASIS.sub(r"\1", "\n".join(lines)))
    return tuple(Span(piece, code=place % 2 == 1) for place, piece in enumerate(pieces) if piece)


def phrase(pasted: str) -> Text:
    """The same on one line, for a title or a cell."""
    return tuple(span._replace(text=span.text.replace("\n", " ")) for span in literal(pasted))


def file_name(path: str) -> str:
    return one_line(re.split(r"[/\\]", path.rstrip("/\\"))[-1])
