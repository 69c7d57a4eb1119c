"""Keeps a user's text from posing as structure. Markdown viewers show the escapes as the original."""

from __future__ import annotations

import re

from ..core.text import one_line

_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f]|<(?=!--)|&(?=#[0-9]+;)")

# Four spaces past the enclosing block: from there on, no Markdown reader sees a heading or a fence.
FIELD_INDENT, ITEM_INDENT = " " * 4, " " * 6


def escape(text: str, also: str = "") -> str:
    text = _UNSAFE.sub(lambda match: f"&#{ord(match[0])};", text)
    for character in also:
        text = text.replace(character, f"&#{ord(character)};")
    return text


def unescape(text: str) -> str:
    return re.sub(r"&#([0-9]{1,2});", lambda match: chr(int(match[1])), text) if "&#" in text else text


def indent(text: str, margin: str) -> str:
    first, *rest = escape(text).split("\n")
    return "\n".join([first, *(line and margin + line for line in rest)])


def shown(text: str) -> str:
    """A user's text within one line of generated Markdown."""
    return escape(one_line(text))
