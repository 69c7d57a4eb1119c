"""Each selection of events has a draft of its own, and what a person wrote in one is never overwritten.

`content_draft.md` is the draft in hand. The others wait beside it, where their picture links still hold. A file's
stamp has a digest of the text as harvested, which shows whether it was edited since. If so, a new harvest is merged in.
"""

from __future__ import annotations

import hashlib
import os
import re
from codecs import BOM_UTF8

from ....core.encoding import decode_text
from ....core.files import keep_copy, make_local_folder, read_bytes, replace
from ....core.text import Message
from ....events.model import withdrawn
from ....journal.event import Event
from ....maintenance.redaction.files import Redacted
from ....maintenance.redaction.secret import Secret
from ....store.project import Project
from ....version03 import is_unfilled_draft
from ....workspace.layout import CACHE
from ..artifacts import WORKSPACE
from ..selection import Selection, read_selection
from ..slides import phrase
from . import notices
from .merge import RECORD, Fates, merge, recorded, rerecorded
from .sections import read_sections
from .writer import inline

_STAMP = re.compile(r"^<!-- workflow draft: (\S+), harvest (\w+) -->\n?", re.MULTILINE)
# People and agents rewrite a draft from scratch, stamp and all, so what it is about is also noted outside it.
_NOTE = ".draft_about"
_GIT_CONFLICT = re.compile(r"^<{7} .*^>{7} ", re.MULTILINE | re.DOTALL)


class DraftFiles:
    def __init__(self, project: Project) -> None:
        self.folder = project.workspace.path(WORKSPACE)
        self.draft = self._path()
        self._cache = project.workspace.path(CACHE)
        self._notify, self._shown = project.notify, project.workspace.shown
        self._encoding = project.settings.value("encoding")

    def read(self, path: str) -> str:
        return decode_text(read_bytes(path), self._shown(path), self._encoding)

    def in_hand(self) -> Selection | None:
        noted = read_bytes(os.path.join(self.folder, _NOTE)).decode(errors="replace")
        return _about(self.read(self.draft)) or read_selection(noted)

    def length_of(self, selection: Selection) -> int:
        """The --max-slides that this selection was last harvested with, if any."""
        known = (self.in_hand(), _about(self.read(self._path(selection.name))))
        return next((one.max_slides for one in known if one and one.name == selection.name), 0)

    def update(self, selection: Selection, harvested: str, fates: Fates) -> bool:
        """Put the selection's draft in hand, as current as its edits allow. True if it is just as harvested."""
        self._take_in_hand(selection)
        saved, top = read_bytes(self.draft), os.path.join(self._cache, f"draft.{selection.name}.txt")
        shown, fresh = self._shown(self.draft), _stamped(selection, recorded(harvested))
        draft = _with_top(decode_text(saved, shown, self._encoding), read_bytes(top).decode(errors="replace"))
        if _GIT_CONFLICT.search(draft):
            self._notify(notices.in_conflict(shown))
            return False
        if _is_edited(draft) and not RECORD.search(draft):
            self._notify(notices.unrecorded(shown, self._offer(selection, fresh)))
            return False

        merged = merge(_STAMP.sub("", draft), harvested, fates) if _is_edited(draft) else None
        text = fresh[: fresh.index("\n") + 1] + merged.markdown if merged else fresh
        offer = self._offer(selection, fresh if merged and merged.unsettled else "")
        is_new = text.split() != draft.split()
        if is_new:
            if read_bytes(self.draft) != saved:
                raise OSError(Message("it was changed during the harvest"))
            replace(self.draft, _encoded_like(saved, text))
        make_local_folder(self._cache)
        _write(top, "".join(text.splitlines(keepends=True)[:2]))
        for notice in notices.about(merged, shown, offer) if merged else ():
            self._notify(notice)
        if is_new and not merged and _about(draft) == selection:
            self._notify(Message("{path} was behind the journal and had no edits, so it was refreshed", path=shown))
        return text == fresh

    def retitle(self, title: str) -> None:
        """Change the cover's title as a person would, so that it lasts as their edits do."""
        head, slides = read_sections(self.read(self.draft))
        place = next((place for place, slide in enumerate(slides) if slide.comment("key") == "cover"), 0)
        for cover in slides[place : place + 1]:
            slides[place] = cover.with_part("title", f"## Slide {place + 1} — {inline(phrase(title))}\n")
            text = head + "".join(slide.text for slide in slides)
            replace(self.draft, _encoded_like(read_bytes(self.draft), text.rstrip("\n") + "\n"))

    def put_beside(self, name: str, selection: Selection, harvested: str) -> None:
        """Write a file that is only for reading. If someone wrote in it all the same, that is kept."""
        path = os.path.join(self.folder, f"{name}.md")
        if _is_edited(self.read(path)):
            kept = keep_copy(os.path.join(self.folder, f"{name}.edited.md"), read_bytes(path))
            self._notify(Message("what was written in {name}.md is kept as {kept}", name=name, kept=self._shown(kept)))
        _write(path, _stamped(selection, harvested))

    def _offer(self, selection: Selection, fresh: str) -> str:
        """Put the journal's version beside the draft, or with none take it away. Gives the file's name."""
        path = self._path(selection.name, "new")
        if _is_edited(self.read(path)):
            path = keep_copy(path, fresh.encode()) if fresh else path
        elif fresh:
            _write(path, fresh)
        elif os.path.exists(path):
            os.remove(path)
        return os.path.basename(path)

    def _take_in_hand(self, selection: Selection) -> None:
        draft, owner = self.read(self.draft), (self.in_hand() or selection).name
        if not _about(draft) and is_unfilled_draft(draft):
            kept = keep_copy(self._path("template"), read_bytes(self.draft))
            os.remove(self.draft)
            self._notify(
                Message("the draft was an unfilled template, which is now kept as {kept}", kept=self._shown(kept))
            )
        elif draft.strip() and owner != selection.name:
            place = self._path(owner)
            if os.path.exists(place) and read_bytes(place) != read_bytes(self.draft):  # A merge can leave both.
                kept = keep_copy(self._path(owner, "earlier"), read_bytes(place))
                self._notify(Message("an earlier draft is kept as {kept}", kept=self._shown(kept)))
            os.replace(self.draft, place)
            self._notify(Message("the draft that was in hand now waits in {place}", place=self._shown(place)))
        _write(os.path.join(self.folder, _NOTE), f"{selection}\n")
        if os.path.exists(self._path(selection.name)) and not self.read(self.draft).strip():
            os.replace(self._path(selection.name), self.draft)

    def _path(self, *qualifiers: str) -> str:
        return os.path.join(self.folder, ".".join(["content_draft", *qualifiers, "md"]))


