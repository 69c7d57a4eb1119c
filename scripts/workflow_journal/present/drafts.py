"""Each phase has a draft of its own, and what a person wrote in one is never overwritten.

`content_draft.md` is the draft of the phase in hand. The others wait beside it, where their picture links
still hold. A draft's stamp has a digest of the text as harvested: against the draft's own text that shows
an edit, and against a new harvest it shows that the journal has moved on.
"""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable

from ..files import keep_copy, read_any_text, read_bytes, replace
from .old_template import is_unfilled

_STAMP = re.compile(r"^<!-- workflow draft: phase (\d+), harvest (\w+) -->\n?", re.MULTILINE)
# People and agents rewrite a draft from scratch, stamp and all, so its phase is also noted outside it.
_PHASE_NOTE = ".draft_phase"


def update(folder: str, phase: int, harvested: str, notify: Callable[[str], None]) -> str:
    """Put the phase's draft in hand, as current as its edits allow, and return its path."""
    path, offer = _path(folder), _path(folder, f"phase{phase}", "new")
    _take_in_hand(folder, phase, notify)
    stamped = f"<!-- workflow draft: phase {phase}, harvest {_digest(harvested)} -->\n{harvested}".encode()
    draft = read_any_text(path)
    if _is_edited(draft) and _harvest_of(draft) != _digest(harvested):
        if _is_edited(read_any_text(offer)):
            offer = keep_copy(offer, stamped)
        else:
            _write(offer, stamped)
        notify(
            f"{path} has your edits, so it stays as it is, but it is behind the journal\n"
            f"  next: copy what you need from {os.path.basename(offer)}, with its first line to end this"
            " notice; or delete the draft to start afresh"
        )
        return path
    if _is_edited(draft):
        notify(f"{path} has your edits, and the journal has nothing to add")
    elif _harvest_of(draft) != _digest(harvested):
        _write(path, stamped)
        if draft.strip():
            notify(f"{path} was behind the journal and had no edits, so it was refreshed")
    if os.path.exists(offer) and not _is_edited(read_any_text(offer)):
        os.remove(offer)
    return path


def _take_in_hand(folder: str, phase: int, notify: Callable[[str], None]) -> None:
    path, note = _path(folder), os.path.join(folder, _PHASE_NOTE)
    draft = read_any_text(path)
    stamp, noted = _STAMP.search(draft), read_bytes(note).strip()
    owner = int(stamp[1]) if stamp else int(noted) if noted.isdigit() else phase
    if not stamp and is_unfilled(draft):
        kept = keep_copy(_path(folder, "template"), read_bytes(path))
        os.remove(path)
        notify(f"the draft was an unfilled template, which is now kept as {kept}")
    elif draft.strip() and owner != phase:
        shelf = _path(folder, f"phase{owner}")
        if os.path.exists(shelf) and read_bytes(shelf) != read_bytes(path):  # A merge can leave both.
            kept = keep_copy(_path(folder, f"phase{owner}", "earlier"), read_bytes(shelf))
            notify(f"an earlier draft of phase {owner} is kept as {kept}")
        os.replace(path, shelf)
        notify(f"the draft of phase {owner} now waits in {shelf}")
    _write(note, b"%d\n" % phase)
    shelf = _path(folder, f"phase{phase}")
    if os.path.exists(shelf) and not read_any_text(path).strip():
        os.replace(shelf, path)


def _path(folder: str, *qualifiers: str) -> str:
    return os.path.join(folder, ".".join(["content_draft", *qualifiers, "md"]))


def _write(path: str, content: bytes) -> None:
    if read_bytes(path).replace(b"\r\n", b"\n") != content:
        replace(path, content)


def _is_edited(draft: str) -> bool:
    return bool(draft.strip()) and _harvest_of(draft) != _digest(_STAMP.sub("", draft))


def _harvest_of(draft: str) -> str | None:
    stamp = _STAMP.search(draft)
    return stamp[2] if stamp else None


def _digest(markdown: str) -> str:
    return hashlib.sha256(markdown.strip().encode()).hexdigest()[:16]
