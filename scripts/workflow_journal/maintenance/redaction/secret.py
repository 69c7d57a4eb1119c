"""The text to remove, in every way that our files may spell it."""

from __future__ import annotations

import locale
import re
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress

from ...core.errors import BadInput
from ...core.text import one_line
from ...journal.entry import REDACTED

_MIN_LENGTH = 3
_MIN_PART = 8  # Fewer characters of the text may well be part of something else.


class Secret:
    def __init__(self, *readings: str, is_certain: bool = True) -> None:
        """There are several `readings` where the text came as bytes. Unless `is_certain`, all may be wrong."""
        for text in map(str.strip, readings):
            if (len(text) < _MIN_LENGTH and text.isascii()) or text.upper() in REDACTED:
                raise BadInput("bad-value", "`{text}` is too little to redact", "give more of the text", text=text)
        forms = (unicodedata.normalize(form, text) for text in readings for form in ("NFC", "NFD"))
        self.texts = [*dict.fromkeys(map(one_line, (*readings, *forms)))]
        self.is_certain = is_certain
        self._pattern = re.compile("|".join(map(_pattern, self.texts)), re.IGNORECASE)
        # A slide shows what is between backticks as code, without them.
        on_slides = [bare for text in self.texts if len(bare := text.replace("`", "").strip()) >= _MIN_PART]
        self._in_output = re.compile("|".join(map(_pattern, dict.fromkeys([*self.texts, *on_slides]))), re.IGNORECASE)

    def is_in(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def is_in_bytes(self, content: bytes) -> bool:
        readings = (content[start:].decode("utf-16-le", "replace") for start in (0, 1))
        return self.is_in(content.decode(errors="replace")) or any(map(self.is_in, readings))

    def removed(self, text: str) -> str:
        return self._pattern.sub(REDACTED, text)

    def removed_from_output(self, text: str) -> str:
        for start, end in reversed(self.places_in_output(text)):
            text = text[:start] + REDACTED + text[end:]
        return text

    def places_in_output(self, text: str) -> list[tuple[int, int]]:
        """In order. What we build cuts long lines short, so there the start of the text before a `…` counts too."""
        places: list[tuple[int, int]] = []
        for start, end in sorted([*(match.span() for match in self._in_output.finditer(text)), *self._clipped(text)]):
            if places and start < places[-1][1]:
                start, end = places[-1][0], max(end, places.pop()[1])
            places.append((start, end))
        return places

    def _clipped(self, text: str) -> Iterator[tuple[int, int]]:
        for end in (match.start() for match in re.finditer(" ?…", text)):
            for whole in self.texts:
                lengths = range(_MIN_PART, min(len(whole), end + 1))
                yield from ((end - n, end) for n in lengths if text[end - n : end].lower() == whole[:n].lower())


def secret_from(content: bytes, stated: str) -> Secret:
    """A shell pipes text in its own code page. A wrong reading is found nowhere, so every likely one is sought."""
    with suppress(UnicodeDecodeError):
        text = content.decode("utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig")
        # Windows PowerShell pipes a `?` for each character outside ASCII.
        return Secret(text, *_readings(content, [locale.getencoding()]), is_certain=not re.search(r"\?\?|\0", text))
    return Secret(content.decode(errors="replace"), *_readings(content, code_pages(stated)), is_certain=False)


def code_pages(stated: str) -> list[str]:
    """The one that the settings state, the system's own, and those that our users' editors save in."""
    usual = [locale.getencoding(), "cp950", "gb18030", "cp932", "cp949", "cp1252"]
    with suppress(LookupError, ValueError):
        b"a".decode(stated)
        return [stated, *usual]
    return usual


def _readings(content: bytes, encodings: list[str]) -> Iterator[str]:
    for encoding in encodings:
        with suppress(UnicodeDecodeError):
            yield content.decode(encoding)


def _pattern(text: str) -> str:
    """In any layout, as the journal, a JSON string or a Markdown draft would spell it."""

    def spelled(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        in_json = "".join(rf"\\u{unit}" for unit in units)
        plain = character if character.isalnum() else rf"\\?{re.escape(character)}"
        return rf"(?:{plain}|&#{ord(character)};|{in_json})"

    return r"(?:\n>|\s|&#10;|\\[nt])++".join("".join(map(spelled, word)) for word in text.split())
