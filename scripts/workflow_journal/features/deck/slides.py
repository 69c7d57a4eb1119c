"""What a slide says, apart from how it is written or drawn, and how pasted text is made fit for one."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...core.records import Record

# A verdict is always a mark, a word and a theme colour, so that it survives a grey printout.
VERDICT_BADGES = {"PASS": "✓ PASS", "WARN": "▲ WARN", "FAIL": "× FAIL"}
DEEPEST_LEVEL = 3  # The master styles this many levels of bullets.
MOST_SLIDES = 1000  # python-pptx takes quadratic time: 10 seconds for this many, 90 for 3,000.


_TERMINAL_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-9])")
_LINE_END = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FENCE = re.compile(r"```+[\w+-]*$")
_EMPHASIS = r"(?<![A-Za-z0-9*/])\*\*([^\s*/](?:[^*\n]*[^\s*/])?)\*\*(?![A-Za-z0-9*])"  # Not 2**10 or **/x.
_CODE = r"(?<!`)`([^`\s](?:[^`\n]*[^`\s])?)`(?!`)"

_LATEX = r"(?>(?:[^$`\\\n]|\\.){1,1000})"
# With no sign of LaTeX in it, another script, three words in a row or a word after an amount make it a sentence.
_SENTENCE = (
    r"(?=[^$\\^_]*\$) (?: [^$]*? (?:[^ -\u03ff\u2010-\u22ff\s] | (?:\b[A-Za-z]{2,}[ ]){3}) | \d[^$=]*?[ ][A-Za-z]{2} )"
)
_SHELL = r"""\{\w+(?: : | \}(?![\^_]) ) | \([^$]*\$\( | [^$]*? (?: " | [=!]~ | && | :: | \.\* )"""
FORMULA = re.compile(
    rf"""(?x: (?<![\\$]) (
        \$\$ (?!{_SENTENCE}) (?>(?:{_LATEX} | \\?\n){{1,40}}) \$\$ (?![$\d])
      | \$ (?=[ ]?\\[A-Za-z] | \^[\d{{\\+-] | _[\d{{]) {_LATEX} (?<![\\/]) \$(?!\$)    # even in 5$\mu$m or CO$_2$
      | (?<![A-Za-z0-9]) \$ (?!\s | {_SHELL} | {_SENTENCE}) {_LATEX}
        (?<![\s/:=(\[]) \$ (?=th\b | [^A-Za-z0-9_{{$] | \Z)                           # not $5-$10 or $HOME/$USER
    ))"""
)
_STARS, _SET_APART = (re.compile(f"{marks}|{FORMULA.pattern}") for marks in (_EMPHASIS, _CODE))


class Span(Record):
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    small: bool = False  # The words that go with a big number.
    math: bool = False  # A whole formula as it was typed, dollars and all, or one of its pieces.
    pieces: tuple[Span, ...] = ()  # What a formula is shown as. They take a library, so `harvest` has none.
    script: str = ""  # Where a piece stands: "^" is raised, and "^_" is lowered within what is raised.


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
    """The text before and after a position, each keeping its styles. A formula stays whole, unless it is first."""
    before: list[Span] = []
    after: list[Span] = []
    for span in text:
        if span.math and 0 < position < len(span.text):
            span, position = (span, 0) if before else (Span(span.text), position)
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


def merged(spans: Iterable[Span]) -> Text:
    """Neighbours of one style as one span. Each formula stays a span of its own."""
    text: list[Span] = []
    for span in spans:
        if text and not span.math and span[1:] == text[-1][1:]:
            span = span._replace(text=text.pop().text + span.text)
        text.append(span)
    return tuple(text)


def clean(pasted: str) -> str:
    text = _LINE_END.sub("\n", _TERMINAL_SEQUENCE.sub("", pasted))
    return _NOT_IN_XML.sub("", text).expandtabs(4)


def one_line(pasted: str) -> str:
    return re.sub(r"\s*\n\s*", " ", clean(pasted)).strip()


def literal(pasted: str) -> Text:
    """A user's words are never markup, except that `backticks` set code, $dollars$ a formula, and **stars** go."""
    lines = (line for line in map(str.strip, clean(pasted).split("\n")) if line and not _FENCE.match(line))
    words, spans, done = _STARS.sub(lambda found: found[1] or found[0], "\n".join(lines)), [], 0
    for found in _SET_APART.finditer(words):
        apart = Span(found[1], code=True) if found[1] else Span(found[0].replace("\n", " "), math=True)
        spans += [Span(words[done : found.start()]), apart]
        done = found.end()
    return tuple(span for span in (*spans, Span(words[done:])) if span.text)


def phrase(pasted: str) -> Text:
    """The same on one line, for a title or a cell."""
    return tuple(span._replace(text=span.text.replace("\n", " ")) for span in literal(pasted))


def bold(text: Text) -> Text:
    """Unless it mixes words with code or a formula, which Markdown could not make bold without its stars showing."""
    return text if text[1:] else tuple(span._replace(bold=not span.code) for span in text)


def file_name(path: str) -> str:
    return one_line(re.split(r"[/\\]", path.rstrip("/\\"))[-1])
