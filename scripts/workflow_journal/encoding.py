"""Bytes that a person saved, as text."""

from __future__ import annotations

from contextlib import suppress

from .errors import BadInput

# What our users' editors save, each with a handicap: a short note reads about as well in several of them.
_LEGACY = {"utf_32": 0, "utf_16": 0, "cp950": 0, "gb18030": 0.03, "cp1252": 0.2, "utf_16_le": 0.3, "utf_16_be": 0.3}


def decode_text(content: bytes, name: str) -> str:
    return decode(content, name).replace("\r\n", "\n").replace("\r", "\n")


def decode(content: bytes, name: str) -> str:
    """UTF-8 needs no library, so that a bare clone reads it."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=list(_LEGACY), threshold=0.6)
    if not readings:
        raise BadInput("encoding", f"{name}: cannot tell which encoding this is", "save it as UTF-8")
    return str(min(readings, key=lambda one: one.chaos + _LEGACY.get(one.encoding, 0)))
