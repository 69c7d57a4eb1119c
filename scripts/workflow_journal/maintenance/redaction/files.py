"""Taking a text out of one file that is not a journal."""

from __future__ import annotations

from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from ...core.encoding import decode
from ...core.records import Record
from ...core.registry import contributions
from ...core.text import Message
from ...journal.event import NOTEBOOK, PICTURES, TABLES
from .journals import redacted_copy
from .secret import Secret, code_pages

BUILT = (".pptx", ".pdf", ".html", ".htm")
_TEXT = (".md", ".json", ".txt", ".log", ".patch", ".workflow-tmp", *TABLES)
_TEXT_AND_PICTURES = (".svg", NOTEBOOK)  # Their words may also be drawn, as outlines or as pixels.


class Redacted(Record):
    content: bytes  # The very same, if there was nothing to remove.
    still_holds: bool = False  # Where removing it would break the file.
    has_pictures: bool = False


def redacted(path: str, content: bytes, secret: Secret, stated: str) -> Redacted:
    """`stated` is the `encoding` setting. Raises `ValueError` for a file that cannot be searched."""
    # Each takes the first three arguments, and gives None for a file that is not of its kind.
    for redacted_output in contributions("redacted_output"):
        if outcome := redacted_output(path, content, secret):
            return Redacted(*outcome)
    if path.lower().endswith(".pdf"):
        raise ValueError(Message("the text of a PDF cannot be read"))
    if path.lower().endswith(_TEXT_AND_PICTURES):
        return _redacted_text(path, content, secret, stated)._replace(has_pictures=True)
    if path.lower().endswith(PICTURES):
        return Redacted(content, path.lower().endswith(".eps") and secret.is_in_bytes(content), has_pictures=True)
    if path.lower().endswith(_TEXT):
        return _redacted_text(path, content, secret, stated)
    return Redacted(content, still_holds=secret.is_in_bytes(content))


def _redacted_text(path: str, content: bytes, secret: Secret, stated: str) -> Redacted:
    """A reading is written back only if it gives the same bytes again, so nothing but the text ever changes."""
    is_unicode = b"\0" in content or content.decode(errors="ignore").encode() == content
    encodings = ["utf-16-be" if content.startswith(BOM_UTF16_BE) else "utf-16-le"] if b"\0" in content else []
    new, still_holds = content, False
    for encoding in (*encodings, *([] if is_unicode else code_pages(stated)), "utf-8"):
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        text = new.decode(encoding, errors)
        if (without := redacted_copy(text, secret)) != text:
            still_holds = text.encode(encoding, errors) != new
            new = new if still_holds else without.encode(encoding, errors)
    if b"\0" in content and not content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # PowerShell's `>>` after UTF-8.
        still_holds = still_holds or secret.is_in(new[1:].decode("utf-16-le", "replace"))
    elif new == content and not is_unicode and not secret.texts[0].isascii():
        still_holds = still_holds or secret.is_in(decode(content, path, stated))  # It refuses what is not certain.
    return Redacted(new, still_holds)
