"""The pictures and CSV files that events list. Only the project's own are read, and never its secrets."""

from __future__ import annotations

import hashlib
import os
import re
from functools import cached_property

from ...core.errors import BadInput
from ...core.files import names_in, read_bytes, replace
from ...core.text import Message, bare_reason
from ...journal.event import Event
from ...store.project import Project
from ...workspace.git import GitFailed
from ...workspace.ignore import ignored_among, is_secret_file
from ...workspace.paths import really_within, within
from .sheets import Sheet, read_sheet
from .slides import file_name, one_line

WORKSPACE = "_ppt_workspace"
PICTURE_NAME = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|webp|svg|eps|emf|wmf|heic|avif)\Z", re.IGNORECASE)
_SHEET_NAME = re.compile(r"\.[ct]sv\Z", re.IGNORECASE)
# Content decides, so a link named chart.png cannot smuggle in some other file.
_RASTER = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|BM|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_MOST_MEGABYTES = 50
_NAMED_FAILURES = 10
_LARGEST_SHEET_COPY = 1_000_000


class Unusable(Exception):
    """Says why a file cannot be shown. Callers give a notice and go on without it."""

    def __init__(self, cause: str, /, **values: object) -> None:
        super().__init__(Message(cause, **values))


def picture_left_out(ref: str, path: str, reason: Unusable) -> Message:
    return Message("event #{ref}: left out the picture {path}: {reason}", ref=ref, path=one_line(path), reason=reason)


def listed_path(root: str, path: str) -> str:
    """Where a file that an event lists is. It may have been logged on Windows."""
    return os.path.join(root, path.replace("\\", "/"))


def read_picture(path: str, root: str) -> bytes:
    content = _read(path, root)
    if not _RASTER.match(content):
        raise Unusable("it is not a PNG, JPEG, GIF, BMP, TIFF or WebP; save it as one")
    return content


def _read(path: str, root: str) -> bytes:
    try:
        real = os.path.realpath(path)
        if not (inside := within(os.path.realpath(root), real)):
            raise Unusable("it is outside the project; copy it in to show it")
        if is_secret_file(inside) or is_secret_file(within(root, path) or ""):
            raise Unusable("its path is that of a secret; rename it if it is none")
        if not os.path.isfile(real):
            raise Unusable("there is no such file")
        if os.path.getsize(real) > _MOST_MEGABYTES * 1_000_000:
            raise Unusable("it is over {most} MB; save a smaller copy", most=_MOST_MEGABYTES)
        return read_bytes(real)
    except (OSError, ValueError) as error:
        raise Unusable("it cannot be read ({error})", error=bare_reason(error)) from error


class Artifacts:
    """Reads a table only when asked. Copies are only planned, until `save`."""

    def __init__(self, project: Project, events: list[Event]) -> None:
        self._project, self._root, self._events = project, project.workspace.root, events
        self._sheets: dict[str, Sheet | None] = {}
        self.copies: dict[str, str] = {}  # Where each file's copy goes, relative to the draft.
        mentions = {path: event.ref for event in events for path in event.artifacts}
        failures = []
        for path in filter(PICTURE_NAME.search, mentions):
            try:
                self._plan_copy(path, read_picture(listed_path(self._root, path), self._root))
            except Unusable as reason:
                failures.append(picture_left_out(mentions[path], path, reason))
        for failure in failures[:_NAMED_FAILURES]:
            project.notify(failure)
        if unnamed := failures[_NAMED_FAILURES:]:
            project.notify(Message("left out {count:,} more pictures", count=len(unnamed)))

    def pictures(self, event: Event) -> list[str]:
        return [path for path in dict.fromkeys(event.artifacts) if path in self.copies and PICTURE_NAME.search(path)]

    def sheets(self, event: Event, most: int) -> list[Sheet]:
        """An event that lists more than `most` is listing its input, not its results."""
        paths = list(filter(_SHEET_NAME.search, dict.fromkeys(event.artifacts)))
        return [sheet for path in paths if len(paths) <= most and (sheet := self._sheet(path, event.ref))]

    def save(self, folder: str) -> None:
        os.makedirs(os.path.join(folder, "artifacts"), exist_ok=True)
        for path, copy in self.copies.items():
            if not os.path.exists(os.path.join(folder, copy)):
                replace(os.path.join(folder, copy), read_bytes(listed_path(self._root, path)), durable=False)

    def _sheet(self, path: str, ref: str) -> Sheet | None:
        if path not in self._sheets:
            try:
                self._sheets[path] = self._read_sheet(path)
            except (Unusable, BadInput, GitFailed) as reason:
                self._sheets[path] = None
                self._project.notify(
                    Message("event #{ref}: left out the table {path}: {reason}", ref=ref, path=path, reason=reason)
                )
        return self._sheets[path]

    def _read_sheet(self, path: str) -> Sheet:
        content = _read(listed_path(self._root, path), self._root)
        sheet = read_sheet(path, content, self._project.settings.value("encoding"))
        if self._real(path) in self._ignored:  # It may be private data, and drafts are committed.
            if not sheet.chart:
                raise Unusable("git ignores it, so its rows are not quoted; paste those that you want into the draft")
        elif len(content) <= _LARGEST_SHEET_COPY:
            self._plan_copy(path, content)
        return sheet

    @cached_property
    def _ignored(self) -> set[str]:
        listed = {path for event in self._events for path in event.artifacts if _SHEET_NAME.search(path)}
        return ignored_among(self._project, sorted(filter(None, map(self._real, listed))))

    def _plan_copy(self, path: str, content: bytes) -> None:
        """Named by content, so a redrawn chart never changes what an older draft shows."""
        stem, extension = os.path.splitext(re.sub(r"[^\w.-]+", "-", file_name(path)))
        self.copies[path] = f"artifacts/{stem[:50]}-{_digest(content)}{extension}"

    def _real(self, path: str) -> str:
        return really_within(self._root, listed_path(self._root, path).replace("\0", "")) or ""


def prune(folder: str) -> None:
    """Delete the copies that no Markdown file here names. One that is not ours, or was retouched, stays."""
    texts = (read_bytes(os.path.join(folder, name)) for name in names_in(folder) if name.endswith(".md"))
    named = {digest for text in texts for digest in re.findall(rb"-([0-9a-f]{8})\.", text.replace(b"\0", b""))}
    for name in names_in(os.path.join(folder, "artifacts")):
        path, digest = os.path.join(folder, "artifacts", name), os.path.splitext(name)[0][-8:]
        if os.fsencode(digest) not in named and os.path.isfile(path) and _digest(read_bytes(path)) == digest:
            os.remove(path)


def _digest(content: bytes) -> str:
    is_picture = _RASTER.match(content)  # git may change a table's line ends.
    return hashlib.sha256(content if is_picture else content.replace(b"\r\n", b"\n")).hexdigest()[:8]
