"""What a run prints: read for numbers, masked, and kept in a local file, all in flat memory."""

from __future__ import annotations

import locale
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Lock

from ...core.system import decoded_output
from .arguments import without
from .printed import Printed

MOST_BYTES = 64 << 20  # Past this, only the end is kept as well. Numbers are read from all of it.
_BATCH_BYTES = 1 << 18  # Masked together, so that a key of many lines is seen whole.
_LINE_BYTES, _END_BYTES = 1 << 16, 1 << 14
_ERROR_LINES, _ERROR_LENGTH = 12, 1500
_NAME_WITHIN, _GIST_LENGTH = 50, 300
_NAMED_ERROR = r"(?:\w+\.)*(\w*(?:Error|Exception|Interrupt)\b.{0,250})"
_ESCAPES = r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)|[\x00-\x08\x1b]"


class Output:
    """Of both streams, line by line as they come. Each has a thread of its own."""

    def __init__(self, path: str | None, secrets: Sequence[str], hide: Callable[[str], str]) -> None:
        self.printed, self.path, self.left_out = Printed(), path, 0
        self._hide, self._lock, self._is_closed = hide, Lock(), False
        self._unended = {False: b"", True: b""}  # By whether it is the stream of errors, as is the next.
        self._ends = {False: b"", True: b""}
        self._secrets = secrets
        self._batch, self._kept, self._last = bytearray(), 0, ""

    def add(self, piece: bytes, is_error: bool) -> None:
        with self._lock:
            self._ends[is_error] = (self._ends[is_error] + piece[-_END_BYTES:])[-_END_BYTES:]
            text = self._unended[is_error] + piece
            end = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
            if len(text) - end > _LINE_BYTES:
                end = max(text.rfind(b" ", end) + 1, len(text) - _LINE_BYTES)
            self._batch += text[:end]
            self._unended[is_error] = text[end:]
            if len(self._batch) > _BATCH_BYTES and not (self._is_closed or _ends_within_key(self._batch)):
                self._take_batch()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._batch += b"".join(text + b"\n" for text in self._unended.values() if text)
            self._take_batch()
            if self.left_out:
                end = _whole_lines(self._last)
                self._write(f"\n[... about {self.left_out - len(end):,} bytes left out ...]\n{end}")

    def error(self) -> str:
        """The end of what it said on the stream of errors, or else on the other."""
        end = self._ends[True] if self._ends[True].strip() else self._ends[False]
        text = _readable(end)
        return end_of(self._hide(_whole_lines(text) if len(end) == _END_BYTES else text))

    def _take_batch(self) -> None:
        text, size = _readable(bytes(self._batch)), len(self._batch)
        self._batch.clear()
        self.printed.read(without(self._secrets, text))
        if self._kept < MOST_BYTES:
            self._kept += size
            self._write(text)
        else:
            self.left_out += size
            self._last = (self._last + text)[-_BATCH_BYTES:]

    def _write(self, text: str) -> None:
        path, self.path = self.path, None
        with suppress(OSError):  # A full disk must not stop the run.
            if path:
                with open(path, "ab") as file:
                    file.write(self._hide(text).encode(errors="replace"))
                self.path = path


def end_of(error: str) -> str:
    """Its last lines, under the one that names the error, since lists show only the start."""
    error = re.sub(r'(?<=File ")[^"\n]*[/\\](?:site|dist)-packages[/\\]', "", error)  # It would name the user's home.
    lines = [line.rstrip() for line in error.splitlines() if line.strip(" ^~")]
    named = (found[1] for line in reversed(lines[-_NAME_WITHIN:]) if (found := re.match(_NAMED_ERROR, line)))
    gist, end = next(named, "".join(lines[-1:]))[-_GIST_LENGTH:], "\n".join(lines[-_ERROR_LINES:])[-_ERROR_LENGTH:]
    return end if end.startswith(gist) or len(lines) < 2 else f"{gist}\n\n{end}"


def _readable(content: bytes) -> str:
    text = decoded_output(content, locale.getencoding())
    text = re.sub(_ESCAPES, "", text) if "\x1b" in text or "\b" in text or "\0" in text else text
    return text.replace("\r", "\n")


def _whole_lines(text: str) -> str:
    """Half of a secret would not be recognised."""
    return text.partition("\n")[2] or text.partition(" ")[2]


def _ends_within_key(batch: bytearray) -> bool:
    return len(batch) < 2 * _BATCH_BYTES and batch.rfind(b"-----BEGIN", -_END_BYTES) > batch.rfind(
        b"-----END", -_END_BYTES
    )
