"""Bytes that a person saved, as text."""

from __future__ import annotations

from .errors import BadInput

# What our users' editors save. A short note gives a detector too little to choose among all encodings.
_LEGACY = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp950", "gb18030", "cp1252"]


def decode_text(content: bytes, name: str) -> str:
    return decode(content, name).replace("\r\n", "\n").replace("\r", "\n")


def decode(content: bytes, name: str) -> str:
    try:
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_LEGACY).best()
    if match is None:
        raise BadInput("encoding", f"{name}: cannot tell which encoding this is", "save it as UTF-8")
    return str(match)
