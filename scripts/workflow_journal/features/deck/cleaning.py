"""Text as it was pasted, made fit for a slide."""

from __future__ import annotations

import re

from .slides import Span, Text

_TERMINAL_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-9])")
_LINE_END = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FENCE = re.compile(r"```+[\w+-]*$")
_EMPHASIS = re.compile(r"(?<![A-Za-z0-9*/])\*\*([^\s*/](?:[^*\n]*[^\s*/])?)\*\*(?![A-Za-z0-9*])")  # Not 2**10 or **/x.
_CODE = re.compile(r"(?<!`)`([^`\s](?:[^`\n]*[^`\s])?)`(?!`)")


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
