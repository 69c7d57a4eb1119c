"""The files below a folder, and one fingerprint for all of them."""

from __future__ import annotations

import os
from binascii import crc32
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress

from .checkout import Checkout
from .fingerprints import fingerprint, version_of
from .ignore import is_temporary, is_tool_cache
from .paths import composed

_BYTES_PER_FILE = 8 << 10  # Asking about a file takes about as long as reading this much.
_REMEMBERED = 100
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


def is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, sign)) for sign in _ENVIRONMENT_SIGNS)


def is_incidental(checkout: Checkout, path: str) -> bool:
    """A cache, a temporary file, or one of git's or ours. `path` starts at the root; a folder's ends with a slash."""
    is_ours = checkout.workspace.owns(path) or "/.git/" in f"/{path}" or "/.workflow_" in f"/{path}"
    return is_ours or is_temporary(path) or is_tool_cache(path)


def files_below(checkout: Checkout, folder: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Nearest first, without environments and incidental files. A link to a folder is not followed."""
    root, folders = checkout.workspace.root, deque([folder])
    while folders:
        with suppress(OSError), os.scandir(os.path.join(root, at := folders.popleft())) as entries:
            for entry in entries:
                with suppress(OSError):  # It vanished as we looked.
                    if entry.is_dir(follow_symlinks=False):
                        if not is_incidental(checkout, path := f"{at}{entry.name}/") and not is_environment(entry.path):
                            folders.append(path)
                    elif entry.is_file() and not is_incidental(checkout, path := at + entry.name):
                        yield path, entry.stat()


def folder_fingerprint(checkout: Checkout, folder: str, bytes_left: float) -> tuple[str | None, float]:
    """It follows the files' names and contents. Also gives what is left to read, which is below 0 if that ran out."""
    versions, size = {}, 0
    for path, stat in files_below(checkout, folder):
        versions[path], size = version_of(stat), size + stat.st_size
        if (bytes_left := bytes_left - _BYTES_PER_FILE) < 0:
            return None, -1
    known: dict[str, str] = checkout.memo.kept("folders", "") or {}
    if (listing := _digest(versions)) not in known:
        if (bytes_left := bytes_left - size) < 0:
            return None, -1
        contents = {composed(path): fingerprint(os.path.join(checkout.workspace.root, path)) for path in versions}
        if None in contents.values():
            return None, bytes_left
        known[listing] = _digest(contents)
        checkout.memo.put("folders", "", dict(list(known.items())[-_REMEMBERED:]))
    return known[listing], bytes_left


def _digest(by_path: Mapping[str, object]) -> str:
    return f"{crc32(ascii(sorted(by_path.items())).encode()):08x}"
