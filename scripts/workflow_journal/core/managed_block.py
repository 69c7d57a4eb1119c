"""A marked block of ours inside a file that is the user's. Every other byte of it stays."""

from __future__ import annotations

from .errors import WorkflowError
from .files import read_bytes, replace

_BOM = b"\xef\xbb\xbf"


def _markers(comment: str, name: str) -> tuple[bytes, bytes]:
    closing = " -->" if comment == "<!--" else ""
    label = f"workflow {name}".strip()
    return f"{comment} begin {label}{closing}".encode(), f"{comment} end {label}{closing}".encode()


def _split(content: bytes, comment: str, name: str) -> tuple[bytes, bytes | None, bytes]:
    """What comes before the block, what it holds if it is there, and what comes after."""
    begin, end = _markers(comment, name)
    bom = _BOM if content.startswith(_BOM) else b""
    lines = content[len(bom) :].splitlines(keepends=True)
    bare = [line.strip() for line in lines]
    if begin not in bare:
        return content, None, b""
    first = bare.index(begin)
    if end not in bare[first:]:
        raise WorkflowError(
            "broken-block",
            "`{begin}` has no end",
            "add `{end}` after our lines",
            begin=begin.decode(),
            end=end.decode(),
        )
    last = bare.index(end, first)
    return bom + b"".join(lines[:first]), b"".join(lines[first + 1 : last]), b"".join(lines[last + 1 :])


def has_block(path: str, comment: str) -> bool:
    return _split(read_bytes(path), comment, "")[1] is not None


def block_text(content: bytes, comment: str, name: str = "") -> str | None:
    """What the block holds, as `with_block` was given it."""
    held = _split(content, comment, name)[1]
    return None if held is None else held.decode(errors="replace").replace("\r\n", "\n").removesuffix("\n")


def with_block(content: bytes, text: str, comment: str, name: str = "") -> bytes:
    before, old, after = _split(content, comment, name)
    begin, end = _markers(comment, name)
    line_end = b"\r\n" if b"\r\n" in content else b"\n"
    gap = line_end if old is None and before else b""  # Ends an open last line, or else leaves a blank one.
    return before + gap + line_end.join([begin, *text.encode().split(b"\n"), end, after])


def put_block(path: str, text: str, comment: str, name: str = "") -> None:
    content = read_bytes(path)
    if (wanted := with_block(content, text, comment, name)) != content:
        replace(path, wanted)


def without_block(content: bytes, comment: str, name: str = "") -> bytes:
    """Undoes `with_block`, to the byte."""
    before, old, after = _split(content, comment, name)
    if old is None:
        return content
    opened = before.removesuffix(b"\n").removesuffix(b"\r")
    return (before if after and not opened.endswith(b"\n") else opened) + after
