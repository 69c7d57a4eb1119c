"""A file as an event listed it: from the disk, from the copy that was kept then, or from git's history."""

from __future__ import annotations

import os
import re
from binascii import crc32
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ..core.files import read_bytes
from ..core.masking import mask_bytes
from ..core.text import Message
from ..journal.event import NOTEBOOK, PICTURES, holds_figures, is_figure
from .checkout import Checkout
from .fingerprints import ABSENT, fingerprint_of
from .git import ask_git, blob_contents, commit_named
from .ignore import is_secret_file
from .paths import really_within
from .shelf import Shelf

LARGEST_PICTURE, LARGEST_TEXT, ALL_COPIES = 50_000_000, 1_000_000, 500_000_000
_COMMITS, _AT_ONCE = 200, 8


def keep_versions(checkout: Checkout, fingerprints: Mapping[str, str]) -> None:
    """Of pictures, notebooks and small text files. Text is masked, as the journal is."""
    shelf = _shelf(checkout)
    for path, fingerprint in fingerprints.items():
        try:
            if kept := shelf.find(name := _name(path, fingerprint)):
                os.utime(kept)
            elif (content := _on_disk(checkout, path, fingerprint, _limit(path))) is not None and (
                is_figure(path) or b"\0" not in content
            ):
                shelf.put(name, _to_keep(checkout, path, content))
        except OSError as error:
            checkout.notify(Message("no copy of {path} could be kept: {error}", path=path, error=error))


def version_as_logged(checkout: Checkout, path: str, fingerprint: str) -> bytes | None:
    """None if it exists nowhere. Raises `GitFailed` if that is not known."""
    if fingerprint == ABSENT or is_secret_file(path):
        return None
    with suppress(OSError):
        if (content := _on_disk(checkout, path, fingerprint, LARGEST_PICTURE)) is not None:
            return content
        if kept := _shelf(checkout).find(_name(path, fingerprint)):
            return read_bytes(kept)
    return next((content for content in _in_history(checkout, path) if fingerprint_of(content) == fingerprint), None)


def copy_as_logged(checkout: Checkout, path: str, fingerprint: str) -> str | None:
    """The path of a local copy, for a person to open."""
    shelf, name = _shelf(checkout), _name(path, fingerprint)
    if not shelf.find(name) and (content := version_as_logged(checkout, path, fingerprint)) is not None:
        shelf.put(name, _to_keep(checkout, path, content))
    return shelf.find(name)


def _shelf(checkout: Checkout) -> Shelf:
    return Shelf(checkout, "versions", ALL_COPIES)


def _name(path: str, fingerprint: str) -> str:
    """A fingerprint is short, so the path counts too. The ending tells `redact` and viewers what the file is."""
    ending = os.path.splitext(path)[1].lower() if holds_figures(path) else ".txt"
    digests = (crc32(text.encode(errors="replace")) for text in (path, fingerprint))  # Either may have been typed.
    return "{:08x}{:08x}".format(*digests) + ending


def _is_picture(path: str) -> bool:
    return path.lower().endswith(PICTURES)


def _limit(path: str) -> int:
    return LARGEST_PICTURE if path.lower().endswith((*PICTURES, NOTEBOOK)) else LARGEST_TEXT


def _on_disk(checkout: Checkout, path: str, fingerprint: str, limit: int) -> bytes | None:
    full = os.path.join(root := checkout.workspace.root, path.replace("\0", ""))
    real = really_within(root, full)
    if not real or is_secret_file(real) or is_secret_file(path) or not os.path.isfile(full):
        return None
    content = read_bytes(full) if os.path.getsize(full) <= limit else None
    return content if content is not None and fingerprint_of(content) == fingerprint else None


def _to_keep(checkout: Checkout, path: str, content: bytes) -> bytes:
    if _is_picture(path) or not checkout.masks_secrets:
        return content
    if not path.lower().endswith(NOTEBOOK):
        return mask_bytes(content)
    # Searching its pictures would take seconds, and a chance likeness to a key would spoil one.
    parts = re.split(rb'("image/(?:png|jpeg|gif)": ?"[^"]*")', content)
    return b"".join(part if place % 2 else mask_bytes(part) for place, part in enumerate(parts))


def _in_history(checkout: Checkout, path: str) -> Iterator[bytes]:
    """Its latest versions on any branch, newest first."""
    root = checkout.workspace.root
    if not checkout.repository or os.path.isabs(path) or ".." in path.split("/") or not commit_named(root, "HEAD"):
        return
    options = ("--all", "--full-history", "-m", "--root", "--raw", "--no-abbrev", "--no-renames", "--no-follow")
    listed = ask_git(root, "log", *options, "--format=", f"-n{_COMMITS}", "--", f":(literal){path}")
    lines = (line.split() for line in listed.decode(errors="replace").splitlines() if line.startswith(":"))
    blobs = list(dict.fromkeys(words[3] for words in lines if words[1].startswith("100")))  # No link, and no deletion.
    for start in range(0, len(blobs), _AT_ONCE):
        yield from filter(None, blob_contents(root, blobs[start : start + _AT_ONCE]))
