"""Slides as Markdown that a person can edit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from ....core.text import Language
from ..slides import FORMULA, Paragraph, Row, Slide, Span, Text

# Only what could be taken for markup is escaped, so that the draft stays pleasant to edit.
_MARKUP = re.compile(
    r"""
      [\\`*\[\]|~]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore that is not inside a word
    | <(?!\s) | &(?=\#?\w+;)        # a tag, a comment or an entity
    | ^[>+=:-] | ^\#(?!\w)          # the start of a block
    | \#(?=\#*$)                    # the closing marks of a heading
    """,
    re.MULTILINE | re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?!\S)", re.MULTILINE)


def write_draft(slides: list[Slide], say: Language) -> str:
    blocks = [
        f"# {inline(slides[0].title)}",
        say(
            "Edit freely: your changes are never overwritten. `##` starts a slide, `###` is a big number, `#####` is"
            " the line above the title, `######` is the footer, and `>` is the notes. A chart is drawn from its table."
        ),
    ]
    uses: Counter[str] = Counter()
    for number, slide in enumerate(slides, 1):
        key = re.sub(r"[^\w-]", "_", slide.key) or "slide"
        uses[key] += 1
        blocks += _blocks(slide, number, key if uses[key] == 1 else f"{key}-again.{uses[key]}")
    return "\n\n".join(blocks) + "\n"


def _blocks(slide: Slide, number: int, key: str) -> Iterator[str]:
    yield f"## Slide {number} — {inline(slide.title)}\n<!-- kind: {slide.kind} -->\n<!-- slide: {key} -->"
    if slide.kicker:
        yield f"##### {inline(slide.kicker)}"
    for header, *rows in slide.tables:
        yield "\n".join([_row(header), "|" + " --- |" * len(header), *map(_row, rows)])
    for picture in slide.pictures:
        yield f"![{escaped(picture.description)}]({picture.path})"
    yield from map(_paragraph, slide.body)
    if slide.footer:
        yield f"###### {inline(slide.footer)}"
    if slide.notes:
        lines = "\n\n".join(map(inline, slide.notes)).split("\n")
        yield "\n".join(f"> {line}".rstrip() for line in lines)


def _row(row: Row) -> str:
    cells = (inline(cell, bar=r"\|") for cell in row)  # A bar ends a cell even inside code or a formula.
    return f"| {' | '.join(cells)} |"


def _paragraph(paragraph: Paragraph) -> str:
    text = inline(paragraph.text)
    if paragraph.figure:
        return f"### {escaped(paragraph.figure)}" + (f" — {text}" if text else "")
    if paragraph.number:
        return f"{paragraph.number}. " + text.replace("\n", "\n    ")
    if paragraph.level:
        return "- " + text.replace("\n", "\n  ")
    return f"**{escaped(paragraph.label)}**: {text}" if paragraph.label else text


def inline(text: Text, bar: str = "|") -> str:
    """Prices keep their plain dollars, unless they would be read back as a formula."""
    written = "".join(_span(span, bar, "$") for span in text)
    if "$" in written and FORMULA.findall(written) != [span.text.replace("|", bar) for span in text if span.math]:
        return "".join(_span(span, bar, r"\$") for span in text)
    return written


def _span(span: Span, bar: str, dollar: str) -> str:
    if span.code:
        return f"`{span.text.replace('|', bar)}`"
    if span.math:
        words = span.text.replace("|", bar)
    else:
        words = _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", span.text)).replace("$", dollar)
    return f"**{words}**" if span.bold else words


def escaped(words: str) -> str:
    return inline((Span(words),))
