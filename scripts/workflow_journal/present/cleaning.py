"""Text as it was pasted, made fit for a slide."""

from __future__ import annotations

import re

from .slides import Span, Text

_TERMINAL_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-9])")
_LINE_END = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CODE = re.compile(r"(?<!`)`([^`\s](?:[^`\n]*[^`\s])?)`(?!`)")


def clean(pasted: str) -> str:
    text = _LINE_END.sub("\n", _TERMINAL_SEQUENCE.sub("", pasted))
    return _NOT_IN_XML.sub("", text).expandtabs(4)


def one_line(pasted: str) -> str:
    return re.sub(r"\s*\n\s*", " ", clean(pasted)).strip()


def literal(pasted: str) -> Text:
    """A user's words, which are never markup, except that `backticks` set code."""
    lines = filter(None, map(str.strip, clean(pasted).split("\n")))
    pieces = _CODE.split("\n".join(lines))
    return tuple(Span(piece, code=place % 2 == 1) for place, piece in enumerate(pieces) if piece)
