"""Slides as Markdown that a person can edit."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..language import Language
from .slides import Paragraph, Slide, Span, Text

# Only what could be taken for markup is escaped, so that the draft stays pleasant to edit.
_MARKUP = re.compile(
    r"""
      [\\`*\[\]|~]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore that is not inside a word
    | <(?!\s) | &(?=\#?\w+;)        # a tag, a comment or an entity
    | ^[\#>+=:-]                    # the start of a block
    | \#(?=\#*$)                    # the closing marks of a heading
    """,
    re.MULTILINE | re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?!\S)", re.MULTILINE)


def write_draft(slides: list[Slide], say: Language) -> str:
    blocks = [
        f"# {_inline(slides[0].title)}",
        say(
            "Edit freely: your changes are never overwritten. Each `##` heading starts a slide, whose kind"
            " is cover, text or picture. A `######` line is its footer, and a `>` quotation is its notes."
        ),
    ]
    for number, slide in enumerate(slides, 1):
        blocks.extend(_blocks(slide, number))
    return "\n\n".join(blocks) + "\n"


def _blocks(slide: Slide, number: int) -> Iterator[str]:
    yield f"## Slide {number} — {_inline(slide.title)}\n<!-- kind: {slide.kind} -->"
    for picture in slide.pictures:
        yield f"![{_escaped(picture.description)}]({picture.path})"
    yield from map(_paragraph, slide.body)
    if slide.footer:
        yield f"###### {_inline(slide.footer)}"
    if slide.notes:
        lines = "\n\n".join(map(_inline, slide.notes)).split("\n")
        yield "\n".join(f"> {line}".rstrip() for line in lines)


def _paragraph(paragraph: Paragraph) -> str:
    text = _inline(paragraph.text)
    if paragraph.level:
        return "- " + text.replace("\n", "\n  ")
    return f"**{_escaped(paragraph.label)}**: {text}" if paragraph.label else text


def _inline(text: Text) -> str:
    return "".join(map(_span, text))


def _span(span: Span) -> str:
    if span.code:
        return f"`{span.text}`"
    return f"**{_escaped(span.text)}**" if span.bold else _escaped(span.text)


def _escaped(words: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", words))
