"""What a slide says, apart from how it is written in a draft or drawn in a deck."""

from __future__ import annotations

from ...core.records import Record

# A verdict is always a mark, a word and a theme colour, so that it survives a grey printout.
VERDICT_BADGES = {"PASS": "✓ PASS", "WARN": "▲ WARN", "FAIL": "× FAIL"}
DEEPEST_LEVEL = 3  # The master styles this many levels of bullets.
MOST_SLIDES = 1000  # python-pptx takes quadratic time: 10 seconds for this many, 90 for 3,000.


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
    description: str


class Slide(Record):
    kind: str
    title: Text
    body: tuple[Paragraph, ...] = ()
    pictures: tuple[Picture, ...] = ()
    tables: tuple[Table, ...] = ()
    kicker: Text = ()  # The short line above the title.
    footer: Text = ()
    notes: tuple[Text, ...] = ()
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
