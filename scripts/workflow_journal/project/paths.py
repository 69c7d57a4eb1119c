"""A project's files: how the journal names them, and how it recognises their content."""

from __future__ import annotations

import os
from zlib import crc32

ABSENT = "-"
SAMPLED = "~"  # Starts the fingerprint of a file that was not read whole.
WHOLE_FILE_BYTES = 8 << 20
_SAMPLE_BYTES, _SAMPLES = 1 << 16, 8


def stored_path(root: str, typed: str) -> str:
    """From the root, with forward slashes. A relative path starts at the working folder if the file is there."""
    typed = typed.strip().replace("\\", "/")
    for base in (os.getcwd(), root):
        path = os.path.join(base, typed)
        if (inside := within(root, path)) and (base == root or os.path.lexists(path)):
            return inside
    return typed


def within(root: str, path: str) -> str | None:
    """`path` from `root`, if it is there. The root may have been reached through a link."""
    for resolve in (os.path.abspath, os.path.realpath):
        top, full = os.path.join(resolve(root), ""), resolve(path.replace("\0", ""))
        if os.path.normcase(full).startswith(os.path.normcase(top)):
            return full[len(top) :].replace(os.sep, "/")
    return None


def really_within(root: str, path: str) -> str | None:
    """As `within`, but by where links lead, so that none leads out."""
    return within(os.path.realpath(root), os.path.realpath(path))


def fingerprint(path: str) -> str | None:
    """None for a folder, or for a file that cannot be read. Line ends do not count in text."""
    if not os.path.isfile(path):
        return None if os.path.exists(path) else ABSENT
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size <= WHOLE_FILE_BYTES:
                return fingerprint_of(file.read())
            crc = size & 0xFFFFFFFF
            for sample in range(_SAMPLES):
                file.seek((size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
                crc = crc32(file.read(_SAMPLE_BYTES), crc)
            return f"{SAMPLED}{crc:08x}"
    except OSError:
        return None


def fingerprint_of(content: bytes) -> str:
    is_text = b"\0" not in content[:8000]  # The same test as git's.
    return format(crc32(content.replace(b"\r\n", b"\n") if is_text else content), "08x")