def read_fates(project: Project, events: list[Event]) -> Fates:
    """A slide that the harvest lacks would miss a new warning, or a better run of its sweep."""
    return Fates({event.id for event in events if not (event.doubted or event.sweep)}, project.read(withdrawn))


def redacted_draft(path: str, content: bytes, secret: Secret) -> Redacted | None:
    """What nobody has edited still counts as such, so the next harvest may refresh it."""
    draft = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    about = _about(draft)
    if not path.endswith(".md") or not about or secret.is_in(str(about)) or _encoded_like(content, draft) != content:
        return None
    without = secret.removed_from_output(draft)
    if without == draft or (_is_edited(draft) and not RECORD.search(draft)):
        return None
    without = rerecorded(draft, without)
    return Redacted(_encoded_like(content, without if _is_edited(draft) else _stamped(about, _STAMP.sub("", without))))


def _with_top(draft: str, top: str) -> str:
    """With the stamp and the record that this clone last gave it, if a person has deleted them."""
    is_lost = draft.strip() and not RECORD.search(draft) and _harvest_of(draft) in (None, _harvest_of(top))
    return top + _STAMP.sub("", draft) if is_lost else draft


def _encoded_like(saved: bytes, text: str) -> bytes:
    """A code page lacks `✓` and more, so any other encoding becomes UTF-8, with the mark by which Windows knows it."""
    is_plain = saved.decode(errors="ignore").encode() == saved and not saved.startswith(BOM_UTF8)
    line_end = "\r\n" if b"\r" in saved else "\n"
    return text.replace("\n", line_end).encode("utf-8" if is_plain else "utf-8-sig")


def _stamped(selection: Selection, harvested: str) -> str:
    return f"<!-- workflow draft: {selection}, harvest {_digest(harvested)} -->\n{harvested}"


def _write(path: str, text: str) -> None:
    if read_bytes(path).replace(b"\r\n", b"\n") != text.encode():
        replace(path, text.encode())


def _is_edited(draft: str) -> bool:
    return bool(draft.strip()) and _harvest_of(draft) != _digest(_STAMP.sub("", draft))


def _about(draft: str) -> Selection | None:
    stamp = _STAMP.search(draft)
    return read_selection(stamp[1]) if stamp else None


def _harvest_of(draft: str) -> str | None:
    stamp = _STAMP.search(draft)
    return stamp[2] if stamp else None


def _digest(markdown: str) -> str:
    return hashlib.sha256(markdown.strip().encode()).hexdigest()[:16]
