"""Entries that git or an editor dropped from the journal. Their text waits here until someone decides."""

from __future__ import annotations

import os
from binascii import crc32
from contextlib import suppress

from ..core.files import read_bytes, replace
from ..journal.markup import join
from ..journal.merge import merge, see_through_conflicts
from ..journal.parser import Block, parse
from ..workspace.checkout import Checkout
from ..workspace.git import git
from ..workspace.layout import JOURNAL
from .cache import State, Vanished


def keep_vanished(checkout: Checkout, vanished: list[Vanished], switched_from: str | None) -> None:
    if switched_from:
        vanished = _not_left_behind(checkout, vanished, switched_from)
    if vanished:
        texts = [lost.text.replace("\r\n", "\n").rstrip("\n") + "\n" for lost in vanished]
        text = join([text + "\n---\n" if text.lstrip().startswith("#") else text for text in texts])
        replace(_path(checkout), merge("", read_bytes(_path(checkout)).decode(), text).encode())


def still_vanished(checkout: Checkout, state: State) -> list[Block]:
    """Each entry with the gap after it. A rebase takes entries away only until it replays their commits."""
    if checkout.repository and checkout.repository.is_rebasing:
        return []
    blocks, wanted = [], False
    for block in parse(read_bytes(_path(checkout)).decode(errors="replace")):
        if block.entry:
            wanted = not state.value("SELECT 1 FROM copies WHERE id = ?", block.entry.id)
        blocks += [block] if wanted else []
    if not blocks:
        forget_vanished(checkout)
    return blocks


def forget_vanished(checkout: Checkout) -> None:
    with suppress(OSError):
        os.remove(_path(checkout))
        os.rmdir(checkout.workspace.vanished_folder)


def _path(checkout: Checkout) -> str:
    branch = checkout.repository.branch() if checkout.repository else ""
    return os.path.join(checkout.workspace.vanished_folder, f"{crc32(os.fsencode(branch)):08x}.md")


def _not_left_behind(checkout: Checkout, vanished: list[Vanished], branch: str) -> list[Vanished]:
    """What the last branch has committed is safe there, and a deleted branch took its entries along."""
    folder = checkout.workspace.folder
    if not git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", branch):
        return []
    sources = {lost.source for lost in vanished} | {JOURNAL}
    texts = (
        (git(folder, "cat-file", "blob", f"{branch}:./{name}") or b"").decode(errors="replace") for name in sources
    )
    safe = {block.entry.id for text in texts for block in parse(see_through_conflicts(text)) if block.entry}
    return [lost for lost in vanished if lost.entry.id not in safe]
