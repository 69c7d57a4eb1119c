"""A projection ends with a digest of each line as rendered, so that it can tell its own hand edits."""

from __future__ import annotations

from binascii import a2b_base64, b2a_base64
from contextlib import suppress
from itertools import repeat
from zlib import crc32

from ..core.records import Record

OPENING = "<!-- rendered "
_DIGEST_BYTES = 4


class Checksums(Record):
    digests: frozenset[bytes]
    counters: list[int]  # Of the last mark folded in, for each rendering that the file holds.

    def covers(self, line: str) -> bool:
        line = line.strip()
        line = "-" + line[1:] if line.startswith(("* ", "+ ")) else line  # Formatters change bullets.
        return crc32(line.encode()).to_bytes(_DIGEST_BYTES) in self.digests


def is_untouched(text: str) -> bool:
    body, _, checksums = text.rpartition(f"\n{OPENING}")
    counter = checksums.partition(" ")[0]
    return counter.isdecimal() and len(counter) < 12 and with_checksums(body, int(counter)) == text.encode()


def with_checksums(text: str, counter: int) -> bytes:
    content = text.encode()
    digests = b"".join(map(int.to_bytes, map(crc32, filter(None, content.split(b"\n"))), repeat(_DIGEST_BYTES)))
    return b"%b\n%b%d %b -->\n" % (content, OPENING.encode(), counter, b2a_base64(digests, newline=False))


def read_checksums(text: str) -> Checksums | None:
    """After a merge a file can hold the checksums of both sides, and a line that either rendered is no edit."""
    digests: set[bytes] = set()
    counters = []
    for line in text.split("\n"):
        if line.lstrip().startswith(OPENING):
            with suppress(ValueError):
                _, _, counter, encoded, _ = line.split()
                packed = a2b_base64(encoded)
                digests.update(packed[at : at + _DIGEST_BYTES] for at in range(0, len(packed), _DIGEST_BYTES))
                counters.append(int(counter))
    return Checksums(frozenset(digests), counters) if counters else None
