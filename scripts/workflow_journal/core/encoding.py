"""Bytes that a person saved, as text."""

from __future__ import annotations

import sys
from contextlib import suppress

from .errors import BadInput
from .files import read_bytes
from .text import bare_reason

# What our users' editors save, each with a handicap: a short note reads about as well in several of them.
_LEGACY = {"utf_32": 0, "utf_16": 0, "cp950": 0, "gb18030": 0.03, "cp1252": 0.2, "utf_16_le": 0.3, "utf_16_be": 0.3}


def read_any_text(path: str) -> str:
    """A file that a person saved, in whichever encoding, with LF line ends."""

    return decode_text(read_bytes(path), path)


def read_input(path: str, limit: int, *, takes_stdin: bool = True) -> tuple[bytes, str]:
    """The content, with one byte over `limit` if there is more, and a name for it. `-` is standard input."""
    is_stdin = takes_stdin and path == "-"
    name = "stdin" if is_stdin else path
    try:
        with sys.stdin.buffer if is_stdin else open(path, "rb") as file:
            return file.read(limit + 1), name
    except OSError as error:
        raise BadInput(
            "no-file", "cannot read {path}: {why}", "check the path", path=name, why=bare_reason(error)
        ) from None


def decode_text(content: bytes, name: str) -> str:
    return decode(content, name).replace("\r\n", "\n").replace("\r", "\n")


def decode(content: bytes, name: str) -> str:
    """A shell's `>>` adds lines in its own encoding, so lines that are sound UTF-8 stay as they are."""
    if b"\0" in content:
        start = content.rfind(b"\n", 0, content.index(b"\0") - 1) + 1 if b"\0" not in content[:4] else 0
        whole = start == 0 or content.startswith((b"\xff\xfe", b"\xfe\xff"))
        return _detected(content, name) if whole else decode(content[:start], name) + _detected(content[start:], name)
    with suppress(UnicodeDecodeError):  # UTF-8 needs no library, so that a bare clone reads it.
        return content.decode("utf-8-sig")
    raw, lines = content.split(b"\n"), content.decode("utf-8-sig", "surrogateescape").split("\n")
    unsound = [index for index, line in enumerate(lines) if line.encode(errors="ignore").decode() != line]
    if sum(not line.isascii() for line in lines) < 1.2 * len(unsound):  # A few lines are valid UTF-8 by chance.
        return _detected(content, name)
    for index, line in zip(unsound, _detected(b"\n".join(raw[i] for i in unsound), name).split("\n"), strict=False):
        lines[index] = line
    return "\n".join(lines)


def _detected(content: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=list(_LEGACY), threshold=0.6)
    if not readings:
        raise BadInput("encoding", "{name}: cannot tell which encoding this is", "save it as UTF-8", name=name)
    return str(min(readings, key=lambda one: one.chaos + _LEGACY.get(one.encoding, 0)))
